//! A query's terms: each word's stem in every language of the index, and a stand-in for a word that no note has.

use std::collections::BTreeSet;

use super::{
    Query,
    guess::{self, UnknownWord},
    index::Index,
    ranking::{PerField, Ranking},
};
use crate::{
    store::Store,
    text::{
        lexicon::is_unspaced,
        note::{
            language::Language,
            words::{self, Analysers, Form, fold},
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
        self.stems
            .iter()
            .any(|(language, stem)| index.postings(stem).any(|(_, document, _)| document.language == *language))
    }

    /// Makes it stand for the nearest term that some note has, if there is one.
    fn guess(&mut self, store: &Store, index: &Index, ranking: &Ranking, is_unfinished: bool) {
        let forms = self.stems.iter().map(|(_, stem)| stem.as_str()).chain([self.word.as_str()]).collect();
        let Some(nearest) = UnknownWord { word: &self.word, forms, is_unfinished }.nearest_term(index) else { return };
        if is_unfinished && (nearest.starts_with(&self.word) || self.word.starts_with(&nearest)) {
            self.label.push('…');
        } else {
            self.label += &format!(" ≈ {}", guess::spelling(store, index, &nearest));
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
            let stem = match found.form {
                _ if is_version => found.text.to_owned(),
                Form::Word | Form::Compound => stemmers.of(language).stem(&joined),
                Form::Pair | Form::Character => found.text.to_owned(),
            };
            stems.push((language, stem));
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
            let stems: BTreeSet<_> = term.stems.iter().map(|(_, stem)| stem).collect();
            let pointed: BTreeSet<_> = stems.into_iter().flat_map(|stem| index.pointed_at_with(stem)).collect();
            term.pointed = pointed.into_iter().collect();
        }
        let is_unfinished = query.is_being_typed && found.span.end == text.len();
        let may_guess = is_unfinished || (guesses < MAX_GUESSES && ranking.guess > 0.0);
        if may_guess
            && found.form == Form::Word
            && !is_minor
            && !query.is_rough
            && term.pointed.is_empty()
            && !term.is_in(index)
        {
            guesses += 1;
            term.guess(store, index, ranking, is_unfinished);
        }
        terms.push(term);
    });
    // A query of nothing but common words is about those words.
    let has_subject = terms.iter().any(|term| !term.is_minor);
    for term in &mut terms {
        if !has_subject {
            term.is_minor = false;
        } else if term.is_minor {
            term.weight *= ranking.common_word;
        }
    }
    terms
}
