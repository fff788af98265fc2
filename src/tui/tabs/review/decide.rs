//! The decisions that Review offers, and why one is not open just now.

use super::{Item, load, selected, three_way};
use crate::{
    ops::{
        changes,
        changes::Outside,
        inbox,
        inbox::{Answer, Change},
    },
    store::history::ChangeKind,
    sys::{display::count, error::Code},
    tui::{
        app::App,
        dialog::Dialog,
        editing::{Subject, Target},
        keymap::Action,
    },
};

/// The change and hunk under the cursor, and whether it is skipped.
fn cursor(app: &App) -> Option<(&Change, &str, bool)> {
    let placed = app.review.placed()?;
    let change = &app.review.detail.changes[placed.change];
    Some((change, &placed.hunk.id, change.skipped.contains(&placed.hunk.id)))
}

pub fn disabled_reason(app: &App, action: Action) -> Option<String> {
    use Action::*;
    let assessment = &app.review.detail.assessment;
    let result = || assessment.results.get(app.review.placed()?.change)?.as_ref();
    let is_idle =
        || app.review.detail.changes.iter().zip(&assessment.results).all(|(change, result)| change.base == *result);
    let is_asking = three_way::current(app).is_some();
    let why = match (action, selected(app)) {
        (KeepAll, _) if app.world.changes.changes.is_empty() => "There are no outside changes.",
        (Apply | Reject | Refresh | Approve | ToggleHunk | NextHunk | PreviousHunk | Edit | EditOutside, None) => {
            "Nothing is waiting."
        }
        (KeepMine | KeepTheirs | KeepBoth, _) if !is_asking => "There is no conflict here.",
        (Apply, _) if assessment.is_unsettled => "Nothing is settled yet. Choose with m, t, b or e.",
        (Edit | EditOutside, _) if !is_asking && result().is_none() => "A deleted note has no text to edit.",
        (Refresh | Approve, Some(Item::Outside(_))) => {
            "This change is on disk already: keep it with a, or revert it with x."
        }
        (Refresh, _) if assessment.stale.is_empty() => "It is up to date.",
        (Approve, _) if app.review.finding().is_none() => "The gate found nothing to approve.",
        (Apply, Some(Item::Proposal(_))) if !assessment.stale.is_empty() => {
            "A note changed since this was proposed. Press r to refresh it."
        }
        (Apply, Some(Item::Proposal(_))) if assessment.blocking().next().is_some() => {
            let findings = count(assessment.blocking().count(), "finding");
            return Some(format!(
                "The gate blocks this with {findings}. Approve with o, skip the hunk with space, or edit with e."
            ));
        }
        (Apply, Some(Item::Proposal(_))) if !is_asking && is_idle() => "Every hunk is skipped. Press x to reject it.",
        _ => return None,
    };
    Some(why.into())
}

pub fn label(app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
    use Action::*;
    if let Some((_, question)) = three_way::current(app).filter(|_| action != Refresh) {
        return three_way::label(question, action, usual);
    }
    Some(match (action, selected(app)) {
        (KeepMine | KeepTheirs | KeepBoth, _) => return None,
        (Apply, Some(Item::Outside(_))) => "keep",
        (Reject, Some(Item::Outside(outside))) if outside.step.kind() == ChangeKind::Deleted => "restore",
        (Reject, Some(Item::Outside(_))) => "revert",
        (ToggleHunk, Some(_)) if cursor(app).is_some_and(|(.., is_skipped)| is_skipped) => "keep hunk",
        (Approve, Some(_)) if app.review.finding().is_some_and(|found| found.approved) => "unapprove",
        (NextHunk, _) if app.review.detail.hunks.len() < 2 => return None,
        (Refresh | Approve | Edit, _) if disabled_reason(app, action).is_some() => return None,
        (Apply | Reject | ToggleHunk, None) | (Search | Remember, Some(_)) => return None,
        _ => usual,
    })
}

pub fn perform(app: &mut App, action: Action) -> bool {
    let world = app.world.clone();
    let Some(item) = app.review.items.selected().and_then(|at| Item::at(&world, at)) else { return false };
    match (action, item) {
        (Action::Copy, _) => {
            let diffs =
                app.review.detail.changes.iter().map(|change| format!("{}\n{}", change.note, change.report().diff));
            app.copy("the diff", diffs.collect());
        }
        (Action::Edit | Action::EditOutside, _) => edit(app, item, action == Action::EditOutside),
        (Action::KeepAll, _) => {
            let all: Vec<_> = world.changes.changes.iter().map(|outside| with_choices(app, outside)).collect();
            let question = format!("Mark {} as reviewed?", count(all.len(), "outside change"));
            app.dialog = Some(Dialog::confirm(question, |app| {
                app.write(move |world| Ok(changes::keep(&world.store, &all)?.sentence(&world.store)))
            }));
        }
        (_, Item::Outside(outside)) => return decide_outside(app, with_choices(app, outside), action),
        (_, Item::Proposal(assessed)) => return decide_proposal(app, assessed.proposal.clone(), action),
    }
    true
}

