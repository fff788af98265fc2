//! The history, as it is shown.

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    ops::{inbox::Change, review::changes},
    store::{
        Breadth, Store,
        history::{Actor, ChangeKind, Operation, OperationId, OperationKind},
    },
    sys::error::Result,
    text::note::NoteId,
};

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

#[derive(Debug, Clone, Copy)]
pub struct LogRequest {
    pub limit: usize,
    /// Also list the snapshots of what other programs changed.
    pub include_outside: bool,
}

/// The latest operations in the open roots, newest first.
pub fn recent(store: &Store, LogRequest { limit, include_outside }: LogRequest) -> Vec<Logged> {
    let mut logged = Vec::new();
    let mut entries = store.history.newest_first();
    while logged.len() < limit
        && let Some(entry) = entries.next()
    {
        let (operation, undone) = match entry {
            Ok(entry) => entry,
            Err(error) => {
                store.notify(error.to_string());
                continue;
            }
        };
        let is_open = operation.notes().any(|note| store.is_open(note))
            || matches!(operation.kind, OperationKind::Project | OperationKind::Wiring)
                && store.discovers
                && store.breadth == Breadth::AllProjects;
        if is_open && (include_outside || operation.actor != Actor::Outside) {
            let files =
                operation.files.iter().map(|step| ChangedFile { note: step.note.clone(), kind: step.kind() }).collect();
            let Operation { id, at, actor, kind, title, undoes, .. } = operation;
            logged.push(Logged { id, at, actor, kind, title, undoes, undone, files });
        }
    }
    logged
}

/// What an operation did to each of its first `limit` notes.
pub fn changes_of(store: &Store, operation: &Operation, limit: usize) -> Result<Vec<Change>> {
    operation.steps().iter().take(limit).map(|step| changes::load(store, step)).collect()
}
