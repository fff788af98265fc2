//! `wash gauge`: what memory costs, what is loaded at every start, and how much of it is fat.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
    sync::Arc,
};

use serde::Serialize;

use super::tidy;
use crate::{
    agents::{
        ContextFile,
        claude::{self, load::Load},
    },
    ops::context,
    store::{Catalog, Entry, Project, Store},
    sys::{log::OrLog, order::OrderBy, parallel::InParallel},
    text::note::{MAIN_INDEX, NoteId, estimate_tokens},
};

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Cost {
    pub tokens: usize,
    pub loaded_tokens: usize,
    /// What removing duplicates and blank space would save.
    pub fat_tokens: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Gauged {
    #[serde(flatten)]
    pub note: NoteId,
    pub project: Option<String>,
    pub loaded: bool,
    #[serde(flatten)]
    pub cost: Cost,
    /// For a `MEMORY.md`.
    pub index: Option<Load>,
}

#[derive(Debug, Serialize)]
pub struct ProjectCost {
    pub project: Option<String>,
    pub files: usize,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Debug, Serialize)]
pub struct Gauge {
    /// What is loaded comes first, then the largest.
    pub files: Vec<Gauged>,
    pub projects: Vec<ProjectCost>,
}

/// Measures every note. One is loaded if Claude Code gets it at the start in some project.
pub fn gauge(store: &Store, catalog: &Catalog) -> Gauge {
    let mut folders = vec![store.paths.cwd.clone()];
    folders.extend(store.projects.open.iter().map(Project::working_folder));
    let loaded: HashMap<_, _> = folders.iter().par_flat_map(|dir| loaded_tokens(store, dir)).into_iter().collect();
    let measured = |entry: &Arc<Entry>| measure(store, &entry.id, loaded.get(&entry.id).copied());
    summed(catalog.notes.iter().par_flat_map(measured))
}

/// Measures only what Claude Code loads at every start in the working directory.
pub fn gauge_loaded(store: &Store) -> Gauge {
    let loaded = loaded_tokens(store, &store.paths.cwd);
    summed(loaded.iter().filter_map(|(note, tokens)| measure(store, note, Some(*tokens))).collect())
}

/// The notes that are loaded at the start in a folder, each with the tokens that arrive of it.
fn loaded_tokens(store: &Store, dir: &Path) -> Vec<(NoteId, usize)> {
    if !store.discovers {
        return loaded_of_named_trunk(store);
    }
    let loaded = context::at_start(store, dir, &claude::AGENT);
    loaded.at_start().filter_map(|file| Some((store.note_at(&file.real)?, file.tokens()))).collect()
}

/// A folder that is opened on its own is measured as if it were the agent's memory, or its project.
fn loaded_of_named_trunk(store: &Store) -> Vec<(NoteId, usize)> {
    let mut loaded = Vec::new();
    for id in [MAIN_INDEX, "CLAUDE.md"].map(|path| store.trunk().note(path)) {
        let Ok(note) = store.open_note(&id) else { continue };
        let end = Load::of(note.text()).cut_at.filter(|_| id.path == MAIN_INDEX).unwrap_or(note.text().len());
        loaded.push((id, estimate_tokens(&note.text()[note.frontmatter.end.min(end)..end])));
    }
    loaded
}

/// What arrives at every start in the working directory, notes or not.
pub fn tokens_at_start(store: &Store) -> usize {
    if !store.discovers {
        return loaded_of_named_trunk(store).iter().map(|(_, tokens)| tokens).sum();
    }
    context::at_start(store, &store.paths.cwd, &claude::AGENT).at_start().map(ContextFile::tokens).sum()
}

fn measure(store: &Store, id: &NoteId, loaded_tokens: Option<usize>) -> Option<Gauged> {
    let (root, note) = (store.root(&id.root).ok()?, store.open_note(id).or_log("read a note to measure it")?);
    let tokens = estimate_tokens(note.text());
    let lean = tidy::without_duplicates(&note.source).and_then(|source| tidy::without_surplus_space(&source));
    let fat_tokens = lean.map_or(0, |lean| tokens.saturating_sub(estimate_tokens(lean.text())));
    Some(Gauged {
        note: id.clone(),
        project: root.project_of(&id.path).map(str::to_owned),
        loaded: loaded_tokens.is_some(),
        cost: Cost { tokens, loaded_tokens: loaded_tokens.unwrap_or(0), fat_tokens },
        index: root.is_limited_index(&id.path).then(|| Load::of(note.text())),
    })
}

fn summed(mut files: Vec<Gauged>) -> Gauge {
    files.order_by_key(|file| (!file.loaded, std::cmp::Reverse(file.cost.tokens)));
    let mut projects = BTreeMap::new();
    for Gauged { project, cost, .. } in &files {
        let empty = || ProjectCost { project: project.clone(), files: 0, cost: Cost::default() };
        let sum = projects.entry(project.clone()).or_insert_with(empty);
        sum.files += 1;
        sum.cost.tokens += cost.tokens;
        sum.cost.loaded_tokens += cost.loaded_tokens;
        sum.cost.fat_tokens += cost.fat_tokens;
    }
    Gauge { files, projects: projects.into_values().collect() }
}
