//! Our MCP server in Claude Code. It rewrites its own file all the time, so that is changed only through `claude mcp`.

use std::{process::Command, time::Duration};

use crate::{
    agents::setup::Program,
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
        files,
        paths::Paths,
        process,
    },
};

/// Returns whether anything changed.
pub fn add(paths: &Paths, program: &Program) -> Result<bool> {
    match registered_program(paths) {
        Some(registered) if registered == program.path => Ok(false),
        Some(_) => {
            Err(Error::new(Code::Declined, "Claude Code has another server called brain", "It was left as it is."))
        }
        None => run(&[&["add", "--scope", "user", "brain", "--", &program.path], &program.args("mcp")[..]].concat()),
    }
}

/// Returns whether anything changed. Another program's server of the same name stays.
pub fn remove(paths: &Paths, program: &Program) -> Result<bool> {
    let is_ours = registered_program(paths).as_ref() == Some(&program.path);
    Ok(is_ours && run(&["remove", "--scope", "user", "brain"])?)
}

/// A file that cannot be read counts as having no server; `claude mcp` then has the last word.
fn registered_program(paths: &Paths) -> Option<String> {
    let state = files::read_settings(&super::folders::state_file(paths));
    state["mcpServers"]["brain"]["command"].as_str().map(str::to_owned)
}

/// Returns `true`, for the change that it made.
fn run(args: &[&str]) -> Result<bool> {
    let by_hand = format!("Run `claude mcp {}` yourself.", shlex::try_join(args.iter().copied()).unwrap_or_default());
    let mut command = Command::new("claude");
    command.arg("mcp").args(args).env_remove("CLAUDECODE");
    let declined = |error| Error { code: Code::Declined, hint: by_hand.clone(), ..error };
    let finished = process::run(&mut command, "", Duration::from_secs(30)).map_err(declined)?;
    if finished.succeeded {
        return Ok(true);
    }
    Err(Error::new(Code::Declined, clip(&one_line(&finished.stderr), 120), by_hand))
}
