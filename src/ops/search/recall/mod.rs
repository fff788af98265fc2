//! `recall`, `eval` and `embed`: finding notes, measuring a ranking, and preparing recall by meaning.
//!
//! A command asks once, with [`recall`]. The console keeps a [`Session`], so that typing does not walk the folders
//! again. Hooks use [`rank_quickly`] and [`confident_notes`], which give up rather than index many notes.

pub mod eval;

use std::{path::Path, sync::Arc};

use serde::Serialize;

use crate::{
    search::{
        Index, Progress, Query, Ranking, Recalled, Search, WhyNot,
        semantic::{self, Embedding, Semantic, model},
    },
    store::{AgentScope, Catalog, Store},
    sys::{
        error::{Code, Error, Result},
        parallel,
    },
    text::note::NoteId,
};

#[derive(Default)]
pub struct Request {
    pub query: Query,
    /// Rank by meaning too, if the model is installed.
    pub by_meaning: bool,
    /// A note, as the person typed it, whose rank or absence is to be explained.
    pub why_not: Option<String>,
}

pub fn recall(store: &Store, request: Request, progress: Progress) -> Result<Recalled> {
    let Request { mut query, by_meaning, why_not } = request;
    if query.text.trim().is_empty() {
        return Err(Error::new(Code::Usage, "the query is empty", "Give some words to look for."));
    }
    query.reach = query.reach.or_else(|| AgentScope::of_caller(store));
    let (mut warnings, index) = (Vec::new(), Index::open(store, progress)?);
    if by_meaning {
        match Semantic::open(store, &index) {
            Ok(semantic) => query.semantic = Some(Arc::new(semantic)),
            Err(error) if error.code == Code::NotInstalled => {
                warnings.push(format!("Ranked by words alone, since {error}"));
            }
            Err(error) => return Err(error),
        }
    }
    search_once(store, index, &query, |search| {
        let mut recalled = search.report();
        recalled.warnings.extend(warnings);
        if let Some(typed) = why_not {
            recalled.why_not = Some(search.why_not(&Catalog::of_caller(store), &typed)?);
        }
        Ok(recalled)
    })
}

/// Every matching note with its score. The first `query.limit` are the best, in order.
pub fn rank_quickly(store: &Store, query: &Query) -> Result<Vec<(NoteId, f64)>> {
    search_once(store, Index::open_quickly(store)?, query, |search| Ok(search.scored().collect()))
}

/// The notes that a prompt is surely about, the surest first.
pub fn confident_notes(store: &Store, query: &Query) -> Result<Vec<NoteId>> {
    search_once(store, Index::open_quickly(store)?, query, |search| Ok(search.confident()))
}

fn with_search<T>(store: &Store, index: &Index, query: &Query, read: impl FnOnce(&Search) -> Result<T>) -> Result<T> {
    read(&Search::run(store, index, &Ranking::load(store), query)?)
}

/// Freeing a large index takes milliseconds, which the answer need not wait for.
fn search_once<T>(store: &Store, index: Index, query: &Query, read: impl FnOnce(&Search) -> Result<T>) -> Result<T> {
    let answer = with_search(store, &index, query, read);
    parallel::drop_later(index);
    answer
}

/// The index and the embedding model, kept between queries. It finds nothing until it is refreshed.
#[derive(Default)]
pub struct Session {
    index: Index,
    semantic: Option<Arc<Semantic>>,
}

impl Session {
    /// Call it whenever the notes or the open roots may have changed.
    pub fn refresh(&mut self, store: &Store, progress: Progress) -> Result<()> {
        self.index = Index::open(store, progress)?;
        if self.semantic.as_ref().is_some_and(|semantic| semantic.can_catch_up(&self.index)) {
            self.semantic = Some(Arc::new(Semantic::open(store, &self.index)?));
        }
        Ok(())
    }

    /// Loads or frees the embedding model, by which later queries are ranked too.
    pub fn rank_by_meaning(&mut self, store: &Store, is_wanted: bool) -> Result<()> {
        if !is_wanted {
            self.semantic = None;
        } else if self.semantic.is_none() {
            self.semantic = Some(Arc::new(Semantic::open(store, &self.index)?));
        }
        Ok(())
    }

    pub fn recall(&self, store: &Store, query: Query) -> Result<Recalled> {
        let query = Query { semantic: self.semantic.clone(), ..query };
        with_search(store, &self.index, &query, |search| Ok(search.report()))
    }

    pub fn why_not(&self, store: &Store, catalog: &Catalog, query: Query, note: &str) -> Result<WhyNot> {
        let query = Query { semantic: self.semantic.clone(), ..query };
        with_search(store, &self.index, &query, |search| search.why_not(catalog, note))
    }
}

#[derive(Debug, Serialize)]
pub struct EmbedReport {
    #[serde(flatten)]
    pub embedding: Embedding,
    pub downloaded: bool,
}

/// `model_folder` holds a model to use in place of the one that would be downloaded.
pub fn embed(
    store: &Store,
    model_folder: Option<&Path>,
    downloading: Progress,
    embedding: Progress,
) -> Result<EmbedReport> {
    let mut downloaded = false;
    if let Some(folder) = model_folder {
        model::adopt(&store.paths, &store.paths.expand(folder, &store.paths.cwd))?;
    } else if model::installed(&store.paths).is_err() {
        model::download(&store.paths, downloading)?;
        downloaded = true;
    }
    Ok(EmbedReport { embedding: semantic::embed(store, embedding)?, downloaded })
}
