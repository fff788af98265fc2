//! Recall: ranks notes for any words, always against the files as they are, and says why.

mod confidence;
mod document;
mod index;
mod ranking;
mod score;
mod segment;
mod snippet;
mod succession;
#[cfg(test)]
mod tests;
mod why_not;

use std::{cmp::Ordering, collections::HashMap};

use serde::Serialize;

pub use self::{
    index::{Index, clear_cache},
    ranking::{FILE as RANKING_FILE, Ranking},
    score::Part,
    why_not::WhyNot,
};
use self::{score::Scorer, snippet::Snippet, why_not::Standing};
use crate::{
    activity::usage::{self, Use},
    error::{Code, Error, Result},
    note::{Note, NoteId, NoteType, words::Analyser},
    secrets::Masked,
    store::{Reach, Store},
};

const MAX_QUERY: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    pub project: Option<String>,
    pub kind: Option<NoteType>,
    pub explain: bool,
    /// The last word may be unfinished.
    pub is_being_typed: bool,
    /// Only the notes that an agent may see.
    pub reach: Option<Reach>,
    pub masks_secrets: bool,
}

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Explanation>,
}

#[derive(Debug, Default, Serialize)]
pub struct Recalled {
    pub results: Vec<Hit>,
    /// How many notes matched, and of how many.
    pub matched: usize,
    pub searched: usize,
    /// The query's words that no note has.
    pub unmatched: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<WhyNot>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One query, scored against every note.
pub struct Search<'a> {
    store: &'a Store,
    index: &'a Index,
    ranking: &'a Ranking,
    query: &'a Query,
    scorer: Scorer<'a>,
    scores: Vec<f64>,
    /// For a successor that ranks by the note it replaced: that note's slot, and what it adds.
    inherited: HashMap<usize, (usize, f64)>,
    /// The slots that may be shown, the best `limit` of them first and in order.
    matching: Vec<usize>,
}

impl<'a> Search<'a> {
    pub fn run(store: &'a Store, index: &'a Index, ranking: &'a Ranking, query: &'a Query) -> Result<Self> {
        if query.text.len() > MAX_QUERY {
            return Err(Error::new(Code::TooLarge, "the query is longer than 100 KB", "Search for a part of it."));
        }
        let mut scorer = Scorer::new(index, ranking, &query.text, query.is_being_typed);
        let own = scorer.score_all();
        let (mut scores, mut inherited) = (own.clone(), HashMap::new());
        for (&old, &new) in &index.succession.0 {
            if own[old] > scores[new] {
                scores[new] = own[old];
                inherited.insert(new, (old, own[old] - own[new]));
            }
        }
        let mut search = Self { store, index, ranking, query, scorer, scores, inherited, matching: Vec::new() };
        let is_shown = |slot: &usize| search.scores[*slot] > 0.0 && search.barrier(*slot).is_none();
        let mut matching: Vec<_> = (0..index.slots).filter(is_shown).collect();
        let top = query.limit.min(matching.len());
        if top < matching.len() {
            matching.select_nth_unstable_by(top, |a, b| search.order(*a, *b));
        }
        matching[..top].sort_by(|a, b| search.order(*a, *b));
        search.matching = matching;
        Ok(search)
    }

    fn order(&self, a: usize, b: usize) -> Ordering {
        let place = |slot| {
            let (part, document) = self.index.at(slot);
            (part.root, &document.path)
        };
        self.scores[b].total_cmp(&self.scores[a]).then_with(|| place(a).cmp(&place(b)))
    }

    /// What keeps a note out of the results, however well it scores.
    fn barrier(&self, slot: usize) -> Option<Standing> {
        let (part, document) = self.index.at(slot);
        let project = || self.store.roots[part.root].project_of(&document.path).unwrap_or_default();
        let other_project = self.query.project.as_ref().is_some_and(|wanted| !wanted.eq_ignore_ascii_case(project()));
        if self.query.reach.as_ref().is_some_and(|reach| !reach.sees(&self.store.roots[part.root], &document.path)) {
            Some(Standing::Filtered)
        } else if self.index.succession.0.contains_key(&slot) {
            Some(Standing::Replaced)
        } else if document.lineage.as_ref().is_some_and(|lineage| lineage.retired) {
            Some(Standing::Retired)
        } else {
            (other_project || self.query.kind.is_some_and(|kind| Some(kind) != document.kind))
                .then_some(Standing::Filtered)
        }
    }

    fn explain(&self, slot: usize) -> Explanation {
        let mut parts = self.scorer.explain(slot);
        let has = |term: &str| parts.iter().filter_map(|part| part.term.as_ref()).any(|part| part.term == term);
        let lacking = self.scorer.terms.iter().filter(|term| term.is_typed() && !term.is_minor && !has(&term.term));
        let unmatched = lacking.map(|term| term.label.clone()).collect();
        if let Some(&(old, score)) = self.inherited.get(&slot) {
            // A note with only common words scored nothing of its own.
            parts.retain(|_| score < self.scores[slot]);
            let label = format!("replaces {}", crate::note::stem(&self.index.at(old).1.path));
            parts.push(Part { label, score, term: None });
        }
        Explanation { parts, unmatched }
    }

    /// The notes that match, each with its score. The first `limit` are the best, in order.
    pub fn scored(&self) -> impl Iterator<Item = (NoteId, f64)> {
        self.matching.iter().map(|slot| (self.index.note(self.store, *slot), self.scores[*slot]))
    }

    pub fn report(&self) -> Recalled {
        let (mut analyser, used) = (Analyser::default(), usage::load(&self.store.paths));
        let results = self.matching.iter().take(self.query.limit).filter_map(|slot| {
            let id = self.index.note(self.store, *slot);
            let note = self.store.open_note(&id).ok()?;
            // A snippet may cut a secret in two, so the whole note is masked first.
            let note = if self.query.masks_secrets { Note::parse(Masked::new(note.text()).text.into()) } else { note };
            let (meta, snippet) = (note.meta(&id.path), snippet::best(&mut analyser, &note, &self.scorer.terms));
            let (score, explain) = (self.scores[*slot], self.query.explain.then(|| self.explain(*slot)));
            Some(Hit {
                usage: used.get(&id).copied().unwrap_or_default(),
                note: id,
                name: meta.name,
                description: meta.description,
                kind: meta.kind,
                score,
                snippet,
                explain,
            })
        });
        let unmatched = self.scorer.terms.iter().filter(|term| term.is_typed() && term.notes == 0);
        Recalled {
            results: results.collect(),
            matched: self.matching.len(),
            searched: self.index.notes,
            unmatched: unmatched.map(|term| term.label.clone()).collect(),
            why_not: None,
            warnings: self.ranking.faults.clone(),
        }
    }
}

/// The notes in an agent's reach that are most like a text, the best first.
pub fn related(store: &Store, text: &str, limit: usize) -> Result<Vec<NoteId>> {
    let text = text[..text.floor_char_boundary(30_000)].into();
    let query = Query { text, limit, reach: Some(Reach::of(store)), ..Query::default() };
    let (index, ranking) = (Index::open(store, &|_, _| {})?, Ranking::load(store));
    Ok(Search::run(store, &index, &ranking, &query)?.scored().take(limit).map(|(note, _)| note).collect())
}
