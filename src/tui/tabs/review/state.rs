//! What the Review tab has selected, and how the cursor moves through a diff.

use std::collections::BTreeSet;

use super::{
    card,
    detail::{Detail, ShownLoss, Skipped},
    questions::{self, Outcome, QuestionRow},
    rows::{self, Entry, Group, ReviewItem},
};
use crate::{
    ops::{
        inbox::{Proposal, Question},
        review::changes::CardItem,
    },
    text::note::NoteId,
    tui::{
        prelude::*,
        view::{SideBySide, diff::PlacedHunk},
    },
};

/// How much of its hunk is brought into view with a loss, since what it became follows it.
const ROWS_AFTER_LOSS: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Items,
    Diff,
    Losses,
}

/// The whole diff that stands in place of the queue: of a note or, `by` one of its authors, of all that they changed.
#[derive(Clone)]
pub struct Opened {
    pub note: NoteId,
    pub by: Option<String>,
}

#[derive(Default)]
pub struct ReviewTab {
    pub entries: Vec<Entry>,
    /// The key of each entry, which outlasts the snapshot that it was listed from.
    pub keys: Vec<String>,
    pub unfolded_groups: BTreeSet<String>,
    /// With its row in the present snapshot.
    pub opened: Option<(Opened, Entry)>,
    /// The next listing follows an undo, and selects the row that came back.
    pub is_undoing: bool,
    pub items: List,
    pub pane: Pane,
    pub detail: Detail,
    pub card: Pager,
    pub pager: Pager,
    pub hunk: usize,
    pub losses: List,
    pub shows_routine: bool,
    pub is_full_screen: bool,
    /// The local model was asked, and has not answered.
    pub is_judging: bool,
    pub questions: List,
    pub question_rows: Vec<QuestionRow>,
    /// The notes whose new facts are unfolded.
    pub unfolded: BTreeSet<NoteId>,
    pub outcome: Outcome,
    pub moves: List,
    /// The person asked for the other view of a move than its proposal opens with.
    pub is_view_switched: bool,
    pub sides: SideBySide,
    pub skipped: Skipped,
}

impl ReviewTab {
    pub fn placed(&self) -> Option<&PlacedHunk> {
        self.detail.hunks.get(self.hunk)
    }

    pub fn has_skipped_hunks(&self) -> bool {
        self.skipped.values().any(|hunks| !hunks.is_empty())
    }

    /// The losses that are not folded away.
    pub fn listed_losses(&self) -> &[ShownLoss] {
        &self.detail.losses[..self.detail.losses.len() - if self.shows_routine { 0 } else { self.detail.routine }]
    }

    pub fn loss(&self) -> Option<&ShownLoss> {
        self.listed_losses().get(self.losses.selected()?)
    }

    /// Lists what waits afresh, and stays on the row that was selected or else on its successor.
    pub fn list(&mut self, context: &Context) {
        let snapshot = &context.snapshot;
        self.entries = rows::entries(snapshot, &self.unfolded_groups);
        let keys = self.entries.iter().map(|entry| entry.key(snapshot).unwrap_or_default()).collect();
        let old_keys = std::mem::replace(&mut self.keys, keys);
        let position = |key: &String| self.keys.iter().position(|other| other == key);
        // A row that takes the place of the selected one, such as a note's next card, is its successor too.
        let successor =
            || Some(old_keys[..self.items.selected()?].iter().rev().find_map(position).map_or(0, |at| at + 1));
        let mut wanted = self.items.selected().and_then(|at| position(&old_keys[at])).or_else(successor);
        if std::mem::take(&mut self.is_undoing) {
            let known: BTreeSet<_> = old_keys.iter().collect();
            if let Some(returned) = self.keys.iter().position(|key| !known.contains(key)) {
                (wanted, self.opened) = (Some(returned), None);
            }
        }
        self.items.resize(self.entries.len());
        self.items.select(wanted.unwrap_or(0));
        let opened = self.opened.take().map(|(opened, _)| opened);
        self.set_opened(opened, snapshot);
    }

