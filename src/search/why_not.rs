//! Says why one note ranks where it does, or is left out.

use serde::Serialize;

use super::{Explanation, Search, document::Document};
use crate::{
    store::Catalog,
    sys::error::Result,
    text::note::{NoteId, is_index},
};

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
        let unranked = |note, standing, reason| WhyNot {
            note,
            standing,
            reason,
            rank: None,
            score: 0.0,
            explain: Explanation::default(),
        };
        let Some(at) = store.select(&catalog.resolver, typed)? else {
            let (note, why) = store.left_out(typed).ok_or_else(|| store.no_such_note(typed))?;
            return Ok(unranked(note, Placement::NotInCorpus, format!("It is not a note, because {why}.")));
        };
        let note = catalog.notes[at].id.clone();
        let is_this_note =
            |document: &Document| store.roots[document.root].id == note.root && document.path == note.path;
        let Some(slot) = index.documents.iter().position(is_this_note) else {
            return Ok(unranked(note, Placement::NotInCorpus, "It appeared after the search began.".into()));
        };
        let (score, explain) = (self.scores[slot], self.explain(slot));
        let ahead = |other: &&usize| self.order(**other, slot).is_lt();
        let rank = self.matching.contains(&slot).then(|| self.matching.iter().filter(ahead).count() + 1);
        let lacks = if explain.unmatched.is_empty() {
            String::new()
        } else {
            format!(" It lacks: {}.", explain.unmatched.join(", "))
        };
        let (standing, reason) = match (rank, self.exclusion(slot)) {
            (_, Some(Placement::Replaced)) => {
                let successor = index.successors.get(&slot).map(|next| store.label(&index.note(store, *next)));
                (
                    Placement::Replaced,
                    format!("It is replaced by {}, which ranks in its place.", successor.unwrap_or_default()),
                )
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
            (Some(rank), _) if rank <= self.query.limit => {
                (Placement::Shown, format!("It ranks {rank} of {}, with {score:.2}.{lacks}", self.matching.len()))
            }
            (Some(rank), _) => {
                let cut = self.matching[..self.query.limit].last().map_or(0.0, |last| self.scores[*last]);
                let (all, limit) = (self.matching.len(), self.query.limit);
                (
                    Placement::Outranked,
                    format!("It ranks {rank} of {all}, with {score:.2}; the top {limit} end at {cut:.2}.{lacks}"),
                )
            }
        };
        let explain = if score > 0.0 { explain } else { Explanation { parts: Vec::new(), ..explain } };
        Ok(WhyNot { note, standing, reason, rank, score, explain })
    }
}
