//! The rows of what waits, in the queue's order: cards, proposals, and then a folded row for each group of changes.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    ops::{
        inbox::Assessed,
        review::{
            authors::Author,
            changes::{CardItem, Origin, Outside, OutsideLoss},
        },
        today::agenda::Place,
    },
    sys::hash::Hash,
    tui::prelude::*,
};

/// A row, by positions in the snapshot. `within` is the key of the unfolded row that it stands under.
#[derive(Debug, Clone)]
pub enum Entry {
    Card { at: usize, key: Hash, within: Option<String> },
    Proposal(usize),
    Group(Arc<Group>),
    Change { at: usize, within: Option<String> },
}

/// Changes that are settled together.
#[derive(Debug)]
pub struct Group {
    pub kind: GroupKind,
    pub changes: Vec<usize>,
    pub summary: String,
}

#[derive(Debug)]
pub enum GroupKind {
    Facts,
    /// One commit, one pull or one conversation.
    By(Box<Author>),
    Routine,
}

#[derive(Clone, Copy)]
pub enum ReviewItem<'a> {
    Card(&'a Outside, CardItem<'a>),
    Proposal(&'a Assessed),
    Group(&'a Group),
    Outside(&'a Outside),
}

impl<'a> ReviewItem<'a> {
    /// Its change, if it is about one note that is changed on disk.
    pub fn note(self) -> Option<&'a Outside> {
        match self {
            Self::Card(outside, _) | Self::Outside(outside) => Some(outside),
            Self::Proposal(_) | Self::Group(_) => None,
        }
    }
}

impl Group {
    /// Every note that an author changed.
    pub fn by(author: &Author, snapshot: &Snapshot) -> Self {
        let all = &snapshot.changes.changes;
        let changes = (0..all.len()).filter(|at| all[*at].authorship.includes(&author.group)).collect();
        Self { kind: GroupKind::By(Box::new(author.clone())), changes, summary: String::new() }
    }

    pub fn author(&self) -> Option<&Author> {
        if let GroupKind::By(author) = &self.kind { Some(author) } else { None }
    }

    pub fn key(&self) -> String {
        match &self.kind {
            GroupKind::Facts => "facts".into(),
            GroupKind::By(author) => format!("by {}", author.group),
            GroupKind::Routine => "routine".into(),
        }
    }

    pub fn members<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Outside> {
        self.changes.iter().filter_map(|at| snapshot.changes.changes.get(*at))
    }

    /// Whether a loss in one of its notes is settled with it.
    pub fn holds_loss(&self, lost: &OutsideLoss) -> bool {
        self.author().is_none_or(|author| lost.by.as_ref().is_some_and(|by| by.group == author.group))
    }

    /// Each note, the gravest first, and under it the losses that are to be read.
    fn unfolded(&self, snapshot: &Snapshot) -> Vec<Entry> {
        let losses = |at: usize| snapshot.changes.changes[at].to_read().filter(|lost| self.holds_loss(lost));
        let mut notes = self.changes.clone();
        notes.sort_by_cached_key(|at| {
            let gravest = losses(*at).map(|lost| lost.loss.rank()).min();
            (gravest.is_none(), gravest)
        });
        let mut entries = Vec::new();
        for at in notes {
            entries.push(Entry::Change { at, within: Some(self.key()) });
            entries.extend(losses(at).map(|lost| Entry::Card { at, key: lost.key, within: Some(self.key()) }));
        }
        entries
    }
}

impl Entry {
    pub fn item<'a>(&'a self, snapshot: &'a Snapshot) -> Option<ReviewItem<'a>> {
        match self {
            Self::Card { at, key, .. } => {
                let outside = snapshot.changes.changes.get(*at)?;
                Some(ReviewItem::Card(outside, outside.item(*key)?))
            }
            Self::Proposal(at) => snapshot.proposals.get(*at).map(ReviewItem::Proposal),
            Self::Group(group) => Some(ReviewItem::Group(group)),
            Self::Change { at, .. } => snapshot.changes.changes.get(*at).map(ReviewItem::Outside),
        }
    }

    /// Identifies the row across reloads.
    pub fn key(&self, snapshot: &Snapshot) -> Option<String> {
        let own = match self {
            Self::Card { key, .. } => key.to_string(),
            Self::Proposal(at) => snapshot.proposals.get(*at)?.proposal.id.to_string(),
            Self::Group(group) => group.key(),
            Self::Change { at, .. } => snapshot.changes.changes.get(*at)?.step.note.to_string(),
        };
        Some(format!("{own} in {}", self.within().unwrap_or_default()))
    }

    pub fn within(&self) -> Option<&str> {
        match self {
            Self::Card { within, .. } | Self::Change { within, .. } => within.as_deref(),
            Self::Proposal(_) | Self::Group(_) => None,
        }
    }

    pub fn is_at(&self, place: &Place) -> bool {
        match self {
            Self::Proposal(at) => *place == Place::Proposal(*at),
            Self::Group(group) => match &group.kind {
                GroupKind::Facts => *place == Place::Facts,
                GroupKind::By(author) => *place == Place::Git(Origin::of(Some(author))),
                GroupKind::Routine => *place == Place::Routine,
            },
            Self::Card { .. } | Self::Change { .. } => false,
        }
    }
}

/// How many rows there are while all are folded.
pub fn waiting(snapshot: &Snapshot) -> usize {
    let queue = &snapshot.queue;
    let groups = queue.git.len() + usize::from(!queue.with_facts.is_empty()) + usize::from(!queue.routine.is_empty());
    queue.cards.len() + snapshot.proposals.len() + groups
}

/// `unfolded` has the keys of groups.
pub fn entries(snapshot: &Snapshot, unfolded: &BTreeSet<String>) -> Vec<Entry> {
    let (queue, all) = (&snapshot.queue, &snapshot.changes.changes);
    let cards = queue.cards.iter().map(|card| Entry::Card { at: card.change, key: card.item(all).key(), within: None });
    let mut entries: Vec<_> = cards.chain((0..snapshot.proposals.len()).map(Entry::Proposal)).collect();

    let group = |kind, changes: &[usize], summary| Group { kind, changes: changes.into(), summary };
    let facts = group(GroupKind::Facts, &queue.with_facts, queue.facts_summary(all));
    let git = queue.git.iter().map(|row| group(GroupKind::By(row.author.clone().into()), &row.changes, row.summary()));
    let routine = group(GroupKind::Routine, &queue.routine, queue.routine_summary(all));
    for group in [facts].into_iter().chain(git).chain([routine]).filter(|group| !group.changes.is_empty()) {
        let below = if unfolded.contains(&group.key()) { group.unfolded(snapshot) } else { Vec::new() };
        entries.push(Entry::Group(group.into()));
        entries.extend(below);
    }
    entries
}
