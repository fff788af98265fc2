//! How alike two texts are, going by their terms, and which few of many are worth comparing.
//!
//! Every measure takes sets of terms: slices that are sorted and have each term once, as [`term_set`] makes them.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::sys::order::OrderBy;

/// Entries looked at for each term. For a commoner term, they are those nearest to the expected position.
const MAX_POSTINGS: usize = 12;

/// A stem, value or key, reduced to a number that is quick to compare. Only the build that made it may read it back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(u64);

impl Term {
    pub fn of(text: &str) -> Self {
        Self(FixedState::default().hash_one(text))
    }

    /// One term for a sequence of them.
    pub fn of_all(terms: impl Iterator<Item = Self>) -> Self {
        terms.fold(Self(0), |all, term| Self(FixedState::default().hash_one((all, term))))
    }

    /// Half the size, for where every word of every note is held, and a rare collision does no harm.
    pub fn short(self) -> ShortTerm {
        ShortTerm(((self.0 >> 32) as u32).to_be_bytes())
    }
}

/// Held as bytes, which the cache decodes faster than a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShortTerm([u8; 4]);

pub fn term_set<T: Ord>(terms: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The words of a text as they are written, for lines and code. Prose is better read by the claims' `Reader`, which stems.
pub fn literal_terms(text: &str) -> Vec<Term> {
    term_set(text.unicode_words().map(Term::of))
}

fn in_both<'a, T: Ord>(one: &'a [T], other: &'a [T]) -> impl Iterator<Item = &'a T> {
    one.iter().filter(|term| other.binary_search(term).is_ok())
}

pub fn shared_terms<T: Ord>(one: &[T], other: &[T]) -> usize {
    in_both(one, other).count()
}

/// The Dice coefficient: 0 for nothing in common, and 1 for the same terms.
pub fn similarity<T: Ord>(one: &[T], other: &[T]) -> f32 {
    weighted_similarity(one, other, |_| 1.0)
}

/// As [`similarity`], where some terms count for more than others.
pub fn weighted_similarity<T: Ord>(one: &[T], other: &[T], weight: impl Fn(&T) -> f32) -> f32 {
    let all: f32 = one.iter().chain(other).map(&weight).sum();
    if all > 0.0 { 2.0 * in_both(one, other).map(weight).sum::<f32>() / all } else { 0.0 }
}

/// The share of the part's terms that the whole has. It is 0 for fewer than three, since those may be shared by chance.
pub fn containment(part: &[Term], whole: &[Term]) -> f32 {
    match shared_terms(part, whole) {
        shared @ 3.. => shared as f32 / part.len() as f32,
        _ => 0.0,
    }
}

/// Finds the few entries that share the most with some terms, in bounded time however many there are.
#[derive(Debug, Default)]
pub struct TermIndex {
    postings: HashMap<Term, Vec<u32>>,
}

impl TermIndex {
    pub fn new<'a>(entries: impl Iterator<Item = &'a [Term]>) -> Self {
        let mut index = Self::default();
        for (at, terms) in entries.enumerate() {
            for term in terms {
                index.postings.entry(*term).or_default().push(at as u32);
            }
        }
        index
    }

    pub fn count(&self, term: Term) -> usize {
        self.postings.get(&term).map_or(0, Vec::len)
    }

    /// Up to `limit` entries, those that share the rarest terms first.
    pub fn candidates(&self, terms: &[Term], expected: usize, limit: usize) -> Vec<usize> {
        let mut lists: Vec<_> = terms.iter().filter_map(|term| self.postings.get(term)).collect();
        lists.order_by_key(|postings| postings.len());
        let mut scores: Vec<(u32, f32)> = Vec::with_capacity(32);
        for (rank, postings) in lists.into_iter().enumerate() {
            // Once the rare terms have named some entries, the common ones add nothing but time.
            if rank >= 3 && postings.len() > MAX_POSTINGS || rank >= 16 {
                break;
            }
            let middle = postings.partition_point(|at| (*at as usize) < expected);
            let from = middle.saturating_sub(MAX_POSTINGS / 2).min(postings.len().saturating_sub(MAX_POSTINGS));
            for at in postings[from..].iter().take(MAX_POSTINGS) {
                let weight = 1.0 / (postings.len() as f32).sqrt();
                match scores.iter_mut().find(|(other, _)| other == at) {
                    Some((_, score)) => *score += weight,
                    None => scores.push((*at, weight)),
                }
            }
        }
        scores.order_by(|a, b| {
            b.1.total_cmp(&a.1).then((a.0 as usize).abs_diff(expected).cmp(&(b.0 as usize).abs_diff(expected)))
        });
        scores.into_iter().take(limit).map(|(at, _)| at as usize).collect()
    }
}

/// Entries with their terms, and an index of them.
pub struct Pool<T> {
    pub entries: Vec<(T, Vec<Term>)>,
    index: TermIndex,
}

impl<T> Pool<T> {
    pub fn new(entries: impl Iterator<Item = (T, Vec<Term>)>) -> Self {
        let entries: Vec<_> = entries.collect();
        Self { index: TermIndex::new(entries.iter().map(|(_, terms)| &terms[..])), entries }
    }

    /// How many entries have a term.
    pub fn count(&self, term: Term) -> usize {
        self.index.count(term)
    }

    /// As [`TermIndex::candidates`].
    pub fn candidates(&self, terms: &[Term], expected: usize, limit: usize) -> impl Iterator<Item = &(T, Vec<Term>)> {
        self.index.candidates(terms, expected, limit).into_iter().map(|at| &self.entries[at])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_weighs_both_texts_and_containment_only_the_part() {
        let [part, whole] = ["run the linter", "run the linter before each commit, and then push"].map(literal_terms);
        assert_eq!((similarity(&part, &whole), containment(&part, &whole)), (0.5, 1.0));
        assert_eq!(containment(&literal_terms("the linter"), &whole), 0.0);
    }
}
