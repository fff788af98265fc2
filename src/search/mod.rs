//! Recall: ranks notes for any words, always against the files as they are, and says why.

mod confidence;
mod dates;
mod document;
pub mod eval;
pub mod graph;
mod index;
mod passages;
mod query;
mod ranking;
pub mod ranking_impact;
mod reading;
mod score;
mod segment;
pub mod semantic;
mod snippet;
mod succession;
mod terms;
#[cfg(test)]
mod tests;
mod why_not;

use std::sync::Arc;

use serde::Serialize;

pub use self::{
    index::{Index, Progress, clear_cache, forget},
    passages::Passage,
    query::Search,
    ranking::{FILE as RANKING_FILE, Ranking},
    ranking_impact::{Displaced, ranking_impact},
    score::Part,
    why_not::WhyNot,
};
use self::{semantic::Semantic, snippet::Snippet};
use crate::{
    store::{AgentScope, Store, activity::usage::Use},
    sys::error::Result,
    text::note::{NoteId, NoteType},
};

/// Tokens of passages, unless another budget is named.
pub const DEFAULT_BUDGET: u32 = 1_000;

#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    pub project: Option<String>,
    pub kind: Option<NoteType>,
    pub explain: bool,
    /// The last word may be unfinished.
    pub is_being_typed: bool,
    /// Only the notes that an agent may see.
    pub reach: Option<AgentScope>,
    pub masks_secrets: bool,
    /// For hooks: the words as they are, scored from the index alone.
    pub is_rough: bool,
    /// Also return the best passages, within so many tokens.
    pub lines: Option<usize>,
    pub semantic: Option<Arc<Semantic>>,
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
    /// What the passages cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_not: Option<WhyNot>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// The notes in an agent's reach that are most like a text, the best first.
pub fn related(store: &Store, text: &str, limit: usize) -> Result<Vec<NoteId>> {
    let text = text[..text.floor_char_boundary(30_000)].into();
    let query = Query { text, limit, reach: Some(AgentScope::of(store)), ..Query::default() };
    let (index, ranking) = (Index::open(store, &|_, _| {})?, Ranking::load(store));
    Ok(Search::run(store, &index, &ranking, &query)?.scored().take(limit).map(|(note, _)| note).collect())
}
