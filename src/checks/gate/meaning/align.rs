//! Pairs each sentence with what became of it.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::{HashMap, quality::FixedState};

use crate::checks::gate::changed_facts::Piece;
use crate::text::claims::{Claim, Term, TermIndex, Token};

/// One side's changed sentences.
pub struct Sentences<'a> {
    pub claims: Vec<&'a Claim>,
    /// For each, the fact that it is part of.
    pub facts: Vec<usize>,
    pub sections: Vec<Term>,
    /// As [`Piece::setting`].
    pub settings: Vec<Option<Term>>,
    pub index: TermIndex,
    /// A hash of each one's tokens. Most sentences of an edited paragraph are found by it, and need no more checks.
    shapes: Vec<u64>,
    by_shape: HashMap<u64, Vec<usize>>,
    /// The first of them is the note's first paragraph.
    pub opens_with_prose: bool,
}

impl<'a> Sentences<'a> {
    pub fn of(pieces: &'a [Piece]) -> Self {
        let (mut claims, mut facts, mut sections) = (Vec::new(), Vec::new(), Vec::new());
        for (fact, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_statement) {
            claims.extend(piece.passage.claims());
            facts.resize(claims.len(), fact);
            sections.resize(claims.len(), piece.section);
        }
        let shape = |claim: &&Claim| {
            let mut hasher = FixedState::default().build_hasher();
            for token in &claim.tokens {
                (token.term, token.span.len(), token.clause).hash(&mut hasher);
            }
            claim
                .text
                .split_whitespace()
                .rfind(|word| matches!(word.trim_end_matches('.'), "on" | "off"))
                .hash(&mut hasher);
            hasher.finish()
        };
        let (shapes, mut by_shape): (Vec<_>, HashMap<_, Vec<_>>) =
            (claims.iter().map(shape).collect(), HashMap::default());
        for (at, shape) in shapes.iter().enumerate() {
            by_shape.entry(*shape).or_default().push(at);
        }
        Self {
            settings: facts.iter().map(|fact| pieces[*fact].setting).collect(),
            shapes,
            by_shape,
            index: TermIndex::new(claims.iter().map(|claim| &claim.terms[..])),
            claims,
            facts,
            sections,
            opens_with_prose: pieces.first().is_some_and(|piece| piece.is_opening),
        }
    }

    /// A term that many sentences have says little about any one.
    pub fn weight(&self, term: Term) -> f32 {
        1.0 / (self.index.count(term).clamp(1, 16) as f32).sqrt()
    }

    /// The sentences of `other` that this one's words went to, the main one first.
    fn counterparts(&self, at: usize, other: &Self) -> Vec<usize> {
        let claim = self.claims[at];
        let twins = other.by_shape.get(&self.shapes[at]).map_or(&[][..], Vec::as_slice);
        if let Some(twin) = twins
            .get(twins.partition_point(|twin| *twin < at * other.claims.len() / self.claims.len()))
            .or(twins.last())
        {
            return vec![*twin];
        }
        let mut candidates = other.index.candidates(&claim.terms, at * other.claims.len() / self.claims.len(), 5);
        let mut left: Vec<_> = claim.terms.iter().map(|term| (*term, self.weight(*term))).collect();
        let mut found = Vec::<usize>::new();
        while found.len() < 3 && !left.is_empty() {
            let score = |candidate: usize| {
                let theirs = other.claims[candidate];
                let shared: f32 = left.iter().filter(|(term, _)| theirs.has(*term)).map(|(_, weight)| weight).sum();
                let in_place = if self.sections[at] == other.sections[candidate] { 1.1 } else { 1.0 };
                let is_beside = found.first().is_some_and(|first: &usize| first.abs_diff(candidate) == 1);
                shared * in_place * if is_beside { 1.8 } else { 1.0 } - 0.01 * theirs.terms.len() as f32
            };
            let scored = candidates.iter().rev().map(|candidate| (score(*candidate), *candidate));
            let Some((score, best)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            // A further sentence must add more than a stray word, unless it is the next one along.
            let is_beside = found.first().is_some_and(|first: &usize| first.abs_diff(best) == 1);
            if score
                <= if found.is_empty() {
                    0.0
                } else if is_beside {
                    0.6
                } else {
                    1.3
                }
            {
                break;
            }
            left.retain(|(term, _)| !other.claims[best].has(*term));
            candidates.retain(|candidate| *candidate != best);
            let beside = [best.wrapping_sub(1), best + 1]
                .into_iter()
                .filter(|at| *at < other.claims.len() && !found.contains(at));
            candidates.extend(beside);
            found.push(best);
        }
        found
    }
}

/// One side, and for each of its sentences the counterparts on the other.
pub struct Alignment<'a> {
    pub own: &'a Sentences<'a>,
    pub other: &'a Sentences<'a>,
    pub links: Vec<Vec<usize>>,
}

impl<'a> Alignment<'a> {
    pub fn new(own: &'a Sentences, other: &'a Sentences) -> Self {
        Self { links: (0..own.claims.len()).map(|at| own.counterparts(at, other)).collect(), own, other }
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

pub fn tokens<'a>(claims: &[&'a Claim]) -> impl Iterator<Item = &'a Token> {
    claims.iter().flat_map(|claim| &claim.tokens)
}

/// One sentence, and what it became or came from.
pub struct Rewording<'a> {
    pub alignment: &'a Alignment<'a>,
    pub claim: &'a Claim,
    /// Never empty, with the main one first.
    pub theirs: Vec<&'a Claim>,
    /// Those of them that came from this very sentence.
    pub heirs: Vec<&'a Claim>,
}

impl<'a> Rewording<'a> {
    pub fn main(&self) -> &'a Claim {
        self.theirs[0]
    }

    /// The tokens that are gone and those that took their place, where the rest of the sentence is as it was.
    pub fn light_edit(&self) -> Option<(Vec<&'a Token>, Vec<&'a Token>)> {
        let [old, new] =
            [self.claim, self.main()].map(|claim| Vec::from_iter(claim.tokens.iter().filter(|token| !token.is_quoted)));
        let same = |(a, b): &(&&Token, &&Token)| a.term == b.term;
        let head = old.iter().zip(&new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        (head + tail > 0).then(|| (old[head..old.len() - tail].to_vec(), new[head..new.len() - tail].to_vec()))
    }
}

/// Whether a token is written as one of these words or phrases.
pub fn is_one_of(claim: &Claim, token: &Token, words: &[&str]) -> bool {
    words.iter().any(|word| claim.written(token).eq_ignore_ascii_case(word))
}
