//! The decisions that Review offers, and why one is not open just now.

use super::{
    Action, moves,
    rows::{Group, ReviewItem, ShownLoss},
    state::ReviewTab,
};
use crate::{
    ops::{
        inbox::{self, Assessment, Overlaps, Proposal, ProposalAnswer},
        review::{
            authors::Author,
            changes::{self, Decision, Outside},
        },
    },
    store::{history::ChangeKind, reach::Effect},
    sys::{
        display::count,
        error::{Code, Error},
        ids::{HunkId, ProposalId},
    },
    tui::{
        edit::{Subject, Target},
        prelude::*,
    },
};

/// The id of the hunk under the cursor, and whether it is skipped.
fn cursor(tab: &ReviewTab) -> Option<(HunkId, bool)> {
    let placed = tab.placed()?;
    Some((placed.hunk.id.clone(), tab.detail.changes[placed.change].skipped.contains(&placed.hunk.id)))
}

fn has_open_conflicts(proposal: &Proposal) -> bool {
    proposal.questions.iter().any(|question| question.answer.is_none() && question.addition().is_none())
}

/// The author of the selected row. If it has several, the author of the selected loss, or else of the last edit.
pub fn author<'a>(tab: &'a ReviewTab, context: &'a Context) -> Option<&'a Author> {
    match tab.item(context)? {
        ReviewItem::Proposal(_) => None,
        ReviewItem::Group(group) => group.author.as_ref(),
        ReviewItem::Outside(outside) => match tab.loss() {
            Some(shown) => shown.by.as_ref(),
            None => outside.authorship.stages.last().map(|stage| &stage.author),
        },
    }
}

pub fn resume_command(tab: &ReviewTab, context: &Context) -> Option<String> {
    author(tab, context)?.resume.clone()
}

pub fn disabled_reason(tab: &ReviewTab, action: Action, context: &Context) -> Option<String> {
    use Action::*;
    let assessment = &tab.detail.assessment;
    let result = || assessment.results.get(tab.placed()?.change)?.as_ref();
    let chosen = moves::selected(tab, context);
    let changes_nothing = || match chosen {
        Some((proposal, _)) => proposal.moves.iter().all(|one| one.skipped),
        None => tab.detail.changes.iter().zip(&assessment.results).all(|(change, result)| change.base == *result),
    };
    let is_asking = tab.question(context).is_some();
    let why = match (action, tab.item(context)) {
        (AnswerAll, _) if !tab.question(context).is_some_and(|(proposal, _)| has_open_conflicts(proposal)) => {
            "No conflict is open here."
        }
        (KeepAll, _) if is_asking => "No conflict is open here.",
        (KeepAll, _) if context.snapshot.changes.changes.is_empty() => "There are no outside changes.",
        (KeepMine | KeepTheirs | KeepBoth, _) if !is_asking => "There is no conflict here.",
        (KeepRoutine, _) if !context.snapshot.outside_losses().any(|lost| lost.routine) => {
            "No change has an update or a move."
        }
        (KeepRoutine, _) | (Accept, Some(ReviewItem::Group(_))) if tab.has_skipped_hunks() => {
            "First keep the note in which you marked hunks to take back."
        }
        (EnterDiff | KeepAll, _) => return None,
        (_, None) => "Nothing is waiting.",
        (BringBack, Some(ReviewItem::Proposal(_))) => "Nothing is lost yet. Skip the hunk with space, or edit with e.",
        (BringBack, _) if tab.loss().is_none() => "There is no loss to bring back.",
        (ShowRoutine, _) if tab.detail.routine == 0 => "There are no updates or moves to fold here.",
        (CopyResume, _) if resume_command(tab, context).is_none() => "No conversation is known to have made this.",
        (FullScreen | Versions | Blame, _) if tab.placed().is_none() => "There is no diff here.",
        (Accept | Decline, Some(ReviewItem::Group(Group { author: None, .. }))) => "Settle these note by note.",
        (Toggle | Edit(_), Some(ReviewItem::Group(_))) => "Choose one of its notes first.",
        (Accept, _) if assessment.is_unsettled => "Nothing is settled yet. Choose with m, t, b or e.",
        (Edit(_), _) if chosen.is_some() => "Apply the moves first, and then edit the files.",
        (Accept, _) if chosen.is_some() && changes_nothing() => {
            "No move is ticked. Tick one with space, or reject all with x."
        }
        (Edit(_), _) if !is_asking && result().is_none() => "A deleted note has no text to edit.",
        (Rebase | Approve, Some(ReviewItem::Outside(_) | ReviewItem::Group(_))) => {
            "This change is on disk already: keep it with a, or revert it with x."
        }
        (Rebase, _) if assessment.stale.is_empty() => "It is up to date.",
        (Approve, _) if tab.loss().and_then(|shown| shown.effect.as_ref()).is_some_and(Effect::is_secret) => {
            "A secret is never exposed. Take it out of the text first."
        }
        (Approve, _) if tab.loss().is_none_or(|shown| shown.loss.findings.is_empty()) => {
            "The gate found nothing to approve."
        }
        (Accept, Some(ReviewItem::Proposal(_))) if !assessment.stale.is_empty() => {
            "A note changed since this was proposed. Press r to refresh it."
        }
        (Accept, Some(ReviewItem::Proposal(_))) if assessment.blocking().next().is_some() => {
            let findings = count(assessment.blocking().count(), "finding");
            return Some(format!(
                "The gate blocks this with {findings}. Approve with o, skip the hunk with space, or edit with e."
            ));
        }
        (Accept, Some(ReviewItem::Proposal(_))) if let Some(effect) = assessment.unapproved_effects().next() => {
            let next_step = if effect.is_secret() { "Take it out with e" } else { "Approve that with o" };
            return Some(format!("{next_step}, or reject with x: {}.", effect.message));
        }
        (Accept, Some(ReviewItem::Proposal(_))) if !is_asking && changes_nothing() => {
            "Every hunk is skipped. Press x to reject it."
        }
        _ => return None,
    };
    Some(why.into())
}

