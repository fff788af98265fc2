//! The [`Detail`] of the selected row: its diff, its losses and its cost. Making it is work for a job.

use std::collections::{BTreeSet, HashMap};

use super::{
    result,
    rows::{Entry, Group, ReviewItem},
};
use crate::{
    checks::gate::losses::{Loss, LossKind, Severity, Subject},
    ops::{
        context::load_change::{self, LoadChange},
        inbox::{Assessment, Change, text_of},
        restructure::wash,
        review::{
            authors::Author,
            changes::{CardItem, Decision, Outside, OutsideLoss},
        },
    },
    search::Displaced,
    store::reach::Effect,
    sys::{error::Result, ids::HunkId},
    text::{document::Document, note::NoteId},
    tui::{
        prelude::*,
        view::diff::{self, FileNames, PlacedHunk},
    },
};

/// The most notes whose diffs are drawn together for one row. Each can still be chosen alone.
const MAX_FILES: usize = 100;

/// Hunks of outside changes that are marked to be taken back. A proposal stores its own.
pub type Skipped = HashMap<NoteId, BTreeSet<HunkId>>;

pub struct ShownLoss {
    pub note: NoteId,
    pub loss: Loss,
    pub by: Option<Author>,
    /// The loss is in a proposal, and is not approved.
    pub blocks: bool,
    /// The row is about this effect of a proposal, and `loss` only holds what is needed to list and approve it.
    pub effect: Option<Effect>,
}

impl ShownLoss {
    fn outside(note: &NoteId, lost: &OutsideLoss) -> Self {
        Self { note: note.clone(), loss: lost.loss.clone(), by: lost.by.clone(), blocks: false, effect: None }
    }

    fn of_effect(effect: &Effect) -> Self {
        let loss = Loss {
            event: None,
            id: effect.id.to_string().into(),
            kind: LossKind::Changed,
            severity: Severity::Rule,
            subject: Subject::File,
            line: effect.line,
            last_line: effect.line,
            before: String::new(),
            after: None,
            to: None,
            summary: effect.message.clone(),
            findings: Vec::from_iter((!effect.is_secret()).then(|| effect.id.to_string().into())),
            rule: None,
            restoration: Vec::new(),
        };
        let note = NoteId::new(&effect.root.clone().unwrap_or("".into()), effect.path.as_str());
        Self { note, loss, by: None, blocks: !effect.approved, effect: Some(effect.clone()) }
    }

    /// `rule removed`, or `unloaded`.
    pub fn label(&self) -> String {
        self.effect.as_ref().map_or_else(|| self.loss.label(), |effect| effect.kind.label().into())
    }
}

#[derive(Default)]
pub struct Detail {
    pub key: String,
    pub changes: Vec<Change>,
    pub assessment: Assessment,
    /// The most serious first, and so the routine ones last.
    pub losses: Vec<ShownLoss>,
    /// How many of them, at the end, may be folded away.
    pub routine: usize,
    pub load: Option<LoadChange>,
    /// In a proposal of moves, the load of each agent in use.
    pub loads: Vec<LoadChange>,
    /// The rows are the move's file as it will read, and not its diff.
    pub shows_result: bool,
    /// In a proposal of moves, the position of the one that `changes` shows.
    pub shown_move: Option<usize>,
    pub hunks: Vec<PlacedHunk>,
    pub displaced: Vec<Displaced>,
    /// The heading that a card's text stands under.
    pub heading: Option<String>,
}

