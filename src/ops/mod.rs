//! What a user does, in twelve groups. Within a group, a folder or file is named as its command.
//!
//! An operation is a function from a typed request to a typed report, and prints nothing. The command line, the
//! console, MCP and hooks all call the same one, and `--json` is its report, serialised. An operation that asks first
//! is a plan and its commit. Whatever would change a note on `brain`'s own account goes through [`inbox`].

pub mod background;
pub mod context;
pub mod conversations;
pub mod doctor;
pub mod inbox;
pub mod notes;
pub mod restructure;
pub mod review;
pub mod search;
pub mod setup;
pub mod share;
pub mod today;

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
    /// The private files at which a push stopped.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub private: &'a [String],
}

impl<'a> ErrorReport<'a> {
    pub fn of(error: &'a Error) -> Self {
        let private = share::sync::private::undecided(error);
        Self { error, effects: Unapproved::behind(error).map_or(&[], |unapproved| &unapproved.effects), private }
    }
}
