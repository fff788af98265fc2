//! Finds the few entries that share the most with some terms, in bounded time however many there are.

use foldhash::HashMap;

use super::Term;

/// Entries looked at for each term. For a commoner term, they are those nearest to the expected position.
const MAX_POSTINGS: usize = 12;

/// How many terms of the first list the second has, which must be sorted.
pub fn shared_terms(one: &[Term], other: &[Term]) -> usize {
    one.iter().filter(|term| other.binary_search(term).is_ok()).count()
}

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
        lists.sort_by_key(|postings| postings.len());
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
        scores.sort_by(|a, b| {
            b.1.total_cmp(&a.1).then((a.0 as usize).abs_diff(expected).cmp(&(b.0 as usize).abs_diff(expected)))
        });
        scores.into_iter().take(limit).map(|(at, _)| at as usize).collect()
    }
}
