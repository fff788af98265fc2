//! Pairs each changed sentence with what became of it. One may be split into several, and several merged into one.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::{HashMap, quality::FixedState};

use crate::text::{
    claims::{Claim, ClaimKind},
    similarity::{Term, TermIndex, similarity},
};

const MAX_COUNTERPARTS: usize = 3;
/// What a further counterpart must add, in the weight of its words: more than a stray word.
const MIN_GAIN: f32 = 1.3;
/// The same, for the sentence beside the main counterpart.
const MIN_GAIN_BESIDE: f32 = 0.6;

/// One side's changed sentences.
pub struct Sentences<'a> {
    pub claims: Vec<&'a Claim>,
    pub index: TermIndex,
    /// A hash of each one's tokens. Most sentences of an edited paragraph are found by it, and need no more checks.
    shapes: Vec<u64>,
    by_shape: HashMap<u64, Vec<usize>>,
}

fn shape(claim: &Claim) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for token in &claim.tokens {
        (token.term, token.span.len(), token.clause).hash(&mut hasher);
    }
    // "on" is no token, but it may be all that changed.
    claim.text.split_whitespace().rfind(|word| matches!(word.trim_end_matches('.'), "on" | "off")).hash(&mut hasher);
    hasher.finish()
}

impl<'a> Sentences<'a> {
    pub fn among(claims: &'a [Claim]) -> Self {
        let claims: Vec<_> = claims.iter().filter(|claim| claim.kind == ClaimKind::Sentence).collect();
        let shapes: Vec<_> = claims.iter().map(|claim| shape(claim)).collect();
        let mut by_shape = HashMap::<_, Vec<_>>::default();
        for (at, shape) in shapes.iter().enumerate() {
            by_shape.entry(*shape).or_default().push(at);
        }
        Self { index: TermIndex::new(claims.iter().map(|claim| &claim.terms[..])), claims, shapes, by_shape }
    }

    /// A term that many sentences have says little about any one.
    fn weight(&self, term: Term) -> f32 {
        1.0 / (self.index.count(term).clamp(1, 16) as f32).sqrt()
    }

    /// The sentences of `other` that this one's words went to, the main one first.
    fn counterparts(&self, at: usize, other: &Self) -> Vec<usize> {
        let (claim, expected) = (self.claims[at], at * other.claims.len() / self.claims.len());
        let twins = other.by_shape.get(&self.shapes[at]).map_or(&[][..], Vec::as_slice);
        if let Some(twin) = twins.get(twins.partition_point(|twin| *twin < expected)).or(twins.last()) {
            return vec![*twin];
        }
        let mut candidates = other.index.candidates(&claim.terms, expected, 5);
        let mut left: Vec<_> = claim.terms.iter().map(|term| (*term, self.weight(*term))).collect();
        let mut found = Vec::<usize>::new();
        while found.len() < MAX_COUNTERPARTS && !left.is_empty() {
            let is_beside = |candidate: usize| found.first().is_some_and(|main| main.abs_diff(candidate) == 1);
            let gain = |candidate: usize| {
                let theirs = other.claims[candidate];
                let shared: f32 = left.iter().filter(|(term, _)| theirs.has(*term)).map(|(_, weight)| weight).sum();
                let in_place = if claim.place.section == theirs.place.section { 1.1 } else { 1.0 };
                shared * in_place * if is_beside(candidate) { 1.8 } else { 1.0 } - 0.01 * theirs.terms.len() as f32
            };
            let gains = candidates.iter().rev().map(|candidate| (gain(*candidate), *candidate));
            let Some((gain, best)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let needed = if is_beside(best) { MIN_GAIN_BESIDE } else { MIN_GAIN };
            if gain <= if found.is_empty() { 0.0 } else { needed } {
                break;
            }
            left.retain(|(term, _)| !other.claims[best].has(*term));
            candidates.retain(|candidate| *candidate != best);
            let beside = [best.wrapping_sub(1), best + 1].into_iter();
            candidates.extend(beside.filter(|at| *at < other.claims.len() && !found.contains(at)));
            found.push(best);
        }
        found
    }
}

/// One side, and for each of its sentences the counterparts on the other. A claim's place tells its file and block.
pub struct Alignment<'a> {
    pub own: &'a Sentences<'a>,
    pub other: &'a Sentences<'a>,
    /// Positions in `other`, the main one first.
    pub links: Vec<Vec<usize>>,
}

impl<'a> Alignment<'a> {
    pub fn new(own: &'a Sentences, other: &'a Sentences) -> Self {
        Self { links: (0..own.claims.len()).map(|at| own.counterparts(at, other)).collect(), own, other }
    }

    /// A sentence's main counterpart, and how alike the two are, from 0 to 1.
    pub fn best(&self, at: usize) -> Option<(&'a Claim, f32)> {
        let main = self.other.claims[*self.links[at].first()?];
        Some((main, similarity(&self.own.claims[at].terms, &main.terms)))
    }

    /// Whether it has a counterpart, and one that reads differently.
    pub fn is_reworded(&self, at: usize) -> bool {
        self.links[at].first().is_some_and(|link| self.other.shapes[*link] != self.own.shapes[at])
    }

    pub fn counterparts(&self, at: usize) -> Vec<&'a Claim> {
        self.links[at].iter().map(|link| self.other.claims[*link]).collect()
    }

    /// The main counterpart, and the others that came from this sentence rather than merely sharing its words.
    pub fn heirs(&self, at: usize, reverse: &Self) -> Vec<&'a Claim> {
        let own = self.links[at]
            .iter()
            .enumerate()
            .filter(|(rank, link)| *rank == 0 || reverse.links[**link].first().is_none_or(|main| *main == at));
        own.map(|(_, link)| self.other.claims[*link]).collect()
    }

    /// How many words of these counterparts are new. Rewording puts new words in; dropping something does not.
    pub fn novelty(&self, theirs: &[&Claim]) -> usize {
        let is_new = |claim: &Claim, term: &Term| {
            self.own.index.count(*term) == 0 && claim.context.iter().all(|token| token.term != *term)
        };
        theirs.iter().map(|claim| claim.terms.iter().filter(|term| is_new(claim, term)).count()).sum()
    }

    /// The share of these terms, by weight, that the claims still hold.
    pub fn coverage(&self, terms: impl Iterator<Item = Term>, claims: &[&Claim]) -> f32 {
        let (mut kept, mut all) = (0.0, 0.0);
        for term in terms {
            let weight = self.own.weight(term);
            all += weight;
            kept += if claims.iter().any(|claim| claim.knows(term)) { weight } else { 0.0 };
        }
        if all > 0.0 { kept / all } else { 1.0 }
    }
}
