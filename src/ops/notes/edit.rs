//! Saves a person's edit. If the file changed meanwhile, neither side is lost.

use serde::Serialize;

use super::{Written, free_name};
use crate::{
    store::{Catalog, Scope, Sight, Store, Transaction, Write, history::OperationKind},
    sys::{
        error::{Code, Error, Result},
        hash::Hash,
    },
    text::note::{NoteId, Source, file_name, privacy::is_local_name, without_ending},
};

/// How often a save is tried while another program keeps changing the file.
const MAX_ATTEMPTS: usize = 4;

/// The note to edit, and its text now. `typed` is a name, a path or `ROOT:path`. It must have the hash, if one is given.
pub fn begin(store: &Store, typed: &str, expect_sha256: Option<&str>) -> Result<(NoteId, Source)> {
    let note = Catalog::for_browsing().reload(store).find(store, typed)?.id.clone();
    store.write_target(&note)?;
    let base = store.open_note(&note)?.source;
    if expect_sha256.is_some_and(|expected| !expected.eq_ignore_ascii_case(&Hash::of(base.bytes()).to_string())) {
        let message = format!("{} is not the version that --expect-sha256 names", store.label(&note));
        return Err(Error::new(Code::Stale, message, "Read it again with `brain show`."));
    }
    Ok((note, base))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EditOutcome {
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
    pub outcome: EditOutcome,
    pub copy: Option<NoteId>,
}

impl Edited {
    pub fn sentence(&self, store: &Store) -> String {
        let note = store.label(&self.written.note);
        match (self.outcome, &self.copy) {
            (_, Some(copy)) => {
                format!("{note} changed on the same lines meanwhile. Your version is in {}.", store.label(copy))
            }
            (EditOutcome::Unchanged, _) => format!("No change to {note}."),
            (EditOutcome::Merged, _) => format!("Saved {note}, merged with a change made meanwhile."),
            (EditOutcome::Recreated, _) => format!("Saved {note}, which had been deleted meanwhile."),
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
            Err(error) if matches!(error.code, Code::Stale | Code::Exists) && attempts < MAX_ATTEMPTS => {
                tracing::debug!(attempts, "the note changed during the save");
            }
            outcome => return outcome,
        }
    }
}

fn attempt(store: &Store, note: &NoteId, base: &Source, edited: &Source) -> Result<Edited> {
    let now = store.read(note)?.map(Source::new);
    let overwrite = |content: Vec<u8>| vec![Write::new(note.clone(), now.as_ref().map(Source::bytes), Some(content))];
    let (outcome, writes) = match &now {
        _ if edited == base || now.as_ref() == Some(edited) => (EditOutcome::Unchanged, Vec::new()),
        Some(now) if now != base => match now.merge(base, edited) {
            Some(merged) => (EditOutcome::Merged, overwrite(merged)),
            None => (EditOutcome::KeptBoth, vec![Write::create(place_for_copy(store, note)?, edited.bytes())]),
        },
        None => (EditOutcome::Recreated, overwrite(edited.bytes().to_vec())),
        _ => (EditOutcome::Saved, overwrite(edited.bytes().to_vec())),
    };
    let copy = if outcome == EditOutcome::KeptBoth { writes.first().map(|write| write.note.clone()) } else { None };
    let title = format!("Edit {}", store.label(copy.as_ref().unwrap_or(note)));
    let operation = store.commit(Transaction::new(OperationKind::Edit, title, writes))?;
    Ok(Edited { written: Written { operation, note: note.clone() }, outcome, copy })
}

/// Beside the note, unless only named files count there: a copy of `CLAUDE.md` goes to the trunk.
fn place_for_copy(store: &Store, note: &NoteId) -> Result<NoteId> {
    let name = format!("{}-my-edit.md", without_ending(&note.path));
    let beside = free_name(store, &NoteId::new(&note.root, &name));
    if store.root(&note.root)?.scope == Scope::Whole {
        store.require_as_private(note, &beside)?;
        return Ok(beside);
    }
    super::trunk::ensure(store)?;
    let copy = free_name(store, &store.trunk().note(format!("meta/{}-{}", note.root, file_name(&name))));
    let is_private = match store.git_sight(&store.file(note)?) {
        Sight::Tracked => false,
        Sight::Ignored | Sight::Unknown => true,
        Sight::Untracked | Sight::Outside => {
            is_local_name(&note.path) || store.is_synced(&copy) && !store.is_synced(note)
        }
    };
    if is_private {
        let note = store.label(note);
        let message = format!("{note} changed on the same lines meanwhile, and is too private for a copy in the trunk");
        return Err(Error::new(Code::Overlap, message, "Edit it again as it is now."));
    }
    Ok(copy)
}