pub fn footer_label(tab: &ReviewTab, action: Action, usual: &'static str, context: &Context) -> Option<&'static str> {
    use Action::*;
    let chosen = moves::selected(tab, context);
    Some(match (action, tab.item(context)) {
        (KeepMine | KeepTheirs | KeepBoth | AnswerAll, _) => return None,
        (Accept | Decline, Some(ReviewItem::Group(Group { author: None, .. }))) => return None,
        (Accept, Some(ReviewItem::Group(_))) => "keep all",
        (Decline, Some(ReviewItem::Group(_))) => "revert all",
        (Toggle, Some(ReviewItem::Group(_))) => return None,
        (Accept, Some(ReviewItem::Outside(_))) => "keep",
        (Decline, Some(ReviewItem::Outside(outside))) if outside.step.kind() == ChangeKind::Deleted => "restore",
        (Decline, Some(ReviewItem::Outside(_))) => "revert",
        (Toggle, _) if chosen.is_some_and(|(_, one)| one.skipped) => "take move",
        (Toggle, _) if chosen.is_some() => "skip move",
        (Next, _) if let Some((proposal, _)) = chosen => return (proposal.moves.len() > 1).then_some("next move"),
        (Toggle, Some(_)) if cursor(tab).is_some_and(|(_, is_skipped)| is_skipped) => "keep hunk",
        (Approve, Some(ReviewItem::Proposal(_)))
            if tab.loss().is_some_and(|shown| !shown.blocks && !shown.loss.findings.is_empty()) =>
        {
            "unapprove"
        }
        (Next, _) if tab.detail.hunks.len() < 2 => return None,
        (Rebase | Approve | Edit(_) | BringBack | KeepRoutine, _)
            if disabled_reason(tab, action, context).is_some() =>
        {
            return None;
        }
        (Accept | Decline | Toggle, None) => return None,
        _ => usual,
    })
}

pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Command {
    let Some(item) = tab.item(context) else { return Command::None };
    match (action, item) {
        (Action::Toggle, ReviewItem::Outside(outside)) if let Some((hunk, is_skipped)) = cursor(tab) => {
            let note = outside.step.note.clone();
            let skipped = tab.skipped.entry(note).or_default();
            if is_skipped {
                skipped.remove(&hunk);
            } else {
                skipped.insert(hunk);
            }
            tab.load(context)
        }
        (Action::Edit(editor), _) => edit(tab, item, editor),
        (Action::KeepAll, _) => ask_to_keep_all(tab, context),
        (Action::KeepRoutine, _) => {
            let all = context.snapshot.changes.clone();
            Command::write_undoably(move |store| match changes::keep_routine(store, &all.changes)? {
                reviewed if reviewed.kept.is_empty() => Err(Error::new(
                    Code::Invalid,
                    "each update or move shares its lines with another change",
                    "Keep those note by note.",
                )),
                reviewed => Ok(reviewed.sentence(store)),
            })
        }
        (Action::CopyResume, _) => resume_command(tab, context)
            .map_or(Command::None, |command| Command::copy("the command that resumes it", command)),
        (Action::BringBack, _) => tab.loss().map_or(Command::None, |shown| bring_back(shown, context)),
        (Action::Accept, ReviewItem::Group(group)) => settle_group(group, Decision::Keep, context),
        (Action::Decline, ReviewItem::Group(group)) => settle_group(group, Decision::Revert, context),
        (Action::Accept | Action::Decline, ReviewItem::Outside(outside)) => {
            let settle = if action == Action::Accept { changes::keep } else { changes::revert };
            let outside = with_choices(tab, outside);
            Command::write_undoably(move |store| Ok(settle(store, &[outside])?.sentence(store)))
        }
        (Action::Toggle, ReviewItem::Proposal(assessed)) if let Some((hunk, is_skipped)) = cursor(tab) => {
            moves::set_skipped(assessed.proposal.id.clone(), hunk, !is_skipped)
        }
        (Action::Approve, ReviewItem::Proposal(assessed)) if let Some(shown) = tab.loss() => {
            toggle_approval(assessed.proposal.id.clone(), shown)
        }
        (Action::Accept, ReviewItem::Proposal(assessed)) => accept(assessed.proposal.clone()),
        (Action::Decline, ReviewItem::Proposal(assessed)) => reject(assessed.proposal.id.clone()),
        (Action::Rebase, ReviewItem::Proposal(assessed)) => rebase(assessed.proposal.id.clone(), Overlaps::Refuse),
        _ => Command::None,
    }
}

fn bring_back(shown: &ShownLoss, context: &Context) -> Command {
    let outside = context.snapshot.changes.changes.iter().find(|outside| outside.step.note == shown.note);
    // The loss is taken from the snapshot, since the one on screen may have edits for an older text.
    let lost = outside.and_then(|outside| outside.losses.iter().find(|lost| lost.loss.id == shown.loss.id));
    let Some((outside, lost)) = outside.cloned().zip(lost.cloned()) else { return Command::None };
    Command::write_undoably(move |store| Ok(changes::bring_back(store, &outside, &lost.loss)?.sentence()))
}

fn settle_group(group: &Group, decision: Decision, context: &Context) -> Command {
    let Some(id) = group.id().map(str::to_owned) else { return Command::None };
    let members: Vec<_> = group.members(&context.snapshot).cloned().collect();
    Command::write_undoably(move |store| Ok(changes::settle_group(store, &members, &id, decision)?.sentence(store)))
}

fn with_choices(tab: &ReviewTab, outside: &Outside) -> Outside {
    let mut outside = outside.clone();
    outside.change.skipped = tab.skipped.get(&outside.step.note).cloned().unwrap_or_default();
    outside
}

fn ask_to_keep_all(tab: &ReviewTab, context: &Context) -> Command {
    let all: Vec<_> = context.snapshot.changes.changes.iter().map(|outside| with_choices(tab, outside)).collect();
    let question = format!("Mark {} as reviewed?", count(all.len(), "outside change"));
    let keep = Command::write_and_say(Touches::Notes, move |store| Ok(changes::keep(store, &all)?.sentence(store)));
    Dialog::confirm(question, keep).into()
}

fn edit(tab: &ReviewTab, item: ReviewItem, editor: EditorChoice) -> Command {
    let Some(placed) = tab.placed() else { return Command::None };
    let change = &tab.detail.changes[placed.change];
    let (base, target) = match item {
        ReviewItem::Proposal(assessed) => {
            (&tab.detail.assessment.results[placed.change], Target::Proposal(assessed.proposal.id.clone()))
        }
        ReviewItem::Outside(_) | ReviewItem::Group(_) => (&change.content, Target::Note),
    };
    let Some(base) = base.clone() else { return Command::None };
    Command::edit_text(Subject { note: change.note.clone(), base, target }, placed.hunk.new.start + 1, editor)
}

fn accept(as_shown: Proposal) -> Command {
    Command::write_undoably(move |store| {
        Ok(inbox::accept(store, &as_shown.id, Vec::new(), Some(&as_shown))?.sentence().into())
    })
}

fn reject(id: ProposalId) -> Command {
    Command::write_and_say(Touches::Inbox, move |store| {
        inbox::reject(store, &id)?;
        Ok("Rejected. Press u to undo.".into())
    })
}

fn toggle_approval(proposal: ProposalId, shown: &ShownLoss) -> Command {
    let ShownLoss { loss, blocks, .. } = shown;
    let sentence =
        format!("{}: {}: {}", if *blocks { "Approved" } else { "No longer approved" }, shown.label(), loss.summary);
    let answer = |finding| ProposalAnswer::Approve { finding, approve: *blocks };
    let answers = loss.findings.iter().cloned().map(answer).collect();
    Command::write(Touches::Inbox, move |snapshot| {
        let Assessment { effects, losses, .. } = inbox::answer(&snapshot.store, &proposal, answers)?.assessment;
        let mut approvals =
            effects.iter().map(|effect| effect.approved).chain(losses.iter().map(|found| found.approved));
        let Some(next) = approvals.position(|is_approved| !is_approved) else { return Ok(Command::say(sentence)) };
        let select_next = Command::update(move |tab: &mut ReviewTab, _| {
            tab.losses.select(next);
            tab.go_to_loss();
        });
        Ok(select_next.and(Command::say(sentence)))
    })
}

fn rebase(proposal: ProposalId, overlaps: Overlaps) -> Command {
    Command::write(Touches::Inbox, move |snapshot| match inbox::refresh(&snapshot.store, &proposal, overlaps) {
        Ok(Some(_)) => Ok(Command::say("Refreshed.")),
        Ok(None) => Ok(Command::say("Nothing of it was left to do.")),
        Err(Error { code: Code::Overlap, message, .. }) => {
            let question = format!("{message}. Let that stand, and leave the overlapping parts out of the proposal?");
            Ok(Dialog::confirm(question, rebase(proposal, Overlaps::Drop)).into())
        }
        Err(error) => Err(error),
    })
}
