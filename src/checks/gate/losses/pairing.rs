//! Says what became of each block of the old text.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{
    destinations::{Destinations, terms_of},
    wording::{Arrivals, Wording, sentence_term, sentence_terms, struck_terms},
};
use crate::{
    sys::order::OrderBy,
    text::{
        align::FileEdit,
        claims::Reader,
        document::{
            Block, BlockKind, Document, Force,
            keys::{label_key, sentence_key},
            markdown::ends_in_colon,
            sentences,
        },
        matching::{Link, Side},
        similarity::{Pool, Term, containment, similarity},
    },
};

/// Two blocks are one if they are this alike, or somewhat less and in the same place.
const MIN_LIKENESS: f32 = 0.45;
const IN_PLACE: f32 = 0.2;
/// A block was merged into another that has this share of its words.
const MIN_MERGED: f32 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate<'a> {
    /// With its position in the new text.
    Same(usize),
    Became(usize),
    /// Into a block that mostly comes from another.
    Merged(usize),
    Moved(&'a str),
    Gone,
}

pub struct Pairing<'a> {
    pub edit: &'a FileEdit<'a>,
    pub old: &'a [Block<'a>],
    pub new: &'a [Block<'a>],
    pub fates: Vec<Fate<'a>>,
    /// The terms of the old blocks that have no twin.
    pub departed: HashSet<Term>,
    /// The positions of the new blocks that have no twin.
    fresh: Pool<usize>,
    name: &'a str,
    destinations: &'a Destinations<'a>,
    /// For each old block, and each new one, the lead-ins and table head above it.
    leads: [Vec<Term>; 2],
    /// The sentences of the fresh blocks, each with its lead-ins and that block's position.
    arrived: HashMap<(Term, Term), usize>,
    old_sentences: OnceCell<HashSet<Term>>,
    /// For each old block, and each new one, the last unchanged block above it, by its position in the new text.
    places: [Vec<Option<usize>>; 2],
    new_sentences: OnceCell<Arrivals>,
}

/// For each block, one term for the lead-ins and table head above it.
fn lead_terms(document: &Document) -> Vec<Term> {
    let term = |block: &Block| {
        let is_lead_in = block.kind == BlockKind::TableHead || block.is_prose() && ends_in_colon(block.text);
        let words = if block.is_prose() { block.words() } else { block.text.lines().next().unwrap_or_default() };
        is_lead_in.then(|| Term::of(&label_key(sentences(words).pop().map_or(words, |last| &words[last]))))
    };
    let own: Vec<_> = document.blocks.iter().map(term).collect();
    (0..own.len()).map(|at| Term::of_all(document.leads(at).filter_map(|lead| own[lead]))).collect()
}

impl Fate<'_> {
    pub fn partner(self) -> Option<usize> {
        match self {
            Self::Same(at) | Self::Became(at) | Self::Merged(at) => Some(at),
            Self::Moved(_) | Self::Gone => None,
        }
    }
}

impl<'a> Pairing<'a> {
    pub fn new(name: &'a str, edit: &'a FileEdit<'a>, destinations: &'a Destinations<'a>) -> Self {
        let (old, new) = (&edit.old.document.blocks, &edit.new.document.blocks);
        let leads = [lead_terms(&edit.old.document), lead_terms(&edit.new.document)];
        let fate = |(twin, key): (Option<usize>, &Term)| match twin {
            Some(twin) => Fate::Same(twin),
            None => destinations.with_key(*key, name).map_or(Fate::Gone, Fate::Moved),
        };
        let fates: Vec<_> = edit.twins_with_repeats().into_iter().zip(&edit.old.keys).map(fate).collect();
        let mut reader = Reader::default();
        let has_missing = fates.iter().any(|fate| fate.partner().is_none());
        let fresh = edit.twins.free(Side::New).filter(|_| has_missing);
        let fresh = Pool::new(fresh.map(|at| (at, terms_of(&mut reader, &new[at]))));
        let mut arrived = HashMap::default();
        let was_struck: HashSet<_> = edit.twins.free(Side::Old).flat_map(|at| struck_terms(&old[at])).collect();
        for &(at, _) in &fresh.entries {
            let struck: HashSet<_> = struck_terms(&new[at]).into_iter().filter(|it| !was_struck.contains(it)).collect();
            let standing = sentence_terms(&new[at]).into_iter().filter(|sentence| !struck.contains(sentence));
            arrived.extend(standing.map(|sentence| ((sentence, leads[1][at]), at)));
        }
        let missing = (0..old.len()).filter(|at| fates[*at] == Fate::Gone);
        let missing: Vec<_> = missing.map(|at| (at, terms_of(&mut reader, &old[at]))).collect();
        let last_above = |above: &mut Option<usize>, own: Option<usize>| Some(std::mem::replace(above, own.or(*above)));
        let twins = edit.twins.backward.iter().enumerate();
        let places = [
            fates.iter().map(|fate| fate.partner()).scan(None, last_above).collect(),
            twins.map(|(at, twin)| twin.and(Some(at))).scan(None, last_above).collect(),
        ];
        let (old_sentences, new_sentences) = Default::default();
        let mut pairing = Self {
            edit,
            old,
            new,
            fates,
            departed: missing.iter().flat_map(|(_, terms)| terms).copied().collect(),
            fresh,
            name,
            destinations,
            leads,
            arrived,
            old_sentences,
            places,
            new_sentences,
        };
        pairing.pair_reworded(&missing);
        for (at, terms) in &missing {
            if pairing.fates[*at] == Fate::Gone {
                pairing.fates[*at] = pairing.fate_of_unpaired(*at, terms);
            }
        }
        pairing
    }

