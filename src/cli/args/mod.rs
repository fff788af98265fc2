//! The command tree. One definition feeds parsing, help and completions.
//!
//! This file lists the commands, and the others hold the arguments of each family. Doc comments are the help text.

mod agents;
mod daily;
mod engine;
mod memory;
mod observe;
mod organise;
mod projects;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use serde::Serialize;

pub use self::{agents::*, daily::*, engine::*, memory::*, observe::*, organise::Organise, projects::*};
use crate::text::note::NoteType;

/// Review and maintain a coding agent's memory. With no command, opens the console.
#[derive(Debug, Parser)]
#[command(name = "brain", version, disable_help_subcommand = true, max_term_width = 100)]
pub struct Cli {
    /// Open only this folder of markdown (or set BRAIN_TRUNK)
    #[arg(long, global = true, value_name = "DIR", display_order = 900)]
    pub trunk: Option<PathBuf>,
    /// Print exactly one JSON object, and never prompt
    #[arg(long, global = true, display_order = 901)]
    pub json: bool,
    /// Approve an effect for which a write was refused
    #[arg(long, global = true, value_name = "EFFECT", hide = true)]
    pub approve: Vec<String>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// `--help` shows the first of these, and `brain commands` all.
const GROUPS: &[(&str, &[&str])] = &[
    ("Every day", &["tui", "status", "recall", "remember", "changes", "inbox", "doctor", "context", "wash", "undo"]),
    ("Review", &["check", "review", "coherence", "next", "metrics", "map", "snooze"]),
    ("Notes", &["list", "show", "edit", "mv", "archive", "merge", "set", "extract", "promote", "propose"]),
    ("Upkeep", &["leakcheck", "eval", "embed"]),
    ("Agents", &["hooks", "mcp", "tend", "observe", "audit", "credit", "utility", "drain", "statusline", "capsule"]),
    ("Sharing", &["knit", "push", "sync"]),
    ("History", &["log", "history", "blame", "restore", "save", "forget"]),
    ("Set-up", &["init", "demo", "projects", "roots", "trust", "config", "completions", "commands", "version"]),
    ("Installation", &["install", "update", "uninstall", "selftest", "migrate"]),
];

#[derive(Serialize)]
pub struct ListedCommand {
    group: &'static str,
    name: &'static str,
    about: String,
}

pub fn listed() -> Vec<ListedCommand> {
    listed_in(&Cli::command(), GROUPS)
}

fn listed_in(command: &clap::Command, groups: &[(&'static str, &[&'static str])]) -> Vec<ListedCommand> {
    let about = |name| command.find_subcommand(name).and_then(clap::Command::get_about).unwrap_or_default().to_string();
    let names = groups.iter().flat_map(|(group, names)| names.iter().map(move |name| (*group, *name)));
    names.map(|(group, name)| ListedCommand { group, name, about: about(name) }).collect()
}

/// Each group under its heading, with a blank line between two.
pub fn listing(commands: &[ListedCommand]) -> String {
    let group = |own: &[ListedCommand]| {
        let lines: String = own.iter().map(|one| format!("  {:<13}{}\n", one.name, one.about)).collect();
        format!("{}:\n{lines}", own[0].group)
    };
    Vec::from_iter(commands.chunk_by(|a, b| a.group == b.group).map(group)).join("\n")
}

