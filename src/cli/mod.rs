//! The command line: parse, call one operation, show its report.
//!
//! `args` defines the commands. This file opens the store and hands each command to the file for its family, which
//! builds the request, calls `ops` and renders the report. Everything is printed through `output`.

mod agents;
mod args;
mod changes;
mod check;
mod daily;
mod doctor;
mod engine;
mod eval;
mod history;
mod inbox;
mod knit;
mod notes;
mod observe;
mod organise;
mod output;
mod projects;
mod recall;
mod setup;
mod sync;
mod versions;
mod wash;

use std::{env, io::IsTerminal, path::Path};

use clap::{FromArgMatches, error::ErrorKind};
use serde::Serialize;

use self::{
    args::{Cli, Command},
    changes::ChangeDetail,
    output::Output,
};
use crate::{
    hooks, mcp,
    ops::{
        notes::{edit::EditRequest, remember::Memory, roots::TrustRequest},
        review::history::LogRequest,
    },
    store::{Breadth, Setup, Store, history::Actor},
    sys::{
        config::Config,
        display::one_line,
        error::{Code, Error, Exit, Result},
        files,
        log::{self, LogOutput, Loggable},
        panics,
        paths::Paths,
        state::Kind,
    },
    text::note::Source,
    tui,
};

pub fn run() -> Exit {
    panics::install_hook();
    // The work is mostly system calls, and more threads than this only cost time to start.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
    // If the pool cannot be built, rayon tries its default at first use.
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().ok();
    if let Some(hook) = hooks::Invocation::parse(env::args_os().skip(1)) {
        log::start(log_file());
        hook.run();
        return Exit::Done;
    }
    let parsed = args::command().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = match parsed {
        Ok(cli) => cli,
        Err(error) => return show_usage(&error),
    };

    log::start(log_destination(cli.command.as_ref()));
    let started = std::time::Instant::now();
    let out = Output { json: cli.json };
    let outcome = panics::contain(|| dispatch(cli, out)).flatten();
    let exit = outcome.unwrap_or_else(|error| {
        tracing::error!(error = error.kind_for_log(), "the command failed");
        out.fail(&error)
    });
    tracing::info!(?exit, elapsed = ?started.elapsed(), "finished");
    exit
}

fn log_file() -> LogOutput {
    Paths::from_env().map_or(LogOutput::Stderr, |paths| LogOutput::File(Kind::Log.path(&paths, "")))
}

fn log_destination(command: Option<&Command>) -> LogOutput {
    match command {
        None | Some(Command::Tui) => log_file(),
        Some(command) if is_worker(command) => log_file(),
        Some(_) => LogOutput::Stderr,
    }
}

fn is_worker(command: &Command) -> bool {
    matches!(
        command,
        Command::Agents(args::Agents::Drain | args::Agents::Observe { action: Some(args::Observe::Work { .. }) })
    )
}

/// Whether a hook or a timer may have started it, so that a notice which is given only once would go unread.
fn is_unattended(command: &Command) -> bool {
    match command {
        Command::Engine(args::Engine::Update(update)) => update.check || update.unattended,
        other => is_worker(other),
    }
}

#[derive(Serialize)]
struct HelpReport<'a> {
    help: &'a str,
}

