//! Pairs old units with new ones, one to one. Units are known by their positions, so they can be of any type.

use std::{collections::BTreeMap, hash::Hash};

use foldhash::HashMap;

use crate::sys::order::OrderBy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn of<T>(self, old: T, new: T) -> T {
        if self == Self::Old { old } else { new }
    }
}

/// An old unit that may have become a new one. The higher the score, the more likely.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub old: usize,
    pub new: usize,
    pub score: f32,
}

/// Each method pairs only units that are still free, so call them from the surest evidence to the weakest.
#[derive(Debug, Clone)]
pub struct Matching {
    /// For each old unit, the position of its partner.
    pub forward: Vec<Option<usize>>,
    /// The same, for each new unit.
    pub backward: Vec<Option<usize>>,
}

impl Matching {
    pub fn new(old_units: usize, new_units: usize) -> Self {
        Self { forward: vec![None; old_units], backward: vec![None; new_units] }
    }

    /// The positions of the units that have no partner.
    pub fn free(&self, side: Side) -> impl Iterator<Item = usize> + use<'_> {
        let partners = side.of(&self.forward, &self.backward);
        (0..partners.len()).filter(|at| partners[*at].is_none())
    }

    fn pair(&mut self, old: usize, new: usize) -> bool {
        let are_free = self.forward[old].is_none() && self.backward[new].is_none();
        if are_free {
            (self.forward[old], self.backward[new]) = (Some(new), Some(old));
        }
        are_free
    }

    /// Pairs units with equal keys: the first with the first, the second with the second.
    pub fn pair_equal<K: Hash + Eq>(&mut self, key: impl Fn(Side, usize) -> K) {
        let mut waiting: Vec<_> = self.free(Side::New).collect();
        let mut by_key = HashMap::<K, Vec<usize>>::default();
        while let Some(new) = waiting.pop() {
            by_key.entry(key(Side::New, new)).or_default().push(new);
        }
        for old in Vec::from_iter(self.free(Side::Old)) {
            if let Some(new) = by_key.get_mut(&key(Side::Old, old)).and_then(Vec::pop) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs units whose key stands exactly once on each side.
    pub fn pair_unique<K: Hash + Eq>(&mut self, key: impl Fn(Side, usize) -> Option<K>) {
        let mut by_key = HashMap::<K, [Vec<usize>; 2]>::default();
        for side in [Side::Old, Side::New] {
            for (key, at) in self.free(side).filter_map(|at| Some((key(side, at)?, at))) {
                by_key.entry(key).or_default()[side as usize].push(at);
            }
        }
        for [old, new] in by_key.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                self.pair(*old, *new);
            }
        }
    }

    /// Takes the links with the highest scores first, and of equal ones the earlier.
    pub fn pair_best(&mut self, links: impl IntoIterator<Item = Link>) {
        for link in best_first(links) {
            self.pair(link.old, link.new);
        }
    }

    /// As [`Self::pair_best`], but takes no link that would cross a better one.
    pub fn pair_in_order(&mut self, links: impl IntoIterator<Item = Link>) {
        let mut taken = BTreeMap::new();
        for Link { old, new, .. } in best_first(links) {
            let (above, below) = (taken.range(..old).next_back(), taken.range(old..).next());
            let is_between = above.is_none_or(|(_, at)| *at < new) && below.is_none_or(|(_, at)| new < *at);
            if is_between && self.pair(old, new) {
                taken.insert(old, new);
            }
        }
    }
}

fn best_first(links: impl IntoIterator<Item = Link>) -> Vec<Link> {
    let mut links = Vec::from_iter(links);
    links.order_by(|a, b| b.score.total_cmp(&a.score));
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_link_wins_and_in_order_none_crosses_it() {
        let links =
            [(0, 1, 0.5), (1, 0, 0.9), (1, 2, 0.6), (2, 2, 0.4)].map(|(old, new, score)| Link { old, new, score });
        let [mut anywhere, mut in_order] = [(); 2].map(|()| Matching::new(3, 3));
        anywhere.pair_best(links);
        in_order.pair_in_order(links);
        assert_eq!(anywhere.forward, [Some(1), Some(0), Some(2)]);
        assert_eq!(in_order.forward, [None, Some(0), Some(2)]);
    }
}
