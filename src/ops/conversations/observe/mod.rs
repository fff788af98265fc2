//! The observer: a second opinion on a running conversation, in the workspaces where a person gave `consent`.
//!
//! Each conversation is a `task`. A `hook` reads what is new into its `spool`, and delivers the `advice` that waits.
//! When enough is new, a short-lived worker runs a `pass`: each `detector` that needs no model, then one `request` to
//! the model, within the `budget`. The `gate` decides who hears what they found, and `report` shows it to the person.

mod advice;
mod budget;
mod consent;
pub mod detector;
mod gate;
pub mod hook;
pub mod pass;
pub mod report;
mod request;
mod spool;
mod task;
mod touched;

use std::{path::PathBuf, time::Duration};

use jiff::Timestamp;

pub use self::{
    advice::{Advice, AdviceStatus},
    budget::BUDGET,
    consent::{GrantPlan, ObserverChange, configure},
    pass::{preview, run_pass},
    task::{ForgetScope, TASKS, Task, forget, sweep},
};
use crate::{
    store::activity::workspace::Workspace,
    sys::{
        config::{Config, Observer as Settings},
        error::Result,
        paths::Paths,
        state::{Kind, Lock},
    },
};

const HOUR: i64 = 3_600;
/// A hook waits for the lock, so this is well within its time.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

/// The folder of all records, which exists only once something has been observed.
fn folder(paths: &Paths) -> PathBuf {
    Kind::ObserverBudget.folder(paths)
}

/// Guards every record. It is never held across a call to the model.
fn lock(paths: &Paths) -> Result<Lock> {
    Lock::named(paths, "observer.lock", LOCK_TIMEOUT)
}

fn seconds_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.as_second() - earlier.as_second()
}

/// The built-in settings, then the config's, then the workspace's own.
fn settings_in(config: &Config, workspace: &Workspace) -> Settings {
    let mut merged = serde_json::to_value(&config.observer).unwrap_or_default();
    if let Some(merged) = merged.as_object_mut() {
        merged.extend(workspace.observer.clone());
    }
    serde_json::from_value(merged).unwrap_or_else(|_| config.observer.clone())
}