    fn fate_of_unpaired(&self, at: usize, terms: &[Term]) -> Fate<'a> {
        // A short sentence that joined a paragraph has too few words to be paired by them.
        if self.is_word_for_word(at)
            && let Some(first) = sentence_terms(&self.old[at]).first()
            && let Some(holder) = self.arrived.get(&(*first, self.leads[0][at]))
        {
            return Fate::Merged(*holder);
        }
        // A firm rule that was reworded on its way may say something else there, and so has not simply moved.
        let file = self.destinations.with_terms(terms, self.name).filter(|_| self.before().force(at) != Force::Firm);
        file.map_or(Fate::Gone, Fate::Moved)
    }

    pub fn before(&self) -> &'a Document<'a> {
        &self.edit.old.document
    }

    /// Whether every sentence of an old block stands somewhere as it did, under the same lead-ins.
    pub fn is_word_for_word(&self, at: usize) -> bool {
        let old = &self.old[at];
        match self.fates[at] {
            Fate::Same(partner) => self.leads[0][at] == self.leads[1][partner],
            Fate::Moved(_) => self.has_moved(&old.key()),
            _ if !old.is_prose() => false,
            _ => sentences(old.words()).into_iter().all(|span| self.has_kept(at, &old.words()[span])),
        }
    }

    /// The same, for one sentence of it.
    pub fn has_kept(&self, at: usize, sentence: &str) -> bool {
        self.arrived.contains_key(&(sentence_term(sentence), self.leads[0][at]))
            || self.has_moved(&sentence_key(sentence))
    }

    /// Whether another file has gained a block with this key.
    pub fn has_moved(&self, key: &str) -> bool {
        self.destinations.with_key(Term::of(key), self.name).is_some()
    }

    /// Whether the old text has the first of these sentences.
    pub fn had(&self, words: &str) -> bool {
        let all = self.old_sentences.get_or_init(|| self.old.iter().flat_map(sentence_terms).collect());
        sentences(words).first().is_none_or(|first| all.contains(&sentence_term(&words[first.clone()])))
    }

    /// The most alike are paired first.
    fn pair_reworded(&mut self, missing: &[(usize, Vec<Term>)]) {
        let [old_places, new_places] = &self.places;
        let (mut links, mut merges) = (Vec::new(), Vec::new());
        for (old, terms) in missing {
            let expected = self.fresh.entries.partition_point(|(at, _)| Some(*at) < old_places[*old]);
            let candidates = self.fresh.candidates(terms, expected, 6);
            for (new, theirs) in candidates.filter(|(new, _)| self.edit.old.family(*old) == self.edit.new.family(*new))
            {
                let bonus = if old_places[*old] == new_places[*new] { IN_PLACE } else { 0.0 };
                let link = Link { old: *old, new: *new, score: similarity(terms, theirs) + bonus };
                let is_held = containment(terms, theirs) >= MIN_MERGED;
                // "Never log to stdout", on another line, is not what "Never log tokens" became.
                let is_a_stranger = || {
                    old_places[*old] != new_places[*new]
                        && containment(terms, theirs).max(containment(theirs, terms)) < MIN_MERGED
                        && self.before().is_rule(*old)
                };
                links.extend((is_held || link.score >= MIN_LIKENESS && !is_a_stranger()).then_some(link));
                merges.extend(is_held.then_some(link));
            }
        }
        merges.order_by(|a, b| b.score.total_cmp(&a.score));
        for link in merges.into_iter().rev() {
            self.fates[link.old] = Fate::Merged(link.new);
        }
        let mut matching = self.edit.twins.clone();
        matching.pair_best(links);
        for (old, _) in missing {
            self.fates[*old] = matching.forward[*old].map_or(self.fates[*old], Fate::Became);
        }
    }

    /// The new block that holds most of a sentence which has left its own.
    pub fn holder_of(&self, terms: &[Term]) -> Option<&Block<'a>> {
        let mut candidates = self.fresh.candidates(terms, 0, 5).map(|(at, theirs)| (&self.new[*at], theirs));
        candidates
            .find(|(block, theirs)| block.is_prose() && containment(terms, theirs) >= MIN_MERGED)
            .map(|(block, _)| block)
    }
}