    /// Shows a whole diff if its change still waits, and otherwise the queue.
    pub fn set_opened(&mut self, opened: Option<Opened>, snapshot: &Snapshot) {
        self.opened = opened.and_then(|opened| {
            let all = &snapshot.changes.changes;
            let at = all.iter().position(|outside| outside.step.note == opened.note)?;
            let entry = match &opened.by {
                Some(by) => {
                    let stage = all[at].authorship.stages.iter().rfind(|stage| stage.author.group == *by)?;
                    Entry::Group(Group::by(&stage.author, snapshot).into())
                }
                None => Entry::Change { at, within: None },
            };
            Some((opened, entry))
        });
    }

    /// Opens a whole diff, or goes back to the queue.
    pub fn open_whole(&mut self, opened: Option<Opened>, context: &Context) -> Command {
        self.set_opened(opened, &context.snapshot);
        self.pane = self.first_pane();
        self.load(context)
    }

    fn first_pane(&self) -> Pane {
        if self.opened.is_some() { Pane::Diff } else { Pane::Items }
    }

    /// Folds or unfolds a group, and selects its row.
    pub fn toggle_group(&mut self, key: String, context: &Context) -> Command {
        let is_it = |entry: &Entry| matches!(entry, Entry::Group(group) if group.key() == key);
        self.items.select(self.entries.iter().position(is_it).unwrap_or(0));
        if !self.unfolded_groups.remove(&key) {
            self.unfolded_groups.insert(key);
        }
        self.list(context);
        self.load(context)
    }

    pub fn go_to_hunk(&mut self, at: usize) {
        self.hunk = at.min(self.detail.hunks.len().saturating_sub(1));
        if let Some(placed) = self.placed() {
            self.pager.reveal(placed.rows.clone());
        }
    }

    /// Puts the cursor on the hunk of the selected loss, and brings its line into view.
    pub fn go_to_loss(&mut self) {
        let Some(ShownLoss { note, loss, .. }) = self.loss() else { return };
        let line = loss.line.saturating_sub(1);
        let own =
            self.detail.hunks.iter().enumerate().filter(|(_, placed)| self.detail.changes[placed.change].note == *note);
        let distance =
            |old: &std::ops::Range<usize>| old.start.saturating_sub(line).max((line + 1).saturating_sub(old.end));
        if let Some((at, placed)) = own.min_by_key(|(_, placed)| distance(&placed.hunk.old)) {
            let row = *placed.old_rows.get(line.saturating_sub(placed.hunk.old.start)).unwrap_or(&placed.rows.start);
            self.pager.reveal(row..placed.rows.end.clamp(row + 1, row + ROWS_AFTER_LOSS));
            self.hunk = at;
        }
    }

    /// Steps by hunks, but scrolls through one that is taller than the pane.
    pub fn move_in_diff(&mut self, motion: Motion) {
        let (visible, rows) =
            (self.pager.visible(), self.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
        let is_last = self.hunk + 1 >= self.detail.hunks.len();
        match motion {
            Motion::Down if rows.end < visible.end && !is_last => self.go_to_hunk(self.hunk + 1),
            Motion::Up if rows.start >= visible.start && self.hunk > 0 => self.go_to_hunk(self.hunk - 1),
            _ => {
                self.pager.go(motion);
                let visible = self.pager.visible();
                let is_visible =
                    |placed: &PlacedHunk| placed.rows.start < visible.end && visible.start < placed.rows.end;
                if !self.placed().is_some_and(is_visible) {
                    self.hunk = self.detail.hunks.iter().position(is_visible).unwrap_or(self.hunk);
                }
            }
        }
    }

    /// The row that keys act on: the whole diff that is open, or else the selected one.
    pub fn entry(&self) -> Option<&Entry> {
        self.opened.as_ref().map(|(_, entry)| entry).or_else(|| self.entries.get(self.items.selected()?))
    }

    pub fn item<'a>(&'a self, context: &'a Context) -> Option<ReviewItem<'a>> {
        self.entry()?.item(&context.snapshot)
    }

    /// The selected proposal and question, if it is one that asks.
    pub fn question<'a>(&self, context: &'a Context) -> Option<(&'a Proposal, &'a Question)> {
        let Entry::Proposal(at) = self.entry()? else { return None };
        let proposal = &context.snapshot.proposals.get(*at)?.proposal;
        let positions = self.question_row()?.positions();
        Some((proposal, proposal.questions.get(positions)?.first()?))
    }

    pub fn question_row(&self) -> Option<&QuestionRow> {
        self.question_rows.get(self.questions.selected()?)
    }

