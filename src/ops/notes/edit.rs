//! Saves a person's edit. If the file changed meanwhile, neither side is lost.

use serde::Serialize;

use super::{Written, free_name};
use crate::{
    store::{Scope, Store, Transaction, Write, history::OperationKind},
    sys::error::{Code, Result},
    text::note::{NoteId, Source},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Unchanged,
    Saved,
    /// Another program changed other lines meanwhile, and the note has both changes.
    Merged,
    /// It changed the same lines, so the note is its version and the edit is in a copy.
    KeptBoth,
    /// It deleted the note meanwhile.
    Recreated,
}

#[derive(Debug, Serialize)]
pub struct Edited {
    #[serde(flatten)]
    pub written: Written,
    pub outcome: Outcome,
    pub copy: Option<NoteId>,
}

impl Edited {
    pub fn sentence(&self, store: &Store) -> String {
        let note = store.label(&self.written.note);
        match (self.outcome, &self.copy) {
            (_, Some(copy)) => {
                format!("{note} changed on the same lines meanwhile. Your version is in {}.", store.label(copy))
            }
            (Outcome::Unchanged, _) => format!("No change to {note}."),
            (Outcome::Merged, _) => format!("Saved {note}, merged with a change made meanwhile."),
            (Outcome::Recreated, _) => format!("Saved {note}, which had been deleted meanwhile."),
            _ => format!("Saved {note}."),
        }
    }
}

/// Saves `edited`, which was made from `base`.
pub fn save(store: &Store, note: &NoteId, base: &Source, edited: Vec<u8>) -> Result<Edited> {
    let edited = Source::new(edited);
    let mut attempts = 0;
    loop {
        attempts += 1;
        match attempt(store, note, base, &edited) {
            Err(error) if matches!(error.code, Code::Stale | Code::Exists) && attempts < 4 => {}
            outcome => return outcome,
        }
    }
}

fn attempt(store: &Store, note: &NoteId, base: &Source, edited: &Source) -> Result<Edited> {
    let now = store.read(note)?.map(Source::new);
    let over = |content: Vec<u8>| vec![Write::new(note.clone(), now.as_ref().map(Source::bytes), Some(content))];
    let (outcome, writes) = match &now {
        _ if edited == base || now.as_ref() == Some(edited) => (Outcome::Unchanged, Vec::new()),
        Some(now) if now != base => match now.merge(base, edited) {
            Some(merged) => (Outcome::Merged, over(merged)),
            None => (Outcome::KeptBoth, vec![Write::create(place_for_copy(store, note)?, edited.bytes())]),
        },
        None => (Outcome::Recreated, over(edited.bytes().to_vec())),
        _ => (Outcome::Saved, over(edited.bytes().to_vec())),
    };
    let copy = writes.first().map(|write| write.note.clone()).filter(|_| outcome == Outcome::KeptBoth);
    let title = format!("Edit {}", store.label(copy.as_ref().unwrap_or(note)));
    let operation = store.commit(Transaction::new(OperationKind::Edit, title, writes))?;
    Ok(Edited { written: Written { operation, note: note.clone() }, outcome, copy })
}

/// Beside the note, unless only named files count there: a copy of `CLAUDE.md` goes to the trunk.
fn place_for_copy(store: &Store, note: &NoteId) -> Result<NoteId> {
    let name = format!("{}-my-edit.md", &note.path[..note.path.len() - ".md".len()]);
    let beside = free_name(store, &NoteId::new(&note.root, &name));
    if store.root(&note.root)?.scope == Scope::Whole {
        return store.require_as_private(note, &beside).map(|()| beside);
    }
    super::trunk::ensure(store)?;
    Ok(free_name(store, &store.trunk().note(format!("meta/{}-{}", note.root, crate::text::note::file_name(&name)))))
}
