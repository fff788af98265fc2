//! Keeps or reverts whole changes.

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use super::{Outside, added::cannot_revert_exclusion};
use crate::{
    ops::inbox::text_of,
    store::{
        Store, Transaction, Write,
        history::{Actor, Operation, OperationId, OperationKind, Step, Version},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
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
    let refusal = |outside: &Outside| match outside.exclusion() {
        Some(_) if outside.change.base == outside.change.content => {
            Some(cannot_revert_exclusion(&store.label(&outside.step.note)))
        }
        _ => own_edit_in(store, outside),
    };
    let (changes, refusals): (Vec<_>, Vec<_>) =
        changes.iter().map(|outside| refusal(outside).map_or_else(|| Ok(outside.clone()), Err)).partition_result();
    for refusal in refusals {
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

/// The refusal to revert a note, if that would take away lines which the person wrote on top of the change. Most such
/// edits enter the reviewed version at once, but not those to the same lines, or to a new note.
fn own_edit_in(store: &Store, Outside { step, change, .. }: &Outside) -> Option<Error> {
    use OperationKind::{Accept, Edit, Restore, Settle};
    let lines =
        |text: &str| HashSet::from_iter(text.lines().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned));
    let lines_in = |version: Option<Version>| -> HashSet<String> {
        lines(Source::new(version.and_then(|it| store.objects.get(it.sha256).ok()).unwrap_or_default()).text())
    };
    let going = &lines(text_of(&change.content)) - &lines(text_of(&change.base));
    let wrote_one = |operation: &Operation| {
        let is_unmarked = operation.marks.iter().any(|mark| mark.note == step.note && mark.before == mark.after);
        let own = operation.files.iter().find(|own| own.note == step.note && is_unmarked);
        operation.actor == Actor::Person
            && matches!(operation.kind, Edit | Accept | Restore | Settle)
            && own.is_some_and(|own| !(&lines_in(own.after) - &lines_in(own.before)).is_disjoint(&going))
    };
    let (edit, _) = store.history.newest_first().flatten().find(|(it, is_undone)| !is_undone && wrote_one(it))?;
    let message = format!("reverting {} would take your own later edit with it", store.label(&step.note));
    let hint = format!("Edit the note and keep it, or first run `brain undo {}` to give up your edit.", edit.id);
    Some(Error::new(Code::Overlap, message, hint))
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
