//! Runs the person's own `git`, which has their credentials, for whatever talks to a remote. It can never prompt.

use std::{path::Path, process::Command, time::Duration};

use crate::{
    checks::secrets::mask,
    sys::{
        display::{clip, one_line},
        error::Result,
        process,
        process::Finished,
    },
};

/// Set when we are run from one of git's hooks, they would point it at another repository.
pub(super) const REDIRECTING_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

/// Arguments that keep git from running what a clone's config names, and from cleaning up on its own.
pub(super) const NO_CONFIGURED_PROGRAMS: [&str; 8] =
    ["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false", "-c", "gc.auto=0"];

#[derive(Debug, Clone, Copy)]
pub enum GitTarget<'a> {
    /// The person's checkout, whose hooks run as they would for them.
    Checkout(&'a Path),
    /// A git directory, with hooks and background clean-ups off.
    GitDir(&'a Path),
}

/// It is an error only if git cannot be run, or takes too long.
pub fn run(target: GitTarget, args: &[&str], timeout: Duration) -> Result<Finished> {
    let mut command = Command::new("git");
    command.env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
    for name in REDIRECTING_VARIABLES {
        command.env_remove(name);
    }
    match target {
        GitTarget::Checkout(dir) => {
            command.arg("-C").arg(dir);
            if !has_own_ssh_command(dir)? {
                command.env("GIT_SSH_COMMAND", "ssh -o BatchMode=yes");
            }
        }
        GitTarget::GitDir(dir) => {
            command.arg("--git-dir").arg(dir).args(["-c", "core.hooksPath=/dev/null", "-c", "gc.autoDetach=false"]);
            command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        }
    }
    let finished = process::run(command.args(args), "", timeout)?;
    tracing::debug!(subcommand = args.first(), finished.succeeded, "ran git");
    Ok(finished)
}

/// Why git failed, on one line, and without a password that an address may hold.
pub fn complaint(finished: &Finished, max_width: usize) -> String {
    clip(&one_line(&mask(&finished.stderr)), max_width).into_owned()
}

fn has_own_ssh_command(checkout: &Path) -> Result<bool> {
    if std::env::var_os("GIT_SSH_COMMAND").is_some() || std::env::var_os("GIT_SSH").is_some() {
        return Ok(true);
    }
    let mut command = Command::new("git");
    command.arg("-C").arg(checkout).args(["config", "--get", "core.sshCommand"]);
    Ok(process::run(&mut command, "", Duration::from_secs(10))?.succeeded)
}