fn with_choices(app: &App, outside: &Outside) -> Outside {
    let mut outside = outside.clone();
    outside.change.skipped = app.review.skipped.get(&outside.step.note).cloned().unwrap_or_default();
    outside
}

fn edit(app: &mut App, item: Item, is_outside: bool) {
    let Some(placed) = app.review.placed() else { return };
    let (change, line) = (&app.review.detail.changes[placed.change], placed.hunk.new.start + 1);
    let (base, target) = match item {
        Item::Proposal(assessed) => (
            app.review.detail.assessment.results[placed.change].clone(),
            Target::Proposal(assessed.proposal.id.clone()),
        ),
        Item::Outside(_) => (change.content.clone(), Target::Note),
    };
    if let Some(base) = base {
        app.edit(Subject { note: change.note.clone(), base, target }, line, is_outside);
    }
}

fn decide_outside(app: &mut App, outside: Outside, action: Action) -> bool {
    match action {
        Action::ToggleHunk => {
            if let Some((_, hunk, is_skipped)) = cursor(app) {
                let hunk = hunk.to_owned();
                let skipped = app.review.skipped.entry(outside.step.note).or_default();
                _ = if is_skipped { skipped.remove(&hunk) } else { skipped.insert(hunk) };
                load(app);
            }
        }
        Action::Apply | Action::Reject => app.write(move |world| {
            let settle = if action == Action::Apply { changes::keep } else { changes::revert };
            Ok(format!("{} Press u to undo.", settle(&world.store, &[outside])?.sentence(&world.store)))
        }),
        _ => return false,
    }
    true
}

fn decide_proposal(app: &mut App, proposal: inbox::Proposal, action: Action) -> bool {
    let id = proposal.id.clone();
    match (action, cursor(app), app.review.finding()) {
        (Action::ToggleHunk, Some((_, hunk, is_skipped)), _) => {
            let answer = Answer::Skip { hunk: hunk.to_owned(), skip: !is_skipped };
            app.write(move |world| inbox::answer(&world.store, &id, vec![answer]).map(|_| String::new()));
        }
        (Action::Approve, _, Some(found)) => {
            let (approve, message) = (!found.approved, found.finding.message.clone());
            let answer = Answer::Approve { finding: found.finding.id.clone(), approve };
            app.write_then(
                move |world| inbox::answer(&world.store, &id, vec![answer]),
                move |app, outcome| {
                    if let Some(next) = outcome
                        .as_ref()
                        .ok()
                        .and_then(|now| now.assessment.findings.iter().position(|found| !found.approved))
                    {
                        app.review.findings.select(next);
                        app.review.go_to_finding();
                    }
                    app.announce(
                        outcome
                            .map(|_| format!("{}: {message}", if approve { "Approved" } else { "No longer approved" })),
                    );
                },
            );
        }
        (Action::Apply, ..) => {
            app.write(move |world| {
                Ok(format!(
                    "{} Press u to undo.",
                    inbox::accept(&world.store, &id, Vec::new(), Some(&proposal))?.sentence()
                ))
            });
        }
        (Action::Reject, ..) => {
            app.write(move |world| inbox::reject(&world.store, &id).map(|_| "Rejected. Press u to undo.".into()))
        }
        (Action::Refresh, ..) => refresh(app, id, false),
        _ => return false,
    }
    true
}

fn refresh(app: &mut App, id: String, drop_overlaps: bool) {
    let again = id.clone();
    app.write_then(
        move |world| inbox::refresh(&world.store, &id, drop_overlaps),
        |app, outcome| match outcome {
            Err(error) if error.code == Code::Overlap => {
                let question =
                    format!("{}. Let that stand, and leave the overlapping parts out of the proposal?", error.message);
                app.dialog = Some(Dialog::confirm(question, |app| refresh(app, again, true)));
            }
            outcome => app.announce(
                outcome.map(|now| if now.is_some() { "Refreshed." } else { "Nothing of it was left to do." }.into()),
            ),
        },
    );
}
