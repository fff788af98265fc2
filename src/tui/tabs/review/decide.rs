//! The decisions that Review offers, and why one is not open just now.

use super::{
    actions::Action,
    state::{Message, ReviewItem, ReviewTab},
};
use crate::ops::inbox::Overlaps;
use crate::{
    ops::{
        changes,
        changes::Outside,
        inbox,
        inbox::{FileFinding, Proposal, ProposalAnswer},
    },
    store::history::ChangeKind,
    sys::{
        display::count,
        error::Code,
        ids::{HunkId, ProposalId},
    },
    tui::{
        command::Command,
        context::Context,
        edit::{EditorChoice, Subject, Target},
        snapshot::{Snapshot, Touches},
        view::Dialog,
    },
};

/// The id of the hunk under the cursor, and whether it is skipped.
fn cursor(tab: &ReviewTab) -> Option<(HunkId, bool)> {
    let placed = tab.placed()?;
    Some((placed.hunk.id.clone(), tab.detail.changes[placed.change].skipped.contains(&placed.hunk.id)))
}

pub fn disabled_reason(tab: &ReviewTab, action: Action, context: &Context) -> Option<String> {
    use Action::*;
    let assessment = &tab.detail.assessment;
    let result = || assessment.results.get(tab.placed()?.change)?.as_ref();
    let is_idle = || tab.detail.changes.iter().zip(&assessment.results).all(|(change, result)| change.base == *result);
    let is_asking = tab.question(context).is_some();
    let why = match (action, tab.item(context)) {
        (KeepAll, _) if context.snapshot.changes.changes.is_empty() => "There are no outside changes.",
        (Accept | Decline | Rebase | Approve | Toggle | Next | Previous | Edit | EditOutside, None) => {
            "Nothing is waiting."
        }
        (KeepMine | KeepTheirs | KeepBoth, _) if !is_asking => "There is no conflict here.",
        (Accept, _) if assessment.is_unsettled => "Nothing is settled yet. Choose with m, t, b or e.",
        (Edit | EditOutside, _) if !is_asking && result().is_none() => "A deleted note has no text to edit.",
        (Rebase | Approve, Some(ReviewItem::Outside(_))) => {
            "This change is on disk already: keep it with a, or revert it with x."
        }
        (Rebase, _) if assessment.stale.is_empty() => "It is up to date.",
        (Approve, _) if tab.finding().is_none() => "The gate found nothing to approve.",
        (Accept, Some(ReviewItem::Proposal(_))) if !assessment.stale.is_empty() => {
            "A note changed since this was proposed. Press r to refresh it."
        }
        (Accept, Some(ReviewItem::Proposal(_))) if assessment.blocking().next().is_some() => {
            let findings = count(assessment.blocking().count(), "finding");
            return Some(format!(
                "The gate blocks this with {findings}. Approve with o, skip the hunk with space, or edit with e."
            ));
        }
        (Accept, Some(ReviewItem::Proposal(_))) if !is_asking && is_idle() => {
            "Every hunk is skipped. Press x to reject it."
        }
        _ => return None,
    };
    Some(why.into())
}

