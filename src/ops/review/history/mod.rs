//! `log`, `undo` and `save`: the record of operations, and the trunk's git history.
//!
//! The store keeps both. This folder turns them into reports. `versions` and `blame` tell the history of one note, from
//! our snapshots and from git together.

pub mod blame;
pub mod log;
pub mod versions;

pub use self::log::LogRequest;
use jiff::Timestamp;
use serde::Serialize;

use self::log::Logged;
use crate::{
    ops::inbox::{Change, ChangeReport},
    store::{
        Saved, Store, Undone,
        history::{Actor, OperationId},
        knit::provenance,
    },
    sys::error::Result,
};

#[derive(Debug, Serialize)]
pub struct OperationList {
    /// The newest first.
    pub operations: Vec<Logged>,
}

#[derive(Debug, Serialize)]
pub struct OperationReport {
    pub id: OperationId,
    pub at: Timestamp,
    pub actor: Actor,
    pub title: String,
    pub changes: Vec<ChangeReport>,
}

pub fn list(store: &Store, request: LogRequest) -> OperationList {
    OperationList { operations: log::recent(store, request) }
}

/// One operation, with its diff.
pub fn show(store: &Store, id: &str) -> Result<OperationReport> {
    let operation = store.history.find(id)?;
    let changes = log::changes_of(store, &operation, usize::MAX)?.iter().map(Change::report).collect();
    Ok(OperationReport { id: operation.id, at: operation.at, actor: operation.actor, title: operation.title, changes })
}

/// Takes back the operation with this id or, without one, the caller's latest.
pub fn undo(store: &Store, id: Option<&str>) -> Result<Undone> {
    store.undo(id)
}

/// Commits the trunk, together with the record of which facts came from teammates.
pub fn save(store: &Store) -> Result<Saved> {
    provenance::save(store)
}
