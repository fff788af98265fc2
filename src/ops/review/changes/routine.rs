//! Finds the hunks that only update a value or move text.

use foldhash::HashSet;

use super::{Outside, steering};
use crate::{
    checks::gate::losses::Loss,
    ops::inbox::text_of,
    store::Store,
    sys::ids::HunkId,
    text::diff::{self, Hunk},
};

/// Whether each line is blank, a heading, or part of one of the texts.
fn are_within(lines: &[&str], texts: &[&str]) -> bool {
    let mut lines = lines.iter().map(|line| line.trim());
    lines.all(|line| line.starts_with('#') || line.is_empty() || texts.iter().any(|text| text.contains(line)))
}

/// The hunks of a note that only add text which moved there from the others, and the lines that they add.
fn arrivals<'a>(store: &Store, outside: &'a Outside, all: &[Outside]) -> (Vec<HunkId>, HashSet<&'a str>) {
    let label = store.label(&outside.step.note);
    let mut moved = Vec::new();
    for other in all {
        // While a move has a card its arrival waits too, or the text would seem to have gone nowhere.
        let has_card = |loss: &Loss| {
            other
                .to_read()
                .any(|it| it.loss.line <= loss.last_line && loss.line <= it.loss.last_line && it.loss.event.is_some())
        };
        let losses = other.losses.iter().map(|lost| &lost.loss).filter(|loss| loss.to.as_ref() == Some(&label));
        moved.extend(losses.filter(|loss| !has_card(loss)).map(|loss| loss.before.as_str()));
    }
    let (mut hunks, mut lines) = (Vec::new(), HashSet::default());
    if moved.is_empty() {
        return (hunks, lines);
    }
    let new = diff::lines(text_of(&outside.change.content));
    for hunk in outside.change.hunks() {
        if hunk.old.is_empty() && are_within(&new[hunk.new.clone()], &moved) {
            lines.extend(new[hunk.new].iter().map(|line| line.trim()));
            hunks.push(hunk.id);
        }
    }
    (hunks, lines)
}

/// For each change. A move to a note that waits is routine only with its arrival, since reverting that note would
/// otherwise take the last copy.
pub fn hunks(store: &Store, changes: &[Outside]) -> Vec<Vec<HunkId>> {
    let arrived: Vec<_> =
        changes.iter().map(|outside| (store.label(&outside.step.note), arrivals(store, outside, changes))).collect();
    let is_safe = |loss: &Loss| match arrived.iter().find(|(label, _)| loss.to.as_ref() == Some(label)) {
        Some((_, (_, lines))) => loss
            .before
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('#') || lines.contains(line)),
        None => loss.is_routine(),
    };
    let mut all = Vec::new();
    for (outside, (_, (arrivals, _))) in changes.iter().zip(&arrived) {
        let mut routine = arrivals.clone();
        if outside.losses.iter().any(|lost| lost.routine) {
            let (old, new) =
                (diff::lines(text_of(&outside.change.base)), diff::lines(text_of(&outside.change.content)));
            let is_routine = |hunk: &Hunk| {
                let overlaps = |loss: &&Loss| loss.line <= hunk.old.end && hunk.old.start < loss.last_line;
                let losses: Vec<_> = outside.losses.iter().map(|lost| &lost.loss).filter(overlaps).collect();
                let before: Vec<_> = losses.iter().map(|loss| loss.before.as_str()).collect();
                let updated = losses.iter().filter(|loss| loss.to.is_none());
                let after: Vec<_> = updated.filter_map(|loss| loss.after.as_deref()).collect();
                !hunk.old.is_empty()
                    && !losses.is_empty()
                    && losses.iter().all(|loss| is_safe(loss))
                    && are_within(&old[hunk.old.clone()], &before)
                    && are_within(&new[hunk.new.clone()], &after)
            };
            routine.extend(outside.change.hunks().into_iter().filter(is_routine).map(|hunk| hunk.id));
        }
        if let Some((_, lines)) = steering::new_description(store, outside) {
            let touches = |hunk: &Hunk| lines.start <= hunk.old.end && hunk.old.start <= lines.end;
            for hunk in outside.change.hunks().into_iter().filter(touches) {
                routine.retain(|id| *id != hunk.id);
            }
        }
        all.push(routine);
    }
    all
}
