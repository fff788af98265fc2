//! The repair for a secret in a file's name: a new name, and no copy of the old one in any link or pointer.

use std::collections::BTreeMap;

use crate::{
    checks::secrets::Masker,
    ops::{inbox::Change, notes::numbered, restructure::organise::Renaming},
    store::{Catalog, Store},
    sys::error::Result,
    text::{
        document::markdown::is_pointer,
        note::{Note, NoteId, Source, is_index, slug, stem},
    },
};

/// Renames notes on top of a proposal's other changes.
pub fn without_secrets(
    store: &Store,
    catalog: &Catalog,
    notes: &[&NoteId],
    changes: Vec<Change>,
) -> Result<Vec<Change>> {
    let mut masker = Masker::default();
    let mut moves = BTreeMap::new();
    for from in notes {
        let own = store.secrets_of([*from]);
        let is_free = |to: &NoteId| {
            store.file(to).is_ok_and(|file| file.symlink_metadata().is_err()) && moves.values().all(|other| other != to)
        };
        let to = numbered(&clean_name(from, &own)).take(10_000).find(is_free);
        if let Some(to) = to {
            store.require_as_private(from, &to)?;
            store.teach(&mut masker, [*from]);
            moves.insert((*from).clone(), to);
        }
    }
    let renaming = Renaming::new(store, catalog, &moves);
    let mut changes: BTreeMap<_, _> = changes.into_iter().map(|change| (change.note.clone(), change)).collect();
    for id in renaming.affected() {
        let base = store.open_note(id)?.source;
        let repaired = changes.remove(id).and_then(|change| change.content).unwrap_or_else(|| base.clone());
        let relinked = Note::parse(renaming.rewrite(id, &Note::parse(repaired.bytes().to_vec()))?);
        let content = without_copies(id, &relinked, &moves, &masker)?;
        let base = Some(base.bytes().to_vec());
        match moves.get(id) {
            Some(to) => {
                changes.insert(id.clone(), Change::new(id.clone(), base, None));
                changes.insert(to.clone(), Change::new(to.clone(), None, Some(content)));
            }
            None => {
                changes.insert(id.clone(), Change::new(id.clone(), base, Some(content)));
            }
        }
    }
    Ok(changes.into_values().collect())
}

fn clean_name(note: &NoteId, masker: &Masker) -> NoteId {
    let clean = |part: &str| match masker.strip(part) {
        stripped if stripped == part => stripped,
        stripped => Some(slug(&stripped)).filter(|name| !name.is_empty()).unwrap_or("note".into()),
    };
    let folders = note.path.split('/').take(note.path.matches('/').count());
    let parts: Vec<_> = folders.chain([stem(&note.path)]).map(clean).collect();
    NoteId::new(&note.root, parts.join("/") + ".md")
}

/// The note without the old names, and without the secret in its description or its pointers. Its body keeps it.
fn without_copies(id: &NoteId, note: &Note, moves: &BTreeMap<NoteId, NoteId>, masker: &Masker) -> Result<Vec<u8>> {
    let source: &Source = &note.source;
    let mut text = String::new();
    let mut start = 0;
    for line in source.text().split_inclusive('\n') {
        let is_own_summary = start < note.frontmatter.end && moves.contains_key(id) && line.starts_with("description:");
        start += line.len();
        let mut line = line.to_owned();
        for (from, to) in moves.iter().filter(|(from, _)| is_index(&id.path) || stem(&from.path).contains('-')) {
            line = line.replace(stem(&from.path), stem(&to.path));
        }
        let points_there = is_pointer(&line) && moves.values().any(|to| line.contains(stem(&to.path)));
        // With no copy in the body, the description is the only one, and stays.
        let is_copy = is_own_summary && !masker.find(note.body()).is_empty();
        text += &if points_there || is_copy { masker.describe(&line) } else { line };
    }
    source.rewrite(&text)
}
