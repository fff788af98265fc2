//! A query's terms: each word's stem in every language of the index, and a stand-in for a word that no note has.

use std::collections::BTreeSet;

use super::{
    Query,
    index::Index,
    ranking::{PerField, Ranking},
};
use crate::{
    store::Store,
    text::note::{
        language::Language,
        words,
        words::{Analyser, Analysers, Form, fold},
    },
};

/// Words of one query that get a stand-in.
const MAX_GUESSES: usize = 8;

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
            self.stems.iter().for_each(|(language, own)| applies[language.number()] = own == stem);
            let holders = index.postings(stem).filter(|(_, document, _)| applies[document.language.number()]);
            holders.for_each(|(slot, document, frequencies)| visit(slot, &frequencies, &document.lengths));
        }
    }

    fn is_in(&self, index: &Index) -> bool {
        self.stems
            .iter()
            .any(|(language, stem)| index.postings(stem).any(|(_, document, _)| document.language == *language))
    }
}

pub fn of(store: &Store, index: &Index, ranking: &Ranking, query: &Query) -> Vec<QueryTerm> {
    let (text, mut analysers, mut stemmers) = (&query.text, Analysers::default(), Analysers::default());
    let others: Vec<_> = Language::all().skip(1).filter(|language| index.speakers[language.number()] > 0).collect();
    let is_widely_spoken = |language: &&Language| index.speakers[language.number()] * 5 >= index.notes;
    let (mut terms, mut seen, mut guesses) = (Vec::new(), foldhash::HashSet::default(), 0);
    analysers.of(Language::ENGLISH).terms(text, &mut |found| {
        if !seen.insert(found.text.to_owned()) {
            return;
        }
        let label = text[found.span.clone()].to_lowercase();
        let is_minor = match found.form {
            Form::Character => {
                text[..found.span.start].ends_with(words::is_unspaced)
                    || text[found.span.end..].starts_with(words::is_unspaced)
            }
            _ => {
                words::is_common(&label)
                    || others.iter().filter(is_widely_spoken).any(|language| language.is_common(&label))
            }
        };
        let (joined, is_spaced) = (label.replace(['_', '-'], ""), matches!(found.form, Form::Word | Form::Compound));
        let stem = |language: &Language| {
            (*language, if is_spaced { stemmers.of(*language).stem(&joined) } else { found.text.into() })
        };
        let stems = [(Language::ENGLISH, found.text.to_owned())].into_iter().chain(others.iter().map(stem)).collect();
        let weight = if found.form == Form::Compound { ranking.compound } else { 1.0 };
        let mut term = QueryTerm {
            word: fold(&joined),
            label,
            stems,
            weight,
            is_minor,
            form: found.form,
            is_guess: false,
            notes: 0,
            rarity: 0.0,
            worth: 0.0,
        };
        let is_unfinished = query.is_being_typed && found.span.end == text.len();
        let may_guess = found.form == Form::Word
            && !is_minor
            && !query.is_rough
            && (is_unfinished || guesses < MAX_GUESSES && ranking.guess > 0.0);
        if may_guess && !term.is_in(index) {
            guesses += 1;
            if let Some(nearest) = nearest(index, &term, is_unfinished) {
                let is_completed =
                    is_unfinished && (nearest.starts_with(&term.word) || term.word.starts_with(&nearest));
                term.label +=
                    &if is_completed { "…".into() } else { format!(" ≈ {}", spelled(store, index, &nearest)) };
                (term.is_guess, term.weight) = (!is_completed, if is_completed { 1.0 } else { ranking.guess });
                term.stems.iter_mut().for_each(|(_, stem)| stem.clone_from(&nearest));
            }
        }
        terms.push(term);
    });
    let has_subject = terms.iter().any(|term| !term.is_minor);
    for term in terms.iter_mut().filter(|term| term.is_minor) {
        term.is_minor = has_subject;
        term.weight *= if has_subject { ranking.common_word } else { 1.0 };
    }
    terms
}

/// A stem as the first note that has it writes it.
fn spelled(store: &Store, index: &Index, stem: &str) -> String {
    let (mut words, first) = (BTreeSet::new(), index.postings(stem).min_by_key(|(_, document, _)| &document.path));
    if let Some((note, language)) =
        first.and_then(|(slot, document, _)| Some((index.read(store, slot)?, document.language)))
    {
        let text = &note.text()[..note.text().floor_char_boundary(1 << 16)];
        Analysers::default()
            .of(language)
            .terms(text, &mut |term| words.extend((term.text == stem).then(|| text[term.span].to_lowercase())));
    }
    words.pop_first().unwrap_or(stem.into())
}

/// The term that a word is most likely the start of, or a slip for. Words with digits are ids, and never guessed at.
fn nearest(index: &Index, term: &QueryTerm, is_unfinished: bool) -> Option<String> {
    let (word, length) = (term.word.as_str(), term.word.chars().count());
    if length < if is_unfinished { 2 } else { 4 } || !is_unfinished && !word.chars().all(char::is_alphabetic) {
        return None;
    }
    let slips = [(9, 2), (5, 1)].into_iter().find(|(least, _)| length >= *least).map_or(0, |(_, slips)| slips);
    let forms: BTreeSet<_> = term.stems.iter().map(|(_, stem)| stem.as_str()).chain([word]).collect();
    // A slip early in a word can keep its ending from being taken off, so the word is also tried with its start put right.
    let is_mended_by = |other: &str| {
        let splits = (other.len() - 1..=other.len() + 1).filter_map(|at| word.split_at_checked(at));
        let mut near =
            splits.filter(|(start, ending)| (1..=6).contains(&ending.len()) && strsim::osa_distance(start, other) == 1);
        near.any(|(_, ending)| Analyser::default().stem(&[other, ending].concat()) == other)
    };
    let distance = |other: &str| {
        let near =
            forms.iter().filter(|form| other.len() >= 4 && form.len().abs_diff(other.len()) <= 2 * slips && slips > 0);
        match () {
            () if other.starts_with(word) => Some(usize::from(!is_unfinished)),
            // A stem is shorter than its word: "deploym" is on its way to "deployment", which is indexed as "deploy".
            () if other.len() >= 5 - usize::from(is_unfinished)
                && word.starts_with(other)
                && word.len() - other.len() <= 3 =>
            {
                Some(1)
            }
            () if !other.chars().all(char::is_alphabetic) => None,
            () if other.len() >= 5 && is_mended_by(other) => Some(1),
            () => near
                .map(|form| (strsim::osa_distance(form, other), form))
                .filter(|(apart, form)| *apart <= slips.min(form.chars().count() / 4))
                .map(|(apart, _)| apart)
                .min(),
        }
    };
    let initial = &word[..word.ceil_char_boundary(1)];
    let known: foldhash::HashSet<_> =
        index.parts.iter().flat_map(|part| part.segment.terms_starting(initial)).collect();
    let candidates =
        known.into_iter().filter_map(|other| Some((distance(other)?, index.postings(other).count(), other)));
    let best = candidates.filter(|(_, notes, _)| *notes > 0).min_by_key(|(apart, notes, other)| {
        (
            *apart,
            !is_unfinished && strsim::osa_distance(word, other) > *apart && !other.starts_with(word),
            std::cmp::Reverse(*notes),
            *other,
        )
    });
    best.map(|(.., other)| other.to_owned())
}
