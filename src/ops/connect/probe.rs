//! Proves the wiring, by running our commands as the person's own settings have them.

use std::{process::Command, time::Duration};

use rayon::prelude::*;
use serde::Serialize;

use super::settings::SettingsFile;
use crate::{
    agents::{
        claude::{hooks::events, settings},
        hook::{Hook, TIMEOUT_SECONDS},
    },
    store::{Store, activity::hook_runs::HookRun},
    sys::{
        display::{clip, one_line},
        error::Result,
        process,
    },
};

/// With this variable set, a hook only checks that it could work, and says so.
pub const PROBE: &str = "BRAIN_PROBE";

#[derive(Debug, Clone, Serialize)]
pub struct Wire {
    pub event: &'static str,
    /// Why it would not work.
    pub fault: Option<String>,
    pub last: Option<HookRun>,
}

/// One for each event; none if no hook is installed. A repository's settings are not trusted, and are never run.
pub fn wires(store: &Store) -> Result<Vec<Wire>> {
    let file = SettingsFile::read(&store.paths)?;
    let installed = settings::our_hooks(&file.value);
    if installed.is_empty() {
        return Ok(Vec::new());
    }
    let wanted: Vec<_> =
        Hook::ALL.into_iter().flat_map(|hook| events(hook).iter().map(move |event| (hook, *event))).collect();
    let wire = |&(hook, event): &(Hook, &'static str)| {
        let fault = if settings::disables_hooks(&file.value) {
            Some("`disableAllHooks` is set".into())
        } else if let Some((_, command)) = installed.iter().find(|(own, _)| *own == event) {
            run(store, command).err()
        } else {
            Some("it is not installed".into())
        };
        Wire { event, fault, last: HookRun::last(&store.paths, hook.name()) }
    };
    Ok(wanted.par_iter().map(wire).collect())
}

fn run(store: &Store, command: &str) -> Result<(), String> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).env(PROBE, "1").current_dir(&store.paths.cwd);
    let finished =
        process::run(&mut shell, "{}", Duration::from_secs(TIMEOUT_SECONDS)).map_err(|error| error.message)?;
    match finished.stdout.trim().strip_prefix(PROBE) {
        Some("") => Ok(()),
        Some(fault) => Err(fault.trim().to_owned()),
        None => Err(format!("`{command}` does not answer as brain does: {}", clip(&one_line(&finished.stderr), 120))),
    }
}
