//! Ranks notes for any words, always against the files as they are, and says why.
//!
//! The [`index`] holds each note's terms. A [`Search`] turns the query into [`terms`], [`score`]s every note with
//! BM25F, and adds the signals that come from [`reading`] the best few, from [`dates`] and from the [`semantic`] model.
//! All weights come from the [`ranking`]. A search is then read as a [`report`], or by the prompt hook's
//! [`confidence`]. [`eval`] and [`ranking_impact`] run many searches; [`graph`] is the notes' links. A typed query may
//! also have [`syntax`], and [`indexes`] says how a `MEMORY.md` is searched. [`entailment`] is the gate's local model.
//! Both models come from the `hub`.

mod cache;
mod confidence;
mod dates;
mod document;
pub mod entailment;
pub mod eval;
pub mod graph;
mod hub;
mod index;
mod indexes;
mod passages;
mod query;
mod ranking;
pub mod ranking_impact;
mod reading;
mod report;
mod score;
pub mod semantic;
mod snippet;
mod syntax;
mod terms;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::semantic::Semantic;
pub use self::{
    index::Index,
    passages::Passage,
    query::Search,
    ranking::{FILE as RANKING_FILE, Ranking},
    ranking_impact::{Displaced, ranking_impact},
    report::{Explanation, Hit, Placement, Recalled, WhyNot},
    score::Part,
    snippet::Snippet,
};
use crate::{
    store::{AgentScope, Project, Store},
    sys::error::Result,
    text::note::{NoteId, NoteType, is_index},
};

/// Is told how much of the work is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Tokens of passages, unless another budget is named.
pub const DEFAULT_BUDGET: u32 = 1_000;

#[derive(Clone, Default)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    pub project: Option<String>,
    /// Leaves out the notes of every project but this one.
    pub focus: Option<Project>,
    pub kind: Option<NoteType>,
    pub explain: bool,
    /// Quotes make a phrase, and `project:`, `type:`, `tag:` and `path:` filter. Otherwise all text is words.
    pub has_syntax: bool,
    /// The last word may be unfinished.
    pub is_being_typed: bool,
    /// Only the notes that an agent may see.
    pub reach: Option<AgentScope>,
    /// For hooks: the words as they are, scored from the index alone.
    pub is_rough: bool,
    /// Also return the best passages, within so many tokens.
    pub lines: Option<usize>,
    pub semantic: Option<Arc<Semantic>>,
}

impl Query {
    fn may_see(&self, store: &Store, document: &document::Document) -> bool {
        self.reach.as_ref().is_none_or(|scope| scope.sees(&store.roots[document.root], &document.path))
    }
}

/// The notes that an agent may see and that are most like a text, the best first.
pub fn related(store: &Store, text: &str, limit: usize) -> Result<Vec<NoteId>> {
    let text = text[..text.floor_char_boundary(30_000)].into();
    let query = Query { text, limit, reach: Some(AgentScope::of(store)), ..Query::default() };
    let index = Index::open(store, &|_, _| {})?;
    let mut notes = Search::run(store, &index, &Ranking::load(store), &query)?.best_notes();
    notes.retain(|note| !is_index(&note.path));
    Ok(notes)
}

/// Removes every trace of these notes from the cache.
pub fn forget(store: &Store, notes: &[NoteId]) -> Result<()> {
    cache::remove_indexes(&store.paths)?;
    semantic::forget(store, notes)
}