pub fn footer_label(tab: &ReviewTab, action: Action, usual: &'static str, context: &Context) -> Option<&'static str> {
    use Action::*;
    Some(match (action, tab.item(context)) {
        (KeepMine | KeepTheirs | KeepBoth, _) => return None,
        (Accept, Some(ReviewItem::Outside(_))) => "keep",
        (Decline, Some(ReviewItem::Outside(outside))) if outside.step.kind() == ChangeKind::Deleted => "restore",
        (Decline, Some(ReviewItem::Outside(_))) => "revert",
        (Toggle, Some(_)) if cursor(tab).is_some_and(|(_, is_skipped)| is_skipped) => "keep hunk",
        (Approve, Some(_)) if tab.finding().is_some_and(|found| found.approved) => "unapprove",
        (Next, _) if tab.detail.hunks.len() < 2 => return None,
        (Rebase | Approve | Edit, _) if disabled_reason(tab, action, context).is_some() => return None,
        (Accept | Decline | Toggle, None) => return None,
        _ => usual,
    })
}

pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Command<Message> {
    let Some(item) = tab.item(context) else { return Command::None };
    match (action, item) {
        (Action::Edit, _) => edit(tab, item, EditorChoice::BuiltIn),
        (Action::EditOutside, _) => edit(tab, item, EditorChoice::External),
        (Action::KeepAll, _) => ask_to_keep_all(tab, context),
        (_, ReviewItem::Outside(outside)) => decide_outside(tab, outside, action, context),
        (_, ReviewItem::Proposal(assessed)) => decide_proposal(tab, &assessed.proposal, action),
    }
}

fn with_choices(tab: &ReviewTab, outside: &Outside) -> Outside {
    let mut outside = outside.clone();
    outside.change.skipped = tab.skipped.get(&outside.step.note).cloned().unwrap_or_default();
    outside
}

fn ask_to_keep_all(tab: &ReviewTab, context: &Context) -> Command<Message> {
    let all: Vec<_> = context.snapshot.changes.changes.iter().map(|outside| with_choices(tab, outside)).collect();
    let question = format!("Mark {} as reviewed?", count(all.len(), "outside change"));
    let keep = Command::write_and_say(Touches::Notes, move |Snapshot { store, .. }| {
        Ok(changes::keep(store, &all)?.sentence(store))
    });
    Dialog::confirm(question, keep).into()
}

fn edit(tab: &ReviewTab, item: ReviewItem, editor: EditorChoice) -> Command<Message> {
    let Some(placed) = tab.placed() else { return Command::None };
    let change = &tab.detail.changes[placed.change];
    let (base, target) = match item {
        ReviewItem::Proposal(assessed) => {
            (&tab.detail.assessment.results[placed.change], Target::Proposal(assessed.proposal.id.clone()))
        }
        ReviewItem::Outside(_) => (&change.content, Target::Note),
    };
    let Some(base) = base.clone() else { return Command::None };
    Command::edit_text(Subject { note: change.note.clone(), base, target }, placed.hunk.new.start + 1, editor)
}

fn decide_outside(tab: &mut ReviewTab, outside: &Outside, action: Action, context: &Context) -> Command<Message> {
    let settle = match action {
        Action::Accept => changes::keep,
        Action::Decline => changes::revert,
        Action::Toggle => {
            let Some((hunk, is_skipped)) = cursor(tab) else { return Command::None };
            let skipped = tab.skipped.entry(outside.step.note.clone()).or_default();
            if is_skipped {
                skipped.remove(&hunk);
            } else {
                skipped.insert(hunk);
            }
            return tab.load(context);
        }
        _ => return Command::None,
    };
    let outside = with_choices(tab, outside);
    Command::write_and_say(Touches::Notes, move |Snapshot { store, .. }| {
        Ok(format!("{} Press u to undo.", settle(store, &[outside])?.sentence(store)))
    })
}

fn decide_proposal(tab: &ReviewTab, proposal: &Proposal, action: Action) -> Command<Message> {
    let id = proposal.id.clone();
    match action {
        Action::Toggle => {
            let Some((hunk, is_skipped)) = cursor(tab) else { return Command::None };
            Command::write_and_say(Touches::Inbox, move |snapshot| {
                inbox::answer(&snapshot.store, &id, vec![ProposalAnswer::Skip { hunk, skip: !is_skipped }])?;
                Ok(String::new())
            })
        }
        Action::Approve => tab.finding().map_or(Command::None, |found| toggle_approval(id, found)),
        Action::Accept => {
            let as_shown = proposal.clone();
            Command::write_and_say(Touches::Notes, move |snapshot| {
                let accepted = inbox::accept(&snapshot.store, &id, Vec::new(), Some(&as_shown))?;
                Ok(format!("{} Press u to undo.", accepted.sentence()))
            })
        }
        Action::Decline => Command::write_and_say(Touches::Inbox, move |snapshot| {
            inbox::reject(&snapshot.store, &id)?;
            Ok("Rejected. Press u to undo.".into())
        }),
        Action::Rebase => rebase(id, Overlaps::Refuse),
        _ => Command::None,
    }
}

fn toggle_approval(proposal: ProposalId, found: &FileFinding) -> Command<Message> {
    let approve = !found.approved;
    let sentence = format!("{}: {}", if approve { "Approved" } else { "No longer approved" }, found.finding.message);
    let answer = ProposalAnswer::Approve { finding: found.finding.id.clone(), approve };
    Command::write(Touches::Inbox, move |snapshot| {
        let assessed = inbox::answer(&snapshot.store, &proposal, vec![answer])?;
        Ok(Message::Approved { next: assessed.assessment.findings.iter().position(|found| !found.approved), sentence })
    })
}

fn rebase(proposal: ProposalId, overlaps: Overlaps) -> Command<Message> {
    Command::write(Touches::Inbox, move |snapshot| match inbox::refresh(&snapshot.store, &proposal, overlaps) {
        Ok(left) => Ok(Message::Rebased { is_anything_left: left.is_some() }),
        Err(error) if error.code == Code::Overlap => Ok(Message::Overlaps { proposal, problem: error.message }),
        Err(error) => Err(error),
    })
}

pub fn ask_to_drop_overlaps(proposal: ProposalId, problem: &str) -> Command<Message> {
    let question = format!("{problem}. Let that stand, and leave the overlapping parts out of the proposal?");
    Dialog::confirm(question, rebase(proposal, Overlaps::Drop)).into()
}
