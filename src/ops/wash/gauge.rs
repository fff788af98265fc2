//! `wash gauge`: what memory costs, what is loaded at every start, and how much of it is fat.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::tidy;
use crate::{
    agents::claude::load::Load,
    store::{Catalog, Root, RootKind, Store},
    sys::log::OrLog,
    text::note::{MAIN_INDEX, Note, NoteId, estimate_tokens, file_name},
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

fn is_loaded(root: &Root, path: &str, note: &Note) -> bool {
    let has_claude_file =
        || ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"].iter().any(|name| root.dir.join(name).exists());
    match root.kind {
        RootKind::Instructions if path.starts_with("AGENTS.") => !has_claude_file(),
        kind if kind.holds_instructions() => note.frontmatter.get("paths").is_none(),
        _ => path == MAIN_INDEX || path == "CLAUDE.md",
    }
}

/// Measures every note.
pub fn gauge(store: &Store, catalog: &Catalog) -> Gauge {
    measure(store, catalog, Measured::All)
}

/// Measures only what an agent loads at every start.
pub fn gauge_loaded(store: &Store, catalog: &Catalog) -> Gauge {
    measure(store, catalog, Measured::Loaded)
}

#[derive(PartialEq, Eq)]
enum Measured {
    All,
    Loaded,
}

fn measure(store: &Store, catalog: &Catalog, measured: Measured) -> Gauge {
    let only_loaded = measured == Measured::Loaded;
    let files = catalog.notes.par_iter().filter_map(|entry| {
        let (id, root) = (&entry.id, store.root(&entry.id.root).ok()?);
        if only_loaded && !root.kind.holds_instructions() && id.path != MAIN_INDEX && id.path != "CLAUDE.md" {
            return None;
        }
        let note = store.open_note(id).or_log("read a note to measure it")?;
        let (tokens, loaded) = (estimate_tokens(note.text()), is_loaded(root, &id.path, &note));
        let lean = tidy::without_duplicates(&note.source).and_then(|source| tidy::without_surplus_space(&source));
        let index = (file_name(&id.path) == MAIN_INDEX).then(|| Load::of(note.text()));
        let loaded_tokens =
            if loaded { index.as_ref().map_or(tokens, |index| index.loaded_tokens.min(tokens)) } else { 0 };
        let cost = Cost {
            tokens,
            loaded_tokens,
            fat_tokens: lean.map_or(0, |lean| tokens.saturating_sub(estimate_tokens(lean.text()))),
        };
        (loaded || !only_loaded).then(|| Gauged {
            note: id.clone(),
            project: root.project_of(&id.path).map(str::to_owned),
            loaded,
            cost,
            index,
        })
    });
    let mut files: Vec<_> = files.collect();
    files.sort_by_key(|file| (!file.loaded, std::cmp::Reverse(file.cost.tokens)));
    let mut projects = BTreeMap::<_, (usize, Cost)>::new();
    for file in &files {
        let (count, sum) = projects.entry(file.project.clone()).or_default();
        *count += 1;
        sum.tokens += file.cost.tokens;
        sum.loaded_tokens += file.cost.loaded_tokens;
        sum.fat_tokens += file.cost.fat_tokens;
    }
    Gauge {
        files,
        projects: projects.into_iter().map(|(project, (files, cost))| ProjectCost { project, files, cost }).collect(),
    }
}
