//! The files outside the roots that a note's text may have moved to: markdown of its repository that changed with it.

use std::collections::BTreeMap;

use git2::Oid;

use crate::{
    store::{
        Store,
        commits::{Commits, OtherFile},
    },
    sys::{checkout::Checkout, paths::real},
    text::note::NoteId,
};

/// `losing` holds each note that lost something and, if git changed it, the commit that it was in before. The
/// `changed` notes are looked in anyway, and are left out.
pub fn other_files<'a>(
    store: &Store,
    losing: impl Iterator<Item = (&'a NoteId, Option<Oid>)>,
    changed: &[&NoteId],
) -> Vec<OtherFile> {
    let mut checkouts = BTreeMap::new();
    for (note, since) in losing {
        let Ok(file) = store.file(note).map(|file| real(&file)) else { continue };
        let checkout = Checkout::around(file.parent().unwrap_or(&file));
        // A repository of dotfiles would mean walking the whole home.
        if !store.paths.home.starts_with(&checkout.top) {
            checkouts.insert((checkout.top.clone(), since), checkout);
        }
    }
    let mut found = Vec::new();
    for ((top, since), checkout) in checkouts {
        let files = Commits::of(&checkout).map(|commits| commits.changed_markdown(since)).unwrap_or_default();
        let is_other =
            |file: &OtherFile| store.note_at(&top.join(&file.name)).is_none_or(|note| !changed.contains(&&note));
        found.extend(files.into_iter().filter(is_other));
    }
    found
}
