//! `projects`: lists the projects, and adjusts the list.
//!
//! The store finds them. `stranded` says which of those that are gone left something behind and where each likely
//! went, and [`attach`] brings that to the new place, with `mover` and `index`. [`questions`] asks whether two
//! repositories are one project. Every choice is an operation, which can be undone.

pub mod attach;
mod index;
mod mover;
pub mod questions;
mod stranded;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::stranded::{Stranded, stranded};
use crate::{
    store::{
        Catalog, PROJECT_CHOICES, Project, ProjectChoices, Store, Transaction,
        history::{OperationId, OperationKind},
    },
    sys::{
        checkout::Checkout,
        error::{Code, Error, IoContext, Result},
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
    let notes = notes_by_project(store, catalog);
    let mut hidden: Vec<_> = store.projects.hidden.iter().map(|project| project.id.clone()).collect();
    let mut projects = Vec::new();
    for project in &store.projects.open {
        if store.projects.choices.hidden.contains(&project.path) {
            hidden.push(project.id.clone());
            continue;
        }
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

/// By the keys of the projects' folders.
fn notes_by_project(store: &Store, catalog: &Catalog) -> std::collections::BTreeMap<String, usize> {
    let mut counts = std::collections::BTreeMap::new();
    for project in catalog.notes.iter().filter_map(|entry| store.project_of(&entry.id)) {
        *counts.entry(Project::key(project)).or_default() += 1;
    }
    counts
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

fn find<'a>(store: &'a Store, typed: &str) -> Result<&'a Project> {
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
