//! The command line: parse, call one operation, show its report.
//!
//! This file lists the commands, opens the store, and hands each command to the file for its family. That file defines
//! the arguments, whose doc comments are the help text, calls `ops`, and prints the report through `output`.

mod agents;
mod changes;
mod daily;
mod doctor;
mod engine;
mod help;
mod history;
mod inbox;
mod knit;
mod learn;
mod notes;
mod observe;
mod organise;
mod output;
mod projects;
mod proposals;
mod recall;
mod setup;
mod status;
mod sync;
mod utility;
mod wash;

use std::{
    env,
    io::IsTerminal,
    path::{Path, PathBuf},
};

use clap::{FromArgMatches, Parser, Subcommand};

use self::{
    agents::Agents, daily::Daily, engine::Engine, knit::Knit, observe::Observe, output::Output, setup::Trunk,
    wash::Wash,
};
use crate::{
    hooks, mcp,
    store::{Breadth, Setup, Store, history::Actor},
    sys::{
        config::Config,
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

/// Review and maintain a coding agent's memory. With no command, opens the console.
#[derive(Debug, Parser)]
#[command(name = "brain", version, disable_help_subcommand = true, max_term_width = 100)]
struct Cli {
    /// Open only this folder of markdown (or set BRAIN_TRUNK)
    #[arg(long, global = true, value_name = "DIR", display_order = 900)]
    trunk: Option<PathBuf>,
    /// Print exactly one JSON object, and never prompt
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    /// Approve an effect for which a write was refused
    #[arg(long, global = true, value_name = "EFFECT", hide = true)]
    approve: Vec<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Open the console
    Tui,
    #[command(flatten)]
    Daily(Daily),
    #[command(flatten)]
    Agents(Agents),
    #[command(flatten)]
    Engine(Engine),
    /// Find the notes that best match some words
    Recall(recall::Recall),
    /// Find the instructions that you keep typing, and save them
    Learn(learn::Learn),
    /// Score recall against queries with known answers
    Eval(recall::Eval),
    /// Embed the notes for `recall --semantic`, fetching the model the first time
    Embed {
        /// Take the model from this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        model: Option<PathBuf>,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    #[command(flatten)]
    Notes(notes::Notes),
    /// List, read and settle the proposals that wait
    Inbox {
        #[command(subcommand)]
        action: Option<inbox::Inbox>,
    },
    /// Put a change in the inbox, from JSON
    Propose {
        /// The proposal; `-` is standard input
        file: PathBuf,
    },
    /// After agents have worked: keep or revert what they changed
    Changes(changes::Changes),
    #[command(flatten)]
    Organise(organise::Organise),
    /// Measure and trim memory, behind a gate that checks for losses
    Wash {
        #[command(subcommand)]
        action: Wash,
    },
    /// Share a project's memory with a teammate, or pull theirs
    Knit {
        #[command(subcommand)]
        action: Knit,
    },
    #[command(flatten)]
    Remote(sync::Remote),
    #[command(flatten)]
    Timeline(history::Timeline),
    #[command(flatten)]
    Trunk(Trunk),
    /// List your projects, add or hide one, or attach stranded memory
    Projects {
        #[command(subcommand)]
        action: Option<projects::Projects>,
    },
    /// See what an agent gets when it starts in a folder
    Context(projects::Context),
    /// Read or change settings
    Config {
        #[command(subcommand)]
        action: Option<setup::Config>,
    },
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
    /// List every command
    Commands,
    /// Print the version
    Version,
}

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
    let cli = match help::command().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => return help::show_usage(&error),
    };

    let logs_to_file = cli.command.as_ref().is_none_or(|command| matches!(command, Command::Tui) || is_worker(command));
    log::start(if logs_to_file { log_file() } else { LogOutput::Stderr });
    let started = std::time::Instant::now();
    let out = Output { json: cli.json, ..Output::default() };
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

fn is_worker(command: &Command) -> bool {
    matches!(command, Command::Agents(Agents::Drain | Agents::Observe { action: Some(Observe::Work { .. }) }))
}

/// Whether a hook or a timer may have started it, so that a notice which is given only once would go unread.
fn is_unattended(command: &Command) -> bool {
    match command {
        Command::Engine(Engine::Update(update)) => update.check || update.unattended,
        other => is_worker(other),
    }
}

fn wants_no_colour() -> bool {
    env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

fn dispatch(cli: Cli, out: Output) -> Result<Exit> {
    let is_interactive = !out.json && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let command = match cli.command {
        Some(Command::Engine(Engine::Selftest)) => return engine::selftest(out),
        Some(Command::Commands) => return help::commands(out),
        Some(Command::Version) => return help::version(out),
        Some(Command::Completions { shell }) => return help::completions(out, shell),
        Some(Command::Wash { action: Wash::Gate { before, after, meaning: false, .. } }) => {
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
        Command::Agents(Agents::Mcp) => return mcp::serve(setup).map(|()| Exit::Done),
        Command::Agents(Agents::Capsule { format }) => return agents::capsule(&setup.paths, out, format),
        Command::Agents(Agents::Drain) => (setup.actor, setup.breadth) = (Actor::Agent, Breadth::AllProjects),
        Command::Daily(Daily::Check(ref check)) => {
            return perform(&Store::of_repository(&setup, &check.dir)?, out, command);
        }
        Command::Config { action } => return setup::config(&setup, out, action),
        Command::Context(_) => setup.breadth = Breadth::WorkingProject,
        _ => {}
    }
    let store = match command {
        // A broken config must not stand in the way of finding it, or of going back to a version that reads it.
        Command::Daily(Daily::Doctor(_)) | Command::Engine(_) => {
            Store::open_with(&setup, Config::load(&setup.paths).unwrap_or_default())?
        }
        // The console draws its first frame before it opens the other projects.
        Command::Tui => Store::open(&Setup { breadth: Breadth::WorkingProject, ..setup.clone() })?,
        _ => Store::open(&setup)?,
    };
    if !matches!(command, Command::Trunk(Trunk::Init { .. } | Trunk::Demo { remove: false })) {
        store.require_named_trunk()?;
    }
    if !is_unattended(&command)
        && let Some(ending) = crate::ops::setup::install::update::take_ending(&store.paths)
    {
        store.notify(ending);
    }
    let is_review = is_interactive && matches!(command, Command::Knit { action: Knit::Review });
    if is_review || matches!(command, Command::Tui) {
        let options = tui::Options { is_colourless: wants_no_colour(), opens_on_conflicts: is_review };
        return console(setup, store, is_interactive, options);
    }
    perform(&store, out, command)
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

/// Runs a command on an open store, and then prints the notices that it left.
fn perform(store: &Store, out: Output, command: Command) -> Result<Exit> {
    let outcome = match command {
        Command::Daily(command) => daily::run(store, out, command),
        Command::Agents(command) => agents::run(store, out, command),
        Command::Engine(command) => engine::run(store, out, command),
        Command::Recall(args) => recall::recall(store, out, args),
        Command::Learn(args) => learn::run(store, out, args),
        Command::Eval(args) => recall::eval(store, out, &args),
        Command::Embed { model, .. } => recall::embed(store, out, model.as_deref()),
        Command::Notes(command) => notes::run(store, out, command),
        Command::Inbox { action } => inbox::run(store, out, action),
        Command::Propose { file } => inbox::propose(store, out, &file),
        Command::Changes(args) => changes::run(store, out, args),
        Command::Organise(command) => organise::run(store, out, command),
        Command::Wash { action } => wash::run(store, out, action),
        Command::Knit { action } => knit::run(store, out, action),
        Command::Remote(command) => sync::run(store, out, command),
        Command::Timeline(command) => history::run(store, out, command),
        Command::Trunk(command) => setup::run(store, out, command),
        Command::Projects { action } => projects::run(store, out, action),
        Command::Context(args) => projects::context(store, out, args),
        Command::Tui | Command::Config { .. } | Command::Completions { .. } | Command::Commands | Command::Version => {
            unreachable!("these are handled before a command is given a store")
        }
    };
    for notice in store.take_notices() {
        output::warn(&notice);
    }
    outcome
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
