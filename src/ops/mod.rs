//! One folder for each thing that a user does, named as its command.
//!
//! An operation is a function from a typed request to a typed report, and prints nothing. The command line, the
//! console, MCP and hooks all call the same one, and `--json` is its report, serialised. An operation that asks first
//! is a plan and its commit. Whatever would change a note on `brain`'s own account goes through [`inbox`].

pub mod authors;
pub mod changes;
pub mod coherence;
pub mod config;
pub mod connect;
pub mod context;
pub mod conversation;
pub mod doctor;
pub mod extract;
pub mod forget;
pub mod history;
pub mod hook;
pub mod inbox;
pub mod install;
pub mod knit;
pub mod map;
pub mod next;
pub mod notes;
pub mod observe;
pub mod organise;
pub mod placing;
pub mod projects;
pub mod promote;
pub mod recall;
pub mod roots;
pub mod scoped;
pub mod show;
pub mod slim;
pub mod sync;
pub mod tend;
pub mod today;
pub mod wash;

use crate::{
    store::reach::{Effect, Unapproved},
    sys::error::Error,
};

/// What stands in place of a report when an operation fails.
#[derive(Debug, serde::Serialize)]
pub struct ErrorReport<'a> {
    error: &'a Error,
    /// What a refused write would have done to reach.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub effects: &'a [Effect],
}

impl<'a> ErrorReport<'a> {
    pub fn of(error: &'a Error) -> Self {
        Self { error, effects: Unapproved::behind(error).map_or(&[], |unapproved| &unapproved.effects) }
    }
}
