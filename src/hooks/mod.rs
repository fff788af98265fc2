//! The entry points that agents call: the hooks and the status line.
//!
//! Whatever is wrong, they end quickly, silently and with 0, and leave a record for doctor. This file reads the command
//! line and standard input, has the agent's [`HookProtocol`] translate them, and calls [`hook::respond`].

mod status;

use std::{
    ffi::OsString,
    io::{BufReader, IsTerminal, Read, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::{Value, json};

use self::status::status_line;
pub use self::status::{Format, capsule};
use crate::{
    agents::{
        self, Agent, claude,
        hook::{Hook, HookEvent, HookProtocol, TIMEOUT_SECONDS},
    },
    checks::secrets::Outgoing,
    llm::OWN_CALL,
    ops::{
        background::hook,
        setup::connect::probe::{self, PROBE},
    },
    store::{Setup, activity::background::HookRun, search_only_at},
    sys::{
        error::{Code, Error, Result},
        log::{Loggable, OrLog},
        net::variable,
        panics,
        paths::{Paths, real},
        process,
    },
    text::note::is_markdown_or_rule,
};

const MAX_INPUT: u64 = 32 << 20;
/// How many of the files that a command line names are looked at.
const MAX_WORDS: usize = 50;

#[derive(Debug, Clone, Copy)]
enum EntryPoint {
    StatusLine,
    Hook(Hook),
    /// A hook that a later version wired.
    UnknownHook,
}

impl EntryPoint {
    fn name(self) -> &'static str {
        match self {
            Self::StatusLine => "statusline",
            Self::Hook(hook) => hook.into(),
            Self::UnknownHook => "unknown",
        }
    }
}

/// A hook's command line. It is not parsed by clap, whose exit code for a usage error makes an agent erase the prompt.
#[derive(Debug)]
pub struct Invocation {
    entry: EntryPoint,
    trunk: Option<PathBuf>,
    agent: Option<&'static Agent>,
    wants_json: bool,
    /// The plugin runs the hook, which does nothing if the same hook is installed in the settings.
    is_from_plugin: bool,
}

impl Invocation {
    /// `None` if the arguments are some other command's.
    pub fn parse(mut args: impl Iterator<Item = OsString>) -> Option<Self> {
        let mut invocation =
            Self { entry: EntryPoint::UnknownHook, trunk: None, agent: None, wants_json: false, is_from_plugin: false };
        let mut words = Vec::new();
        while let Some(arg) = args.next() {
            match &*arg.to_string_lossy() {
                "--help" | "-h" => return None,
                "--json" => invocation.wants_json = true,
                "--plugin" => invocation.is_from_plugin = true,
                "--trunk" => invocation.trunk = args.next().map(PathBuf::from),
                "--tool" => invocation.agent = args.next().and_then(|name| agents::named(name.to_str()?)),
                flag if let Some(dir) = flag.strip_prefix("--trunk=") => invocation.trunk = Some(dir.into()),
                flag if let Some(name) = flag.strip_prefix("--tool=") => invocation.agent = agents::named(name),
                flag if flag.starts_with('-') => {}
                word => words.push(word.to_owned()),
            }
        }
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        invocation.entry = match words[..] {
            ["statusline", ..] => EntryPoint::StatusLine,
            ["hooks"] | ["hooks", "install" | "uninstall" | "help", ..] => return None,
            ["hooks", ..] if let Some(hook) = words.iter().find_map(|word| word.parse().ok()) => EntryPoint::Hook(hook),
            // At a terminal, an unknown hook is a typo, which the command line should report.
            ["hooks", ..] if !std::io::stdin().is_terminal() => EntryPoint::UnknownHook,
            _ => return None,
        };
        Some(invocation)
    }

    pub fn run(self) {
        let start = Instant::now();
        let name = self.entry.name();
        let _span = tracing::info_span!("hook", name).entered();
        let Some(setup) = Setup::from_env(self.trunk.clone()).or_log("read the environment") else { return };
        let setup = setup.for_agent();
        let (paths, clock, agent) = (setup.paths.clone(), setup.clock, self.agent());
        let record = move |error: Option<String>| {
            let milliseconds = start.elapsed().as_millis() as u64;
            tracing::info!(name, milliseconds, failed = error.is_some(), "the hook ended");
            HookRun { at: clock.now(), milliseconds, error }.record(&paths, &probe::run_name(agent, name));
        };
        let record_timeout = record.clone();
        process::exit_after(Duration::from_secs(TIMEOUT_SECONDS - 1), move || {
            record_timeout(Some("it ran out of time".into()));
        });
        if let Err(error) = panics::contain(|| self.perform(setup, &record)) {
            record(Some(error.message));
        }
    }

    fn agent(&self) -> &'static Agent {
        self.agent.unwrap_or(&claude::AGENT)
    }

    /// `record` is told how a hook ended, if it did its work.
    fn perform(&self, setup: Setup, record: &dyn Fn(Option<String>)) {
        match self.entry {
            EntryPoint::StatusLine => {
                let input = read_input().or_log("read the status line's input").unwrap_or_default();
                print_line(&status_line(&setup.paths, &input, self.wants_json));
            }
            _ if variable(PROBE).is_some() => {
                search_only_at(Vec::new());
                let fault = hook::open_store(&setup).err().map(|error| error.message).unwrap_or_default();
                print_line(&format!("{PROBE} {fault}"));
            }
            EntryPoint::UnknownHook => tracing::debug!("silent: this version has no such hook"),
            EntryPoint::Hook(_) if variable(OWN_CALL).is_some() => {
                tracing::debug!("silent: the conversation is one of our own model calls");
            }
            EntryPoint::Hook(hook) if self.is_from_plugin && probe::is_installed(&setup.paths, self.agent(), hook) => {
                tracing::debug!("silent: the same hook is installed in the settings");
            }
            EntryPoint::Hook(hook) => {
                let outcome = self.answer(hook, setup);
                if let Err(error) = &outcome {
                    tracing::warn!(error = error.kind_for_log(), "the hook failed");
                }
                record(outcome.err().map(|error| error.message));
            }
        }
    }

    /// Prints the reply, if there is one. That may happen even though a part failed, which is then the error.
    fn answer(&self, hook: Hook, setup: Setup) -> Result<()> {
        let protocol: &HookProtocol = self.agent.and_then(|agent| agent.hooks.as_ref()).unwrap_or(&claude::PROTOCOL);
        let input = read_input()?;
        let event = (protocol.read)(hook, &input);
        search_only_at(touched_files(&setup.paths, &event));
        let report = hook::respond(setup, protocol, &event)?;
        let reply = (protocol.reply)(&event, report.reply);
        tracing::debug!(event = event.name, replied = reply.is_some(), "answered");
        if let Some(reply) = reply {
            send(&report.masker.release_json(reply, usize::MAX));
        }
        report.fault.map_or(Ok(()), Err)
    }
}

