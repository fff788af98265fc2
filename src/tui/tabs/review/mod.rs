//! Review: one queue of what others changed and what is proposed. `rows` has its rows and `list` draws them; the selected
//! one is a `card`, or has a `detail` with its diff. `state` has the selection. `decide` and `keep_all` hold the decisions,
//! `three_way` the questions about single facts, and `moves` the proposals that are ticked move by move, with their `result`.
//! `opinion` asks a language model about the rules to compare.

mod actions;
mod card;
mod decide;
mod detail;
mod draw;
mod keep_all;
mod list;
mod moves;
mod opinion;
mod questions;
mod result;
mod rows;
mod state;
mod three_way;

use std::collections::BTreeSet;

use itertools::Itertools;

use self::{
    actions::{Action, KEYS},
    rows::{Entry, ReviewItem},
    state::{Opened, Pane},
};
use crate::{
    ops::{inbox::meaning, today::agenda::Place},
    sys::{hash::Hash, order::OrderBy},
    text::note::NoteId,
    tui::{
        flows::{trunk, versions},
        prelude::*,
    },
};

pub use self::state::ReviewTab;

/// Has the local model read what it has not yet, while the keys go on working. After a failure it is not asked again.
fn judge_meaning(tab: &mut ReviewTab, context: &Context) -> Command {
    let snapshot = context.snapshot.clone();
    let in_proposals: usize = snapshot.proposals.iter().map(|assessed| assessed.assessment.unjudged).sum();
    if tab.is_judging || snapshot.changes.unjudged + in_proposals == 0 {
        return Command::None;
    }
    tab.is_judging = true;
    Command::call(Touches::Notes, move |store| {
        let proposals = snapshot.proposals.iter().map(|assessed| &assessed.proposal);
        let proposed =
            proposals.filter(|proposal| proposal.questions.is_empty()).flat_map(|proposal| &proposal.changes);
        let outside = snapshot.changes.changes.iter().map(|outside| &outside.change);
        meaning::judge(store, proposed.chain(outside), &|_, _| {})?;
        Ok(Command::update(|tab: &mut ReviewTab, _| tab.is_judging = false))
    })
}

impl Tab for ReviewTab {
    fn refresh(&mut self, context: &Context) -> Command {
        let snapshot = &context.snapshot;
        self.list(context);
        self.skipped.retain(|note, _| snapshot.changes.changes.iter().any(|outside| outside.step.note == *note));
        self.load(context).and(judge_meaning(self, context))
    }

    /// Starts at the top, unless the person left off at a row that is still there, and nothing graver has come.
    fn enter(&mut self, context: &Context) -> Command {
        let ends = |tab: &Self| (tab.keys.first().cloned(), tab.items.selected().map(|at| tab.keys[at].clone()));
        let before = ends(self);
        self.list(context);
        if ends(self) != before {
            self.items.select(0);
            self.opened = None;
        }
        self.refresh(context)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Waiting(
            place @ (Place::Review | Place::Proposal(_) | Place::Facts | Place::Git(_) | Place::Routine),
        ) = to
        else {
            return None;
        };
        self.list(context);
        self.items.select(self.entries.iter().position(|entry| entry.is_at(place)).unwrap_or(0));
        Some(self.open_whole(None, context))
    }

