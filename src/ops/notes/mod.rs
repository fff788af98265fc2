//! What a person does to notes directly. Each is applied at once, through the transaction, and can be undone.
//!
//! `read` lists and shows notes, and `roots` their folders. `remember` and `edit` create and change. `trunk` makes
//! the trunk from the skeleton, and `demo` fills it with samples. This file holds what they share: choosing a free name.

pub mod demo;
pub mod edit;
pub mod projects;
pub mod read;
pub mod remember;
pub mod roots;
pub mod trunk;

use serde::Serialize;

use crate::{
    store::{Store, corpus, history::OperationId},
    sys::error::{Code, Error, Result},
    text::note::{NoteId, without_ending},
};

#[derive(Debug, Serialize)]
pub struct Written {
    /// `None` if there was nothing to change.
    pub operation: Option<OperationId>,
    #[serde(flatten)]
    pub note: NoteId,
}

/// Refuses a place where a file would not count as a note.
pub fn require_in_corpus(store: &Store, note: &NoteId) -> Result<()> {
    store.file(note)?;
    let Some(why) = corpus::exclusion(store.root(&note.root)?, &note.path) else { return Ok(()) };
    Err(Error::new(Code::Invalid, format!("{} would be no note: {why}", note.path), "Choose another place."))
}

/// `base.md`, then `base-2.md` and so on.
pub fn numbered(base: &NoteId) -> impl Iterator<Item = NoteId> {
    let stem = without_ending(base.path.strip_suffix(".mdc").unwrap_or(&base.path)).to_owned();
    let ending = if base.path.ends_with(".mdc") { "mdc" } else { "md" };
    let root = base.root.clone();
    std::iter::once(base.clone())
        .chain((2..).map(move |number| NoteId::new(&root, format!("{stem}-{number}.{ending}"))))
}

/// The first of those names that no file has, and that is not spoken for. `None` if the store can place none of them.
pub fn free_name_except(store: &Store, base: &NoteId, is_taken: impl Fn(&NoteId) -> bool) -> Option<NoteId> {
    let is_free = |note: &NoteId| store.file(note).is_ok_and(|file| file.symlink_metadata().is_err());
    numbered(base).take(10_000).find(|note| is_free(note) && !is_taken(note))
}

/// The first of those names that nothing has yet.
pub fn free_name(store: &Store, base: &NoteId) -> NoteId {
    let is_taken = |note: &NoteId| store.file(note).is_ok_and(|file| file.symlink_metadata().is_ok());
    numbered(base).find(|note| !is_taken(note)).unwrap_or_else(|| base.clone())
}
