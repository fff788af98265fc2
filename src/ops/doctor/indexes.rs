//! Checks that each note can be reached: from an index, within what is loaded of it, or by any link.

use super::{
    Expectations, Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    agents::claude::load::Load,
    ops::restructure::wash::index::{Indexes, wants_pointer},
    store::{Catalog, Store},
    sys::display::count,
    text::note::{Note, NoteId, file_name, is_in_archive},
};

pub fn load_limit(store: &Store, id: &NoteId, note: &Note, collector: &mut Collector) {
    if store.root(&id.root).is_ok_and(|root| root.is_limited_index(&id.path))
        && let Load { first_unloaded: Some(line), unloaded_lines, .. } = Load::of(note.text())
    {
        let message = format!("nothing from here on is loaded: {}", count(unloaded_lines, "line"));
        collector.add(Finding::warn(Topic::LoadLimit, id, line, message).with_repair(Repair::new(
            id,
            "move detail into notes of its own",
            Action::Relieve,
        )));
    }
}

pub fn check(store: &Store, catalog: &Catalog, expected: &dyn Fn(&NoteId) -> Expectations, collector: &mut Collector) {
    let is_memory = |id: &NoteId| {
        expected(id).is_conventional && !matches!(file_name(&id.path), "README.md" | "CLAUDE.md" | "AGENTS.md")
    };
    for (index, unlisted) in Indexes::new(store, catalog).unlisted {
        for entry in unlisted.into_iter().filter(|entry| is_memory(&entry.id)) {
            let repair = Repair::new(index, format!("add its line to {}", index.path), Action::Point(entry.id.clone()));
            let finding = Finding::warn(Topic::Index, &entry.id, 1, format!("{} has no line for it", index.path));
            let finding = finding.with_crowd(index.to_string(), format!("notes have no line in {}", index.path));
            collector.add(finding.minor_if(is_in_archive(&entry.id.path)).with_repair(repair));
        }
    }
    let superseded = catalog.superseded();
    for entry in catalog
        .notes
        .iter()
        .filter(|entry| is_memory(&entry.id) && wants_pointer(entry) && !superseded.contains(&entry.id))
    {
        if catalog.backlinks(&entry.id).next().is_none() {
            let finding = Finding::warn(Topic::Orphans, &entry.id, 1, "nothing links to it");
            collector.add(finding.minor_if(expected(&entry.id).is_agents_own));
        }
    }
}
