//! Says what became of each element of the old text.

use foldhash::HashMap;

use super::{destinations::Destinations, wording::Wording};
use crate::text::{
    claims::{Reader, Term, TermIndex, rules},
    note::elements::{Element, ElementKind, elements},
};

/// Two elements are one if they are this alike, or somewhat less and in the same place.
const MIN_LIKENESS: f32 = 0.45;
const IN_PLACE: f32 = 0.2;
/// An element was merged into another that has this share of its words.
const MIN_MERGED: f32 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate<'a> {
    /// With its position in the new text.
    Same(usize),
    Became(usize),
    /// Into an element that mostly comes from another.
    Merged(usize),
    Moved(&'a str),
    Gone,
}

pub struct Pairing<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub old: Vec<Element<'a>>,
    pub new: Vec<Element<'a>>,
    pub fates: Vec<Fate<'a>>,
    /// The new elements that are not old ones unchanged, each with its position.
    fresh: Vec<(usize, Wording)>,
    index: TermIndex,
}

impl Fate<'_> {
    pub fn partner(self) -> Option<usize> {
        match self {
            Self::Same(at) | Self::Became(at) | Self::Merged(at) => Some(at),
            Self::Moved(_) | Self::Gone => None,
        }
    }
}

/// Only elements of one family can become each other.
fn family(element: &Element) -> u8 {
    match element.kind {
        ElementKind::Item | ElementKind::Paragraph | ElementKind::Row => 0,
        ElementKind::Heading(_) => 1,
        ElementKind::Code => 2,
        ElementKind::Field => 3,
        ElementKind::TableHead => 4,
        ElementKind::Other => 5,
    }
}

impl<'a> Pairing<'a> {
    pub fn new(name: &str, before: &'a str, after: &'a str, destinations: &'a Destinations) -> Self {
        let (old, new) = rayon::join(|| elements(before), || elements(after));
        let keys_of = |all: &[Element]| all.iter().map(Element::key).collect::<Vec<_>>();
        let (old_keys, new_keys) = rayon::join(|| keys_of(&old), || keys_of(&new));
        let fates = unchanged(&old, &old_keys, &new, &new_keys);

        let mut is_fresh = vec![true; new.len()];
        for at in fates.iter().filter_map(|fate| fate.partner()) {
            is_fresh[at] = false;
        }
        let mut reader = Reader::default();
        let has_missing = fates.contains(&Fate::Gone);
        let fresh = (0..new.len()).filter(|at| has_missing && is_fresh[*at]);
        let fresh: Vec<_> = fresh.map(|at| (at, Wording::of(&mut reader, &new[at]))).collect();
        let index = TermIndex::new(fresh.iter().map(|(_, wording)| &wording.0[..]));
        let mut pairing = Self { before, after, old, new, fates, fresh, index };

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
            // A rule that was reworded on its way may say something else there, and so has not simply moved.
            let may_move = || !pairing.old[*at].is_prose() || !rules::is_firm(pairing.old[*at].text);
            if pairing.fates[*at] == Fate::Gone
                && may_move()
                && let Some(file) = destinations.with_wording(wording, name)
            {
                pairing.fates[*at] = Fate::Moved(file);
            }
        }
        pairing
    }

    /// The most alike are paired first.
    fn pair_reworded(&mut self, missing: &[(usize, Wording)], is_fresh: &[bool]) {
        // An element's place is the last unchanged one above it, by its position in the new text.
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

    /// The new element that holds most of a sentence which has left its own.
    pub fn holder_of(&self, wording: &Wording) -> Option<&Element<'a>> {
        let candidates = self.index.candidates(&wording.0, 0, 5).into_iter().map(|at| &self.fresh[at]);
        let holders =
            candidates.filter(|(at, theirs)| self.new[*at].is_prose() && wording.share_in(theirs) >= MIN_MERGED);
        holders.map(|(at, _)| &self.new[*at]).next()
    }
}

/// Matches equal elements: first under an equal heading, and then anywhere.
fn unchanged<'a>(old: &[Element], old_keys: &[String], new: &[Element], new_keys: &[String]) -> Vec<Fate<'a>> {
    let mut fates = vec![Fate::Gone; old.len()];
    let mut is_taken = vec![false; new.len()];
    for is_strict in [true, false] {
        let identity = |elements: &[Element], keys: &'_ [String], at: usize| {
            let section = elements[at].section.filter(|_| is_strict).map(|heading| keys[heading].clone());
            (section, family(&elements[at]), Term::of(&keys[at]))
        };
        let mut waiting = HashMap::<_, Vec<usize>>::default();
        for at in (0..new.len()).rev().filter(|at| !is_taken[*at]) {
            waiting.entry(identity(new, new_keys, at)).or_default().push(at);
        }
        for (at, fate) in fates.iter_mut().enumerate().filter(|(_, fate)| **fate == Fate::Gone) {
            if let Some(twin) = waiting.get_mut(&identity(old, old_keys, at)).and_then(Vec::pop) {
                (*fate, is_taken[twin]) = (Fate::Same(twin), true);
            }
        }
    }
    // A repeat within one section, under one lead-in, is the same fact.
    let place = |at: usize| (old[at].section, old[at].parent, &old_keys[at]);
    let kept: HashMap<_, _> =
        (0..old.len()).filter(|at| fates[*at] != Fate::Gone).map(|at| (place(at), fates[at])).collect();
    for (at, fate) in fates.iter_mut().enumerate().filter(|(_, fate)| **fate == Fate::Gone) {
        *fate = kept.get(&place(at)).copied().unwrap_or(Fate::Gone);
    }
    fates
}
