//! Gives one note its line in the index that is nearest to it.

use super::Drafts;
use crate::{
    agents::claude::load::Load,
    ops::restructure::wash::index::{Indexes, pointer_to},
    store::{Catalog, Store, Transaction, history::OperationKind},
    sys::error::{Code, Error, Result},
    text::note::{MAIN_INDEX, NoteId, links},
};

/// Returns the index. A folder of memory that has none gets one.
pub fn list(store: &Store, catalog: &Catalog, note: &NoteId) -> Result<NoteId> {
    let (indexes, name) = (Indexes::new(store, catalog), store.label(note));
    let refusal = |why: String, hint: &str| Error::new(Code::Invalid, why, hint);
    let (root, entry) = (store.root(&note.root)?, catalog.get(note).ok_or_else(|| store.no_such_note(&name))?);
    let nearest = indexes.unlisted.iter().find(|(_, unlisted)| unlisted.iter().any(|one| one.id == *note));
    let main = root.note(MAIN_INDEX);
    let first = Some(&main).filter(|main| store.has_conventions(root) && catalog.get(main).is_none());
    let index = nearest.map(|(index, _)| *index).or(first).ok_or_else(|| {
        let hint = "Name its path in a file that loads, or slim an index that is cut.";
        refusal(format!("no index lacks a line for {name}"), hint)
    })?;
    let line = pointer_to(store, index, entry, &note.path)
        .ok_or_else(|| refusal("the note's file name holds a secret".into(), "Rename it first."))?;
    let mut drafts = Drafts::new(store);
    let edit = links::append_pointers(drafts.open(index)?.text(), &[line]);
    drafts.edit(index, edit)?;
    if indexes.is_limited(index) && Load::of(drafts.open(index)?.text()).first_unloaded.is_some() {
        let why = format!("{} is full, so a line of it would not be loaded", store.label(index));
        return Err(refusal(why, "Slim it first, or run `brain doctor --fix load-limit`."));
    }
    store.commit(Transaction::new(OperationKind::Edit, format!("List {name} in its index"), drafts.into_writes()))?;
    Ok(index.clone())
}
