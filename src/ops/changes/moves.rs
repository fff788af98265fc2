//! The files outside the roots that a note's text may have moved to: markdown of its repository that changed with it.

use std::collections::BTreeSet;

use crate::{
    ops::inbox::OtherFile,
    store::{
        Store,
        git::{ChangedFile, Id, Repository},
    },
    sys::{checkout::Checkout, log::OrLog, paths::real},
    text::note::NoteId,
};

/// `losing` holds each note that lost something and, if git changed it, the commit that it was in before. The
/// `changed` notes are looked in anyway, and are left out.
pub fn other_files<'a>(
    store: &Store,
    losing: impl Iterator<Item = (&'a NoteId, Option<Id>)>,
    changed: &[&NoteId],
) -> Vec<OtherFile> {
    let mut checkouts = BTreeSet::new();
    for (note, since) in BTreeSet::from_iter(losing) {
        let Ok(file) = store.file(note).map(|file| real(&file)) else { continue };
        let checkout = Checkout::around(file.parent().unwrap_or(&file));
        // A repository of dotfiles would mean walking the whole home.
        if !store.paths.home.starts_with(&checkout.top) {
            checkouts.insert((checkout.top, since));
        }
    }
    let mut found = Vec::new();
    for (top, since) in checkouts {
        // Text that cannot be followed to another file counts as lost, which is the safe side.
        let Some(git) = Repository::open(&top).or_log("open a repository").flatten() else { continue };
        let changes = git.changed_markdown(&store.paths, since, &|_| false).or_log("list the changed markdown");
        let is_other =
            |file: &ChangedFile| store.note_at(&top.join(&file.name)).is_none_or(|note| !changed.contains(&&note));
        let files = changes.unwrap_or_default().files.into_iter();
        found.extend(
            files
                .filter(|file| is_other(file) && !top.join(&file.name).is_symlink())
                .map(|changed| OtherFile { file: top.join(&changed.name), changed }),
        );
    }
    found
}
