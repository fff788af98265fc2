//! The observer: a second opinion on a running conversation, in the workspaces where a person asked for one.
//!
//! Hooks spool the transcript's projection and deliver advice. A short-lived worker runs the detectors over the spool,
//! and the gate decides who hears what they found.

mod advice;
mod budget;
mod commands;
pub mod consent;
pub mod detector;
pub mod hook;
mod memory;
pub mod pass;
pub mod report;
mod request;
mod rules;
mod sources;
mod spool;
mod task;
mod touched;

use std::path::PathBuf;

pub use self::{
    advice::{Advice, Audience, Status},
    budget::BUDGET,
    commands::{ForgetScope, GrantPlan, ObserverChange, configure, forget, preview, run_pass},
    task::{TASKS, Task, sweep},
};
use crate::sys::{paths::Paths, state::Kind};

fn folder(paths: &Paths) -> PathBuf {
    Kind::ObserverBudget.folder(paths)
}

fn seconds_between(earlier: jiff::Timestamp, later: jiff::Timestamp) -> i64 {
    later.as_second() - earlier.as_second()
}
