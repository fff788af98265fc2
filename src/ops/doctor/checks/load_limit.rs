//! Text that an agent's size limit keeps it from loading.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::{
    agents::{AGENTS, claude::load::Load},
    ops::context,
    store::Project,
    sys::parallel::InParallel,
};

pub const CHECK: Check = Check {
    id: "load-limit",
    title: "Past the load limit",
    finds: "A file that an agent's limit cuts",
    why: "An agent never sees what is past its limit, and says little or nothing of it. `brain context` shows the \
        cut.",
    repair: Some("For `MEMORY.md`, suggests moving detail into notes"),
    runs: &[Run::Note(check_index), Run::Setup(check_instructions)],
    ways_out: &[WayOut::Slim],
    ..Check::DEFAULT
};

/// Claude Code's limit on an index.
fn check_index(NoteInput { id, note, root, .. }: &NoteInput, out: &mut Outcome) {
    if root.is_limited_index(&id.path)
        && let Load { first_unloaded: Some(line), unloaded_lines, .. } = Load::of(note.text())
    {
        let message = format!("nothing from here on is loaded: {}", count(unloaded_lines, "line"));
        let repair = Repair::new(id, "move detail into notes of its own", Action::ShortenIndex).sure_if(false);
        out.add(Finding::warn(id, line, message).with_repair(repair));
    }
}

/// The limits that other agents put on all of a project's instructions together.
fn check_instructions(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    if !store.discovers {
        return;
    }
    let has_files = |project: &&Project| {
        store.roots.iter().any(|root| root.applies_in.is_some() && root.project.as_ref() == Some(&project.id))
    };
    let folders: Vec<_> =
        store.projects.open.iter().filter(has_files).map(|project| store.folder_of(project)).collect();
    let in_folder = |dir: &std::path::PathBuf| {
        let others = AGENTS.iter().filter(|agent| agent.has_size_limit && agent.is_in_use(&store.paths));
        let files = others.flat_map(|agent| context::at_start(store, dir, agent).files);
        Vec::from_iter(files.filter(|file| file.cut.is_some()))
    };
    let cut: BTreeMap<_, _> =
        folders.iter().par_flat_map(in_folder).into_iter().map(|file| (file.real.clone(), file)).collect();
    for (path, file) in cut {
        let (Some(note), Some(cut), Some(line)) = (store.note_at(&path), &file.cut, file.cut_at_line()) else {
            continue;
        };
        if store.require_writable(&note).is_ok() {
            let lost = count(file.text[cut.span.clone()].lines().count(), "line");
            out.add(Finding::warn(&note, line, format!("{}, so it misses {lost} from here on", cut.limit)));
        }
    }
}
