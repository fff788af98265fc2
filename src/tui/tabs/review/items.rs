//! The rows of what waits: proposals, and then the changes under whoever made them.

use crate::{
    ops::{
        inbox::Assessed,
        review::{
            authors::Author,
            changes::{Outside, OutsideLoss},
        },
    },
    tui::prelude::*,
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
