//! `mv`, `archive`, `merge` and `set`: what a person does to one or several notes at once. Each is one operation, in
//! which indexes and links are mended too.
//!
//! Edits gather in [`Drafts`]. `renaming` rewrites links for a move, and `unlink` those to a note that goes.
//! A `skill` is archived with its folder.

pub mod label;
pub mod listing;
pub mod merge;
pub mod relocate;
mod renaming;
pub mod skill;
pub mod unlink;

use std::collections::BTreeMap;

use itertools::Itertools;

pub use self::renaming::Renaming;
use crate::{
    ops::inbox::Change,
    store::{Catalog, Store, Write},
    sys::{
        display::count,
        error::{Code, Error, Result},
        order::OrderBy,
    },
    text::note::{Edit, Note, NoteId, Source},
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

/// The notes that one operation changes, as they were read and as they are to be.
pub struct Drafts<'a> {
    store: &'a Store,
    changes: BTreeMap<NoteId, Change>,
    /// For each new place, the note that moved there.
    origins: BTreeMap<NoteId, NoteId>,
}

impl<'a> Drafts<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self::on_top_of(store, Vec::new())
    }

    pub fn on_top_of(store: &'a Store, changes: Vec<Change>) -> Self {
        let changes = changes.into_iter().map(|change| (change.note.clone(), change)).collect();
        Self { store, changes, origins: BTreeMap::new() }
    }

    fn change(&mut self, id: &NoteId) -> Result<&mut Change> {
        let bytes = if self.changes.contains_key(id) { None } else { self.store.read(id)? };
        Ok(self.changes.entry(id.clone()).or_insert_with(|| Change::new(id.clone(), bytes.clone(), bytes)))
    }

    /// A note with the edits so far. One that does not exist is empty.
    pub fn open(&mut self, id: &NoteId) -> Result<Note> {
        Ok(Note::parse(self.change(id)?.content.as_ref().map(|content| content.bytes().to_vec()).unwrap_or_default()))
    }

    /// `None` deletes it.
    pub fn set(&mut self, id: &NoteId, content: Option<Vec<u8>>) -> Result<()> {
        self.change(id)?.content = content.map(Source::new);
        Ok(())
    }

    /// The spans are in what [`Self::open`] gave last.
    pub fn edit(&mut self, id: &NoteId, edits: impl IntoIterator<Item = Edit>) -> Result<()> {
        let content = self.open(id)?.source.splice(Vec::from_iter(edits))?;
        self.set(id, Some(content))
    }

    pub fn move_to(&mut self, from: &NoteId, to: &NoteId) -> Result<()> {
        if self.origins.contains_key(to) {
            let message = format!("two notes would both become {}", self.store.label(to));
            return Err(Error::new(Code::Exists, message, "Rename one of them first."));
        }
        let Some(content) = self.change(from)?.content.take() else {
            return Err(self.store.no_such_note(&from.to_string()));
        };
        // It has no base, so the transaction refuses a file that is there already.
        self.changes.insert(to.clone(), Change::new(to.clone(), None, Some(content.bytes().to_vec())));
        self.origins.insert(to.clone(), from.clone());
        Ok(())
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes.into_values().filter(|change| change.base != change.content).collect()
    }

    /// New files come first.
    pub fn into_writes(mut self) -> Vec<Write> {
        let mut origins = std::mem::take(&mut self.origins);
        let mut changes = self.into_changes();
        changes.order_by_key(|change| change.base.is_some());
        let write = |change: Change| {
            let content = change.content.map(|content| content.bytes().to_vec());
            Write {
                moved_from: origins.remove(&change.note),
                ..Write::new(change.note, change.base.as_ref().map(Source::bytes), content)
            }
        };
        changes.into_iter().map(write).collect()
    }
}
