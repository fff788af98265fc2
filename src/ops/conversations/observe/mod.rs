//! The observer: a second opinion on a running conversation, in the workspaces where a person gave `consent`.
//!
//! Each conversation is a `task`. A `hook` reads what is new into its `spool`, and delivers the advice that waits.
//! When enough is new, a short-lived worker runs a `pass`: each `detector` that needs no model, then one `request` to
//! the model, within the `budget`. The `gate` decides who hears what they found, and `report` shows it to the person.

mod budget;
pub mod consent;
pub mod detector;
mod gate;
pub mod hook;
pub mod pass;
pub mod report;
mod request;
mod spool;
mod task;

use std::time::Duration;

use jiff::Timestamp;

pub use self::{
    budget::BUDGET,
    pass::{preview, run_pass},
    task::{Advice, AdviceStatus, TASKS, Task, forget, sweep},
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

/// Whether anything was ever observed on this machine.
fn has_records(paths: &Paths) -> bool {
    Kind::ObserverBudget.folder(paths).exists()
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
