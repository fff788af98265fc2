//! The decisions that Review offers, and why one is not open just now.

use super::{
    Action,
    detail::ShownLoss,
    moves, opinion,
    rows::{Group, ReviewItem},
    state::{Pane, ReviewTab},
};
use crate::{
    ops::{
        inbox::{self, Assessment, Overlaps, Proposal, ProposalAnswer},
        review::{
            authors::Author,
            changes::{self, CardItem, Decision, Origin, Outside},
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
        ReviewItem::Card(_, card) => card.by(),
        ReviewItem::Group(group) => group.author(),
        ReviewItem::Outside(outside) => match tab.loss() {
            Some(shown) => shown.by.as_ref(),
            None => outside.authorship.stages.last().map(|stage| &stage.author),
        },
    }
}

pub fn resume_command(tab: &ReviewTab, context: &Context) -> Option<String> {
    author(tab, context)?.resume.clone()
}

fn has_card(outside: &Outside, snapshot: &Snapshot) -> bool {
    snapshot.queue.cards.iter().any(|card| snapshot.changes.changes[card.change].step.note == outside.step.note)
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
        (Accept, Some(ReviewItem::Group(_) | ReviewItem::Card(..))) | (TakeBack, _) if tab.has_skipped_hunks() => {
            "First keep the note in which you marked hunks to take back."
        }
        (EnterDiff | KeepAll | Undo, _) => return None,
        (KeepDoubts, _) if chosen.is_none_or(|(_, one)| one.other_way.is_none()) => {
            "No doubtful sentences can stay here."
        }
        (AskModel, _) => opinion::disabled_reason(context)?,
        (_, None) => "Nothing is waiting.",
        (TakeBack, Some(ReviewItem::Card(..))) => return None,
        (TakeBack, _) => "No card is selected.",
        (SwitchView, _) if chosen.is_none() => "This is no proposal of moves.",
        (BringBack | Decline | Toggle | Next | Previous | FullScreen | ShowRoutine, Some(ReviewItem::Card(..))) => {
            "Open the whole diff with enter first."
        }
        (Accept, Some(ReviewItem::Outside(outside)))
            if tab.opened.is_none() && has_card(outside, &context.snapshot) =>
        {
            "This note also has a card. Settle that first, or open the whole diff with enter."
        }
        (ByAuthor, Some(item)) if tab.opened.is_none() && item.note().is_none() => "Choose a card or a note first.",
        (ByAuthor, Some(item)) if item.note().is_some_and(|outside| outside.authorship.stages.is_empty()) => {
            "Nobody is known to have made this."
        }
        (BringBack, Some(ReviewItem::Proposal(_))) => "Nothing is lost yet. Skip the hunk with space, or edit with e.",
        (BringBack, _) if tab.loss().is_none() => "There is no loss to bring back.",
        (ShowRoutine, _) if tab.detail.routine == 0 => "There are no updates or moves to fold here.",
        (CopyResume, _) if resume_command(tab, context).is_none() => "No conversation is known to have made this.",
        (FullScreen | Versions | Blame, _) if tab.placed().is_none() => "There is no diff here.",
        (Decline, Some(ReviewItem::Group(group))) if group.author().is_none() => {
            "Unfold it with enter, and revert single notes."
        }
        (Toggle | Edit(_), Some(ReviewItem::Group(_))) => "Choose one of its notes first.",
        (Accept, _) if assessment.is_unsettled => "Nothing is settled yet. Choose with m, t, b or e.",
        (Edit(_), _) if chosen.is_some() => "Apply the moves first, and then edit the files.",
        (Accept, _) if chosen.is_some() && changes_nothing() => {
            "No move is ticked. Tick one with space, or reject all with x."
        }
        (Edit(_), _) if !is_asking && result().is_none() => "A deleted note has no text to edit.",
        (Rebase | Approve, Some(ReviewItem::Outside(_) | ReviewItem::Group(_) | ReviewItem::Card(..))) => {
            "This is no proposal: the change is on disk already."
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
        (AskModel, Some(ReviewItem::Card(_, CardItem::Loss(lost)))) if lost.loss.is_to_compare() => {
            return opinion::disabled_reason(context).is_none().then_some(usual);
        }
        (AskModel, _) => return None,
        (SwitchView, _) => return chosen.map(|_| if tab.detail.shows_result { usual } else { "result" }),
        (TakeBack, Some(ReviewItem::Card(_, CardItem::Added(_)))) => "take out",
        (Accept, Some(ReviewItem::Card(_, CardItem::Added(_)))) => "keep",
        (Accept, Some(ReviewItem::Card(..))) => "let go",
        (TakeBack | Edit(_) | EnterDiff | Undo, Some(ReviewItem::Card(..))) => usual,
        (_, Some(ReviewItem::Card(..))) | (TakeBack, _) => return None,
        (EnterDiff | KeepAll, _) if tab.pane != Pane::Items => return None,
        (EnterDiff, Some(ReviewItem::Group(group))) if tab.unfolded_groups.contains(&group.key()) => "fold",
        (EnterDiff, Some(ReviewItem::Group(_))) => "unfold",
        (EnterDiff, Some(ReviewItem::Outside(_))) | (KeepAll, Some(ReviewItem::Group(_))) => usual,
        (EnterDiff | KeepAll, _) => return None,
        (ByAuthor, _) if tab.opened.is_none() => return None,
        (KeepDoubts, _) if chosen.is_none_or(|(_, one)| one.other_way.is_none()) => return None,
        (KeepDoubts, _) if chosen.is_some_and(|(_, one)| one.keeps_doubts && !one.skipped) => "move doubts too",
        (BringBack | Next | Toggle, Some(ReviewItem::Group(_) | ReviewItem::Outside(_))) if tab.pane == Pane::Items => {
            return None;
        }
        (Decline, Some(ReviewItem::Group(group))) => return group.author().map(|_| "revert"),
        (Accept, Some(ReviewItem::Group(_))) => "keep",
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
        (Rebase | Approve | Edit(_) | BringBack | ByAuthor, _) if disabled_reason(tab, action, context).is_some() => {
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
        (Action::Accept, ReviewItem::Card(outside, card)) => settle_card(outside, card, Decision::Keep),
        (Action::TakeBack, ReviewItem::Card(outside, card)) => settle_card(outside, card, Decision::Revert),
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
    Command::write_undoably(move |store| Ok(changes::bring_back(store, &outside, &lost.loss)?.message))
}

fn settle_card(outside: &Outside, card: CardItem, decision: Decision) -> Command {
    let (outside, key) = (outside.clone(), card.key());
    Command::write_undoably(move |store| {
        let card = outside.item(key).expect("the card is of this change");
        Ok(changes::settle_card(store, &outside, card, decision)?.message)
    })
}

fn settle_group(group: &Group, decision: Decision, context: &Context) -> Command {
    let (members, author): (Vec<_>, _) = (group.members(&context.snapshot).cloned().collect(), group.author().cloned());
    Command::write_undoably(move |store| {
        let reviewed = match &author {
            None => changes::keep_row(store, &members),
            Some(by) if decision == Decision::Keep && Origin::of(Some(by)) != Origin::Unwatched => {
                changes::keep_git_row(store, &members, by)
            }
            Some(by) => changes::settle_group(store, &members, &by.group, decision),
        };
        Ok(reviewed?.sentence(store))
    })
}

pub fn with_choices(tab: &ReviewTab, outside: &Outside) -> Outside {
    let mut outside = outside.clone();
    outside.change.skipped = tab.skipped.get(&outside.step.note).cloned().unwrap_or_default();
    outside
}

fn edit(tab: &ReviewTab, item: ReviewItem, editor: EditorChoice) -> Command {
    let Some(placed) = tab.placed() else { return Command::None };
    let change = &tab.detail.changes[placed.change];
    let (base, target) = match item {
        ReviewItem::Proposal(assessed) => {
            (&tab.detail.assessment.results[placed.change], Target::Proposal(assessed.proposal.id.clone()))
        }
        _ => (&change.content, Target::Note),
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
        format!("{}: {}: {}", if *blocks { "Approved" } else { "No longer approved" }, shown.label(), loss.in_words());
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
