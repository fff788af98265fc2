//! What is stored about projects: the id that each was given, and what the person chose for it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::project::{Project, key};
use crate::sys::{
    checkout::folder_name,
    error::Result,
    paths::Paths,
    state::{self, Kind, Lock, Stored},
};

pub const KNOWN_PROJECTS: Stored<Vec<Project>> = Stored::new(Kind::Projects);
pub const PROJECT_CHOICES: Stored<ProjectChoices> = Stored::new(Kind::ProjectChoices);

/// These are apart from the ids, so that undoing a choice is never blocked by a project that was found since.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectChoices {
    pub added: BTreeSet<PathBuf>,
    pub hidden: BTreeSet<PathBuf>,
    /// From where a project was to where it is now.
    pub attached: BTreeMap<PathBuf, PathBuf>,
}

/// Stores the projects as they were just seen, giving ids to the new ones. Returns all that are known.
pub(super) fn remember(paths: &Paths, seen: &[Project]) -> Result<Vec<Project>> {
    let _lock = Lock::named(paths, "projects.lock", state::LOCK_TIMEOUT)?;
    let mut known = KNOWN_PROJECTS.file(paths).load()?.unwrap_or_default();
    work_in(&mut known, seen);
    KNOWN_PROJECTS.file(paths).save(&known)?;
    Ok(known)
}

pub(super) fn work_in(known: &mut Vec<Project>, seen: &[Project]) {
    let mut new = Vec::new();
    for project in seen {
        match known.iter_mut().find(|old| old.path == project.path) {
            Some(old) => *old = Project { id: old.id.clone(), also_owns: old.also_owns.clone(), ..project.clone() },
            None => new.push(project.clone()),
        }
    }
    // A project that is gone must not take the plain name from one that is there.
    new.sort_by_key(|project| project.is_gone);
    while !new.is_empty() {
        let mut project = new.remove(0);
        give_id(&mut project, known, &mut new);
        known.push(project);
    }
}

/// Its name, if that is free. Two that come with one name both get longer ids, since nothing says whose the notes
/// under that name are.
pub(super) fn give_id(project: &mut Project, known: &mut [Project], coming: &mut [Project]) {
    let name = key(&project.name);
    let mut is_contested = false;
    let known_count = known.len();
    let others = known.iter_mut().chain(coming.iter_mut().filter(|other| !other.is_gone)).enumerate();
    for (at, other) in others.filter(|(_, other)| key(&other.name) == name || key(&other.id) == name) {
        project.recognise();
        other.recognise();
        let holds_name = at < known_count && key(&other.id) == name;
        if !project.is_same_repository(other) {
            is_contested = true;
        } else if at < known_count {
            project.also_owns.push(other.id.clone());
        }
        is_contested |= holds_name;
    }
    if !is_contested {
        return;
    }
    let longer = key(&format!("{}-{}", folder_name(project.path.parent().unwrap_or(&project.path)), project.name));
    let numbered = (2..).map(|number| key(&format!("{number}-{longer}")));
    let is_free = |id: &String| *id != name && known.iter().chain(&*coming).all(|other| key(&other.id) != *id);
    project.id = [longer.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(longer);
}