/// Where the sentence that a rule became may be.
impl Pairing<'_> {
    /// The sentences of the fresh blocks, without those that only stayed in their block while it was edited.
    fn new_sentences(&self) -> &Arrivals {
        self.new_sentences.get_or_init(|| {
            let became =
                |(at, fate): (usize, &Fate)| if let Fate::Became(new) = fate { Some((*new, at)) } else { None };
            let origins: HashMap<_, _> = self.fates.iter().enumerate().filter_map(became).collect();
            let mut reader = Reader::default();
            let read = |&(at, _): &(usize, _)| {
                let mut stayed =
                    HashSet::from_iter(origins.get(&at).into_iter().flat_map(|old| sentence_terms(&self.old[*old])));
                for struck in struck_terms(&self.new[at]) {
                    stayed.remove(&struck);
                }
                Wording::of_block(&mut reader, &self.edit.new.document, at, |it| !stayed.contains(&sentence_term(it)))
            };
            Wording::pool(self.fresh.entries.iter().filter(|(at, _)| self.new[*at].is_prose()).flat_map(read).collect())
        })
    }

    /// Up to `limit` each of the new sentences in the rule's own block, elsewhere in its file, and in other files.
    pub fn candidates(&self, rule: &Wording, limit: usize) -> impl Iterator<Item = &Wording> {
        let own = self.new_sentences();
        let block = self.fates[rule.block].partner().or(self.places[0][rule.block]).unwrap_or(0);
        let expected = own.entries.partition_point(|(new, _)| new.block < block);
        let mut found: Vec<_> = own.candidates(&rule.terms, expected, limit).collect();
        let near = own.entries[expected..].iter().take(limit);
        found.extend(Vec::from_iter(near.filter(|near| found.iter().all(|other| other.0.span != near.0.span))));
        let others = self
            .destinations
            .sentences(self.name)
            .into_iter()
            .flat_map(|all| all.candidates(&rule.terms, 0, 2 * limit));
        found.extend(others.filter(|(new, _)| self.file_of(new) != Some(self.name)).take(limit));
        found.into_iter().map(|(new, _)| new)
    }

    /// The name of a new sentence's file, if that is another one.
    pub fn file_of(&self, new: &Wording) -> Option<&str> {
        new.file.map(|file| self.destinations.file(file).name.as_str())
    }

    /// Whether a new sentence is in what the rule's block became, or between the same unchanged blocks.
    pub fn is_in_place(&self, rule: &Wording, new: &Wording) -> bool {
        let is_partner = self.fates[rule.block].partner() == Some(new.block);
        new.file.is_none() && is_partner || self.has_same_neighbours(rule, new)
    }

    pub fn has_same_neighbours(&self, rule: &Wording, new: &Wording) -> bool {
        new.file.is_none() && self.places[0][rule.block] == self.places[1][new.block]
    }

    pub fn has_same_leads(&self, rule: &Wording, new: &Wording) -> bool {
        new.file.is_none() && self.leads[0][rule.block] == self.leads[1][new.block]
    }

    /// How many new sentences of the whole edit have a term.
    pub fn arrivals_with(&self, term: Term) -> usize {
        self.new_sentences().count(term).max(self.destinations.sentences(self.name).map_or(0, |all| all.count(term)))
    }

    pub fn arrival_count(&self) -> usize {
        self.new_sentences()
            .entries
            .len()
            .max(self.destinations.sentences(self.name).map_or(0, |all| all.entries.len()))
    }
}
