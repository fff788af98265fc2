//! What a search shows: each hit with its snippet, passages and explanation, and why a note ranks where it does.

use serde::Serialize;

use super::{
    Part, Passage, Search,
    document::Document,
    indexes::{self, Pointer},
    passages,
    ranking::{SIGNALS, Signal},
    snippet::{self, Finder, Snippet},
};
use crate::{
    checks::secrets::Masker,
    store::{
        Catalog,
        activity::usage::{self, Use},
        history::Actor,
    },
    sys::{error::Result, order::OrderBy},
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
            let Some(mut note) = self.read_for_showing(slot) else { continue };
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

    /// A snippet may cut a secret in two, so for an agent the whole note is masked first.
    fn read_for_showing(&self, slot: usize) -> Option<Note> {
        let note = self.index.read(self.store, slot)?;
        let masked = || Note::parse(Masker::default().mask_keeping_lines(note.text()).into());
        Some(if self.store.actor == Actor::Agent { masked() } else { note })
    }

    fn pointer_to(&self, slot: usize, note: &Note) -> Option<Pointer> {
        let (signals, own) = (self.signals.get(&slot)?, &self.index.documents[slot]);
        let lacks_phrase = || self.syntax.phrases.iter().all(|phrase| !phrase.pattern.is_match(note.text()));
        if signals[Signal::Pointer as usize] == 0.0 && !(signals[Signal::Phrase as usize] > 0.0 && lacks_phrase()) {
            return None;
        }
        let indexes = self.index.documents.iter().enumerate().filter(|(_, document)| is_index(&document.path));
        let mut seen = indexes.filter(|(_, index)| index.root == own.root && self.query.may_see(self.store, index));
        seen.find_map(|(at, document)| {
            let pointers = indexes::pointers(&document.path, &self.read_for_showing(at)?);
            let pointer = pointers.into_iter().find(|pointer| pointer.target == own.path)?;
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
        explanation.parts.order_by(|a, b| b.score.total_cmp(&a.score));
        let scores = self.signals.get(&slot).copied().unwrap_or_default();
        for ((signal, _, label, _), score) in SIGNALS.into_iter().zip(scores) {
            if score > 0.0 {
                explanation.parts.push(Part { label: label.into(), score, term: None, signal: Some(signal) });
            }
        }
        if let Some(&(old, score)) = self.inherited.get(&slot) {
            let label = format!("replaces {}", stem(&self.index.documents[old].path));
            explanation.parts.push(Part { label, score, term: None, signal: None });
        }
        explanation
    }
}

/// Whether a note is among the results, and if not, why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Shown,
    Outranked,
    NoMatch,
    Filtered,
    Replaced,
    Retired,
    Index,
    NotInCorpus,
}

#[derive(Debug, Serialize)]
pub struct WhyNot {
    #[serde(flatten)]
    pub note: NoteId,
    pub standing: Placement,
    pub reason: String,
    pub rank: Option<usize>,
    pub score: f64,
    pub explain: Explanation,
}

impl Search<'_> {
    pub fn why_not(&self, catalog: &Catalog, typed: &str) -> Result<WhyNot> {
        let (store, index) = (self.store, self.index);
        let unranked = |note, reason| {
            let (standing, explain) = (Placement::NotInCorpus, Explanation::default());
            Ok(WhyNot { note, standing, reason, rank: None, score: 0.0, explain })
        };
        let Some(at) = store.select(&catalog.resolver, typed)? else {
            let (note, why) = store.left_out(typed).ok_or_else(|| store.no_such_note(typed))?;
            return unranked(note, format!("It is not a note, because {why}."));
        };
        let note = catalog.notes[at].id.clone();
        let is_this_note =
            |document: &Document| store.roots[document.root].id == note.root && document.path == note.path;
        let Some(slot) = index.documents.iter().position(is_this_note) else {
            return unranked(note, "It appeared after the search began.".into());
        };
        let (score, explain) = (self.scores[slot], self.explain(slot));
        let ahead = |other: &&usize| self.order(**other, slot).is_lt();
        let rank = self.matching.contains(&slot).then(|| self.matching.iter().filter(ahead).count() + 1);
        let unmatched = explain.unmatched.join(", ");
        let lacks = if unmatched.is_empty() { String::new() } else { format!(" It lacks: {unmatched}.") };
        let (all, limit) = (self.matching.len(), self.query.limit);
        let (standing, reason) = match (rank, self.exclusion(slot)) {
            (_, Some(Placement::Replaced)) => {
                let successor = store.label(&index.note(store, index.successors[&slot]));
                (Placement::Replaced, format!("It is replaced by {successor}, which ranks in its place."))
            }
            (_, Some(Placement::Retired)) => (Placement::Retired, "It is marked `retired`.".into()),
            (_, Some(standing)) => (standing, "A filter leaves it out.".into()),
            (None, _) if is_index(&note.path) => {
                (Placement::Index, "No fact in this index has the words. Its pointers count for their notes.".into())
            }
            (None, _) if explain.parts.is_empty() => {
                (Placement::NoMatch, format!("It has none of the query's words.{lacks}"))
            }
            (None, _) => (Placement::NoMatch, format!("It has only the query's common words.{lacks}")),
            (Some(rank), _) if rank <= limit => {
                (Placement::Shown, format!("It ranks {rank} of {all}, with {score:.2}.{lacks}"))
            }
            (Some(rank), _) => {
                let cut = self.matching[..limit].last().map_or(0.0, |last| self.scores[*last]);
                let reason =
                    format!("It ranks {rank} of {all}, with {score:.2}; the top {limit} end at {cut:.2}.{lacks}");
                (Placement::Outranked, reason)
            }
        };
        let explain = if score > 0.0 { explain } else { Explanation { parts: Vec::new(), ..explain } };
        Ok(WhyNot { note, standing, reason, rank, score, explain })
    }
}
