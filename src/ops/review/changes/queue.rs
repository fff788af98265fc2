//! The one order in which changes are put to a person: a card for each thing to decide, and a row for all that can be
//! taken in at a glance. Review, Today, `status` and `changes` all follow it.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;

use super::{AddedRules, Addition, Origin, Outside, OutsideLoss, opinion::Opinion};
use crate::{
    checks::gate::losses::{Loss, Subject},
    ops::review::authors::Author,
    store::history::ChangeKind,
    sys::{display::count, hash::Hash, ids::LossId, order::OrderBy},
};

/// Stands for the new text of a rule to compare that has no successor.
pub const NOTHING_LIKE_IT: &str = "no one sentence; other new text may cover it";

/// What a card asks about, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CardKind {
    /// A rule is gone or reversed.
    Lost,
    /// A whole note is gone, or could not be checked.
    Note,
    Compare,
    Added,
}

/// One thing that an agent, or nobody known, did. It holds positions, so it belongs to the changes that it was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Card {
    pub kind: CardKind,
    /// A position among the changes.
    pub change: usize,
    /// A position among that change's added rules, or else its losses.
    item: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum CardItem<'a> {
    Loss(&'a OutsideLoss),
    Added(&'a AddedRules),
}

impl Card {
    pub fn item<'a>(&self, changes: &'a [Outside]) -> CardItem<'a> {
        match self.kind {
            CardKind::Added => CardItem::Added(&changes[self.change].added[self.item]),
            _ => CardItem::Loss(&changes[self.change].losses[self.item]),
        }
    }
}

impl<'a> CardItem<'a> {
    pub fn id(self) -> &'a LossId {
        match self {
            Self::Loss(lost) => &lost.loss.id,
            Self::Added(added) => &added.id,
        }
    }

    /// Unlike the id, it stays the same while other parts of its note are settled.
    pub fn key(self) -> Hash {
        match self {
            Self::Loss(lost) => lost.key,
            Self::Added(added) => added.key,
        }
    }

    pub fn by(self) -> Option<&'a Author> {
        match self {
            Self::Loss(lost) => lost.by.as_ref(),
            Self::Added(added) => added.by.as_ref(),
        }
    }

    /// As [`Self::summary`], but a rule as it was, without what changed in it.
    pub fn opening(self) -> String {
        match self {
            Self::Loss(lost) if lost.loss.rule.is_some() && lost.loss.event.is_none() => lost.loss.opening(),
            _ => self.summary(),
        }
    }

    pub fn opinion(self) -> Option<&'a Opinion> {
        if let Self::Loss(lost) = self { lost.opinion.as_ref() } else { None }
    }

    /// It in a line.
    pub fn summary(self) -> String {
        match self {
            Self::Loss(lost) => lost.loss.in_words(),
            Self::Added(added) if added.rules.len() == 1 => added.rules[0].clone(),
            Self::Added(added) => format!("{}, first: {}", count(added.rules.len(), "rule"), added.rules[0]),
        }
    }
}

/// How many unsettled things of each kind some changes hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub lost: usize,
    /// Those that are gone, or could not be checked.
    pub notes: usize,
    pub to_compare: usize,
    pub added: usize,
    /// Lists of tools that allow more.
    pub tools: usize,
    /// Skills, subagents and commands whose description changed.
    pub descriptions: usize,
    /// Notes that a setting switched off.
    pub excluded: usize,
    /// Losses that get no card.
    pub facts: usize,
}

