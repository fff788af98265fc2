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

pub fn enable(store: &Store) -> Result<ObserverStatus> {
    store.require_person("consent to observing conversations")?;
    if !Workspace::at(&store.paths, &store.paths.cwd).observe {
        reset_tasks(store)?;
    }
    change_here(store, |here| {
        if !here.observe && here.unread_until.is_some() {
            here.unread_until = Some(store.clock.now());
        }
        here.observe = true;
    })
}

pub fn disable(store: &Store) -> Result<ObserverStatus> {
    let status = change_here(store, |here| {
        if here.observe {
            here.unread_until = Some(store.clock.now());
        }
        here.observe = false;
    })?;
    reset_tasks(store)?;
    Ok(status)
}

pub fn set_muted(store: &Store, is_muted: bool) -> Result<ObserverStatus> {
    if !is_muted {
        store.require_person("let model calls go on")?;
    }
    change_here(store, |here| here.muted = is_muted)
}

pub fn revoke(store: &Store, detector: &str) -> Result<ObserverStatus> {
    change_here(store, |here| _ = here.grants.remove(detector))
}

fn change_here(store: &Store, change: impl FnOnce(&mut Workspace)) -> Result<ObserverStatus> {
    Workspace::update(&store.paths, change).map(|_| ObserverStatus::of(store))
}

/// Drops what was read in this workspace, and the advice that waits there.
fn reset_tasks(store: &Store) -> Result<()> {
    let top = workspace::top(&store.paths.cwd);
    for task in Task::all(&store.paths).iter().filter(|task| task.workspace == top) {
        Task::update(&store.paths, &task.key, |task| {
            task.stop_reading("Expired: the observer was turned off.");
            // What was said while the observer was off stays unread.
            task.spool.cursor.offset = task.transcript.metadata().map_or(task.spool.cursor.offset, |file| file.len());
        })?;
    }
    Ok(())
}

/// Overrides one setting in this workspace or, with no value, stops doing so.
pub fn set(store: &Store, name: &str, typed: Option<&str>) -> Result<ObserverStatus> {
    let name = name.trim_start_matches("observer.");
    let key = Key::named(&format!("observer.{name}")).map_err(|mut error| {
        error.choices.retain(|choice| choice.starts_with("observer."));
        error
    })?;
    store.require_person("change the observer's settings")?;
    let value = typed.map(|typed| Config::value(&store.paths, key, typed)).transpose()?;
    change_here(store, |here| match value {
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

    pub fn commit(self, store: &Store) -> Result<ObserverStatus> {
        store.require_person("let a detector read files or run commands")?;
        change_here(store, |here| _ = here.grants.insert(self.detector, self.grant))
    }
}