/// The command, with a help text that fits one screen.
pub fn command() -> clap::Command {
    let command = Cli::command();
    let daily = listing(&listed_in(&command, &GROUPS[..1]));
    let rest = "Run `brain commands` to list the rest, and `brain COMMAND --help` for details.";
    // Every command takes `--approve`, and those that commonly have effects list it.
    let approve =
        command.get_arguments().find(|arg| arg.get_id() == "approve").map(|arg| arg.clone().hide(false).global(false));
    let listing_approve = |command: clap::Command| command.args(approve.clone());
    let command =
        ["mv", "archive", "merge"].iter().fold(command, |command, name| command.mut_subcommand(name, listing_approve));
    let command = command.mut_subcommand("projects", |projects| projects.mut_subcommand("attach", listing_approve));
    command.help_template(format!("{{about}}\n\nUsage: {{usage}}\n\n{daily}\n{rest}\n\nOptions:\n{{options}}"))
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open the console
    Tui,
    #[command(flatten)]
    Daily(Daily),
    #[command(flatten)]
    Agents(Agents),
    #[command(flatten)]
    Engine(Engine),
    /// Find the notes that best match some words
    Recall(Recall),
    /// Score recall against queries with known answers
    Eval(Eval),
    /// Embed the notes for `recall --semantic`, fetching the model the first time
    Embed {
        /// Take the model from this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        model: Option<PathBuf>,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Write a new note
    Remember {
        /// What to remember; `-` reads it from standard input
        #[arg(required = true)]
        text: Vec<String>,
        /// The note's name; by default its first words
        #[arg(long)]
        name: Option<String>,
        /// File it under projects/PROJECT/
        #[arg(long)]
        project: Option<String>,
        /// By default `project` with --project, and otherwise `lesson`
        #[arg(long = "type", value_name = "TYPE")]
        kind: Option<NoteType>,
    },
    /// List, read and settle the proposals that wait
    Inbox {
        #[command(subcommand)]
        action: Option<Inbox>,
    },
    /// See what agents and other programs changed since your last review
    Changes {
        #[command(subcommand)]
        action: Option<Changes>,
        /// Print each change's diff
        #[arg(long)]
        diff: bool,
    },
    /// Take back your last operation, or the one named
    Undo { operation: Option<String> },
    /// List the notes
    List(Filter),
    /// Print a note with its links and backlinks
    Show {
        /// A name, a path or ROOT:path
        note: String,
    },
    /// Edit a note in $EDITOR, or replace its text
    Edit {
        /// A name, a path or ROOT:path
        note: String,
        /// Take the new text from this file; `-` is standard input
        #[arg(long, value_name = "FILE")]
        file: Option<PathBuf>,
        /// Refuse unless the note still has this hash, from `show`
        #[arg(long, value_name = "HASH")]
        expect_sha256: Option<String>,
    },
    #[command(flatten)]
    Organise(Organise),
    /// Put a change in the inbox, from JSON
    Propose {
        /// The proposal; `-` is standard input
        file: PathBuf,
    },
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
    /// Look for secrets in the notes, without printing them
    Leakcheck {
        /// Also check every commit of the trunk
        #[arg(long)]
        history: bool,
    },
    /// Push the trunk to its git remote, after a leak check
    Push {
        /// Do not ask before the first push
        #[arg(long, short)]
        yes: bool,
    },
    /// Merge the trunk with its git remote, then push
    Sync {
        #[command(subcommand)]
        action: Option<Sync>,
        /// Do not ask before the first push
        #[arg(long, short)]
        yes: bool,
    },
    /// List operations, or show one with its diff
    Log {
        operation: Option<String>,
        /// How many to list
        #[arg(short = 'n', long, default_value_t = 100)]
        limit: usize,
        /// Include what other programs changed
        #[arg(long)]
        all: bool,
    },
    /// List the versions of a note, from snapshots and git
    History {
        /// A name, a path or ROOT:path; the note may have been deleted
        note: String,
    },
    /// Say who wrote each line of a note, and when
    Blame {
        /// A name, a path or ROOT:path
        note: String,
    },
    /// Give a note one of its earlier versions
    Restore {
        /// A name, a path or ROOT:path; the note may have been deleted
        note: String,
        /// A version's id from `history`, or a commit's
        version: String,
    },
    /// Commit the trunk to its git history
    Save,
    /// Purge a note's old versions from history
    Forget {
        /// A name, a path or ROOT:path; the note may have been deleted
        path: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Create the trunk
    Init {
        /// Let brain commit in a git repository that is already there
        #[arg(long)]
        adopt: bool,
    },
    /// Add a few sample notes to look around with
    Demo {
        /// Take them out again, except any that you edited
        #[arg(long)]
        remove: bool,
    },
    /// List your projects, add or hide one, or attach stranded memory
    Projects {
        #[command(subcommand)]
        action: Option<Projects>,
    },
    /// See what an agent gets when it starts in a folder
    Context(Context),
    /// List the folders of memory that are open
    Roots,
    /// Let a repository's instruction files import from outside it
    Trust {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Stop trusting it
        #[arg(long)]
        revoke: bool,
    },
    /// Read or change settings
    Config {
        #[command(subcommand)]
        action: Option<Config>,
    },
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
    /// List every command
    Commands,
    /// Print the version
    Version,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_lists_every_command_once() {
        let mut grouped: Vec<_> =
            GROUPS.iter().flat_map(|(_, names)| names.iter().map(|name| name.to_string())).collect();
        let mut all: Vec<_> = Cli::command().get_subcommands().map(|sub| sub.get_name().to_owned()).collect();
        grouped.sort();
        all.sort();
        assert_eq!(grouped, all);
    }
}