    fn status(&self, context: &Context) -> TabStatus {
        TabStatus {
            badge: rows::waiting(&context.snapshot),
            is_footer_full: self.item(context).is_some(),
            is_loading: !context.is_loaded,
            is_in_detail: self.pane != Pane::Items,
            quit_question: self.has_skipped_hunks().then_some("Quit, and drop the hunks that you marked to skip?"),
            ..TabStatus::default()
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        let is_asking = self.question(context).is_some();
        let is_card = matches!(self.entry(), Some(Entry::Card { .. }));
        let has_moves = moves::selected(self, context).is_some() && !self.is_full_screen;
        match (navigation, self.pane) {
            (Navigation::Right, _) if is_card => return self.go_in(context),
            (Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)), _) if is_card => self.card.go(motion),
            (Navigation::Left | Navigation::Back, Pane::Items)
                if let Some(group) = self.entry().and_then(Entry::within) =>
            {
                return self.toggle_group(group.into(), context);
            }
            (Navigation::Move(motion), Pane::Diff)
                if has_moves && !matches!(motion, Motion::PageUp | Motion::PageDown) =>
            {
                return moves::go(self, motion, context);
            }
            (Navigation::Move(motion), Pane::Diff | Pane::Losses) if is_asking => match motion {
                Motion::PageUp | Motion::PageDown => {
                    self.sides.go(motion);
                    self.outcome.go(motion);
                }
                _ => self.questions.go(motion),
            },
            (Navigation::Left | Navigation::Back, _) if self.is_full_screen => self.is_full_screen = false,
            (Navigation::Right, _) if self.is_full_screen => {}
            (Navigation::Right, _) if is_asking => self.pane = Pane::Diff,
            (Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)), _)
            | (Navigation::Move(motion), Pane::Diff) => self.move_in_diff(motion),
            (Navigation::Move(motion), Pane::Items) => {
                self.items.go(motion);
                return self.load(context);
            }
            (Navigation::Move(motion), Pane::Losses) => {
                self.losses.go(motion);
                self.go_to_loss();
            }
            (Navigation::Right, Pane::Items) if self.placed().is_some() => self.pane = Pane::Diff,
            (Navigation::Right, Pane::Diff) if self.loss().is_some() => {
                self.pane = Pane::Losses;
                self.go_to_loss();
            }
            (Navigation::Left | Navigation::Back, Pane::Losses) => self.pane = Pane::Diff,
            (Navigation::Left | Navigation::Back, Pane::Diff) => return self.open_whole(None, context),
            (Navigation::Back, Pane::Items) => return Command::go_home(),
            (Navigation::Left | Navigation::Right, _) => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        if self.items.point(pointer).is_some() {
            return self.open_whole(None, context);
        }
        if matches!(self.entry(), Some(Entry::Card { .. })) {
            self.card.point(pointer).or_else(|| self.pager.point(pointer));
            return Command::None;
        }
        if let Some(was_selected) = self.moves.point(pointer) {
            self.pane = Pane::Diff;
            return if was_selected { self.perform(Action::Toggle, context) } else { self.load(context) };
        }
        if self.questions.point(pointer).is_some() {
            self.pane = Pane::Diff;
        } else if self.losses.point(pointer).is_some() {
            self.pane = Pane::Losses;
            self.go_to_loss();
        } else if let Some(row) = self.pager.point(pointer)
            && pointer.is_click()
        {
            self.pane = Pane::Diff;
            self.hunk = self.detail.hunks.iter().position(|placed| placed.rows.contains(&row)).unwrap_or(self.hunk);
        }
        Command::None
    }

    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        let mut id = self.entry()?.key(&context.snapshot)?;
        let changes: Vec<_> = match self.item(context)? {
            ReviewItem::Proposal(assessed) => assessed.proposal.changes.iter().collect(),
            ReviewItem::Outside(outside) | ReviewItem::Card(outside, _) => vec![&outside.change],
            ReviewItem::Group(group) => {
                // A group stands for its notes, and is another row once one of them has left.
                let changes: Vec<_> = group.members(&context.snapshot).map(|outside| &outside.change).collect();
                id.extend(changes.iter().map(|change| change.note.to_string()).collect::<BTreeSet<_>>());
                changes
            }
        };
        let texts = changes.into_iter().flat_map(|change| [&change.base, &change.content]);
        Some(RowMark { id, version: texts.map(|text| text.as_ref().map(|text| Hash::of(text.bytes()))).collect() })
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        Some(self.detail.changes[self.placed()?.change].note.clone())
    }

    fn text_to_copy(&self, context: &Context) -> Option<(&'static str, String)> {
        self.item(context)?;
        let diffs = self.detail.changes.iter().map(|change| format!("{}\n{}", change.note, change.report().diff));
        Some(("the diff", diffs.collect()))
    }
}

