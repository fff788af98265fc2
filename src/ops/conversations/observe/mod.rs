//! The observer: a second opinion on a running conversation, in the workspaces where a person asked for one.
//!
//! Each conversation is a `task`. A `hook` reads what is new into its `spool`, and delivers the `advice` that waits. When
//! enough is new, a short-lived worker runs a `pass`: the `rules` that need no model, then one `request` to the model,
//! within the `budget`. The `gate` decides who hears what they found. `commands` and `report` are what a person calls.

mod advice;
mod budget;
mod commands;
mod consent;
pub mod detector;
mod gate;
pub mod hook;
mod memory;
pub mod pass;
mod records;
pub mod report;
mod request;
mod rules;
mod sources;
mod spool;
mod task;
mod touched;

pub use self::{
    advice::{Advice, AdviceStatus},
    budget::BUDGET,
    commands::{ForgetScope, GrantPlan, ObserverChange, configure, forget, preview, run_pass},
    task::{TASKS, Task, sweep},
};
