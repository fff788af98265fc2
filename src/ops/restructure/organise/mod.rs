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

pub use self::{drafts::Drafts, renaming::Renaming};
use crate::{
    store::{Catalog, Store},
    sys::{display::count, error::Result},
    text::note::NoteId,
};

/// The notes that these names, paths or `ROOT:path`s stand for, each once.
pub fn find_all(store: &Store, catalog: &Catalog, typed: &[String]) -> Result<Vec<NoteId>> {
    let mut notes = Vec::new();
    for one in typed {
        let id = &catalog.find(store, one)?.id;
        if !notes.contains(id) {
            notes.push(id.clone());
        }
    }
    Ok(notes)
}

/// One note by its name, and several by their number.
pub fn describe(store: &Store, notes: &[NoteId]) -> String {
    match notes {
        [only] => store.label(only),
        _ => count(notes.len(), "note"),
    }
}
