//! Recognises a group again after conversations have joined it, by the hashes of its clauses.

use std::{cmp::Reverse, collections::BTreeSet};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::groups::{Group, Said};
use crate::{
    store::{
        Store,
        activity::learning::{Decision, IDS},
    },
    sys::{hash::Hash, log::OrLog},
    text::lexicon::words,
};

const ID_DIGITS: usize = 6;

/// The hash of each clause of a group with its project, and when it was typed. The oldest comes first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Marks(Vec<(Timestamp, u64)>);

impl Marks {
    pub fn of(said: &[Said], group: &Group) -> Self {
        let mark = |one: &Said| Hash::of_parts(&[one.project.unwrap_or_default(), &words(one.clause.text).join(" ")]);
        Self(group.each(said).map(|one| (one.time, mark(one).number())).sorted().collect())
    }

    pub fn hashes(&self) -> BTreeSet<u64> {
        self.0.iter().map(|(_, hash)| *hash).collect()
    }

    /// Whether the decision was about this group. What was typed after it cannot tell, however the wording has drifted.
    pub fn is_settled_by(&self, decision: &Decision) -> bool {
        let is_known = |(_, hash): &&(Timestamp, u64)| decision.clauses.contains(hash);
        let (known, unknown): (Vec<_>, Vec<_>) = self.0.iter().partition(is_known);
        let others = unknown.iter().filter(|(time, _)| *time <= decision.at).count();
        let found = known.iter().map(|(_, hash)| hash).unique().count();
        found > 0 && (known.len() >= others || 2 * found > decision.clauses.len())
    }
}

/// A group takes the id that most of its clauses had last time. A new one is named after its oldest clause.
pub fn ids(store: &Store, groups: &[&Marks]) -> Vec<String> {
    let file = IDS.file(&store.paths);
    let known = file.peek().unwrap_or_default();
    let before: HashMap<_, _> = known.iter().map(|(hash, id)| (*hash, id)).collect();
    let claims = groups.iter().enumerate().flat_map(|(at, marks)| {
        let votes = marks.0.iter().filter_map(|(_, hash)| before.get(hash).copied()).counts();
        votes.into_iter().map(move |(id, votes)| (Reverse(votes), at, id))
    });
    let (mut ids, mut taken) = (vec![None; groups.len()], HashSet::default());
    for (_, at, id) in claims.sorted() {
        if ids[at].is_none() && taken.insert(id.clone()) {
            ids[at] = Some(id.clone());
        }
    }
    let mut fresh = |marks: &Marks| {
        let oldest = marks.0.first().map_or(0, |(_, hash)| *hash);
        let mut names = (0..).map(|round: u32| Hash::of(format!("{oldest} {round}")).short(ID_DIGITS));
        names.find(|id| taken.insert(id.clone())).unwrap_or_default()
    };
    let ids = Vec::from_iter(ids.into_iter().zip(groups).map(|(id, marks)| id.unwrap_or_else(|| fresh(marks))));
    let now = groups.iter().zip(&ids).flat_map(|(marks, id)| marks.0.iter().map(|(_, hash)| (*hash, id.clone())));
    let now = Vec::from_iter(now.sorted().dedup());
    if now != known {
        file.save_lazily(&now).or_log("keep the ids of the suggestions");
    }
    ids
}
