//! What a search shows: each hit with its snippet, passages and explanation.

use serde::Serialize;

use super::{
    Part, Passage, Search, WhyNot, indexes,
    indexes::Pointer,
    passages,
    ranking::Signal,
    snippet,
    snippet::{Finder, Snippet},
};
use crate::{
    checks::secrets::Masker,
    store::activity::{usage, usage::Use},
    text::note::{Note, NoteId, NoteType, is_index, plain, stem, words::Analysers},
};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Explanation {
    pub parts: Vec<Part>,
    /// The query's words that this note lacks.
    pub unmatched: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub note: NoteId,
    pub name: String,
    pub description: String,
    #[serde(rename = "type")]
    pub kind: Option<NoteType>,
    pub score: f64,
    pub usage: Use,
    #[serde(flatten)]
    pub snippet: Snippet,
    /// Its line in an index, if that has what the note itself lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<Pointer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passages: Option<Vec<Passage>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Recalled {
    pub results: Vec<Hit>,
    /// How many notes matched, and of how many.
    pub matched: usize,
    pub searched: usize,
    /// The query's words that no note has.
    pub unmatched: Vec<String>,
    /// Those of them that were taken for another, as `typed ≈ found`.
    pub guessed: Vec<String>,
    /// The parts of the query that were taken as filters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// What the passages cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<WhyNot>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Search<'_> {
    pub fn report(&self) -> Recalled {
        let terms = &self.scorer.terms;
        let used = usage::load(&self.store.paths);
        let mut analysers = Analysers::default();
        let mut recalled =
            Recalled { matched: self.matching.len(), searched: self.index.note_count(), ..Recalled::default() };
        let mut offers = Vec::new();
        for &slot in self.matching.iter().take(self.query.limit) {
            let Some(mut note) = self.index.read(self.store, slot) else { continue };
            // A snippet may cut a secret in two, so the whole note is masked first.
            if self.query.masks_secrets {
                note = Note::parse(Masker::default().mask_keeping_lines(note.text()).into());
            }
            if is_index(&self.index.documents[slot].path) && self.by_words[slot] > 0.0 {
                note = indexes::facts(&note);
            }
            let language = self.index.documents[slot].language;
            let mut finder =
                Finder { analyser: analysers.of(language), language, terms, phrases: &self.syntax.phrases };
            if self.query.lines.is_some() {
                offers.push(passages::offer(&mut finder, &note, self.scores[slot]));
            }
            let id = self.index.note(self.store, slot);
            let meta = note.meta(&id.path);
            recalled.results.push(Hit {
                usage: used.get(&id).copied().unwrap_or_default(),
                note: id,
                name: meta.name,
                description: meta.description,
                kind: meta.kind,
                score: self.scores[slot],
                snippet: snippet::best(&mut finder, &note),
                pointer: self.pointer_to(slot, &note),
                explain: self.query.explain.then(|| self.explain(slot)),
                passages: None,
            });
        }
        if let Some(budget) = self.query.lines {
            let (chosen, tokens) = passages::choose(offers, budget);
            for (hit, passages) in recalled.results.iter_mut().zip(chosen) {
                hit.passages = Some(passages);
            }
            recalled.tokens = Some(tokens);
        }
        for term in terms {
            if term.is_typed() && (term.notes == 0 && term.pointed.is_empty() || term.is_guess) {
                recalled.unmatched.extend(term.label.split(' ').next().map(String::from));
            }
            if term.is_guess {
                recalled.guessed.push(term.label.clone());
            }
        }
        recalled.warnings.extend_from_slice(&self.syntax.warnings);
        recalled.filters.clone_from(&self.syntax.filters);
        recalled.warnings.extend(self.ranking.faults.iter().map(ToString::to_string));
        recalled.warnings.extend(self.query.semantic.as_ref().and_then(|semantic| semantic.gap(self.index)));
        recalled
    }

    fn pointer_to(&self, slot: usize, note: &Note) -> Option<Pointer> {
        let (signals, own) = (self.signals.get(&slot)?, &self.index.documents[slot]);
        let lacks_phrase = || self.syntax.phrases.iter().all(|phrase| !phrase.pattern.is_match(note.text()));
        if signals[Signal::Pointer as usize] == 0.0 && !(signals[Signal::Phrase as usize] > 0.0 && lacks_phrase()) {
            return None;
        }
        let is_seen =
            |path| self.query.reach.as_ref().is_none_or(|scope| scope.sees(&self.store.roots[own.root], path));
        let documents = self.index.documents.iter().enumerate();
        let mut indexes = documents
            .filter(|(_, document)| document.root == own.root && is_index(&document.path) && is_seen(&document.path));
        indexes.find_map(|(at, document)| {
            let mut index = self.index.read(self.store, at)?;
            if self.query.masks_secrets {
                index = Note::parse(Masker::default().mask_keeping_lines(index.text()).into());
            }
            let pointer =
                indexes::pointers(&document.path, &index).into_iter().find(|pointer| pointer.target == own.path)?;
            Some(Pointer { text: plain::line(&pointer.text), ..pointer })
        })
    }

    /// The words' parts, largest first, and then the signals'.
    pub(super) fn explain(&self, slot: usize) -> Explanation {
        let mut explanation = Explanation::default();
        // A note with only common words scores nothing by them.
        let words_count = self.by_words[slot] > 0.0 || self.scores[slot] == 0.0;
        for term in &self.scorer.terms {
            match self.scorer.explain(term, slot) {
                Some(part) if words_count => explanation.parts.push(part),
                None if term.is_typed() && !term.is_minor && !term.pointed.contains(&slot) => {
                    explanation.unmatched.push(term.label.clone())
                }
                _ => {}
            }
        }
        explanation.parts.sort_by(|a, b| b.score.total_cmp(&a.score));
        for (signal, score) in Signal::ALL.into_iter().zip(self.signals.get(&slot).copied().unwrap_or_default()) {
            if score > 0.0 {
                explanation.parts.push(Part { label: signal.label().into(), score, term: None, signal: Some(signal) });
            }
        }
        if let Some(&(old, score)) = self.inherited.get(&slot) {
            let label = format!("replaces {}", stem(&self.index.documents[old].path));
            explanation.parts.push(Part { label, score, term: None, signal: None });
        }
        explanation
    }
}
