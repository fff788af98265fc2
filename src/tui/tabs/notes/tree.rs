//! The rows of the note tree.

use std::collections::HashMap;

use crate::{text::note::NoteId, tui::snapshot::Snapshot};

/// In a root with more notes than this, folders start folded.
const OPEN_UP_TO: usize = 60;

#[derive(Debug, Clone)]
pub struct TreeRow {
    /// A root has an empty path.
    pub id: NoteId,
    pub depth: usize,
    pub folder: Option<Folder>,
}

#[derive(Debug, Clone, Copy)]
pub struct Folder {
    pub is_open: bool,
    pub notes: usize,
}

/// `opened` holds the folders that the person has opened or folded.
pub fn rows(snapshot: &Snapshot, opened: &HashMap<NoteId, bool>) -> Vec<TreeRow> {
    let mut rows = Vec::new();
    for notes in snapshot.catalog.notes.chunk_by(|a, b| a.id.root == b.id.root) {
        let ids: Vec<_> = notes.iter().map(|entry| &entry.id).filter(|id| snapshot.shows(id)).collect();
        if ids.is_empty() {
            continue;
        }
        let builder = TreeBuilder { opened, opens_folders: ids.len() <= OPEN_UP_TO };
        builder.folder(&mut rows, NoteId::new(&ids[0].root, ""), 0, &ids);
    }
    rows
}

struct TreeBuilder<'a> {
    opened: &'a HashMap<NoteId, bool>,
    opens_folders: bool,
}

impl TreeBuilder<'_> {
    /// `notes` is sorted by path, so each subfolder's notes are together.
    fn folder(&self, rows: &mut Vec<TreeRow>, id: NoteId, depth: usize, notes: &[&NoteId]) {
        let is_open = self.opened.get(&id).copied().unwrap_or(depth == 0 || self.opens_folders);
        let skip = id.path.len() + usize::from(depth > 0);
        rows.push(TreeRow { id, depth, folder: Some(Folder { is_open, notes: notes.len() }) });
        if !is_open {
            return;
        }
        let subfolder = |note: &'_ NoteId| note.path[skip..].find('/').map(|at| skip + at);
        let together = |a: &&NoteId, b: &&NoteId| subfolder(a).is_some_and(|end| b.path.starts_with(&a.path[..=end]));
        let mut files = Vec::new();
        for group in notes.chunk_by(together) {
            match subfolder(group[0]) {
                Some(end) => self.folder(rows, NoteId::new(&group[0].root, &group[0].path[..end]), depth + 1, group),
                None => files.push(TreeRow { id: group[0].clone(), depth: depth + 1, folder: None }),
            }
        }
        rows.append(&mut files);
    }
}
