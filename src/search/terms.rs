//! A query's terms: each word's stem in every language of the index, and a stand-in for a word that no note has.

use std::{cmp::Reverse, collections::BTreeSet};

use itertools::Itertools;
use strsim::osa_distance;

use super::{
    Query,
    index::Index,
    ranking::{PerField, Ranking},
};
use crate::{
    store::Store,
    text::{
        lexicon::is_unspaced,
        note::{
            language::Language,
            words::{self, Analyser, Analysers, Form, fold},
        },
    },
};

/// Words of one query that get a stand-in.
const MAX_GUESSES: usize = 8;
/// Words of one query that are looked for in pointers.
const MAX_POINTER_WORDS: usize = 32;

#[derive(Debug, Clone)]
pub struct QueryTerm {
    /// As it was typed.
    pub label: String,
    /// That, folded and without separators.
    pub word: String,
    stems: Vec<(Language, String)>,
    pub weight: f64,
    /// A note that has only such terms is no match.
    pub is_minor: bool,
    pub form: Form,
    /// No note has the word, so it stands for the nearest one that some note has.
    pub is_guess: bool,
    /// How many notes have it.
    pub notes: usize,
    /// The slots whose pointer in an index has it.
    pub pointed: Vec<usize>,
    pub rarity: f64,
    /// What it counts for, by its weight and rarity.
    pub worth: f64,
}

impl QueryTerm {
    /// Whether its absence is worth telling: the whole of an identifier often matches only by its parts.
    pub fn is_typed(&self) -> bool {
        matches!(self.form, Form::Word | Form::Pair) || !self.is_minor && self.form == Form::Character
    }

    pub fn stem(&self, language: Language) -> &str {
        &self.stems.iter().find(|(own, _)| *own == language).unwrap_or(&self.stems[0]).1
    }

    /// Calls `visit` with the slot of each note that has it, and how often in each field.
    pub fn occurrences(&self, index: &Index, mut visit: impl FnMut(usize, &PerField<u32>, &PerField<u32>)) {
        for stem in self.stems.iter().map(|(_, stem)| stem).collect::<BTreeSet<_>>() {
            let mut applies = [false; Language::COUNT];
            for (language, own) in &self.stems {
                applies[language.number()] = own == stem;
            }
            for (slot, document, frequencies) in index.postings(stem) {
                if applies[document.language.number()] {
                    visit(slot, &frequencies, &document.lengths);
                }
            }
        }
    }

    fn is_in(&self, index: &Index) -> bool {
        let has = |stem, language| index.postings(stem).any(|(_, document, _)| document.language == language);
        self.stems.iter().any(|(language, stem)| has(stem, *language))
    }

    /// Makes it stand for the nearest term that some note has, if there is one.
    fn guess(&mut self, store: &Store, index: &Index, ranking: &Ranking, is_unfinished: bool) {
        let forms = self.stems.iter().map(|(_, stem)| stem.as_str()).chain([self.word.as_str()]).collect();
        let Some(nearest) = UnknownWord { word: &self.word, forms, is_unfinished }.nearest_term(index) else { return };
        if is_unfinished && (nearest.starts_with(&self.word) || self.word.starts_with(&nearest)) {
            self.label.push('…');
        } else {
            self.label += &format!(" ≈ {}", spelling(store, index, &nearest));
            self.is_guess = true;
            self.weight = ranking.guess;
        }
        for (_, stem) in &mut self.stems {
            stem.clone_from(&nearest);
        }
    }
}

pub fn of(store: &Store, index: &Index, ranking: &Ranking, text: &str, query: &Query) -> Vec<QueryTerm> {
    let notes_in = |language: &Language| index.notes_per_language[language.number()];
    let other_languages: Vec<_> = Language::all().skip(1).filter(|language| notes_in(language) > 0).collect();
    let main_languages: Vec<_> =
        other_languages.iter().filter(|language| notes_in(language) * 5 >= index.note_count()).collect();
    let mut stemmers = Analysers::default();
    let mut terms = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let mut guesses = 0;
    Analysers::default().of(Language::ENGLISH).terms(text, &mut |found| {
        if !seen.insert(found.text.to_owned()) {
            return;
        }
        let is_version = found.form == Form::Compound && found.text.contains('.');
        let label = if is_version { found.text.to_owned() } else { text[found.span.clone()].to_lowercase() };
        let is_minor = if found.form == Form::Character {
            // Its pair with a neighbour says more.
            text[..found.span.start].ends_with(is_unspaced) || text[found.span.end..].starts_with(is_unspaced)
        } else {
            words::is_common(&label) || main_languages.iter().any(|language| language.is_common(&label))
        };
        let joined = label.replace(['_', '-'], "");
        let mut stems = vec![(Language::ENGLISH, found.text.to_owned())];
        for &language in &other_languages {
            let is_stemmed = !is_version && matches!(found.form, Form::Word | Form::Compound);
            stems
                .push((language, if is_stemmed { stemmers.of(language).stem(&joined) } else { found.text.to_owned() }));
        }
        let mut term = QueryTerm {
            word: fold(&joined),
            label,
            stems,
            weight: if found.form == Form::Compound { ranking.compound } else { 1.0 },
            is_minor,
            form: found.form,
            is_guess: false,
            notes: 0,
            pointed: Vec::new(),
            rarity: 0.0,
            worth: 0.0,
        };
        if !query.is_rough && !is_minor && terms.len() < MAX_POINTER_WORDS {
            let stems = term.stems.iter().map(|(_, stem)| stem).unique();
            term.pointed = stems.flat_map(|stem| index.pointed_at_with(stem)).sorted().dedup().collect();
        }
        let is_unfinished = query.is_being_typed && found.span.end == text.len();
        let may_guess = is_unfinished || (guesses < MAX_GUESSES && ranking.guess > 0.0);
        let is_plain_word = found.form == Form::Word && !is_minor;
        if may_guess && is_plain_word && !query.is_rough && term.pointed.is_empty() && !term.is_in(index) {
            guesses += 1;
            term.guess(store, index, ranking, is_unfinished);
        }
        terms.push(term);
    });
    // A query of nothing but common words is about those words.
    let has_subject = terms.iter().any(|term| !term.is_minor);
    for term in terms.iter_mut().filter(|term| term.is_minor) {
        term.is_minor = has_subject;
        term.weight *= if has_subject { ranking.common_word } else { 1.0 };
    }
    terms
}

/// A word that no note has: the start of a longer one, or a typing mistake.
struct UnknownWord<'a> {
    /// Folded, and without separators.
    word: &'a str,
    /// The word itself, and its stem in each language.
    forms: BTreeSet<&'a str>,
    /// It is still being typed.
    is_unfinished: bool,
}

impl UnknownWord<'_> {
    /// The indexed term that it most likely stands for.
    fn nearest_term(&self, index: &Index) -> Option<String> {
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
fn spelling(store: &Store, index: &Index, stem: &str) -> String {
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
