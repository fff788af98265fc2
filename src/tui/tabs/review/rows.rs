//! The rows of what waits: proposals, and then the changes under whoever made them. The selected row has a [`Detail`]
//! with its diff, its losses and its cost, which is work for a job.

use std::collections::{BTreeSet, HashMap};

use crate::{
    checks::gate::losses::{Loss, LossKind, Severity, Subject},
    ops::{
        context::load_change::{self, LoadChange},
        inbox::{Assessed, Assessment, Change},
        review::{
            authors::Author,
            changes::{Decision, Outside, OutsideLoss},
        },
    },
    search::Displaced,
    store::reach::Effect,
    sys::{error::Result, ids::HunkId},
    text::note::NoteId,
    tui::{
        prelude::*,
        view::diff::{self, FileNames, PlacedHunk},
    },
};

/// A row, by positions in the snapshot.
#[derive(Debug, Clone)]
pub enum Entry {
    Proposal(usize),
    Group(Box<Group>),
    /// A note that several changed is listed under each.
    Change {
        at: usize,
        group: Option<String>,
    },
}

/// The changes of one conversation or one move of git, or of nobody known.
#[derive(Debug, Clone)]
pub struct Group {
    pub author: Option<Author>,
    pub changes: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum ReviewItem<'a> {
    Proposal(&'a Assessed),
    Group(&'a Group),
    Outside(&'a Outside),
}

impl Group {
    pub fn id(&self) -> Option<&str> {
        self.author.as_ref().map(|author| author.group.as_str())
    }

    pub fn members<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Outside> {
        self.changes.iter().filter_map(|at| snapshot.changes.changes.get(*at))
    }

    /// How many of its commits changed these notes.
    pub fn commits(&self, snapshot: &Snapshot) -> usize {
        let stages = self.members(snapshot).flat_map(|outside| &outside.authorship.stages);
        let own = stages.filter(|stage| Some(stage.author.group.as_str()) == self.id());
        own.filter_map(|stage| stage.author.commit.as_ref()).collect::<std::collections::BTreeSet<_>>().len()
    }

    pub fn made(&self, lost: &OutsideLoss) -> bool {
        lost.by.as_ref().map(|author| author.group.as_str()) == self.id()
    }

    pub fn losses<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a OutsideLoss> {
        self.members(snapshot).flat_map(|outside| &outside.losses).filter(|lost| self.made(lost))
    }
}

impl Entry {
    pub fn item<'a>(&'a self, snapshot: &'a Snapshot) -> Option<ReviewItem<'a>> {
        match self {
            Self::Proposal(at) => snapshot.proposals.get(*at).map(ReviewItem::Proposal),
            Self::Group(group) => Some(ReviewItem::Group(group)),
            Self::Change { at, .. } => snapshot.changes.changes.get(*at).map(ReviewItem::Outside),
        }
    }

    /// Identifies the row across reloads.
    pub fn key(&self, snapshot: &Snapshot) -> Option<String> {
        Some(match self {
            Self::Proposal(at) => snapshot.proposals.get(*at)?.proposal.id.to_string(),
            Self::Group(group) => format!("by {}", group.id().unwrap_or_default()),
            Self::Change { at, group } => {
                format!("{} by {}", snapshot.changes.changes.get(*at)?.step.note, group.as_deref().unwrap_or_default())
            }
        })
    }
}

/// Lists the proposals, then the changes by author: those who lost a rule first, and git after the others.
/// If no author is known at all, the changes have no heading.
pub fn entries(snapshot: &Snapshot) -> Vec<Entry> {
    let changes = &snapshot.changes.changes;
    let mut by_id = std::collections::BTreeMap::<_, Group>::new();
    for (at, outside) in changes.iter().enumerate() {
        let known = outside.authorship.stages.iter().map(|stage| Some(&stage.author));
        for author in known.chain(outside.authorship.has_unknown.then_some(None)) {
            let group =
                by_id.entry(author.map(|author| &author.group)).or_insert(Group { author: None, changes: Vec::new() });
            group.author = author.cloned();
            if group.changes.last() != Some(&at) {
                group.changes.push(at);
            }
        }
    }
    // Changes that lost nothing have no rank, and sort last.
    let gravest = |losses: &mut dyn Iterator<Item = &OutsideLoss>| {
        let rank = losses.filter(|lost| !lost.routine).map(|lost| lost.loss.rank()).min();
        (rank.is_none(), rank)
    };
    let mut groups: Vec<_> = by_id.into_values().collect();
    groups.sort_by_cached_key(|group| {
        let has_lost_rule = group.losses(snapshot).any(OutsideLoss::is_lost_rule);
        let is_git = group.author.as_ref().is_some_and(|author| author.commit.is_some());
        let time = group.author.as_ref().map(|author| author.time);
        (!has_lost_rule, is_git, gravest(&mut group.losses(snapshot)), std::cmp::Reverse(time))
    });
    let has_headings = groups.iter().any(|group| group.author.is_some());

    let mut entries: Vec<_> = (0..snapshot.proposals.len()).map(Entry::Proposal).collect();
    for group in groups {
        let mut own = group.changes.clone();
        own.sort_by_cached_key(|at| gravest(&mut changes[*at].losses.iter().filter(|lost| group.made(lost))));
        let id = group.id().map(str::to_owned);
        if has_headings {
            entries.push(Entry::Group(Box::new(Group { changes: own.clone(), ..group })));
        }
        entries.extend(own.into_iter().map(|at| Entry::Change { at, group: id.clone() }));
    }
    entries
}

/// The most notes whose diffs are drawn together for one conversation. Each can still be chosen alone.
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
    /// In a proposal of moves, the position of the one that `changes` shows.
    pub shown_move: Option<usize>,
    pub hunks: Vec<PlacedHunk>,
    pub displaced: Vec<Displaced>,
}

impl Detail {
    pub fn of(
        snapshot: &Snapshot,
        entry: &Entry,
        skipped: &Skipped,
        shown_move: Option<usize>,
    ) -> Result<(Self, Vec<Row>)> {
        let mut detail = Self { key: entry.key(snapshot).unwrap_or_default(), ..Self::default() };
        let item = entry.item(snapshot);
        let names = if matches!(item, Some(ReviewItem::Outside(_))) { FileNames::Hidden } else { FileNames::Shown };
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
            Some(ReviewItem::Outside(outside)) => {
                detail.add_outside(outside, skipped.get(&outside.step.note).cloned().unwrap_or_default());
                detail.finish_outside()?;
            }
            Some(ReviewItem::Group(group)) => {
                detail.add_group(snapshot, group);
                detail.finish_outside()?;
            }
            None => {}
        }
        detail.load = load_change::of(&snapshot.store, &detail.changes, &detail.assessment.results);
        if let Some(ReviewItem::Proposal(assessed)) = item
            && let Some(one) = shown_move.and_then(|at| assessed.proposal.moves.get(at))
        {
            detail.load = Some(load_change::or_unchanged(&snapshot.store, &detail.changes, &detail.assessment.results));
            (detail.changes, detail.shown_move) = (one.alone(&detail.changes)?, shown_move);
            // Each move says what it does, so only what stands in the way is listed.
            detail.losses.retain(|shown| shown.blocks);
        }
        let losses = detail.losses.iter().filter(|shown| shown.effect.is_none());
        let losses: Vec<_> = losses.map(|shown| (&shown.note, &shown.loss)).collect();
        let (rows, hunks) = diff::render(&snapshot.theme, &snapshot.store, &detail.changes, &losses, names);
        Ok((Self { hunks, ..detail }, rows))
    }

    fn add_outside(&mut self, outside: &Outside, skipped: BTreeSet<HunkId>) {
        let mut taken_back = outside.change.hunks();
        taken_back.retain(|hunk| skipped.contains(&hunk.id));
        for lost in &outside.losses {
            if taken_back.iter().all(|hunk| lost.loss.last_line <= hunk.old.start || hunk.old.end < lost.loss.line) {
                self.losses.push(ShownLoss::outside(&outside.step.note, lost));
            }
        }
        self.changes.push(Change { skipped, ..outside.change.clone() });
    }

    /// Adds a group's changes. Where its edits can be told from other authors', only its own are drawn.
    fn add_group(&mut self, snapshot: &Snapshot, group: &Group) {
        for outside in group.members(snapshot).take(MAX_FILES) {
            let own = group.id().and_then(|id| outside.after_deciding(&snapshot.store, id, Decision::Keep).ok());
            let content = own.unwrap_or_else(|| outside.change.content.clone());
            self.changes.push(Change { content, ..outside.change.clone() });
        }
        for outside in group.members(snapshot) {
            for lost in outside.losses.iter().filter(|lost| group.made(lost)) {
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
