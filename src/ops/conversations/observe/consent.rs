//! What a person allows the observer in a workspace. Anyone may take something away; only a person can give.

use serde_json::Value;

use super::{advice::AdviceStatus, detector::Detectors, task::Task};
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
    if let Some(merged) = merged.as_object_mut() {
        merged.extend(workspace.observer.clone());
    }
    serde_json::from_value(merged).unwrap_or_else(|_| config.observer.clone())
}

pub fn enable(store: &Store) -> Result<Workspace> {
    let paths = &store.paths;
    store.require_person("consent to observing conversations")?;
    if !Workspace::at(paths, &paths.cwd).observe {
        reset_tasks(store)?;
    }
    Workspace::update(paths, |workspace| {
        if !workspace.observe && workspace.unread_until.is_some() {
            workspace.unread_until = Some(store.clock.now());
        }
        workspace.observe = true;
        Ok(())
    })
}

pub fn disable(store: &Store) -> Result<Workspace> {
    let workspace = Workspace::update(&store.paths, |workspace| {
        if workspace.observe {
            workspace.unread_until = Some(store.clock.now());
        }
        workspace.observe = false;
        Ok(())
    })?;
    reset_tasks(store)?;
    Ok(workspace)
}

/// Drops what was read in this workspace, and the advice that waits there.
fn reset_tasks(store: &Store) -> Result<()> {
    let top = workspace::top(&store.paths.cwd);
    for task in Task::all(&store.paths).iter().filter(|task| task.workspace == top) {
        Task::update(&store.paths, &task.key, |task| {
            task.drop_spool();
            // What was said while the observer was off stays unread.
            task.spool.skip(&task.transcript);
            for advice in task.waiting() {
                advice.decide(AdviceStatus::Expired, "Expired: the observer was turned off.");
            }
        })?;
    }
    Ok(())
}

pub fn mute(store: &Store) -> Result<Workspace> {
    Workspace::update(&store.paths, |workspace| {
        workspace.muted = true;
        Ok(())
    })
}

pub fn unmute(store: &Store) -> Result<Workspace> {
    store.require_person("let model calls go on")?;
    Workspace::update(&store.paths, |workspace| {
        workspace.muted = false;
        Ok(())
    })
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
    Workspace::update(&store.paths, |workspace| {
        match value {
            Some(value) => workspace.observer.insert(name.into(), value),
            None => workspace.observer.remove(name),
        };
        Ok(())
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
pub fn grant(store: &Store, detector: &str, grant: Grant) -> Result<Workspace> {
    store.require_person("let a detector read files or run commands")?;
    Workspace::update(&store.paths, |workspace| {
        workspace.grants.insert(detector.into(), grant);
        Ok(())
    })
}

pub fn revoke(store: &Store, detector: &str) -> Result<Workspace> {
    Workspace::update(&store.paths, |workspace| {
        workspace.grants.remove(detector);
        Ok(())
    })
}
