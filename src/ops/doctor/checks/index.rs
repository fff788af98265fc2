//! Notes of memory that no index points to.

use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::text::note::{NoteType, is_in_archive, resolve::relative};

pub const CHECK: Check = Check {
    id: "index",
    title: "Not in an index",
    finds: "A note that no index lists",
    why: "An agent learns of a note from its line in the index.",
    repair: Some("Adds its line. For an agent's note on the state of a project, that is suggested."),
    reasons: &[Minor::History, Minor::AgentsOwnForm],
    needs: Some(Need::MemoryLayout),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Archive],
    ..Check::DEFAULT
};

fn check(input: &CatalogInput, out: &mut Outcome) {
    let mut paths_in = HashMap::new();
    for (id, index) in input.unlisted.iter().filter(|(id, _)| input.is_memory(id)) {
        let path = relative(folder(&index.path), &id.path);
        if paths_in.entry(*index).or_insert_with(|| plain_paths(input.store, index)).contains(&path) {
            continue;
        }
        let is_agents = input.store.root(&id.root).is_ok_and(is_kept_by_agent);
        let kind = input.catalog.get(id).and_then(|entry| entry.meta.kind);
        let is_past =
            is_in_archive(&id.path) || input.superseded.contains(id) || is_agents && exceptions::is_record(&id.path);
        // A note on a project is left out of the index once its work is done, and one with no type is often a tool's dump.
        let is_sure = !is_agents || kind.is_some_and(|kind| kind != NoteType::Project);
        let repair = Repair::new(index, format!("add its line to {}", index.path), Action::AddToIndex((*id).clone()));
        let finding = Finding::warn(id, 1, format!("{} has no line for it", index.path));
        let finding = finding.with_group(index.to_string(), format!("notes have no line in {}", index.path));
        let finding =
            finding.minor_if(is_past, Minor::History).minor_if(is_agents && kind.is_none(), Minor::AgentsOwnForm);
        out.add(finding.with_repair(repair.sure_if(is_sure)));
    }
}

/// The words of an index that could be a file's path. An agent finds a note by its path as well as by a link.
fn plain_paths(store: &Store, index: &NoteId) -> HashSet<String> {
    let Ok(note) = store.open_note(index) else { return HashSet::new() };
    let words = note.text().split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.')).map(str::to_owned).collect()
}
