//! The other files that a note's text may stand in: markdown of its repository that changed with it, a note that
//! was kept first, or a link's target.

use std::{collections::BTreeSet, path::Path};

use super::steering;
use crate::{
    ops::inbox::{Change, OtherFile, text_of},
    store::{
        Store,
        git::{ChangedFile, Id, Repository},
        history::Version,
    },
    sys::{checkout::Checkout, files, log::OrLog, paths::real},
    text::note::{NoteId, Source, file_name, links},
};

/// `losing` holds each note that lost something and, if git changed it, the commit that it was in before. The
/// `changed` notes are looked in anyway, and are left out.
pub fn other_files<'a>(
    store: &Store,
    losing: impl Iterator<Item = (&'a NoteId, Option<Id>)>,
    changed: &[&Change],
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
        let is_other = |file: &ChangedFile| {
            store.note_at(&top.join(&file.name)).is_none_or(|note| changed.iter().all(|it| it.note != note))
        };
        let files = changes.unwrap_or_default().files.into_iter();
        found.extend(
            files
                .filter(|file| is_other(file) && !top.join(&file.name).is_symlink())
                .map(|changed| OtherFile { file: top.join(&changed.name), changed }),
        );
    }
    for OtherFile { file, changed: ChangedFile { before, after, .. } } in &mut found {
        if before.is_none() && was_reviewed(store, file, changed) {
            before.clone_from(after);
        }
    }
    found
}

/// All of a file that git does not know is new to it. But if agents got that file at the last review, as a skill or
/// subagent or through an import, no text has just moved there.
fn was_reviewed(store: &Store, file: &Path, changed: &[&Change]) -> bool {
    let mut old_imports = changed.iter().flat_map(|change| links::imports(text_of(&change.base), 0));
    store.note_at(file).is_some_and(|note| store.steering_kind(&note).is_some())
        || old_imports.any(|import| file.ends_with(file_name(&import.target)))
}

/// A note that the person has kept, from the version before that. What moved there has still moved.
pub fn kept_note(store: &Store, note: &NoteId, before: Option<Version>) -> Option<OtherFile> {
    let text = |bytes| Source::new(bytes).into_text();
    let before = before.map(|version| store.objects.get(version.sha256).map(text)).transpose().ok()?;
    let after = Some(text(store.read(note).ok()??));
    let changed = ChangedFile { name: store.label(note), before, after, linked_to: None };
    Some(OtherFile { file: real(&store.file(note).ok()?), changed })
}

/// The text of a removed link is still in its target, so it is lost only to an agent that came by the link.
/// `None` for a skill or the like that some agent found only there.
pub fn target_of_link(store: &Store, removed: &NoteId) -> Option<OtherFile> {
    let file = store.target_of_removed_link(removed)?;
    let at_target = store.note_at(&file).map(|note| steering::finders(store, &note)).unwrap_or_default();
    if steering::finders(store, removed).iter().any(|agent| at_target.iter().all(|other| other.id != agent.id)) {
        return None;
    }
    let name = store.note_at(&file).map_or_else(|| store.paths.tilde(&file).to_string(), |note| store.label(&note));
    let after = files::read_text(&file).or_log("read a link's target")?;
    Some(OtherFile { file, changed: ChangedFile { name, before: None, after, linked_to: None } })
}
