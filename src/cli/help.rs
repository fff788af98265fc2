//! What the program says about itself: help, usage errors, `commands`, `completions` and `version`.

use std::env;

use clap::{CommandFactory, error::ErrorKind};
use serde::Serialize;
use serde_json::json;

use super::{
    Cli,
    output::{self, Output},
};
use crate::sys::{
    display::one_line,
    error::{Code, Error, Exit, Result},
    state,
};

/// `--help` shows the first two of these, and `brain commands` all.
const GROUPS: &[(&str, &[&str])] = &[
    ("See how things stand", &["status", "changes", "doctor", "check"]),
    ("Every day", &["recall", "remember", "inbox", "context", "undo"]),
    ("Read and edit notes", &["tui", "list", "show", "edit", "mv", "archive", "merge", "set", "propose"]),
    ("Improve what agents load", &["learn", "wash", "extract", "promote", "map", "utility"]),
    ("Look closer", &["review", "coherence", "next", "metrics", "leakcheck", "snooze"]),
    ("Go back", &["log", "history", "blame", "restore", "save", "forget"]),
    ("Share with teammates and machines", &["knit", "sync", "push"]),
    ("Connect agents", &["hooks", "mcp", "statusline", "capsule"]),
    ("Let a model help", &["tend", "observe", "audit", "credit", "drain"]),
    ("Tune the search", &["eval", "embed"]),
    ("Set up", &["init", "demo", "projects", "roots", "trust", "config", "completions", "commands", "version"]),
    ("Install", &["install", "update", "uninstall", "selftest", "migrate"]),
];

#[derive(Serialize)]
struct ListedCommand {
    group: &'static str,
    name: &'static str,
    about: String,
}

fn listed(command: &clap::Command, groups: &[(&'static str, &[&'static str])]) -> Vec<ListedCommand> {
    let about = |name| command.find_subcommand(name).and_then(clap::Command::get_about).unwrap_or_default().to_string();
    let names = groups.iter().flat_map(|(group, names)| names.iter().map(move |name| (*group, *name)));
    names.map(|(group, name)| ListedCommand { group, name, about: about(name) }).collect()
}

/// Each group under its heading, with a blank line between two.
fn listing(commands: &[ListedCommand]) -> String {
    let group = |own: &[ListedCommand]| {
        let lines: String = own.iter().map(|one| format!("  {:<13}{}\n", one.name, one.about)).collect();
        format!("{}:\n{lines}", own[0].group)
    };
    Vec::from_iter(commands.chunk_by(|a, b| a.group == b.group).map(group)).join("\n")
}

/// The command, with a help text that fits one screen.
pub fn command() -> clap::Command {
    let command = Cli::command();
    let daily = listing(&listed(&command, &GROUPS[..2]));
    let rest = "Run `brain commands` for the rest, and `brain COMMAND --help` for details.";
    // Every command takes `--approve`, and those that commonly have effects list it.
    let approve =
        command.get_arguments().find(|arg| arg.get_id() == "approve").map(|arg| arg.clone().hide(false).global(false));
    let listing_approve = |command: clap::Command| command.args(approve.clone());
    let command =
        ["mv", "archive", "merge"].iter().fold(command, |command, name| command.mut_subcommand(name, listing_approve));
    let command = command.mut_subcommand("projects", |projects| projects.mut_subcommand("attach", listing_approve));
    command.help_template(format!("{{about}}\nUsage: {{usage}}\n\n{daily}\n{rest}\n\nOptions:\n{{options}}"))
}

/// Prints the help, the version or a usage error, all of which clap reports as errors.
pub fn show_usage(error: &clap::Error) -> Exit {
    let out =
        Output { json: env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json"), ..Output::default() };
    let text = error.render().to_string();
    let shown = match error.kind() {
        ErrorKind::DisplayVersion => version(out),
        ErrorKind::DisplayHelp => out.show(&json!({ "help": text }), |page| page.verbatim(&text)),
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

pub fn completion_script(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "brain", &mut script);
    script
}

pub fn completions(out: Output, shell: clap_complete::Shell) -> Result<Exit> {
    let script = String::from_utf8_lossy(&completion_script(shell)).into_owned();
    out.show(&json!({ "shell": shell.to_string(), "script": script }), |page| page.verbatim(&script))
}

pub fn commands(out: Output) -> Result<Exit> {
    let commands = listed(&Cli::command(), GROUPS);
    out.show(&json!({ "commands": commands }), |page| page.verbatim(&listing(&commands)))
}

pub fn version(out: Output) -> Result<Exit> {
    let version = env!("CARGO_PKG_VERSION");
    out.say(&json!({ "version": version, "state_format": state::FORMAT }), format!("brain {version}"))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn help_lists_every_command_once() {
        let command = Cli::command();
        let grouped = GROUPS.iter().flat_map(|(_, names)| names.iter().copied());
        itertools::assert_equal(grouped.sorted(), command.get_subcommands().map(clap::Command::get_name).sorted());
    }
}
