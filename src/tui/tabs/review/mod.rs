//! Review: one screen for proposals and for what others changed.

mod decide;
mod draw;
mod three_way;

use std::collections::{BTreeSet, HashMap};

use ratatui::{Frame, layout::Rect};

use super::Screen;
use crate::{
    checks::gate::Side,
    ops::{
        changes::Outside,
        inbox::{Assessed, Assessment, Change, FileFinding},
    },
    sys::error::Result,
    text::note::NoteId,
    tui::{
        app::{App, Pointer},
        jobs::Lane,
        keymap::{Action, Motion, Tab},
        view::{List, Pager, Sides, diff, diff::Placed},
        world::World,
    },
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    #[default]
    Items,
    Diff,
    Gate,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Proposal(&'a Assessed),
    Outside(&'a Outside),
}

impl<'a> Item<'a> {
    /// Proposals come first.
    fn at(world: &'a World, at: usize) -> Option<Self> {
        let outside = || world.changes.changes.get(at - world.proposals.len()).map(Self::Outside);
        world.proposals.get(at).map(Self::Proposal).or_else(outside)
    }

    /// Tells the item from others across reloads.
    fn key(self) -> String {
        match self {
            Self::Proposal(assessed) => assessed.proposal.id.clone(),
            Self::Outside(outside) => outside.step.note.to_string(),
        }
    }
}

/// The selected item as it is on screen.
#[derive(Default)]
struct Detail {
    key: String,
    changes: Vec<Change>,
    assessment: Assessment,
    hunks: Vec<Placed>,
    displaced: Vec<crate::search::Displaced>,
}

#[derive(Default)]
pub struct Review {
    items: List,
    pane: Pane,
    detail: Detail,
    pager: Pager,
    hunk: usize,
    findings: List,
    questions: List,
    sides: Sides,
    /// Hunks of outside changes that are marked to be taken back. A proposal stores its own.
    skipped: HashMap<NoteId, BTreeSet<String>>,
}

impl Review {
    pub fn has_unapplied_choices(&self) -> bool {
        self.skipped.values().any(|hunks| !hunks.is_empty())
    }

    fn placed(&self) -> Option<&Placed> {
        self.detail.hunks.get(self.hunk)
    }

    fn finding(&self) -> Option<&FileFinding> {
        self.detail.assessment.findings.get(self.findings.selected()?)
    }

    fn go_to_hunk(&mut self, at: usize) {
        self.hunk = at.min(self.detail.hunks.len().saturating_sub(1));
        self.placed().into_iter().for_each(|placed| self.pager.reveal(placed.rows.clone()));
    }

    /// Puts the cursor on the hunk of the selected finding, and brings its line into view.
    fn go_to_finding(&mut self) {
        let Some(FileFinding { note, finding, .. }) = self.finding() else { return };
        let (line, is_before) = (finding.line.saturating_sub(1), finding.side == Side::Before);
        let lines = |placed: &Placed| if is_before { placed.hunk.old.clone() } else { placed.hunk.new.clone() };
        let own =
            self.detail.hunks.iter().enumerate().filter(|(_, placed)| self.detail.changes[placed.change].note == *note);
        let distance = |placed: &Placed| {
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
    fn move_in_diff(&mut self, motion: Motion) {
        let (visible, rows) =
            (self.pager.visible(), self.placed().map(|placed| placed.rows.clone()).unwrap_or_default());
        let is_last = self.hunk + 1 >= self.detail.hunks.len();
        match motion {
            Motion::Down if rows.end < visible.end && !is_last => self.go_to_hunk(self.hunk + 1),
            Motion::Up if rows.start >= visible.start && self.hunk > 0 => self.go_to_hunk(self.hunk - 1),
            _ => {
                self.pager.go(motion);
                let visible = self.pager.visible();
                let is_visible = |placed: &Placed| placed.rows.start < visible.end && visible.start < placed.rows.end;
                if !self.placed().is_some_and(is_visible) {
                    self.hunk = self.detail.hunks.iter().position(is_visible).unwrap_or(self.hunk);
                }
            }
        }
    }
}

fn selected(app: &App) -> Option<Item<'_>> {
    Item::at(&app.world, app.review.items.selected()?)
}

fn load(app: &mut App) {
    let Some(item) = selected(app) else {
        (app.review.detail, app.review.findings, app.review.pane) = (Detail::default(), List::default(), Pane::Items);
        return;
    };
    let (world, theme, key, at) = (app.world.clone(), app.theme, item.key(), app.review.items.selected().unwrap_or(0));
    let asked = if let Item::Proposal(assessed) = item { assessed.proposal.questions.len() } else { 0 };
    let skipped =
        if let Item::Outside(outside) = item { app.review.skipped.get(&outside.step.note).cloned() } else { None };
    if key == app.review.detail.key {
        app.review.questions.resize(asked)
    } else {
        app.review.questions.restart(asked)
    }
    let build = move |_: &_| -> Result<_> {
        let (changes, assessment) = match Item::at(&world, at) {
            Some(Item::Proposal(assessed)) if asked > 0 => (Vec::new(), assessed.assessment.clone()),
            Some(Item::Proposal(assessed)) => (assessed.proposal.changes.clone(), assessed.assessment.clone()),
            Some(Item::Outside(outside)) => outside.assess(skipped.unwrap_or_default())?,
            None => Default::default(),
        };
        let (rows, hunks) = diff::render(&theme, &world.store, &changes, at < world.proposals.len());
        Ok((Detail { key, changes, assessment, hunks, displaced: Vec::new() }, rows))
    };
    app.spawn(Lane::Detail, build, |app, built| {
        let (detail, rows) = match built {
            Ok(built) => built,
            Err(error) => return app.show_error(error.to_string()),
        };
        let review = &mut app.review;
        if detail.key == review.detail.key {
            review.pager.replace(rows);
        } else {
            (review.pager, review.hunk, review.findings, review.pane) =
                (Pager::new(rows), 0, List::default(), Pane::Items);
        }
        review.hunk = review.hunk.min(detail.hunks.len().saturating_sub(1));
        review.findings.resize(detail.assessment.findings.len());
        if review.pane == Pane::Gate && detail.assessment.findings.is_empty() {
            review.pane = Pane::Diff;
        }
        review.detail = detail;
        ranking_impact(app);
    });
}

/// This may have to index, so the diff does not wait for it.
fn ranking_impact(app: &mut App) {
    let Some(Item::Proposal(assessed)) = selected(app) else { return };
    let (assessed, store, key) = (assessed.clone(), app.world.store.clone(), app.review.detail.key.clone());
    app.spawn(
        Lane::Search,
        move |_| assessed.displaced(&store),
        move |app, displaced| {
            if app.review.detail.key == key {
                app.review.detail.displaced = displaced;
            }
        },
    );
}

impl App {
    pub fn open_review(&mut self, at: usize) {
        self.tab = Tab::Review;
        self.review.items.resize(self.world.waiting());
        self.review.items.select(at);
        load(self);
    }
}

pub struct ReviewTab;

impl Screen for ReviewTab {
    fn sync(&self, app: &mut App) {
        let (review, world) = (&mut app.review, &app.world);
        review.items.resize(world.waiting());
        let kept =
            (0..world.waiting()).find(|at| Item::at(world, *at).is_some_and(|item| item.key() == review.detail.key));
        kept.into_iter().for_each(|at| review.items.select(at));
        review.skipped.retain(|note, _| world.changes.changes.iter().any(|outside| outside.step.note == *note));
        load(app);
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        if three_way::perform(app, action) {
            return true;
        }
        let review = &mut app.review;
        match (action, review.pane) {
            (Action::Move(motion @ (Motion::PageUp | Motion::PageDown)), _) | (Action::Move(motion), Pane::Diff) => {
                review.move_in_diff(motion)
            }
            (Action::Move(motion), Pane::Items) => {
                review.items.go(motion);
                load(app);
            }
            (Action::Move(motion), Pane::Gate) => {
                review.findings.go(motion);
                review.go_to_finding();
            }
            (Action::Open | Action::Right, Pane::Items) if review.placed().is_some() => review.pane = Pane::Diff,
            (Action::Right, Pane::Diff) if review.finding().is_some() => {
                review.pane = Pane::Gate;
                review.go_to_finding();
            }
            (Action::Open | Action::Left | Action::Back, Pane::Gate) => review.pane = Pane::Diff,
            (Action::Left | Action::Back, Pane::Diff) => review.pane = Pane::Items,
            (Action::NextHunk, _) => review.go_to_hunk(review.hunk + 1),
            (Action::PreviousHunk, _) => review.go_to_hunk(review.hunk.saturating_sub(1)),
            _ => return decide::perform(app, action),
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let review = &mut app.review;
        if review.items.point(pointer).is_some() {
            review.pane = Pane::Items;
            load(app);
        } else if review.questions.point(pointer).is_some() {
            review.pane = Pane::Diff;
        } else if review.findings.point(pointer).is_some() {
            review.pane = Pane::Gate;
            review.go_to_finding();
        } else if let Some(row) = review.pager.point(pointer).filter(|_| pointer.wheel == 0) {
            review.pane = Pane::Diff;
            review.hunk =
                review.detail.hunks.iter().position(|placed| placed.rows.contains(&row)).unwrap_or(review.hunk);
        }
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        decide::disabled_reason(app, action)
    }

    fn label(&self, app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
        decide::label(app, action, usual)
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        Some(app.review.detail.changes[app.review.placed()?.change].note.clone())
    }

    fn is_in_detail(&self, app: &App) -> bool {
        app.review.pane != Pane::Items
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        draw::draw(app, frame, area);
    }
}
