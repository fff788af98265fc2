//! Instruction files that a tool writes. It would undo a repair, which belongs in what the file is made from.

use std::path::Path;

use crate::{
    agents::{AGENTS, is_agents_file},
    ops::restructure::promote::is_generated,
    store::{RootKind, Store},
    text::note::{Note, NoteId, file_name},
};

/// The folders from which rulesync, Ruler and ai-rulez write every agent's files.
const SOURCES: [&str; 3] = [".rulesync", ".ruler", ".ai-rulez"];

/// Why the agents' files of a checkout are not to be edited, if a tool writes them.
pub fn in_checkout(top: &Path) -> Option<String> {
    let source = SOURCES.iter().find(|name| top.join(name).is_dir())?;
    Some(format!("a tool writes the agents' files from {source}/; mend it there"))
}

/// The same for one note, which may also say so itself.
pub fn in_note(store: &Store, id: &NoteId, note: &Note) -> Option<String> {
    let root = store.root(&id.root).ok().filter(|root| root.kind == RootKind::Instructions)?;
    if is_generated(note.body()) {
        return Some(format!("{} says that it is generated; mend what it is made from", id.path));
    }
    let is_agents = is_agents_file(file_name(&id.path))
        || AGENTS.iter().any(|agent| {
            agent.in_projects.files.contains(&id.path.as_str())
                || agent.in_projects.rules.iter().any(|rules| id.path.contains(rules))
        });
    let is_source = SOURCES.iter().any(|source| Path::new(&id.path).starts_with(source));
    (is_agents && !is_source).then(|| in_checkout(&root.dir))?
}
