//! `log`: the store's record of operations, as reports.
//!
//! `versions` and `blame` tell the history of one note, from our snapshots and from git together.

pub mod blame;
pub mod versions;

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    ops::{
        inbox::{Change, ChangeReport},
        review::changes,
    },
    store::{
        Breadth, Store,
        history::{Actor, ChangeKind, Operation, OperationId, OperationKind},
    },
    sys::error::Result,
    text::note::{MAIN_INDEX, NoteId},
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

/// One operation, with its diff.
pub fn show(store: &Store, id: &str) -> Result<OperationReport> {
    let operation = store.history.find(id)?;
    let all = changes_of(store, &operation, usize::MAX)?;
    let changes = all.iter().filter(|change| !store.withholds(&change.note)).map(Change::report).collect();
    let title = if is_withheld(store, &operation) { "Notes outside this project".into() } else { operation.title };
    Ok(OperationReport { id: operation.id, at: operation.at, actor: operation.actor, title, changes })
}

/// Whether its title or files may tell an agent of a note that it may not read. The trunk's index alone tells nothing.
fn is_withheld(store: &Store, operation: &Operation) -> bool {
    let index = store.trunk().note(MAIN_INDEX);
    operation.notes().any(|note| store.withholds(note) && (*note != index || store.tells_of_other_account(note)))
}

#[derive(Debug, Clone, Serialize)]
pub struct Logged {
    pub id: OperationId,
    pub at: Timestamp,
    pub actor: Actor,
    pub kind: OperationKind,
    pub title: String,
    pub undoes: Option<OperationId>,
    pub undone: bool,
    pub files: Vec<ChangedFile>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ChangedFile {
    #[serde(flatten)]
    pub note: NoteId,
    pub kind: ChangeKind,
}

/// The latest operations in the open roots. `include_outside` adds the snapshots of what other programs changed.
pub fn list(store: &Store, limit: usize, include_outside: bool) -> OperationList {
    let entries =
        store.history.newest_first().filter_map(|entry| entry.map_err(|error| store.notify(error.to_string())).ok());
    let is_listed = |(operation, _): &(Operation, bool)| {
        let is_open = operation.notes().any(|note| store.is_open(note))
            || matches!(operation.kind, OperationKind::Project | OperationKind::Wiring)
                && store.discovers
                && store.breadth == Breadth::AllProjects;
        is_open && !is_withheld(store, operation) && (include_outside || operation.actor != Actor::Outside)
    };
    let logged = |(Operation { id, at, actor, kind, title, undoes, files, .. }, undone)| {
        let files = files.iter().map(|step| ChangedFile { note: step.note.clone(), kind: step.kind() }).collect();
        Logged { id, at, actor, kind, title, undoes, undone, files }
    };
    OperationList { operations: entries.filter(is_listed).take(limit).map(logged).collect() }
}

/// What an operation did to each of its first `limit` notes.
pub fn changes_of(store: &Store, operation: &Operation, limit: usize) -> Result<Vec<Change>> {
    operation.steps().iter().take(limit).map(|step| changes::load(store, step)).collect()
}
