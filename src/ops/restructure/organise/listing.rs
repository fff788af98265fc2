//! Gives one note its line in the index that is nearest to it.

use super::Drafts;
use crate::{
    agents::claude::load::Load,
    ops::restructure::wash::index::{Indexes, pointer_to},
    store::{Catalog, Store, Transaction, history::OperationKind},
    sys::error::{Code, Error, Result},
    text::note::{NoteId, links},
};

/// Returns the index.
pub fn list(store: &Store, catalog: &Catalog, note: &NoteId) -> Result<NoteId> {
    let (indexes, name) = (Indexes::new(store, catalog), store.label(note));
    let refusal = |why: String, hint: &str| Error::new(Code::Invalid, why, hint);
    let found =
        indexes.unlisted.iter().find_map(|(index, all)| Some((*index, *all.iter().find(|one| one.id == *note)?)));
    let (index, entry) = found.ok_or_else(|| {
        refusal(
            format!("no index lacks a line for {name}"),
            "Name its path in a file that loads, or slim an index that is cut.",
        )
    })?;
    let line = pointer_to(store, index, entry, &note.path)
        .ok_or_else(|| refusal("the note's file name holds a secret".into(), "Rename it first."))?;
    let mut drafts = Drafts::new(store);
    let edit = links::append_pointers(drafts.open(index)?.text(), &[line]);
    drafts.edit(index, edit)?;
    if indexes.is_limited(index) && Load::of(drafts.open(index)?.text()).first_unloaded.is_some() {
        let why = format!("{} is full, so a line of it would not be loaded", store.label(index));
        return Err(refusal(why, "Slim it first, or run `brain doctor --fix`."));
    }
    store.commit(Transaction::new(OperationKind::Edit, format!("List {name} in its index"), drafts.into_writes()))?;
    Ok(index.clone())
}
