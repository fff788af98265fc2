//! What a person allows the observer in a workspace. Anyone may take something away; only a person can give.

use serde_json::Value;

use super::{Status, Task, detector::Detectors, task};
use crate::{
    store::{
        Store,
        activity::{
            workspace,
            workspace::{Grant, Workspace},
        },
    },
    sys::{
        config::{Config, Key, Observer as Settings},
        error::{Code, Error, Result},
    },
};

/// The built-in settings, then the config's, then the workspace's own.
pub fn settings(config: &Config, workspace: &Workspace) -> Settings {
    let mut merged = serde_json::to_value(&config.observer).unwrap_or_default();
    merged.as_object_mut().into_iter().for_each(|merged| merged.extend(workspace.observer.clone()));
    serde_json::from_value(merged).unwrap_or_else(|_| config.observer.clone())
}

fn change(store: &Store, change: impl FnOnce(&mut Workspace)) -> Result<Workspace> {
    Workspace::update(&store.paths, |workspace| {
        change(workspace);
        Ok(())
    })
}

pub fn enable(store: &Store, is_on: bool) -> Result<Workspace> {
    if is_on {
        store.require_person("consent to observing conversations")?;
    }
    let (paths, top) = (&store.paths, workspace::top(&store.paths.cwd));
    let reset = || {
        for task in Task::all(paths).iter().filter(|task| task.workspace == top) {
            Task::update(paths, &task.key, |task| {
                task.drop_spool();
                // What was said while the observer was off stays unread.
                task.spool.skip(&task.transcript);
                task.waiting()
                    .for_each(|advice| advice.decide(Status::Expired, "Expired: the observer was turned off."));
            })?;
        }
        Ok(())
    };
    if is_on && !Workspace::at(paths, &top).observe {
        reset()?;
    }
    let workspace = change(store, |workspace| {
        if workspace.observe != is_on && (workspace.observe || workspace.unread_until.is_some()) {
            workspace.unread_until = Some(store.clock.now());
        }
        workspace.observe = is_on;
    })?;
    if is_on { Ok(workspace) } else { reset().map(|()| workspace) }
}

pub fn mute(store: &Store, is_muted: bool) -> Result<Workspace> {
    if !is_muted {
        store.require_person("let model calls go on")?;
    }
    change(store, |workspace| workspace.muted = is_muted)
}

/// Overrides one setting in this workspace or, with no value, stops doing so.
pub fn set(store: &Store, name: &str, typed: Option<&str>) -> Result<Workspace> {
    let name = name.trim_start_matches("observer.");
    let key = Key::named(&format!("observer.{name}")).map_err(|mut error| {
        error.choices.retain(|choice| choice.starts_with("observer."));
        error
    })?;
    store.require_person("change the observer's settings")?;
    let value: Option<Value> = typed.map(|typed| Config::value(&store.paths, key, typed)).transpose()?;
    change(store, |workspace| match value {
        Some(value) => drop(workspace.observer.insert(name.into(), value)),
        None => drop(workspace.observer.remove(name)),
    })
}

/// What a detector asks to read and run.
pub fn asked_by(store: &Store, name: &str) -> Result<Grant> {
    let all = Detectors::load(&store.paths).all;
    all.iter().find(|detector| detector.name == name).map(|detector| detector.asks_for()).ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no detector called `{name}`"), "Use one of these.")
            .with_choices(all.iter().map(|detector| detector.name.clone()).collect())
    })
}

/// Records exactly these files and commands, so that editing the detector grants nothing more.
pub fn grant(store: &Store, name: &str, grant: Option<Grant>) -> Result<Workspace> {
    if grant.is_some() {
        store.require_person("let a detector read files or run commands")?;
    }
    change(store, |workspace| match grant {
        Some(grant) => drop(workspace.grants.insert(name.into(), grant)),
        None => drop(workspace.grants.remove(name)),
    })
}

/// Deletes this workspace's ledgers, or everyone's.
pub fn forget(store: &Store, is_all: bool) -> Result<usize> {
    task::forget(&store.paths, (!is_all).then(|| workspace::top(&store.paths.cwd)).as_deref())
}