    /// Has a worker render the selected row.
    pub fn load(&mut self, context: &Context) -> Command {
        let Some(entry) = self.entry().cloned() else {
            (self.detail, self.losses, self.pane) = (Detail::default(), List::default(), Pane::Items);
            self.is_full_screen = false;
            return Command::None;
        };
        let moves;
        (self.question_rows, moves) = match entry.item(&context.snapshot) {
            Some(ReviewItem::Proposal(assessed)) => {
                (questions::rows(&assessed.proposal, &self.unfolded), assessed.proposal.moves.len())
            }
            _ => (Vec::new(), 0),
        };
        let asked = self.question_rows.len();
        self.outcome.forget();
        if entry.key(&context.snapshot).as_ref() == Some(&self.detail.key) {
            self.questions.resize(asked);
            self.moves.resize(moves);
        } else {
            self.questions.restart(asked);
            self.moves.restart(moves);
            self.is_view_switched = false;
            self.card = Pager::new(self.card_rows(None, context));
        }
        let (shown_move, is_view_switched) = (self.moves.selected(), self.is_view_switched);
        let skipped = self.skipped.clone();
        Command::read(Lane::Detail, move |snapshot| {
            let (detail, rows) = Detail::of(snapshot, &entry, &skipped, shown_move, is_view_switched)?;
            Ok(Command::update(move |tab: &mut Self, context| {
                tab.show(detail, rows, context);
                tab.find_displaced(context)
            }))
        })
    }

    fn card_rows(&self, heading: Option<&str>, context: &Context) -> Vec<Row> {
        let Some(ReviewItem::Card(outside, card)) = self.item(context) else { return Vec::new() };
        card::rows(context, outside, card, heading)
    }

    /// Finds the notes that the selected proposal would push down in recall. That may have to index, so the diff does
    /// not wait for it.
    fn find_displaced(&self, context: &Context) -> Command {
        let Some(ReviewItem::Proposal(assessed)) = self.item(context) else { return Command::None };
        let (assessed, key) = (assessed.clone(), self.detail.key.clone());
        Command::read(Lane::Search, move |snapshot| {
            let displaced = assessed.displaced(&snapshot.store);
            Ok(Command::update(move |tab: &mut Self, _| {
                if tab.detail.key == key {
                    tab.detail.displaced = displaced;
                }
            }))
        })
    }

    fn show(&mut self, detail: Detail, rows: Vec<Row>, context: &Context) {
        let is_another = detail.key != self.detail.key;
        let place =
            |detail: &Detail| detail.hunks.first().filter(|_| detail.shows_result).map(|placed| placed.rows.clone());
        let has_moved = place(&detail) != place(&self.detail);
        if is_another {
            (self.pager, self.hunk, self.losses) = (Pager::new(rows), 0, List::default());
            (self.pane, self.is_full_screen) = (self.first_pane(), false);
        } else if has_moved || detail.shown_move != self.detail.shown_move {
            (self.pager, self.hunk) = (Pager::new(rows), 0);
        } else {
            self.pager.replace(rows);
        }
        self.hunk = self.hunk.min(detail.hunks.len().saturating_sub(1));
        self.card.replace(self.card_rows(detail.heading.as_deref(), context));
        self.detail = detail;
        self.losses.resize(self.listed_losses().len());
        if self.pane == Pane::Losses && self.loss().is_none() {
            self.pane = Pane::Diff;
        }
        if let Some(rows) = place(&self.detail).filter(|_| has_moved || is_another) {
            self.pager.reveal(rows);
        }
        if is_another {
            self.go_to_start(context);
        }
    }

    /// Puts the cursor on the selected card's text, or else on the first loss that blocks.
    fn go_to_start(&mut self, context: &Context) {
        let row = self.items.selected().and_then(|at| self.entries[at].item(&context.snapshot));
        let card = if let Some(ReviewItem::Card(_, card)) = row { Some(card) } else { None };
        if let Some(CardItem::Added(added)) = card {
            let hunk = self.detail.hunks.iter().position(|placed| added.line <= placed.hunk.new.end);
            return self.go_to_hunk(hunk.unwrap_or(0));
        }
        let is_meant = |shown: &ShownLoss| shown.blocks || card.is_some_and(|card| *card.id() == shown.loss.id);
        self.losses.select(self.detail.losses.iter().position(is_meant).unwrap_or(0));
        self.go_to_loss();
    }
}
