//! Guesses what was meant by a word that no note has: the start of a longer word, or a typing mistake.

use std::{cmp::Reverse, collections::BTreeSet};

use strsim::osa_distance;

use super::index::Index;
use crate::{
    store::Store,
    text::note::words::{Analyser, Analysers},
};

pub struct UnknownWord<'a> {
    /// Folded, and without separators.
    pub word: &'a str,
    /// The word itself, and its stem in each language.
    pub forms: BTreeSet<&'a str>,
    /// It is still being typed.
    pub is_unfinished: bool,
}

impl UnknownWord<'_> {
    /// The indexed term that it most likely stands for.
    pub fn nearest_term(&self, index: &Index) -> Option<String> {
        let word = self.word;
        let shortest = if self.is_unfinished { 2 } else { 4 };
        // A finished word with digits is an id, and is never guessed at.
        let is_id = !self.is_unfinished && !word.chars().all(char::is_alphabetic);
        if word.chars().count() < shortest || is_id {
            return None;
        }
        let mut candidates = Vec::new();
        for term in index.terms_starting(&word[..word.ceil_char_boundary(1)]) {
            let Some(distance) = self.distance(&term) else { continue };
            let notes = index.postings(&term).count();
            let is_near_by_stem_only =
                !self.is_unfinished && osa_distance(word, &term) > distance && !term.starts_with(word);
            if notes > 0 {
                candidates.push((distance, is_near_by_stem_only, Reverse(notes), term));
            }
        }
        candidates.into_iter().min().map(|(.., term)| term)
    }

    /// How many mistakes lie between the word and a term, unless they are too far apart.
    fn distance(&self, term: &str) -> Option<usize> {
        let word = self.word;
        if term.starts_with(word) {
            return Some(usize::from(!self.is_unfinished));
        }
        // A stem is shorter than its word: "deploym" is on its way to "deployment", which is indexed as "deploy".
        let shortest_stem = if self.is_unfinished { 4 } else { 5 };
        if term.len() >= shortest_stem && word.starts_with(term) && word.len() - term.len() <= 3 {
            return Some(1);
        }
        if !term.chars().all(char::is_alphabetic) {
            return None;
        }
        if term.len() >= 5 && self.has_stem_once_corrected(term) {
            return Some(1);
        }
        let allowed = match word.chars().count() {
            9.. => 2,
            5.. => 1,
            _ => 0,
        };
        if allowed == 0 || term.len() < 4 {
            return None;
        }
        let near = self.forms.iter().filter(|form| form.len().abs_diff(term.len()) <= 2 * allowed);
        near.map(|form| (osa_distance(form, term), allowed.min(form.chars().count() / 4)))
            .filter(|(distance, most)| distance <= most)
            .map(|(distance, _)| distance)
            .min()
    }

    /// A mistake early in a word can keep its ending from being taken off, so it is tried with its start put right.
    fn has_stem_once_corrected(&self, stem: &str) -> bool {
        (stem.len() - 1..=stem.len() + 1).filter_map(|at| self.word.split_at_checked(at)).any(|(start, ending)| {
            (1..=6).contains(&ending.len())
                && osa_distance(start, stem) == 1
                && Analyser::default().stem(&[stem, ending].concat()) == stem
        })
    }
}

/// A stem as the first note that has it writes it.
pub fn spelling(store: &Store, index: &Index, stem: &str) -> String {
    let mut words = BTreeSet::new();
    if let Some((slot, document, _)) = index.postings(stem).min_by_key(|(_, document, _)| &document.path)
        && let Some(note) = index.read(store, slot)
    {
        let text = &note.text()[..note.text().floor_char_boundary(1 << 16)];
        Analysers::default().of(document.language).terms(text, &mut |term| {
            if term.text == stem {
                words.insert(text[term.span].to_lowercase());
            }
        });
    }
    words.pop_first().unwrap_or(stem.into())
}
