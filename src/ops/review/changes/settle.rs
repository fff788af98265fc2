//! Keeps or reverts whole changes.

use serde::Serialize;

use super::{Outside, added::cannot_revert_exclusion};
use crate::{
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind, Step},
    },
    sys::{display::count, error::Result},
    text::note::{NoteId, Source},
};

#[derive(Debug, Default, Serialize)]
pub struct Reviewed {
    /// `None` if there was nothing to review.
    pub operation: Option<OperationId>,
    pub kept: Vec<NoteId>,
    pub reverted: Vec<NoteId>,
    /// Those of them in which other changes still wait.
    pub remaining: Vec<NoteId>,
}

impl Reviewed {
    pub fn sentence(&self, store: &Store) -> String {
        match (&self.kept[..], &self.reverted[..]) {
            ([], []) => "There is nothing to review.".into(),
            (kept, reverted) if !self.remaining.is_empty() => {
                let (verb, notes) = if kept.is_empty() { ("Reverted", reverted) } else { ("Kept", kept) };
                format!("{verb} those edits in {}, and left the others.", count(notes.len(), "note"))
            }
            ([only], _) => format!("Marked {} as reviewed.", store.label(only)),
            (_, [only]) if store.read(only).is_ok_and(|now| now.is_none()) => {
                format!("Removed {}, which was new since your last review.", store.label(only))
            }
            (_, [only]) => format!("Put {} back as it was.", store.label(only)),
            (kept, []) => format!("Marked {} as reviewed.", count(kept.len(), "note")),
            (_, reverted) => format!("Put {} back as they were.", count(reverted.len(), "note")),
        }
    }
}

/// Marks these versions as reviewed, after taking back any skipped hunks. A later edit stays to be reviewed.
pub fn keep(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    store.require_person("mark changes as reviewed")?;
    let mut transaction = Transaction::new(OperationKind::Keep, title(store, "Keep", changes), Vec::new());
    transaction.let_go.extend(changes.iter().filter_map(Outside::exclusion).map(|card| card.key));
    for Outside { step, change, .. } in changes {
        let result = change.result()?;
        let mut version = step.after;
        if result != change.content {
            let mode = mode_of(step);
            version = result.as_ref().map(|result| store.version_of(result.bytes(), mode)).transpose()?;
            transaction.writes.push(restore(step, result.as_ref().map(Source::bytes).map(Vec::from), Some(mode)));
        }
        transaction.reviewed.push((step.note.clone(), version));
    }
    Ok(Reviewed {
        operation: store.commit(transaction)?,
        kept: notes(changes),
        reverted: Vec::new(),
        remaining: Vec::new(),
    })
}

/// Puts back the reviewed version of each note, with its mode.
pub fn revert(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    // Reverting takes a change off the list as surely as keeping it does.
    store.require_person("revert changes that wait for review")?;
    let (changes, only_excluded): (Vec<_>, Vec<_>) =
        changes.iter().cloned().partition(|it| it.change.base != it.change.content || it.exclusion().is_none());
    for refusal in only_excluded.iter().map(|it| cannot_revert_exclusion(&store.label(&it.step.note))) {
        if changes.is_empty() {
            return Err(refusal);
        }
        store.notify(refusal.to_string());
    }
    let changes = &changes[..];
    let mut transaction = Transaction::new(OperationKind::Revert, title(store, "Revert", changes), Vec::new());
    for Outside { step, .. } in changes {
        let content = step.before.map(|version| store.objects.get(version.sha256)).transpose()?;
        transaction.writes.push(restore(step, content, step.before.map(|version| version.mode)));
        transaction.reviewed.push((step.note.clone(), step.before));
    }
    Ok(Reviewed {
        operation: store.commit(transaction)?,
        kept: Vec::new(),
        reverted: notes(changes),
        remaining: Vec::new(),
    })
}

pub(super) fn restore(step: &Step, content: Option<Vec<u8>>, mode: Option<u32>) -> Write {
    Write { note: step.note.clone(), expect: step.after.map(|version| version.sha256), content, mode, moved_from: None }
}

fn notes(changes: &[Outside]) -> Vec<NoteId> {
    changes.iter().map(|outside| outside.step.note.clone()).collect()
}

pub(super) fn title(store: &Store, verb: &str, changes: &[Outside]) -> String {
    match changes {
        [only] => format!("{verb} {} {}", only.step.kind().label(), store.label(&only.step.note)),
        several => format!("{verb} {}", count(several.len(), "change")),
    }
}

pub(super) fn mode_of(step: &Step) -> u32 {
    step.after.or(step.before).map_or(0o600, |version| version.mode)
}
