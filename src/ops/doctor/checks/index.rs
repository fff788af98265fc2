//! Notes of memory that no index points to.

use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::text::note::{is_in_archive, resolve::relative};

pub const CHECK: Check = Check {
    id: "index",
    title: "Not in an index",
    finds: "A note that no index lists",
    why: "An agent learns of a note from its line in the index.",
    repair: Some("Adds its line"),
    reasons: &[Minor::History],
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
        let repair = Repair::new(index, format!("add its line to {}", index.path), Action::AddToIndex((*id).clone()));
        let finding = Finding::warn(id, 1, format!("{} has no line for it", index.path));
        let finding = finding.with_group(index.to_string(), format!("notes have no line in {}", index.path));
        out.add(finding.minor_if(is_in_archive(&id.path), Minor::History).with_repair(repair));
    }
}

/// The words of an index that could be a file's path. An agent finds a note by its path as well as by a link.
fn plain_paths(store: &Store, index: &NoteId) -> HashSet<String> {
    let Ok(note) = store.open_note(index) else { return HashSet::new() };
    let words = note.text().split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.')).map(str::to_owned).collect()
}
