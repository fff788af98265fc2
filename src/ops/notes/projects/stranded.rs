//! The projects whose folder is gone, with what they left behind and where each likely went.

use std::path::PathBuf;

use serde::Serialize;

use crate::{
    store::{Catalog, Likeness, Project, Store, history::same_content},
    sys::{display::count, files, log::OrLog},
};

/// How many of the folders beside the old one are asked whether they are the same repository.
const MAX_NEIGHBOURS: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Stranded {
    pub id: String,
    pub path: PathBuf,
    pub notes: usize,
    /// The changes to its instruction files that waited for review.
    pub changes: usize,
    pub suggestion: Option<PathBuf>,
}

impl Stranded {
    /// `12 notes and 1 change`
    pub fn what_is_left(&self) -> String {
        match (self.notes, self.changes) {
            (0, 0) => "its memory's history".into(),
            (0, changes) => count(changes, "change"),
            (notes, 0) => count(notes, "note"),
            (notes, changes) => format!("{} and {}", count(notes, "note"), count(changes, "change")),
        }
    }
}

pub fn stranded(store: &Store, catalog: &Catalog) -> Vec<Stranded> {
    let (gone, there): (Vec<_>, Vec<_>) = store.projects.open.iter().partition(|project| project.is_gone);
    if gone.is_empty() {
        return Vec::new();
    }
    let in_roots = catalog.notes.chunk_by(|a, b| a.id.root == b.id.root);
    let in_roots: Vec<_> = in_roots.filter_map(|notes| Some((store.root(&notes[0].id.root).ok()?, notes))).collect();
    let trunk_folders = files::names_in(&store.trunk().dir.join("projects"));
    let closed = store.instruction_roots_by_folder();
    let mut found = Vec::new();
    for project in gone {
        let is_own = |id: &Option<String>| id.as_ref() == Some(&project.id);
        let mut notes = in_roots.iter().filter(|(root, _)| is_own(&root.project)).map(|(_, notes)| notes.len()).sum();
        let (mut changes, mut is_offline) = (0, false);
        if !store.projects.choices.is_attached(project) {
            let is_left =
                |name: &&String| project.owns_folder(name) && there.iter().all(|other| !other.owns_folder(name));
            for folder in trunk_folders.iter().filter(is_left) {
                notes += catalog
                    .notes
                    .iter()
                    .filter(|entry| store.project_of(&entry.id) == Some(folder) && entry.id.root == store.trunk().id)
                    .count();
            }
            for (_, root) in closed.iter().filter(|(dir, _)| dir.starts_with(&project.path)) {
                let tracked = store.tracked_in(root).or_log("read a baseline").unwrap_or_default();
                changes += tracked.values().filter(|note| !same_content(note.reviewed, note.seen)).count();
            }
            is_offline = store.roots.iter().any(|root| is_own(&root.project) && !root.is_online());
        }
        if notes + changes > 0 || is_offline {
            let elsewhere: Vec<_> = there.iter().copied().filter(|other| other.path != project.place()).collect();
            let suggestion = likely_place(project, &elsewhere).filter(|dir| dir != project.place());
            found.push(Stranded { id: project.id.clone(), path: project.path.clone(), notes, changes, suggestion });
        }
    }
    found
}

/// The repository with its remote and first commit: among the projects, or else beside where it was. If those were
/// never read, the one project that has its name.
fn likely_place(project: &Project, others: &[&Project]) -> Option<PathBuf> {
    if !project.repository.has_evidence() {
        let namesakes: Vec<_> = others.iter().filter(|other| other.name == project.name).collect();
        return if let [only] = namesakes[..] { Some(only.working_folder()) } else { None };
    }
    let is_like = |other: &&&Project| other.likeness(&project.repository) != Likeness::Different;
    let mut candidates: Vec<_> = others.iter().filter(is_like).map(|other| other.path.clone()).collect();
    if let Some(parent) = project.path.parent() {
        let beside = files::names_in(parent).into_iter().map(|name| parent.join(name));
        let unknown = beside.filter(|dir| dir.join(".git").is_dir() && others.iter().all(|other| other.path != *dir));
        candidates.extend(unknown.take(MAX_NEIGHBOURS));
    }
    // Of two that are as like it, the later is one that has not been worked in, and so more likely the moved one.
    let scored = candidates.into_iter().map(|dir| (project.traits_found_in(&dir), dir));
    scored.filter(|(likeness, _)| *likeness > 0).max_by_key(|(likeness, _)| *likeness).map(|(_, dir)| dir)
}