/// Prints the help, the version or a usage error, all of which clap reports as errors.
fn show_usage(error: &clap::Error) -> Exit {
    let out = Output { json: env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json") };
    let text = error.render().to_string();
    let shown = match error.kind() {
        ErrorKind::DisplayVersion => setup::version(out),
        ErrorKind::DisplayHelp => out.show(&HelpReport { help: &text }, |page| page.verbatim(&text)),
        _ if out.json => {
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Err(Error::new(Code::Usage, one_line(cause), "See `brain --help`."))
        }
        _ => {
            output::tell(|page| page.verbatim(&text));
            Ok(Exit::BadInput)
        }
    };
    shown.unwrap_or_else(|error| out.fail(&error))
}

fn wants_no_colour() -> bool {
    env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

fn dispatch(cli: Cli, out: Output) -> Result<Exit> {
    let is_interactive = !out.json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let command = match cli.command {
        Some(Command::Engine(args::Engine::Selftest)) => return engine::selftest(out),
        Some(Command::Commands) => return setup::commands(out),
        Some(Command::Version) => return setup::version(out),
        Some(Command::Completions { shell }) => return setup::completions(out, shell),
        Some(Command::Wash { action: args::Wash::Gate { before, after, meaning: false, .. } }) => {
            return wash::gate(out, &before, &after, None);
        }
        Some(command) => command,
        None if is_interactive => Command::Tui,
        None => return Err(Error::new(Code::Usage, "no command was given", "See `brain --help`.")),
    };
    let mut setup = Setup::from_env(cli.trunk)?;
    // The console asks in a dialog, and a proposal keeps its own approvals.
    if !matches!(command, Command::Tui | Command::Knit { .. } | Command::Inbox { .. }) {
        setup.approvals.named = cli.approve.into_iter().map(Into::into).collect();
        setup.approvals.ask = out.can_ask().then_some(output::ask_to_approve);
    }
    match command {
        Command::Agents(args::Agents::Mcp) => {
            mcp::serve(setup)?;
            return Ok(Exit::Done);
        }
        Command::Agents(args::Agents::Capsule { format }) => return agents::capsule(&setup.paths, out, format),
        Command::Agents(args::Agents::Drain) => (setup.actor, setup.breadth) = (Actor::Agent, Breadth::AllProjects),
        Command::Daily(args::Daily::Check(ref check)) => {
            return perform_and_tell(&Store::of_repository(&setup, &check.dir)?, out, command);
        }
        Command::Context(_) => setup.breadth = Breadth::WorkingProject,
        _ => {}
    }
    if let Command::Config { action } = command {
        return setup::config(&setup, out, action);
    }
    let store = match command {
        // A broken config must not stand in the way of finding it, or of going back to a version that reads it.
        Command::Daily(args::Daily::Doctor(_)) | Command::Engine(_) => {
            Store::open_with(&setup, Config::load(&setup.paths).unwrap_or_default())?
        }
        // The console draws its first frame before it opens the other projects.
        Command::Tui => Store::open(&Setup { breadth: Breadth::WorkingProject, ..setup.clone() })?,
        _ => Store::open(&setup)?,
    };
    if !matches!(command, Command::Init { .. } | Command::Demo { remove: false }) {
        store.require_named_trunk()?;
    }
    if !is_unattended(&command)
        && let Some(ending) = crate::ops::setup::install::update::take_ending(&store.paths)
    {
        store.notify(ending);
    }
    let is_review = is_interactive && matches!(command, Command::Knit { action: args::Knit::Review });
    if is_review || matches!(command, Command::Tui) {
        let options = tui::Options { is_colourless: wants_no_colour(), opens_on_conflicts: is_review };
        return console(setup, store, is_interactive, options);
    }
    perform_and_tell(&store, out, command)
}

fn perform_and_tell(store: &Store, out: Output, command: Command) -> Result<Exit> {
    let outcome = perform(store, out, command);
    for notice in store.take_notices() {
        output::warn(&notice);
    }
    outcome
}

fn console(setup: Setup, store: Store, is_interactive: bool, options: tui::Options) -> Result<Exit> {
    if !is_interactive || env::var_os("TERM").is_some_and(|term| term == "dumb") {
        let hint = "Run it in a terminal, or use the commands in `brain --help`.";
        return Err(Error::new(Code::Usage, "the console needs an interactive terminal", hint));
    }
    for message in tui::run(setup, store, options)? {
        output::warn(&message);
    }
    Ok(Exit::Done)
}

fn perform(store: &Store, out: Output, command: Command) -> Result<Exit> {
    match command {
        Command::Agents(command) => agents::perform(store, out, command),
        Command::Engine(command) => engine::perform(store, out, command),
        Command::Daily(command) => daily::perform(store, out, command),
        Command::Recall(args) => recall::recall(store, out, args),
        Command::Eval(args) => eval::eval(store, out, &args),
        Command::Embed { model, .. } => recall::embed(store, out, model.as_deref()),
        Command::Remember { text, name, project, kind } => {
            let text = if text == ["-"] { read_input("-".as_ref())?.into_text() } else { text.join(" ") };
            notes::remember(store, out, &Memory { text, name, project, kind })
        }
        Command::Inbox { action } => inbox::inbox(store, out, action),
        Command::Propose { file } => inbox::propose(store, out, &file),
        Command::Changes { action: Some(action), .. } => changes::settle(store, out, action),
        Command::Changes { diff: true, .. } => changes::list(store, out, ChangeDetail::Diff),
        Command::Changes { diff: false, .. } => changes::list(store, out, ChangeDetail::Name),
        Command::Undo { operation } => history::undo(store, out, operation.as_deref()),
        Command::Log { operation: Some(id), .. } => history::operation(store, out, &id),
        Command::Log { limit, all, .. } => history::log(store, out, LogRequest { limit, include_outside: all }),
        Command::Wash { action } => wash::wash(store, out, action),
        Command::Knit { action } => knit::knit(store, out, action),
        Command::Leakcheck { history } => sync::leakcheck(store, out, history),
        Command::Push { yes } => sync::push(store, out, yes),
        Command::Sync { action: None, yes } => sync::sync(store, out, yes),
        Command::Sync { action: Some(action), .. } => sync::choose(store, out, action),
        Command::History { note } => versions::history(store, out, &note),
        Command::Blame { note } => versions::blame(store, out, &note),
        Command::Restore { note, version } => versions::restore(store, out, &note, &version),
        Command::Save => history::save(store, out),
        Command::Forget { path, yes } => history::forget(store, out, &path, yes),
        Command::List(filter) => notes::list(store, out, &filter),
        Command::Show { note } => notes::show(store, out, &note),
        Command::Edit { note, file, expect_sha256 } => {
            let request = EditRequest { note: &note, expect_sha256: expect_sha256.as_deref() };
            notes::edit(store, out, request, file.as_deref())
        }
        Command::Organise(command) => organise::run(store, out, command),
        Command::Init { adopt } => setup::init(store, out, adopt),
        Command::Demo { remove: false } => setup::install_demo(store, out),
        Command::Demo { remove: true } => setup::remove_demo(store, out),
        Command::Projects { action } => projects::projects(store, out, action),
        Command::Context(args) => projects::context(store, out, args),
        Command::Roots => setup::roots(store, out),
        Command::Trust { dir, revoke } => setup::trust(store, out, TrustRequest { dir: &dir, trusted: !revoke }),
        Command::Tui | Command::Config { .. } | Command::Completions { .. } | Command::Commands | Command::Version => {
            unreachable!("these are handled before a command is given a store")
        }
    }
}

/// Reads a file named on the command line, which may be `-` or a pipe.
fn read_input(path: &Path) -> Result<Source> {
    let bytes = if path == Path::new("-") {
        files::read_stream(std::io::stdin(), 0, files::MAX_INPUT)
    } else {
        std::fs::File::open(path).and_then(|file| files::read_stream(file, 0, files::MAX_INPUT))
    };
    bytes.map(Source::new).map_err(|cause| Error { code: Code::Invalid, ..Error::io("read", path, cause) })
}
