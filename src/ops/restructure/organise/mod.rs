//! `mv`, `archive`, `merge` and `set`: what a person does to one or several notes at once. Each is one operation, in
//! which indexes and links are mended too.
//!
//! Edits gather in [`Drafts`]. `renaming` rewrites links for a move, and `unlink` those to a note that goes.

mod drafts;
pub mod label;
pub mod merge;
pub mod relocate;
mod renaming;
pub mod unlink;

use itertools::Itertools;

pub use self::{drafts::Drafts, renaming::Renaming};
use crate::{
    store::{Catalog, Store},
    sys::{display::count, error::Result},
    text::note::NoteId,
};

/// The notes that these names, paths or `ROOT:path`s stand for, each once.
pub fn find_all(store: &Store, catalog: &Catalog, typed: &[String]) -> Result<Vec<NoteId>> {
    let notes = typed.iter().map(|one| Ok(catalog.find(store, one)?.id.clone())).collect::<Result<Vec<_>>>()?;
    Ok(notes.into_iter().unique().collect())
}

/// One note by its name, and several by their number.
pub fn describe(store: &Store, notes: &[NoteId]) -> String {
    match notes {
        [only] => store.label(only),
        _ => count(notes.len(), "note"),
    }
}
