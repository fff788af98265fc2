//! Makes one note of an instruction file that has several names, through links to it or to its folder.

use std::{collections::HashSet, path::PathBuf};

use rayon::prelude::*;

use crate::{
    store::{Root, Scope, corpus},
    sys::paths::real,
};

/// The first root that has the file keeps it, under its real name if it has that. Returns each instruction file's
/// real path, with the position of its root.
pub fn settle(roots: &mut [Root]) -> Vec<(usize, PathBuf)> {
    let notes_of = |root: &Root| if root.kind.holds_instructions() { corpus::walk(root).notes } else { Vec::new() };
    let listed: Vec<_> = roots.par_iter().map(notes_of).collect();
    let mut taken = HashSet::new();
    let mut files = Vec::new();
    for (at, mut notes) in listed.into_iter().enumerate() {
        notes.sort_by(|a, b| (a.is_link, &a.path).cmp(&(b.is_link, &b.path)));
        for note in notes {
            let named = roots[at].dir.join(&note.path);
            let file = if note.is_link { real(&named) } else { named };
            let holds_it = |root: &Root| {
                root.scope == Scope::Whole
                    && root.note_at(&file).is_some_and(|note| corpus::exclusion(root, &note.path).is_none())
            };
            if note.is_link && roots.iter().any(holds_it) || !taken.insert(file.clone()) {
                roots[at].other_names.push(note.path);
                continue;
            }
            if note.is_link {
                roots[at].link_targets.push((file.clone(), note.path));
            }
            files.push((at, file));
        }
    }
    files
}