/// The files that a tool was about, and the words of a shell's command line, any of which may name one.
fn touched_files(paths: &Paths, event: &HookEvent) -> Vec<PathBuf> {
    let Some(call) = &event.tool else { return Vec::new() };
    let words = call.command.split(|letter: char| letter.is_whitespace() || "<>|&;()'\"".contains(letter));
    let named = call.paths.iter().copied().chain(words.filter(|word| is_markdown_or_rule(word)).take(MAX_WORDS));
    named.map(|path| real(&paths.expand(path.as_ref(), event.cwd.unwrap_or(&paths.cwd)))).collect()
}

/// Prints a hook's reply. The type ensures that its secrets were masked.
fn send(reply: &Outgoing<Value>) {
    print_line(&reply.to_string());
}

fn print_line(text: &str) {
    writeln!(std::io::stdout(), "{text}").or_log("write to the agent");
}

/// The first JSON value on standard input, without waiting for the pipe to close.
fn read_input() -> Result<Value> {
    if std::io::stdin().is_terminal() {
        return Ok(json!({}));
    }
    let input = BufReader::with_capacity(1 << 16, std::io::stdin().lock().take(MAX_INPUT));
    Value::deserialize(&mut serde_json::Deserializer::from_reader(input)).map_err(|cause| {
        let message = format!("its input is not JSON of at most {} MB: {cause}", MAX_INPUT >> 20);
        Error::new(Code::Invalid, message, "Check the editor's version.").with_source(cause)
    })
}
