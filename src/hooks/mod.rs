//! The entry points that editors call. Whatever is wrong, they end quickly, silently and with 0, and leave word for doctor.

mod status;

use std::{
    ffi::OsString,
    io::{BufReader, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::status::{Format, capsule, status_line};
use crate::{
    checks::secrets::Outgoing,
    llm::OWN_CALL,
    ops::{
        connect::{Hook, PROBE, TIMEOUT},
        conversation::{archive, briefing, frame::Frame, pointers, tools::Call},
        install::news,
        observe,
        observe::hook::Delivery,
        tend::worker,
    },
    store::{Setup, Store, activity::hook_runs::HookRun, history::Actor},
    sys::{
        error::{Code, Error, Result},
        net::variable,
        panics,
        paths::real,
        process, state,
    },
};

const MAX_INPUT: u64 = 32 << 20;

/// A hook's command line. It is read leniently, since a parser's complaint would exit with a code that erases the prompt.
#[derive(Debug, Default)]
pub struct Invocation {
    /// `None` for a hook that a later version wired.
    hook: Option<Hook>,
    is_status_line: bool,
    trunk: Option<PathBuf>,
    is_cursor: bool,
    wants_json: bool,
}

impl Invocation {
    /// `None` if the arguments are some other command's.
    pub fn parse(mut args: impl Iterator<Item = OsString>) -> Option<Self> {
        let (mut invocation, mut words) = (Self::default(), Vec::new());
        while let Some(arg) = args.next() {
            match &*arg.to_string_lossy() {
                "--help" | "-h" => return None,
                "--trunk" => invocation.trunk = args.next().map(PathBuf::from),
                "--tool" => invocation.is_cursor = args.next().is_some_and(|tool| tool == "cursor"),
                "--tool=cursor" => invocation.is_cursor = true,
                "--json" => invocation.wants_json = true,
                flag if flag.starts_with('-') => {
                    invocation.trunk = flag.strip_prefix("--trunk=").map(PathBuf::from).or(invocation.trunk)
                }
                word => words.push(word.to_owned()),
            }
        }
        invocation.hook = words.iter().find_map(|word| Hook::named(word));
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["statusline", ..] => Some(Self { is_status_line: true, ..invocation }),
            ["hooks"] | ["hooks", "install" | "uninstall" | "help", ..] => None,
            ["hooks", ..] => (invocation.hook.is_some() || !std::io::stdin().is_terminal()).then_some(invocation),
            _ => None,
        }
    }

    pub fn run(self) {
        let (start, Ok(mut setup)) = (Instant::now(), Setup::from_env(self.trunk.clone())) else { return };
        setup.actor = Actor::Agent;
        let name = if self.is_status_line { "statusline" } else { self.hook.map_or("unknown", Hook::name) };
        let (paths, clock) = (setup.paths.clone(), setup.clock);
        let log = move |error: Option<String>| {
            HookRun { at: clock.now(), milliseconds: start.elapsed().as_millis() as u64, error }.record(&paths, name)
        };
        let on_timeout = log.clone();
        process::exit_after(Duration::from_secs(TIMEOUT - 1), move || on_timeout(Some("it ran out of time".into())));
        if let Err(error) = panics::contain(|| self.perform(setup, &log)) {
            log(Some(error.message));
        }
    }

    /// `log` is told how a hook ended.
    fn perform(&self, setup: Setup, log: &dyn Fn(Option<String>)) {
        let say = |text: String| drop(writeln!(std::io::stdout(), "{text}"));
        match self.hook {
            _ if self.is_status_line => {
                say(status_line(&setup.paths, &read_input().unwrap_or_default(), self.wants_json))
            }
            _ if variable(PROBE).is_some() => {
                say(format!("{PROBE} {}", open(&setup).err().map(|error| error.message).unwrap_or_default()))
            }
            Some(hook) if variable(OWN_CALL).is_none() => {
                let mut faults = Vec::new();
                let reply = read_input().and_then(|input| self.answer(hook, setup, &input, &mut faults));
                if let Ok(Some(reply)) = &reply {
                    send(reply);
                }
                log(reply.err().or(faults.pop()).map(|error| error.message));
            }
            _ => {}
        }
    }

    /// Memory and the observer each have their say, even if the other fails.
    fn answer(
        &self,
        hook: Hook,
        mut setup: Setup,
        input: &Value,
        faults: &mut Vec<Error>,
    ) -> Result<Option<Outgoing<Value>>> {
        let text = |name: &str| input[name].as_str().unwrap_or_default();
        let id = input["session_id"].as_str().unwrap_or(text("conversation_id"));
        let cwd = [text("cwd"), input["workspace_roots"][0].as_str().unwrap_or_default()]
            .into_iter()
            .map(Path::new)
            .find(|dir| dir.is_absolute());
        setup.trunk = setup.trunk.map(|typed| setup.paths.expand(&typed, &setup.paths.cwd));
        setup.paths.cwd = cwd.map_or(setup.paths.cwd, real);
        state::check_format(&setup.paths)?;
        let transcript = setup.paths.expand(Path::new(text("transcript_path")), &setup.paths.cwd);
        let call = Call { tool: text("tool_name"), input: &input["tool_input"], response: &input["tool_response"] };
        let has_failed = text("hook_event_name") == "PostToolUseFailure";
        let firing = observe::hook::HookEvent {
            hook,
            conversation: id,
            transcript: &transcript,
            edited: call.path().filter(|_| call.is_edit() && !has_failed),
            last_reply: text("last_assistant_message"),
            is_continued: input["stop_hook_active"] == true,
            is_subagent: input["agent_id"].is_string(),
        };
        let memory = self.recollect(&setup, &firing, input, (!has_failed).then_some(&call));
        let memory = memory.map_err(|error| faults.push(error)).unwrap_or_default();
        let advice =
            (!self.is_cursor).then(|| observe::hook::observe(&setup, &firing).map_err(|error| faults.push(error)).ok());
        let Delivery { for_agent, for_person } = advice.flatten().unwrap_or_default();

        let event = hook.events().iter().find(|event| **event == text("hook_event_name")).unwrap_or(&hook.events()[0]);
        let mut reply = match memory.framed().into_iter().chain(for_agent).collect::<Vec<_>>().join("\n") {
            context if context.is_empty() => json!({}),
            context if self.is_cursor => json!({ "additional_context": context }),
            context if hook == Hook::Stop => json!({ "decision": "block", "reason": context }),
            context => json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } }),
        };
        for_person.into_iter().for_each(|message| reply["systemMessage"] = message.into());
        Ok((reply != json!({})).then(|| memory.masker.release_json(reply, usize::MAX)))
    }

    /// What memory does at this hook, and has to say.
    fn recollect(
        &self,
        setup: &Setup,
        firing: &observe::hook::HookEvent,
        input: &Value,
        call: Option<&Call>,
    ) -> Result<Frame> {
        let (id, text) = (firing.conversation, |name: &str| input[name].as_str().unwrap_or_default());
        Ok(match firing.hook {
            Hook::SessionStart if matches!(text("source"), "resume" | "fork") => Frame::default(),
            Hook::SessionStart => {
                let store = open(setup)?;
                let mut frame = briefing::brief(&store, id, !self.is_cursor)?;
                news::at_session_start(&store).into_iter().flatten().for_each(|news| frame.say(&news));
                // It sets the baseline that the agent's edits will be seen against.
                drop(store.roots.iter().any(|root| root.is_online()).then(|| worker::wake(&store)));
                frame
            }
            Hook::Prompt => {
                let store = open(setup)?;
                match pointers::point(&store, id, text("prompt")) {
                    Err(error) if error.code == Code::Timeout => worker::wake(&store).map(|()| Frame::default())?,
                    frame => frame?,
                }
            }
            Hook::PostTool if let Some(call) = call => {
                call.count_lines(&setup.paths, id)?;
                if call.concerns_notes() { call.follow(&open(setup)?, id)? } else { Frame::default() }
            }
            Hook::PostTool | Hook::Stop => Frame::default(),
            Hook::PreCompact | Hook::SessionEnd => {
                let store = open(setup)?;
                if archive::end(&store, id, firing.transcript, &store.paths.cwd)? {
                    worker::ask_to_save(&store.paths).and_then(|()| worker::wake(&store))?;
                }
                Frame::default()
            }
        })
    }
}

fn send(reply: &Outgoing<Value>) {
    // If the editor has stopped listening, there is nobody left to tell.
    drop(writeln!(std::io::stdout(), "{}", **reply));
}

fn open(setup: &Setup) -> Result<Store> {
    let store = Store::open(setup)?;
    store.require_named_trunk().map(|()| store)
}

/// The first JSON value on standard input, without waiting for the pipe to close.
fn read_input() -> Result<Value> {
    if std::io::stdin().is_terminal() {
        return Ok(json!({}));
    }
    let mut stream = serde_json::Deserializer::from_reader(BufReader::with_capacity(
        1 << 16,
        std::io::stdin().lock().take(MAX_INPUT),
    ));
    Value::deserialize(&mut stream).map_err(|cause| {
        Error::new(
            Code::Invalid,
            format!("its input is not JSON of at most {} MB: {cause}", MAX_INPUT >> 20),
            "Check the editor's version.",
        )
    })
}
