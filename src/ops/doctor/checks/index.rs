//! Notes of memory that no index points to.

use std::collections::HashSet;

use itertools::Itertools;

use super::prelude::*;
use crate::{
    agents::claude::load::Load,
    text::note::{NoteType, is_in_archive, resolve::relative},
};

pub const CHECK: Check = Check {
    id: "index",
    title: "Not in an index",
    finds: "A note that no index lists",
    why: "An agent learns of a note from its line in the index.",
    repair: Some(
        "Adds its line. In a full index, or for an agent's note on the state of a project, that is suggested.",
    ),
    reasons: &[Minor::History, Minor::AgentsOwnForm],
    needs: Some(Need::MemoryLayout),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Archive],
    ..Check::DEFAULT
};

/// The length of a line of an index, in characters.
const USUAL_LINE: usize = 150;

fn check(input: &CatalogInput, out: &mut Outcome) {
    let unlisted = input.unlisted.iter().filter(|(id, _)| input.is_memory(id));
    for (index, ids) in unlisted.map(|(id, index)| (*index, *id)).into_group_map() {
        let note = input.store.open_note(index).ok();
        let text = note.as_ref().map_or("", Note::text);
        let paths = plain_paths(text);
        let ids = ids.into_iter().filter(|id| !paths.contains(&*relative(folder(&index.path), &id.path))).collect_vec();
        // In a full index, new lines push others out.
        let has_room = !input.store.root(&index.root).is_ok_and(|root| root.is_limited_index(&index.path))
            || Load::of(&(text.to_owned() + &format!("{:-<USUAL_LINE$}\n", "- x").repeat(ids.len())))
                .first_unloaded
                .is_none();
        out.findings.extend(ids.into_iter().map(|id| finding(input, id, index, has_room)));
    }
}

fn finding(input: &CatalogInput, id: &NoteId, index: &NoteId, has_room: bool) -> Finding {
    let is_agents = input.store.root(&id.root).is_ok_and(is_kept_by_agent);
    let kind = input.catalog.get(id).and_then(|entry| entry.meta.kind);
    let is_past =
        is_in_archive(&id.path) || input.superseded.contains(id) || is_agents && exceptions::is_record(&id.path);
    // A note on a project is left out of the index once its work is done, and one with no type is often a tool's dump.
    let is_sure = has_room && (!is_agents || kind.is_some_and(|kind| kind != NoteType::Project));
    let repair = Repair::new(index, format!("add its line to {}", index.path), Action::AddToIndex(id.clone()));
    let finding = Finding::warn(id, 1, format!("{} has no line for it", index.path));
    let finding = finding.with_group(index.to_string(), format!("notes have no line in {}", index.path));
    let finding = finding.minor_if(is_past, Minor::History).minor_if(is_agents && kind.is_none(), Minor::AgentsOwnForm);
    finding.with_repair(repair.sure_if(is_sure))
}

/// The words of an index that could be a file's path. An agent finds a note by its path as well as by a link.
fn plain_paths(index: &str) -> HashSet<&str> {
    let words = index.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    words.map(|word| word.trim_end_matches('.')).filter(|word| word.contains('.')).collect()
}
