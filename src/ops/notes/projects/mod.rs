//! `projects`: lists the projects, and adjusts the list.
//!
//! The store finds them. [`stranded`] says which of those that are gone left something behind and where each likely
//! went, and [`attach`] brings that to the new place, with `mover` and `index`. [`questions`] asks whether two
//! repositories are one project. Every choice is an operation, which can be undone.

pub mod attach;
mod index;
mod mover;
pub mod questions;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use crate::{
    store::{
        Catalog, Likeness, PROJECT_CHOICES, Project, ProjectChoices, Store, Transaction,
        history::{OperationId, OperationKind, same_content},
    },
    sys::{
        checkout::Checkout,
        display::count,
        error::{Code, Error, IoContext, Result},
        files,
        log::OrLog,
    },
    text::note::RootId,
};

#[derive(Debug, Clone, Serialize)]
pub struct ProjectSummary {
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    pub remote: Option<String>,
    /// Its folder is gone, and something of it is left.
    pub stranded: bool,
    /// For a stranded one, where it likely is now.
    pub suggestion: Option<PathBuf>,
    pub notes: usize,
    pub roots: Vec<RootId>,
}

#[derive(Debug, Serialize)]
pub struct ProjectList {
    pub projects: Vec<ProjectSummary>,
    /// The ids of those that were hidden.
    pub hidden: Vec<String>,
    pub questions: Vec<questions::ProjectQuestion>,
}

pub fn list(store: &Store, catalog: &Catalog) -> ProjectList {
    let stranded = stranded(store, catalog);
    let notes = catalog.notes.iter().filter_map(|entry| store.project_of(&entry.id)).counts_by(Project::key);
    let is_hidden = |project: &&Project| store.projects.choices.hidden.contains(&project.path);
    let (hidden, shown): (Vec<_>, Vec<_>) = store.projects.open.iter().partition(is_hidden);
    let hidden = store.projects.hidden.iter().chain(hidden).map(|project| project.id.clone()).collect();
    let mut projects = Vec::new();
    for project in shown {
        let left = stranded.iter().find(|left| left.id == project.id);
        let own = store.roots.iter().filter(|root| root.project.as_ref() == Some(&project.id));
        if left.is_some() || !project.is_gone {
            projects.push(ProjectSummary {
                id: project.id.clone(),
                name: project.name.clone(),
                path: project.path.clone(),
                remote: project.repository.remote.clone(),
                stranded: left.is_some(),
                suggestion: left.and_then(|left| left.suggestion.clone()),
                notes: project.folder_keys().filter_map(|key| notes.get(&key)).sum(),
                roots: own.map(|root| root.id.clone()).collect(),
            });
        }
    }
    ProjectList { projects, hidden, questions: questions::open(store) }
}

#[derive(Debug, Serialize)]
pub struct ProjectChanged {
    /// `None` if it was so already.
    pub operation: Option<OperationId>,
    pub id: String,
    pub path: PathBuf,
}

/// Also shows one that was hidden. For that, the folder need not exist.
pub fn add(store: &Store, typed: &Path) -> Result<ProjectChanged> {
    store.require_person("add a project")?;
    require_discovery(store)?;
    let wanted = store.paths.expand(typed, &store.paths.cwd);
    let is_meant = |project: &&Project| project.path == wanted || !wanted.exists() && Path::new(&project.id) == typed;
    let (path, name) = match store.projects.hidden.iter().find(is_meant) {
        Some(hidden) => (hidden.path.clone(), hidden.name.clone()),
        None => {
            let checkout = Checkout::around(&existing_folder(store, typed)?);
            (checkout.main.clone(), checkout.name())
        }
    };
    let transaction = Transaction::new(OperationKind::Project, format!("Add the project {name}"), Vec::new());
    let operation = commit_choice(store, transaction, |choices| {
        choices.hidden.remove(&path);
        choices.added.insert(path.clone());
    })?;
    let with_it = store.in_folder(&store.paths.cwd)?;
    let id =
        with_it.projects.open.iter().find(|project| project.path == path).map_or(name, |project| project.id.clone());
    Ok(ProjectChanged { operation, id, path })
}

/// Closes a project's roots, except in its own folder. Nothing of it is deleted.
pub fn hide(store: &Store, typed: &str) -> Result<ProjectChanged> {
    store.require_person("hide a project")?;
    let Project { id, path, .. } = find(store, typed)?.clone();
    let transaction = Transaction::new(OperationKind::Project, format!("Hide the project {id}"), Vec::new());
    let operation = commit_choice(store, transaction, |choices| {
        choices.added.remove(&path);
        choices.hidden.insert(path.clone());
    })?;
    Ok(ProjectChanged { operation, id, path })
}

fn require_discovery(store: &Store) -> Result<()> {
    if store.discovers && store.config.discover {
        return Ok(());
    }
    let hint = "Leave out --trunk, and check the `discover` setting.";
    Err(Error::new(Code::Usage, "projects are not opened while discovery is off", hint))
}

/// The project that a person means by an id or a name.
pub fn find<'a>(store: &'a Store, typed: &str) -> Result<&'a Project> {
    require_discovery(store)?;
    store.projects.named(typed)?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no project `{typed}`"), "See `brain projects`.")
            .with_choices(store.projects.open.iter().map(|project| project.id.clone()).collect())
    })
}

fn existing_folder(store: &Store, typed: &Path) -> Result<PathBuf> {
    let dir = store.paths.expand(typed, &store.paths.cwd);
    let found = dir.read_dir().and_then(|_| dir.canonicalize()).during("open the folder", &dir);
    found.map_err(|error| Error { code: Code::NotFound, hint: "Give the project's folder.".into(), ..error })
}

/// Commits a transaction together with a change to the person's choices.
fn commit_choice(
    store: &Store,
    mut transaction: Transaction,
    change: impl FnOnce(&mut ProjectChoices),
) -> Result<Option<OperationId>> {
    let lock = store.lock()?;
    let file = PROJECT_CHOICES.file(&store.paths);
    let mut choices = file.load()?.unwrap_or_default();
    change(&mut choices);
    transaction.records.push(file.record(Some(&choices))?);
    store.commit_under(&lock, transaction)
}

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

/// The projects whose folder is gone, with what they left behind and where each likely went.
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
                let in_trunk = catalog.notes.iter().filter(|entry| entry.id.root == store.trunk().id);
                notes += in_trunk.filter(|entry| store.project_of(&entry.id) == Some(folder)).count();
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
