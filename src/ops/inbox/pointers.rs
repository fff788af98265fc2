//! Gives the notes that a teammate's share creates their lines in the nearest index.

use itertools::Itertools;

use super::Proposal;
use crate::{
    agents::claude::load::Load,
    checks::gate::admission::{Admission, admit},
    store::{Store, Write},
    sys::error::Result,
    text::note::{MAIN_INDEX, NoteId, Source, folder, is_index, links, resolve::relative, stem},
};

fn nearest_index(store: &Store, note: &NoteId) -> Option<NoteId> {
    let folders = std::iter::successors(Some(folder(&note.path)), |dir| (!dir.is_empty()).then(|| folder(dir)));
    let mut indexes = folders.map(|dir| NoteId::new(&note.root, format!("{dir}/{MAIN_INDEX}").trim_start_matches('/')));
    indexes.find(|index| store.file(index).is_ok_and(|file| file.is_file()))
}

/// Adds the lines to the result of an index that the proposal changes anyway, and returns the writes of the others.
///
/// A line has only the note's name: an index may load at every start, and the sender's description was not reviewed.
pub(super) fn list_new_notes(store: &Store, proposal: &Proposal, results: &mut [Option<Source>]) -> Result<Vec<Write>> {
    let created =
        proposal.changes.iter().zip(&*results).filter(|(change, result)| change.base.is_none() && result.is_some());
    let notes = created.map(|(change, _)| &change.note).filter(|note| !is_index(&note.path));
    let by_index = notes.filter_map(|note| Some((nearest_index(store, note)?, note))).into_group_map();
    let mut writes = Vec::new();
    for (index, notes) in by_index {
        let at = proposal.changes.iter().position(|change| change.note == index);
        let Some(old) = at.map_or_else(|| store.read(&index).ok().flatten().map(Source::new), |at| results[at].clone())
        else {
            continue;
        };
        // The sender's own line was taken, or else declined.
        let offered = proposal.questions.iter().filter(|it| it.note == index).map(|it| it.theirs.text.as_str());
        let known = offered.chain([old.text()]).join("\n");
        let paths = notes.iter().map(|note| relative(folder(&index.path), &note.path));
        let unlisted = paths.filter(|path| !known.contains(&format!("({})", links::encode_path(path))));
        let lines = Vec::from_iter(unlisted.map(|path| links::pointer(stem(&path), &path, "")));
        let new = Source::new(old.splice(Vec::from_iter(links::append_pointers(old.text(), &lines)))?);
        let is_full = store.root(&index.root)?.is_limited_index(&index.path)
            && index.root != store.trunk().id
            && Load::of(new.text()).first_unloaded.is_some();
        if is_full || admit(&old) != Admission::Admitted || store.write_target(&index).ok().as_ref() != Some(&index) {
            continue;
        }
        match at {
            Some(at) => results[at] = Some(new),
            None => writes.push(Write::new(index, Some(old.bytes()), Some(new.bytes().to_vec()))),
        }
    }
    Ok(writes)
}
