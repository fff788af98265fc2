//! `show`: one note with its links, and which of its facts came from a teammate.

use std::slice;

use serde::Serialize;

use crate::{
    ops::{
        notes::read::{self, NoteView},
        share::knit::provenance::{self, Origin},
    },
    store::{
        Catalog, Store,
        activity::usage::{self, Use},
        history::Actor,
    },
    sys::{error::Result, log::OrLog},
};

#[derive(Debug, Serialize)]
pub struct ShowReport {
    #[serde(flatten)]
    pub view: NoteView,
    pub origins: Vec<Origin>,
}

/// `typed` is a name, a path or `ROOT:path`.
pub fn show(store: &Store, typed: &str) -> Result<ShowReport> {
    let view = open(store, &Catalog::load(store), typed)?;
    let origins = provenance::origins(store, &view.note, &view.text());
    Ok(ShowReport { view, origins })
}

/// Reads one of the catalog's notes. An agent's reading counts as a use of it.
pub fn open(store: &Store, catalog: &Catalog, typed: &str) -> Result<NoteView> {
    let view = read::show(store, catalog, &catalog.find(store, typed)?.id)?;
    if store.actor == Actor::Agent {
        usage::record(&store.paths, slice::from_ref(&view.note), Use::OPENED).or_log("record that a note was opened");
    }
    Ok(view)
}
