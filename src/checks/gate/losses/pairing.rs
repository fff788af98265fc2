//! Says what became of each block of the old text.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{destinations::Destinations, wording::Wording};
use crate::text::{
    claims::{Reader, Term, TermIndex},
    document::{
        Block, BlockKind, Document, force,
        keys::{label_key, sentence_key},
        markdown::ends_in_colon,
        sentences,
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
    pub before: &'a str,
    pub after: &'a str,
    pub old: Vec<Block<'a>>,
    pub new: Vec<Block<'a>>,
    pub fates: Vec<Fate<'a>>,
    /// The new blocks that are not old ones unchanged, each with its position.
    fresh: Vec<(usize, Wording)>,
    index: TermIndex,
    name: String,
    destinations: &'a Destinations<'a>,
    /// For each old block, and each new one, the lead-ins and table head above it.
    leads: [Vec<Term>; 2],
    /// For each old block, whether a lead-in such as "Never do these:" stands above it.
    is_under_rule: Vec<bool>,
    /// The sentences of the new blocks that are fresh, each with its lead-ins and that block's position.
    arrived: HashMap<(Term, Term), usize>,
    old_sentences: OnceCell<HashSet<Term>>,
}

/// For each block, one term for the lead-ins and table head above it.
fn lead_terms(parts: &Document) -> Vec<Term> {
    let term = |block: &Block| {
        let is_lead_in = block.kind == BlockKind::TableHead || block.is_prose() && ends_in_colon(block.text);
        let words = if block.is_prose() { block.words() } else { block.text.lines().next().unwrap_or_default() };
        is_lead_in.then(|| Term::of(&label_key(sentences(words).pop().map_or(words, |last| &words[last]))))
    };
    let own: Vec<_> = parts.blocks.iter().map(term).collect();
    (0..own.len()).map(|at| Term::of_all(parts.leads(at).filter_map(|lead| own[lead]))).collect()
}

/// The same for two sentences that differ only in case, emphasis or wrapping, also within a quotation.
fn sentence_term(sentence: &str) -> Term {
    Term::of(&sentence_key(&Vec::from_iter(sentence.lines().map(|line| line.trim_start_matches([' ', '>']))).join(" ")))
}

fn sentence_terms(block: &Block) -> Vec<Term> {
    let words = block.words();
    if !block.is_prose() {
        return vec![Term::of(&block.key())];
    }
    sentences(words).into_iter().map(|span| sentence_term(&words[span])).collect()
}

impl Fate<'_> {
    pub fn partner(self) -> Option<usize> {
        match self {
            Self::Same(at) | Self::Became(at) | Self::Merged(at) => Some(at),
            Self::Moved(_) | Self::Gone => None,
        }
    }
}

/// Only blocks of one family can become each other.
fn family(block: &Block) -> u8 {
    match block.kind {
        BlockKind::Item | BlockKind::Paragraph | BlockKind::Row => 0,
        BlockKind::Heading => 1,
        BlockKind::Code => 2,
        BlockKind::Field => 3,
        BlockKind::TableHead => 4,
        BlockKind::Other => 5,
    }
}

impl<'a> Pairing<'a> {
    pub fn new(name: &str, before: &'a str, after: &'a str, destinations: &'a Destinations<'a>) -> Self {
        let (old, new) = rayon::join(|| Document::of(before), || Document::of(after));
        let leads = [lead_terms(&old), lead_terms(&new)];
        let is_under_rule = (0..old.blocks.len()).map(|at| old.is_demanded(at)).collect();
        let (old, new) = (old.blocks, new.blocks);
        let keys_of = |all: &[Block]| all.iter().map(Block::key).collect::<Vec<_>>();
        let (old_keys, new_keys) = rayon::join(|| keys_of(&old), || keys_of(&new));
        let fates = unchanged([&old, &new], [&old_keys, &new_keys], &leads);

        let mut is_fresh = vec![true; new.len()];
        for at in fates.iter().filter_map(|fate| fate.partner()) {
            is_fresh[at] = false;
        }
        let mut reader = Reader::default();
        let has_missing = fates.contains(&Fate::Gone);
        let fresh = (0..new.len()).filter(|at| has_missing && is_fresh[*at]);
        let fresh: Vec<_> = fresh.map(|at| (at, Wording::of(&mut reader, &new[at]))).collect();
        let index = TermIndex::new(fresh.iter().map(|(_, wording)| &wording.0[..]));
        let of_fresh = |(at, _): &(usize, Wording)| {
            let (at, above) = (*at, leads[1][*at]);
            sentence_terms(&new[at]).into_iter().map(move |sentence| ((sentence, above), at))
        };
        let arrived = fresh.iter().flat_map(of_fresh).collect();
        let (name_of_file, old_sentences) = (name.to_owned(), OnceCell::new());
        let mut pairing = Self {
            before,
            after,
            old,
            new,
            fates,
            fresh,
            index,
            name: name_of_file,
            destinations,
            leads,
            is_under_rule,
            arrived,
            old_sentences,
        };

        let mut missing = Vec::new();
        for (at, key) in old_keys.iter().enumerate() {
            if pairing.fates[at] == Fate::Gone {
                match destinations.with_key(key, name) {
                    Some(file) => pairing.fates[at] = Fate::Moved(file),
                    None => missing.push((at, Wording::of(&mut reader, &pairing.old[at]))),
                }
            }
        }
        pairing.pair_reworded(&missing, &is_fresh);
        for (at, wording) in &missing {
            // A short sentence that joined a paragraph has too few words to be paired by them.
            if pairing.fates[*at] == Fate::Gone
                && pairing.is_word_for_word(*at)
                && let Some(first) = sentence_terms(&pairing.old[*at]).first()
                && let Some(holder) = pairing.arrived.get(&(*first, pairing.leads[0][*at]))
            {
                pairing.fates[*at] = Fate::Merged(*holder);
            }
            // A rule that was reworded on its way may say something else there, and so has not simply moved.
            let may_move = || !pairing.old[*at].is_prose() || !force::is_firm(pairing.old[*at].text);
            if pairing.fates[*at] == Fate::Gone
                && may_move()
                && let Some(file) = destinations.with_wording(wording, name)
            {
                pairing.fates[*at] = Fate::Moved(file);
            }
        }
        pairing
    }

