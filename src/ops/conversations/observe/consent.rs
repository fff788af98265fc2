//! What a person allows the observer in a workspace. Anyone may take something away; only a person can give.

use itertools::Itertools;

use super::{detector::Detectors, report::ObserverStatus, task::Task};
use crate::{
    store::{
        Store,
        activity::workspace::{self, Grant, Workspace},
    },
    sys::{
        config::{Config, Key},
        error::{Code, Error, Result},
    },
};

/// A change to how the observer is set up in this workspace.
#[derive(Debug, Clone)]
pub enum ObserverChange {
    Enable,
    Disable,
    Mute,
    Unmute,
    /// With no value, the global setting applies again.
    Set {
        key: String,
        value: Option<String>,
    },
    Grant(GrantPlan),
    Revoke {
        detector: String,
    },
}

pub fn configure(store: &Store, change: ObserverChange) -> Result<ObserverStatus> {
    let paths = &store.paths;
    match change {
        ObserverChange::Enable => enable(store)?,
        ObserverChange::Disable => disable(store)?,
        ObserverChange::Mute => Workspace::update(paths, |here| here.muted = true)?,
        ObserverChange::Unmute => {
            store.require_person("let model calls go on")?;
            Workspace::update(paths, |here| here.muted = false)?
        }
        ObserverChange::Set { key, value } => set(store, &key, value.as_deref())?,
        ObserverChange::Grant(GrantPlan { detector, grant }) => {
            store.require_person("let a detector read files or run commands")?;
            Workspace::update(paths, |here| _ = here.grants.insert(detector, grant))?
        }
        ObserverChange::Revoke { detector } => Workspace::update(paths, |here| _ = here.grants.remove(&detector))?,
    };
    Ok(ObserverStatus::of(store))
}

fn enable(store: &Store) -> Result<Workspace> {
    store.require_person("consent to observing conversations")?;
    if !Workspace::at(&store.paths, &store.paths.cwd).observe {
        reset_tasks(store)?;
    }
    Workspace::update(&store.paths, |here| {
        if !here.observe && here.unread_until.is_some() {
            here.unread_until = Some(store.clock.now());
        }
        here.observe = true;
    })
}

fn disable(store: &Store) -> Result<Workspace> {
    let workspace = Workspace::update(&store.paths, |here| {
        if here.observe {
            here.unread_until = Some(store.clock.now());
        }
        here.observe = false;
    })?;
    reset_tasks(store)?;
    Ok(workspace)
}

/// Drops what was read in this workspace, and the advice that waits there.
fn reset_tasks(store: &Store) -> Result<()> {
    let top = workspace::top(&store.paths.cwd);
    for task in Task::all(&store.paths).iter().filter(|task| task.workspace == top) {
        Task::update(&store.paths, &task.key, |task| {
            task.stop_reading("Expired: the observer was turned off.");
            // What was said while the observer was off stays unread.
            task.spool.skip(&task.transcript);
        })?;
    }
    Ok(())
}

/// Overrides one setting in this workspace or, with no value, stops doing so.
fn set(store: &Store, name: &str, typed: Option<&str>) -> Result<Workspace> {
    let name = name.trim_start_matches("observer.");
    let key = Key::named(&format!("observer.{name}")).map_err(|mut error| {
        error.choices.retain(|choice| choice.starts_with("observer."));
        error
    })?;
    store.require_person("change the observer's settings")?;
    let value = typed.map(|typed| Config::value(&store.paths, key, typed)).transpose()?;
    Workspace::update(&store.paths, |here| match value {
        Some(value) => _ = here.observer.insert(name.into(), value),
        None => _ = here.observer.remove(name),
    })
}

/// What a detector asks to read and run. Exactly this is granted, even if its file changes while the person decides.
#[derive(Debug, Clone)]
pub struct GrantPlan {
    detector: String,
    grant: Grant,
}

impl GrantPlan {
    pub fn prepare(store: &Store, name: &str) -> Result<Self> {
        let all = Detectors::load(&store.paths).all;
        let detector = all.iter().find(|detector| detector.name == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no detector called `{name}`"), "Use one of these.")
                .with_choices(all.iter().map(|detector| detector.name.clone()).collect())
        })?;
        Ok(Self { detector: name.into(), grant: detector.asks_for() })
    }

    /// `None` if the detector asks for nothing.
    pub fn question(&self) -> Option<String> {
        let reads = self.grant.reads.iter().map(|path| format!("read {path}"));
        let wants = reads.chain(self.grant.runs.iter().map(|line| format!("run `{line}`"))).join(", ");
        (!wants.is_empty()).then(|| format!("Let {} {wants} here, and send the result to the model?", self.detector))
    }
}
