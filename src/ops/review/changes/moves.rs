//! The other files that a note's text may stand in: markdown of its repository that changed with it, or a link's target.

use std::collections::BTreeSet;

use crate::{
    ops::inbox::OtherFile,
    store::{
        Store,
        git::{ChangedFile, Id, Repository},
    },
    sys::{checkout::Checkout, files, log::OrLog, paths::real},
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
                .filter(|file| !is_uncommitted_skill(store, &top, file))
                .filter(|file| is_other(file) && !top.join(&file.name).is_symlink())
                .map(|changed| OtherFile { file: top.join(&changed.name), changed }),
        );
    }
    found
}

/// The text of a removed link is still in its target, so it is lost only to an agent that came by the link.
pub fn target_of_link(store: &Store, removed: &NoteId) -> Option<OtherFile> {
    let file = store.target_of_removed_link(removed)?;
    let name = store.note_at(&file).map_or_else(|| store.paths.tilde(&file).to_string(), |note| store.label(&note));
    let after = files::read_text(&file).or_log("read a link's target")?;
    Some(OtherFile { file, changed: ChangedFile { name, before: None, after, linked_to: None } })
}

/// All of such a skill or subagent is new to git, though it was reviewed long ago. So no text has just moved there.
fn is_uncommitted_skill(store: &Store, top: &std::path::Path, file: &ChangedFile) -> bool {
    file.before.is_none()
        && store.note_at(&top.join(&file.name)).is_some_and(|note| store.steering_kind(&note).is_some())
}