impl Tally {
    /// Of what agents and nobody known did. The person's own commits and pulls do not count.
    pub fn unwatched<'a>(changes: impl IntoIterator<Item = &'a Outside>) -> Self {
        let mut tally = Self::default();
        for outside in changes {
            outside.to_read().filter(|lost| lost.origin() == Origin::Unwatched).for_each(|lost| tally.add(&lost.loss));
            for added in outside.added.iter().filter(|added| !added.let_go) {
                *match added.kind {
                    Addition::Rules => &mut tally.added,
                    Addition::Tools => &mut tally.tools,
                    Addition::Description => &mut tally.descriptions,
                    Addition::Exclusion => &mut tally.excluded,
                } += added.rules.len();
            }
        }
        tally
    }

    fn add(&mut self, loss: &Loss) {
        match card_kind(loss) {
            Some(CardKind::Lost) => self.lost += 1,
            Some(CardKind::Note) => self.notes += 1,
            Some(CardKind::Compare) => self.to_compare += 1,
            _ => self.facts += 1,
        }
    }

    /// `2 rules lost`, `3 to compare`, and so on, for the kinds that there are.
    pub fn parts(&self) -> Vec<String> {
        let all = [
            (self.lost, format!("{} lost", count(self.lost, "rule"))),
            (self.notes, format!("{} gone", count(self.notes, "note"))),
            (self.excluded, format!("{} switched off", count(self.excluded, "file"))),
            (self.to_compare, format!("{} to compare", self.to_compare)),
            (self.added, format!("{} added", count(self.added, "rule"))),
            (self.tools, format!("{} with new tools", self.tools)),
            (self.descriptions, format!("{} changed", count(self.descriptions, "description"))),
            (self.facts, format!("{} removed or changed", count(self.facts, "fact"))),
        ];
        all.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).collect()
    }
}

/// One commit of the person's, or one pull.
#[derive(Debug, Clone)]
pub struct GitRow {
    pub author: Author,
    pub tally: Tally,
    /// Positions among the changes.
    pub changes: Vec<usize>,
}

impl GitRow {
    /// `21 gone, 64 to compare`. Nothing that the person did or pulled is called lost.
    pub fn summary(&self) -> String {
        let Tally { lost, notes, to_compare, facts, .. } = self.tally;
        let all = [(lost, format!("{lost} gone")), (to_compare, format!("{to_compare} to compare"))];
        let parts: Vec<_> = all.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words).collect();
        match (parts.is_empty(), facts) {
            (false, _) => parts.join(", "),
            (true, _) if notes > 0 => format!("{} gone", count(notes, "note")),
            (true, 0) => format!("{} changed", count(self.changes.len(), "note")),
            (true, _) => format!("{} removed or changed", count(facts, "fact")),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Queue {
    /// The worst first.
    pub cards: Vec<Card>,
    /// The changes that have no card, and in which an agent or nobody known removed or changed a fact.
    pub with_facts: Vec<usize>,
    /// Pulls, and then commits.
    pub git: Vec<GitRow>,
    /// The changes that only add or update text, and that no git row has.
    pub routine: Vec<usize>,
}

/// Sorts the worst first: by who did it, what kind of thing it is, what a model said of it, how far its text reached,
/// and how firm that was.
fn stakes(outside: &Outside, item: CardItem, kind: Option<CardKind>) -> impl Ord + use<> {
    let weight = if let CardItem::Loss(lost) = item { lost.loss.weight() } else { (false, 0) };
    let verdict = item.opinion().map(|opinion| opinion.verdict).unwrap_or_default();
    // What an agent is known to have done comes before what the person may have done by hand.
    (Origin::of(item.by()), kind.is_none(), kind, verdict, item.by().is_none(), outside.reach.loads, Reverse(weight))
}

fn card_kind(loss: &Loss) -> Option<CardKind> {
    match loss.subject {
        _ if loss.is_lost_rule() => Some(CardKind::Lost),
        _ if loss.is_to_compare() => Some(CardKind::Compare),
        Subject::Note | Subject::File => Some(CardKind::Note),
        _ => None,
    }
}

impl Outside {
    pub(super) fn items(&self) -> impl Iterator<Item = CardItem<'_>> {
        self.losses.iter().map(CardItem::Loss).chain(self.added.iter().map(CardItem::Added))
    }

    /// The loss or the added rules with this [key](CardItem::key).
    pub fn item(&self, key: Hash) -> Option<CardItem<'_>> {
        self.items().find(|item| item.key() == key)
    }