impl TabKeys for ReviewTab {
    /// What a key does here depends on the kind of row, so each kind takes the action and decides for itself.
    fn keys() -> Vec<Key<Self>> {
        use Action::*;
        let describe = |Binding { keys, action, label, about }| {
            let decides = matches!(
                action,
                Accept | Decline | TakeBack | BringBack | Approve | Toggle | KeepMine | KeepTheirs | KeepBoth
            );
            let mut key = Self::key(keys, label, about)
                .does(move |tab, context| tab.perform(action, context))
                .disabled_by(move |tab, context| decide::disabled_reason(tab, action, context))
                .labelled(move |tab, context| match tab.question(context) {
                    Some((_, question)) if !matches!(action, Rebase | SwitchView | KeepDoubts) => {
                        three_way::footer_label(question, action, label)
                    }
                    _ => decide::footer_label(tab, action, label, context),
                })
                .decides_if(move |_, _| decides);
            key.binding.action.closes_row = matches!(action, Accept | Decline | TakeBack);
            key.binding.action.reopens_row = action == Undo;
            key
        };
        KEYS.iter().cloned().map(describe).collect()
    }
}

impl ReviewTab {
    fn perform(&mut self, action: Action, context: &Context) -> Command {
        if let Some(command) =
            three_way::perform(self, action, context).or_else(|| moves::perform(self, action, context))
        {
            return command;
        }
        match action {
            Action::EnterDiff => return self.go_in(context),
            Action::ByAuthor => return self.show_next_author(context),
            Action::KeepAll => return keep_all::ask(self, context),
            Action::AskModel => return opinion::ask(),
            Action::Undo => {
                self.is_undoing = true;
                return trunk::undo(None);
            }
            Action::Next => self.go_to_hunk(self.hunk + 1),
            Action::Previous => self.go_to_hunk(self.hunk.saturating_sub(1)),
            Action::FullScreen => (self.is_full_screen, self.pane) = (!self.is_full_screen, Pane::Diff),
            Action::ShowRoutine => {
                self.shows_routine = !self.shows_routine;
                self.losses.resize(self.listed_losses().len());
            }
            Action::Versions | Action::Blame => {
                let flow = if action == Action::Blame { versions::blame } else { versions::history };
                return self.selected_note(context).map_or(Command::None, flow);
            }
            _ => return decide::perform(self, action, context),
        }
        Command::None
    }

    /// Opens the whole diff of a card or a note, folds or unfolds a group, or moves into a proposal's diff.
    fn go_in(&mut self, context: &Context) -> Command {
        match self.item(context).filter(|_| self.opened.is_none()) {
            Some(ReviewItem::Card(outside, _) | ReviewItem::Outside(outside)) => {
                self.open_whole(Some(Opened { note: outside.step.note.clone(), by: None }), context)
            }
            Some(ReviewItem::Group(group)) if self.pane == Pane::Items => self.toggle_group(group.key(), context),
            _ if self.placed().is_some() => {
                self.pane = Pane::Diff;
                Command::None
            }
            _ => Command::None,
        }
    }

    /// Shows all that the selected loss's author did, then each other author of the note, and then the note again.
    fn show_next_author(&mut self, context: &Context) -> Command {
        let shown = self.opened.as_ref().map(|(opened, _)| opened);
        let note = shown.map(|opened| opened.note.clone()).or_else(|| self.selected_note(context));
        let all = &context.snapshot.changes.changes;
        let Some(outside) = all.iter().find(|outside| Some(&outside.step.note) == note.as_ref()) else {
            return Command::None;
        };
        let mut authors = outside.authorship.authors();
        if let Some(ReviewItem::Card(_, card)) =
            self.items.selected().and_then(|at| self.entries[at].item(&context.snapshot))
        {
            authors.order_by_key(|author| card.by().is_none_or(|by| by.group != author.group));
        }
        let mut groups = authors.into_iter().map(|author| author.group).unique();
        if let Some(by) = shown.and_then(|opened| opened.by.as_ref()) {
            groups.find(|group| group == by);
        }
        self.open_whole(Some(Opened { note: outside.step.note.clone(), by: groups.next() }), context)
    }
}
