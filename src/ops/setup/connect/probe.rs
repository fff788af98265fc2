//! Proves the wiring, by running our commands as the person's own settings have them.

use std::{process::Command, time::Duration};

use jiff::Timestamp;
use serde::Serialize;

use super::settings::{hook_settings, wiring_of};
use crate::{
    agents::{
        Agent, claude,
        hook::{Hook, TIMEOUT_SECONDS},
        settings,
    },
    store::{Store, activity::background::HookRun},
    sys::{
        display::{clip, one_line},
        error::Result,
        parallel::InParallel,
        paths::Paths,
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

/// The name under which a hook's last run is recorded.
pub fn run_name(agent: &Agent, hook: &str) -> String {
    if agent.id == claude::AGENT.id { hook.to_owned() } else { format!("{}-{hook}", agent.id) }
}

/// Whether the person's own settings run this hook.
pub fn is_installed(paths: &Paths, agent: &'static Agent, hook: Hook) -> bool {
    let Some(wiring) = &agent.wiring else { return false };
    let value = hook_settings(paths, wiring).unwrap_or_default();
    settings::our_hooks(&value).iter().any(|(event, _)| wiring.events.contains(&(event, hook)))
}

/// What the person still has to do, if no hook has fired since the settings last changed.
pub fn next_step(paths: &Paths, agent: &Agent, wires: &[Wire]) -> Option<&'static str> {
    let wiring = agent.wiring.as_ref()?;
    let changed = Timestamp::try_from((wiring.file)(paths).metadata().ok()?.modified().ok()?).ok()?;
    let has_fired = wires.iter().flat_map(|wire| &wire.last).any(|run| run.at.as_second() >= changed.as_second());
    wiring.next_step.filter(|_| !has_fired)
}

/// One for each event; none if no hook is installed. A repository's settings are not trusted, and are never run.
pub fn wires(store: &Store, agent: &'static Agent) -> Result<Vec<Wire>> {
    let wiring = wiring_of(agent)?;
    let value = hook_settings(&store.paths, wiring)?;
    let installed = settings::our_hooks(&value);
    if installed.is_empty() {
        return Ok(Vec::new());
    }
    let wire = |&(event, hook): &(&'static str, Hook)| {
        let fault = if settings::disables_hooks(&value) {
            Some("`disableAllHooks` is set, or `hooksConfig` turns hooks off".into())
        } else if let Some((_, command)) = installed.iter().find(|(own, _)| *own == event) {
            run(store, command).err()
        } else {
            Some("it is not installed".into())
        };
        Wire { event, fault, last: HookRun::last(&store.paths, &run_name(agent, &hook.to_string())) }
    };
    Ok(wiring.events.iter().par_map(wire))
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
