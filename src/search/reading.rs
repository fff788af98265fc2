//! The second look at the best matches: it reads each note's text for what postings cannot say.

use foldhash::HashMap;

use super::{
    document::{self, Document},
    ranking::{PerSignal, SIGNALS, Signal},
    score::Scorer,
    terms::QueryTerm,
};
use crate::text::note::{
    Note,
    words::{Analysers, Form, fold},
};

/// How much of a huge note is read.
const MAX_BYTES_READ: usize = 256 << 10;
/// A stem and a longer one count as related from this many bytes on.
const SHARED_PREFIX: usize = 4;
/// A word of the query is worth no more than this by a related form alone, however rare it is itself.
const MOST_BY_RELATED_FORM: f64 = 2.0;

/// One of the query's terms in a note.
pub struct Occurrence {
    /// In words from the start.
    pub position: usize,
    pub term: usize,
    /// A word in a title counts for several.
    pub weight: f64,
}

/// What a passage with these weights of a term is worth. Having a word at all matters far more than repeating it.
pub fn in_passage(term: &QueryTerm, weight: f64) -> f64 {
    if weight > 1e-9 { term.worth * weight * 1.5 / (weight + 0.5) } else { 0.0 }
}

/// Each signal's share of the note's score.
pub fn signals(scorer: &Scorer, analysers: &mut Analysers, document: &Document, note: &Note) -> PerSignal<f64> {
    let (terms, ranking, language) = (&scorer.terms, scorer.ranking, document.language);
    let by_stem: HashMap<_, _> = terms.iter().enumerate().rev().map(|(at, term)| (term.stem(language), at)).collect();
    let mut by_start = HashMap::<_, Vec<_>>::default();
    for (at, term) in terms.iter().enumerate().filter(|(_, term)| !term.is_minor && term.form == Form::Word) {
        if let Some(start) = term.stem(language).as_bytes().first_chunk::<SHARED_PREFIX>() {
            by_start.entry(start).or_default().push(at);
        }
    }
    let (mut found, mut position) = (Vec::new(), 0);
    let (mut exact, mut has_related_form) = (vec![0.0; terms.len()], vec![false; terms.len()]);
    for (field, text) in document::pieces(&document.path, note, &note.meta(&document.path), MAX_BYTES_READ) {
        let weight = ranking.fields[field as usize];
        if weight <= 0.0 {
            continue;
        }
        analysers.of(language).terms(&text, &mut |word| {
            position += usize::from(matches!(word.form, Form::Word | Form::Character));
            if let Some(&term) = by_stem.get(word.text) {
                found.push(Occurrence { position, term, weight: weight.max(1.0) });
                let is_exact =
                    !terms[term].is_minor && fold(&text[word.span]).replace(['_', '-'], "") == terms[term].word;
                if is_exact {
                    exact[term] += scorer.strength(field as usize, 1, &document.lengths);
                }
            } else if let Some(near) = word.text.as_bytes().first_chunk().and_then(|start| by_start.get(start)) {
                for (at, stem) in near.iter().map(|at| (*at, terms[*at].stem(language))) {
                    has_related_form[at] |= word.text.starts_with(stem) || stem.starts_with(word.text);
                }
            }
        });
    }

    let mut first = vec![None; terms.len()];
    for occurrence in &found {
        first[occurrence.term].get_or_insert(occurrence.position as f64);
    }
    let sum = |part: &dyn Fn(usize, &QueryTerm) -> f64| {
        terms.iter().enumerate().map(|(at, term)| part(at, term)).sum::<f64>()
    };
    let span = ranking.passage_words as f64;
    let value = |signal| match signal {
        Signal::Passage => best_passage(terms, &found, ranking.passage_words),
        Signal::Proximity => closest(terms, &found, ranking.proximity_words),
        Signal::ExactForm => sum(&|at, term| term.worth * scorer.saturate(exact[at])),
        Signal::Opening => sum(&|at, term| first[at].map_or(0.0, |first| term.worth * span / (span + first.max(1.0)))),
        Signal::RelatedForm => sum(&|at, term| {
            if has_related_form[at] && first[at].is_none() { term.worth.min(MOST_BY_RELATED_FORM) } else { 0.0 }
        }),
        Signal::Date | Signal::Meaning | Signal::Pointer | Signal::Phrase => 0.0,
    };
    SIGNALS.map(|(signal, ..)| ranking.signals[signal as usize] * value(signal))
}

/// The worth of the best stretch of so many words.
fn best_passage(terms: &[QueryTerm], found: &[Occurrence], words: usize) -> f64 {
    let (mut weights, mut worth, mut best, mut from) = (vec![0.0; terms.len()], 0.0, 0.0_f64, 0);
    let mut shift = |occurrence: &Occurrence, sign: f64| {
        let (term, weight) = (&terms[occurrence.term], &mut weights[occurrence.term]);
        let before = in_passage(term, *weight);
        *weight += sign * occurrence.weight;
        in_passage(term, *weight) - before
    };
    for occurrence in found {
        worth += shift(occurrence, 1.0);
        while found[from].position + words.max(1) <= occurrence.position {
            worth += shift(&found[from], -1.0);
            from += 1;
        }
        best = best.max(worth);
    }
    best
}

/// The most that the query's other terms are worth within a few words of one of them.
fn closest(terms: &[QueryTerm], found: &[Occurrence], words: usize) -> f64 {
    let mut present = Vec::new();
    let from = |start: usize| {
        present.clear();
        let near = found[start..].iter().take_while(|next| next.position < found[start].position + words);
        present.extend(near.map(|next| next.term));
        present.sort_unstable();
        present.dedup();
        let worths = || present.iter().map(|term| terms[*term].worth);
        worths().sum::<f64>() - worths().fold(0.0, f64::max)
    };
    (0..found.len()).map(from).fold(0.0, f64::max)
}