    /// Whether an old block is a rule. An item under "Never do these:" is one, though it does not say so itself.
    pub fn is_rule(&self, at: usize) -> bool {
        self.old[at].is_prose() && (self.is_under_rule(at) || force::is_rule(self.old[at].text))
    }

    pub fn is_under_rule(&self, at: usize) -> bool {
        self.old[at].kind == BlockKind::Item && self.is_under_rule[at]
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
        self.destinations.with_key(key, &self.name).is_some()
    }

    /// Whether the old text has the first of these sentences.
    pub fn had(&self, words: &str) -> bool {
        let all = self.old_sentences.get_or_init(|| self.old.iter().flat_map(sentence_terms).collect());
        sentences(words).first().is_none_or(|first| all.contains(&sentence_term(&words[first.clone()])))
    }

    /// The most alike are paired first.
    fn pair_reworded(&mut self, missing: &[(usize, Wording)], is_fresh: &[bool]) {
        // A block's place is the last unchanged one above it, by its position in the new text.
        let last_above = |above: &mut Option<usize>, own: Option<usize>| Some(std::mem::replace(above, own.or(*above)));
        let old_places: Vec<_> = self.fates.iter().map(|fate| fate.partner()).scan(None, last_above).collect();
        let new_places: Vec<_> =
            (0..self.new.len()).map(|at| (!is_fresh[at]).then_some(at)).scan(None, last_above).collect();
        let mut candidates = Vec::new();
        for (old, wording) in missing {
            let expected = self.fresh.partition_point(|(at, _)| Some(*at) < old_places[*old]);
            for (new, theirs) in self.index.candidates(&wording.0, expected, 6).into_iter().map(|at| &self.fresh[at]) {
                if family(&self.old[*old]) == family(&self.new[*new]) {
                    let bonus = if old_places[*old] == new_places[*new] { IN_PLACE } else { 0.0 };
                    candidates.push((wording.likeness(theirs) + bonus, wording.share_in(theirs), *old, *new));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut is_taken = vec![false; self.new.len()];
        for &(likeness, share, old, new) in &candidates {
            if self.fates[old] == Fate::Gone && !is_taken[new] && (likeness >= MIN_LIKENESS || share >= MIN_MERGED) {
                (self.fates[old], is_taken[new]) = (Fate::Became(new), true);
            }
        }
        for (_, share, old, new) in candidates {
            if self.fates[old] == Fate::Gone && share >= MIN_MERGED {
                self.fates[old] = Fate::Merged(new);
            }
        }
    }

    /// The new block that holds most of a sentence which has left its own.
    pub fn holder_of(&self, wording: &Wording) -> Option<&Block<'a>> {
        let candidates = self.index.candidates(&wording.0, 0, 5).into_iter().map(|at| &self.fresh[at]);
        let holders =
            candidates.filter(|(at, theirs)| self.new[*at].is_prose() && wording.share_in(theirs) >= MIN_MERGED);
        holders.map(|(at, _)| &self.new[*at]).next()
    }
}

/// Matches equal blocks: first in an equal setting, then under an equal heading, and then anywhere.
fn unchanged<'a>(blocks: [&[Block]; 2], keys: [&[String]; 2], leads: &[Vec<Term>; 2]) -> Vec<Fate<'a>> {
    let ([old, new], old_keys) = (blocks, keys[0]);
    let mut fates = vec![Fate::Gone; old.len()];
    let mut is_taken = vec![false; new.len()];
    for round in 0..3 {
        let identity = |side: usize, at: usize| {
            let section = blocks[side][at].section.filter(|_| round < 2).map(|heading| &keys[side][heading]);
            (section, (round == 0).then(|| leads[side][at]), family(&blocks[side][at]), Term::of(&keys[side][at]))
        };
        let mut waiting = HashMap::<_, Vec<usize>>::default();
        for at in (0..new.len()).rev().filter(|at| !is_taken[*at]) {
            waiting.entry(identity(1, at)).or_default().push(at);
        }
        for (at, fate) in fates.iter_mut().enumerate().filter(|(_, fate)| **fate == Fate::Gone) {
            if let Some(twin) = waiting.get_mut(&identity(0, at)).and_then(Vec::pop) {
                (*fate, is_taken[twin]) = (Fate::Same(twin), true);
            }
        }
    }
    // A repeat within one section, under one lead-in, is the same fact. A step that comes twice is two.
    let step = |at: usize| {
        (old[at].kind == BlockKind::Item && old[at].text.trim_start().starts_with(|c: char| c.is_ascii_digit()))
            .then_some(at)
    };
    let place = |at: usize| (old[at].section, old[at].parent, leads[0][at], step(at), &old_keys[at]);
    let kept: HashMap<_, _> =
        (0..old.len()).filter(|at| fates[*at] != Fate::Gone).map(|at| (place(at), fates[at])).collect();
    for (at, fate) in fates.iter_mut().enumerate().filter(|(_, fate)| **fate == Fate::Gone) {
        *fate = kept.get(&place(at)).copied().unwrap_or(Fate::Gone);
    }
    fates
}
