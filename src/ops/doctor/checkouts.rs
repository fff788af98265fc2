//! Which checkout a note speaks of.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use crate::{
    store::{COMMITTED_MEMORY, Store},
    text::note::{Link, LinkKind, NoteId, folder, is_markdown, resolve::join},
};

pub struct Checkouts<'a> {
    store: &'a Store,
    /// By each name that the project goes by, in small letters.
    by_project: BTreeMap<String, PathBuf>,
    /// For each folder that was asked about, whether it is in a sparse checkout.
    are_sparse: Mutex<BTreeMap<PathBuf, bool>>,
}

impl<'a> Checkouts<'a> {
    pub fn new(store: &'a Store) -> Self {
        let projects = &store.projects;
        let tops = projects.open.iter().map(|project| (project, project.working_folder()));
        let mut by_project = BTreeMap::new();
        for (project, top) in tops.chain([(&projects.working, projects.checkout.top.clone())]) {
            if top.is_dir() && !store.paths.home.starts_with(&top) {
                for name in project.folder_keys().chain([project.id.to_lowercase()]) {
                    by_project.insert(name, top.clone());
                }
            }
        }
        Self { store, by_project, are_sparse: Mutex::default() }
    }

    /// A file in a worktree speaks of that worktree, and any other note of its project's checkout.
    pub fn top_of(&self, note: &NoteId) -> Option<&Path> {
        let root = self.store.root(&note.root).ok()?;
        let project = root.project_of(&note.path)?;
        root.applies_in.as_deref().or_else(|| Some(self.by_project.get(&project.to_lowercase())?))
    }

    /// Whether a link leads to a file of the note's checkout, or to one that git keeps on its maker's machine.
    pub fn has_target(&self, note: &NoteId, link: &Link) -> bool {
        let Some(top) = self.top_of(note).filter(|_| link.kind == LinkKind::Path) else { return false };
        let paths: Vec<_> = self.bases_of(note).iter().filter_map(|base| join(base, &link.target)).collect();
        let is_of_one_machine = |path: &String| !is_markdown(path) && self.store.git_ignores(&top.join(path));
        paths.iter().any(|path| self.has_file(top, &top.join(path))) || paths.first().is_some_and(is_of_one_machine)
    }

    /// Whether a file that is named from a folder is there, or would be in a whole checkout.
    pub fn has_file(&self, from: &Path, file: &Path) -> bool {
        let is_sparse = || {
            let mut known = self.are_sparse.lock().unwrap_or_else(PoisonError::into_inner);
            *known.entry(from.to_owned()).or_insert_with(|| self.store.is_in_sparse_checkout(from))
        };
        file.exists() || is_sparse() && self.store.is_outside_sparse_checkout(file)
    }

    /// The folders, named from the top, that the note's relative paths may start in. The nearest comes first.
    pub fn bases_of(&self, note: &NoteId) -> Vec<String> {
        let own = || {
            let dir = self.store.root(&note.root).ok()?.dir.strip_prefix(self.top_of(note)?).ok()?;
            Some(dir.join(folder(&note.path)))
        };
        match own() {
            Some(own) => own.ancestors().map(|dir| dir.to_string_lossy().trim_end_matches('/').to_owned()).collect(),
            // Memory is often kept in the repository, and linked or copied to where the agent looks for it.
            None => vec![String::new(), COMMITTED_MEMORY.into()],
        }
    }
}