    /// The losses by an agent, or nobody known, that get no card.
    pub fn facts_to_read(&self) -> impl Iterator<Item = &OutsideLoss> {
        self.to_read().filter(|lost| lost.origin() == Origin::Unwatched && card_kind(&lost.loss).is_none())
    }
}

/// Every loss that is yet to be read, whoever made it, the worst first.
pub fn losses_in_order(changes: &[Outside]) -> Vec<(&Outside, &OutsideLoss)> {
    let mut all: Vec<_> =
        changes.iter().flat_map(|outside| outside.to_read().map(move |lost| (outside, lost))).collect();
    all.sort_by_cached_key(|(outside, lost)| stakes(outside, CardItem::Loss(lost), card_kind(&lost.loss)));
    all
}

impl Queue {
    pub fn of(changes: &[Outside]) -> Self {
        let (mut queue, mut git) = (Self::default(), BTreeMap::<&str, GitRow>::new());
        for (change, outside) in changes.iter().enumerate() {
            let cards_before = queue.cards.len();
            let unread = outside.losses.iter().enumerate().filter(|(_, lost)| lost.is_to_read());
            let (unwatched, by_git): (Vec<_>, Vec<_>) =
                unread.partition(|(_, lost)| lost.origin() == Origin::Unwatched);
            queue.cards.extend(
                unwatched.iter().filter_map(|&(item, lost)| Some(Card { kind: card_kind(&lost.loss)?, change, item })),
            );
            let added = outside.added.iter().enumerate().filter(|(_, added)| !added.let_go);
            queue.cards.extend(added.map(|(item, _)| Card { kind: CardKind::Added, change, item }));

            let authors = outside.authorship.stages.iter().map(|stage| &stage.author);
            let git_authors: Vec<_> = authors.filter(|author| Origin::of(Some(author)) != Origin::Unwatched).collect();
            for author in &git_authors {
                let row = GitRow { author: (*author).clone(), tally: Tally::default(), changes: Vec::new() };
                let row = git.entry(&author.group).or_insert(row);
                row.author = (*author).clone();
                row.changes.extend((row.changes.last() != Some(&change)).then_some(change));
            }
            for (_, lost) in by_git {
                if let Some(row) = lost.by.as_ref().and_then(|author| git.get_mut(&*author.group)) {
                    row.tally.add(&lost.loss);
                }
            }
            match (queue.cards.len() > cards_before, unwatched.is_empty()) {
                (false, false) => queue.with_facts.push(change),
                (false, true) if git_authors.is_empty() => queue.routine.push(change),
                _ => {}
            }
        }
        queue.cards.sort_by_cached_key(|card| stakes(&changes[card.change], card.item(changes), Some(card.kind)));
        queue.git = git.into_values().collect();
        queue.git.order_by_key(|row| {
            (Origin::of(Some(&row.author)), Reverse((row.tally.lost, row.tally.to_compare)), row.author.time)
        });
        queue
    }

    /// `14 new notes, 17 updates`
    pub fn routine_summary(&self, changes: &[Outside]) -> String {
        let new = self.routine.iter().filter(|at| changes[**at].step.kind() == ChangeKind::Added).count();
        let all = [(new, "new note"), (self.routine.len() - new, "update")];
        Vec::from_iter(all.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)))
            .join(", ")
    }

    /// `12 facts removed or changed in 5 notes`. Facts in a note that has a card join the row once that is settled.
    pub fn facts_summary(&self, changes: &[Outside]) -> String {
        let tally = Tally::unwatched(self.with_facts.iter().map(|at| &changes[*at]));
        let later = match Tally::unwatched(changes).facts - tally.facts {
            0 => String::new(),
            more => format!(", and {more} in notes that have a card"),
        };
        format!("{} in {}{later}", tally.parts().concat(), count(self.with_facts.len(), "note"))
    }
}
