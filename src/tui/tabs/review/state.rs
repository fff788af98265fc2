//! What the Review tab has selected, and how the cursor moves through a diff.

use std::collections::{BTreeSet, HashMap};

use crate::{
    checks::gate::FindingSide,
    ops::{
        changes::Outside,
        inbox::{Assessed, Assessment, Change, FileFinding, Proposal, Question},
    },
    search::Displaced,
    sys::ids::{HunkId, ProposalId},
    text::note::NoteId,
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        keys::Motion,
        snapshot::Snapshot,
        view::{
            List, Pager, Row, SideBySide, diff,
            diff::{FileNames, PlacedHunk},
        },
    },
};

pub enum Message {
    Loaded(Box<Detail>, Vec<Row>),
    /// The notes that the proposal with this id would push down in recall.
    Displaced(String, Vec<Displaced>),
    /// With the position of the next finding that is not approved.
    Approved {
        next: Option<usize>,
        sentence: String,
    },
    /// The proposal overlaps a later edit.
    Overlaps {
        proposal: ProposalId,
        problem: String,
    },
    Rebased {
        is_anything_left: bool,
    },
    Answered {
        moves_on: bool,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Items,
    Diff,
    Gate,
}

#[derive(Clone, Copy)]
pub enum ReviewItem<'a> {
    Proposal(&'a Assessed),
    Outside(&'a Outside),
}

impl<'a> ReviewItem<'a> {
    /// Proposals come first.
    pub fn at(snapshot: &'a Snapshot, at: usize) -> Option<Self> {
        let outside = || snapshot.changes.changes.get(at - snapshot.proposals.len()).map(Self::Outside);
        snapshot.proposals.get(at).map(Self::Proposal).or_else(outside)
    }

    /// Tells the item from others across reloads.
    pub fn key(self) -> String {
        match self {
            Self::Proposal(assessed) => assessed.proposal.id.to_string(),
            Self::Outside(outside) => outside.step.note.to_string(),
        }
    }
}

/// The selected item as it is on screen.
#[derive(Default)]
pub struct Detail {
    pub key: String,
    pub changes: Vec<Change>,
    pub assessment: Assessment,
    pub hunks: Vec<PlacedHunk>,
    pub displaced: Vec<Displaced>,
}

#[derive(Default)]
pub struct ReviewTab {
    pub items: List,
    pub pane: Pane,
    pub detail: Detail,
    pub pager: Pager,
    pub hunk: usize,
    pub findings: List,
    pub questions: List,
    pub sides: SideBySide,
    /// Hunks of outside changes that are marked to be taken back. A proposal stores its own.
    pub skipped: HashMap<NoteId, BTreeSet<HunkId>>,
}

impl ReviewTab {
    pub fn placed(&self) -> Option<&PlacedHunk> {
        self.detail.hunks.get(self.hunk)
    }

    pub fn finding(&self) -> Option<&FileFinding> {
        self.detail.assessment.findings.get(self.findings.selected()?)
    }

    pub fn go_to_hunk(&mut self, at: usize) {
        self.hunk = at.min(self.detail.hunks.len().saturating_sub(1));
        if let Some(placed) = self.placed() {
            self.pager.reveal(placed.rows.clone());
        }
    }

    /// Puts the cursor on the hunk of the selected finding, and brings its line into view.
    pub fn go_to_finding(&mut self) {
        let Some(FileFinding { note, finding, .. }) = self.finding() else { return };
        let (line, is_before) = (finding.line.saturating_sub(1), finding.side == FindingSide::Before);
        let lines = |placed: &PlacedHunk| if is_before { placed.hunk.old.clone() } else { placed.hunk.new.clone() };
        let own =
            self.detail.hunks.iter().enumerate().filter(|(_, placed)| self.detail.changes[placed.change].note == *note);
        let distance = |placed: &PlacedHunk| {
            lines(placed).start.saturating_sub(line).max((line + 1).saturating_sub(lines(placed).end))
        };
        if let Some((at, placed)) = own.min_by_key(|(_, placed)| distance(placed)) {
            let offset = line.saturating_sub(lines(placed).start) + if is_before { 0 } else { placed.hunk.old.len() };
            let row = (placed.rows.start + offset).min(placed.rows.end.saturating_sub(1));
            self.pager.reveal(row..row + 1);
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

    pub fn item<'a>(&self, context: &'a Context) -> Option<ReviewItem<'a>> {
        ReviewItem::at(&context.snapshot, self.items.selected()?)
    }

    /// The selected proposal and question, if it is one that asks.
    pub fn question<'a>(&self, context: &'a Context) -> Option<(&'a Proposal, &'a Question)> {
        let ReviewItem::Proposal(assessed) = self.item(context)? else { return None };
        Some((&assessed.proposal, assessed.proposal.questions.get(self.questions.selected()?)?))
    }

    /// Has a worker render the selected item.
    pub fn load(&mut self, context: &Context) -> Command<Message> {
        let Some((at, item)) = self.items.selected().zip(self.item(context)) else {
            (self.detail, self.findings, self.pane) = (Detail::default(), List::default(), Pane::Items);
            return Command::None;
        };
        let (theme, key) = (context.theme, item.key());
        let (asked, skipped, names) = match item {
            ReviewItem::Proposal(assessed) => (assessed.proposal.questions.len(), None, FileNames::Shown),
            ReviewItem::Outside(outside) => (0, self.skipped.get(&outside.step.note).cloned(), FileNames::Hidden),
        };
        if key == self.detail.key {
            self.questions.resize(asked);
        } else {
            self.questions.restart(asked);
        }
        Command::read(Lane::Detail, move |snapshot| {
            let (changes, assessment) = match ReviewItem::at(snapshot, at) {
                Some(ReviewItem::Proposal(assessed)) if asked > 0 => (Vec::new(), assessed.assessment.clone()),
                Some(ReviewItem::Proposal(assessed)) => {
                    (assessed.proposal.changes.clone(), assessed.assessment.clone())
                }
                Some(ReviewItem::Outside(outside)) => outside.assess(skipped.unwrap_or_default())?,
                None => Default::default(),
            };

            let (rows, hunks) = diff::render(&theme, &snapshot.store, &changes, names);
            Ok(Message::Loaded(Box::new(Detail { key, changes, assessment, hunks, displaced: Vec::new() }), rows))
        })
    }

    pub fn show(&mut self, detail: Detail, rows: Vec<Row>) {
        if detail.key == self.detail.key {
            self.pager.replace(rows);
        } else {
            (self.pager, self.hunk, self.findings, self.pane) = (Pager::new(rows), 0, List::default(), Pane::Items);
        }
        self.hunk = self.hunk.min(detail.hunks.len().saturating_sub(1));
        self.findings.resize(detail.assessment.findings.len());
        if self.pane == Pane::Gate && detail.assessment.findings.is_empty() {
            self.pane = Pane::Diff;
        }
        self.detail = detail;
    }
}