impl Detail {
    pub fn of(
        snapshot: &Snapshot,
        entry: &Entry,
        skipped: &Skipped,
        shown_move: Option<usize>,
        is_view_switched: bool,
    ) -> Result<(Self, Vec<Row>)> {
        let mut detail = Self { key: entry.key(snapshot).unwrap_or_default(), ..Self::default() };
        let item = entry.item(snapshot);
        let names = if item.and_then(ReviewItem::note).is_some() { FileNames::Hidden } else { FileNames::Shown };
        match item {
            Some(ReviewItem::Proposal(assessed)) => {
                detail.assessment = assessed.assessment.clone();
                if assessed.proposal.questions.is_empty() {
                    detail.changes.clone_from(&assessed.proposal.changes);
                }
                detail.losses.extend(assessed.assessment.effects.iter().map(ShownLoss::of_effect));
                for found in &assessed.assessment.losses {
                    let (note, loss) = (found.note.clone(), found.loss.clone());
                    detail.losses.push(ShownLoss { note, loss, by: None, blocks: !found.approved, effect: None });
                }
            }
            Some(ReviewItem::Outside(outside) | ReviewItem::Card(outside, _)) => {
                detail.add_outside(outside, skipped.get(&outside.step.note).cloned().unwrap_or_default());
                detail.finish_outside()?;
            }
            Some(ReviewItem::Group(group)) => {
                detail.add_group(snapshot, group);
                detail.finish_outside()?;
            }
            None => {}
        }
        if let Some(ReviewItem::Card(outside, card)) = item {
            detail.heading = heading_above(outside, card);
        }
        let mut whole_file = None;
        if let Some(ReviewItem::Proposal(assessed)) = item
            && let Some(one) = shown_move.and_then(|at| assessed.proposal.moves.get(at))
        {
            detail.loads = load_change::of_each(&snapshot.store, &detail.changes, &detail.assessment.results);
            // A slim is judged by what it leaves, and an extract or a promotion by what it brings.
            if (assessed.proposal.account == wash::account()) != is_view_switched {
                whole_file = result::rows(&snapshot.theme, &assessed.proposal, one);
            }
            (detail.changes, detail.shown_move) = (one.alone(&detail.changes)?, shown_move);
            // Each move says what it does, so only what stands in the way is listed.
            detail.losses.retain(|shown| shown.blocks);
        } else {
            detail.load = load_change::of(&snapshot.store, &detail.changes, &detail.assessment.results);
        }
        let losses = detail.losses.iter().filter(|shown| shown.effect.is_none());
        let losses: Vec<_> = losses.map(|shown| (&shown.note, &shown.loss)).collect();
        let (rows, hunks) = diff::render(&snapshot.theme, &snapshot.store, &detail.changes, &losses, names);
        let Some((rows, place)) = whole_file else { return Ok((Self { hunks, ..detail }, rows)) };
        let hunks =
            hunks.into_iter().take(1).map(|first| PlacedHunk { rows: place.clone(), old_rows: Vec::new(), ..first });
        Ok((Self { hunks: hunks.collect(), shows_result: true, ..detail }, rows))
    }

    fn add_outside(&mut self, outside: &Outside, skipped: BTreeSet<HunkId>) {
        let mut taken_back = outside.change.hunks();
        taken_back.retain(|hunk| skipped.contains(&hunk.id));
        for lost in outside.losses.iter().filter(|lost| !lost.let_go) {
            if taken_back.iter().all(|hunk| lost.loss.last_line <= hunk.old.start || hunk.old.end < lost.loss.line) {
                self.losses.push(ShownLoss::outside(&outside.step.note, lost));
            }
        }
        self.changes.push(Change { skipped, ..outside.change.clone() });
    }

    /// Adds a group's changes. Where its edits can be told from other authors', only its own are drawn.
    fn add_group(&mut self, snapshot: &Snapshot, group: &Group) {
        for outside in group.members(snapshot).take(MAX_FILES) {
            let own =
                group.author().and_then(|by| outside.after_deciding(&snapshot.store, &by.group, Decision::Keep).ok());
            let content = own.unwrap_or_else(|| outside.change.content.clone());
            self.changes.push(Change { content, ..outside.change.clone() });
        }
        for outside in group.members(snapshot) {
            for lost in outside.losses.iter().filter(|lost| !lost.let_go && group.holds_loss(lost)) {
                self.losses.push(ShownLoss::outside(&outside.step.note, lost));
            }
        }
    }

    fn finish_outside(&mut self) -> Result<()> {
        self.losses.sort_by_cached_key(|shown| shown.loss.rank());
        self.routine = self.losses.iter().filter(|shown| shown.loss.is_routine()).count();
        self.assessment = Assessment::ungated(&self.changes)?;
        Ok(())
    }
}

fn heading_above(outside: &Outside, card: CardItem) -> Option<String> {
    let (source, line) = match card {
        CardItem::Loss(lost) => (&outside.change.base, lost.loss.line),
        CardItem::Added(added) => (&outside.change.content, added.line),
    };
    Document::of(text_of(source)).headings.into_iter().rfind(|heading| heading.line < line).map(|heading| heading.title)
}
