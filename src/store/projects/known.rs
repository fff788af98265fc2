//! What is stored about projects: the id of each, the repository that it was last seen to be, and the person's choices.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::{
    fingerprint::{Fingerprint, Likeness},
    project::{Project, Replaced, key},
};
use crate::{
    agents::AGENTS,
    store::registry::Registry,
    sys::{
        checkout::folder_name,
        error::Result,
        files,
        log::OrLog,
        order::OrderBy,
        paths::{Paths, real},
        state::{self, Kind, Lock, Stored},
    },
};

pub const KNOWN_PROJECTS: Stored<Vec<Project>> = Stored::new(Kind::Projects);

/// Merges the projects that were just seen into those that are known, and stores that if it can.
/// Returns those that are newly known to have been replaced by another repository.
pub(super) fn remember(paths: &Paths, known: &mut Vec<Project>, seen: &[Project]) -> Vec<Project> {
    let end_trust =
        |project: &Project| Registry::update(paths, |registry| registry.set_aside(project.place(), &project.path));
    let store = || -> Result<_> {
        let _lock = Lock::named(paths, "projects.lock", state::LOCK_TIMEOUT)?;
        let mut all = KNOWN_PROJECTS.file(paths).load()?.unwrap_or_default();
        merge_seen(paths, &mut all, seen).iter().try_for_each(end_trust)?;
        KNOWN_PROJECTS.file(paths).save(&all)?;
        Ok(all)
    };
    let before: Vec<_> = known.iter().map(|project| project.path.clone()).collect();
    if let Some(all) = store().or_log("register new projects") {
        *known = all;
    } else {
        merge_seen(paths, known, seen).iter().try_for_each(end_trust).or_log("set a project's roots aside");
    }
    known.iter().filter(|project| project.replaced.is_some() && !before.contains(&project.path)).cloned().collect()
}

/// Returns the projects whose place another has taken.
fn merge_seen(paths: &Paths, known: &mut Vec<Project>, seen: &[Project]) -> Vec<Project> {
    let (mut new, mut replaced) = (Vec::new(), Vec::new());
    for project in seen {
        match known.iter().position(|old| old.path == project.path) {
            Some(at) if project.replaces(&known[at]) && !paths.home.starts_with(&project.path) => {
                set_aside(paths, known, at);
                replaced.push(known[at].clone());
                let id = project.name.clone();
                new.push(Project { id, formerly: Vec::new(), also_owns: Vec::new(), ..project.clone() });
            }
            Some(at) => update(known, at, project),
            None => new.push(project.clone()),
        }
    }
    // A project that is gone must not take the plain name from one that is there.
    new.order_by_key(|project| project.is_gone);
    while !new.is_empty() {
        let mut project = new.remove(0);
        give_id(&mut project, known, &new);
        known.push(project);
    }
    replaced
}

fn update(known: &mut [Project], at: usize, seen: &Project) {
    let own = &mut known[at];
    let before = std::mem::replace(&mut own.repository, seen.repository.clone());
    (own.config_changed, own.folder_made) = (seen.config_changed, seen.folder_made);
    own.checked_out.clone_from(&seen.checked_out);
    let is_copy = before.remote.is_none() && before.clone.is_some() && before.clone != own.repository.clone;
    if !before.has_evidence() || before.address() == own.repository.address() && !is_copy {
        return;
    }
    own.formerly.push(before.portable());
    // Two clones of a starter are one project no longer, once one of them has a remote of its own.
    for other in 0..known.len() {
        let were_clones = known[other].repository.has_remote_of(&before);
        if other != at && were_clones && !known[at].is_same_repository(&known[other]) {
            for (one, apart) in [(at, other), (other, at)] {
                let id = known[apart].id.clone();
                known[one].also_owns.retain(|owned| *owned != id);
            }
        }
    }
}

/// Takes a project off its path, so that nothing of it passes to the repository that is there now. It is then stranded.
fn set_aside(paths: &Paths, known: &mut [Project], at: usize) {
    let place = known[at].path.clone();
    let folders = AGENTS.iter().flat_map(|agent| (agent.memory_of)(paths, &place));
    let folders = folders.filter(|folder| folder.named_in.is_none()).map(|folder| real(&folder.dir));
    let is_earlier_ones = |dir: &PathBuf| {
        known.iter().any(|other| other.replaced.as_ref().is_some_and(|replaced| replaced.memory.contains(dir)))
    };
    let memory: Vec<_> = folders.filter(|dir| !files::names_in(dir).is_empty()).collect();
    let earlier = known.iter().filter(|other| other.replaced.is_some() && other.name.starts_with(&known[at].name));
    let suffix = match earlier.count() {
        0 => "replaced".to_owned(),
        earlier => format!("replaced {}", earlier + 1),
    };
    let choices: ProjectChoices = PROJECT_CHOICES.file(paths).peek().unwrap_or_default();
    let has_left_any = memory.iter().any(|dir| !is_earlier_ones(dir))
        || choices.mentions(&known[at])
        || known.iter().any(|other| other.also_owns.contains(&known[at].id))
        || files::names_in(&paths.trunk().join("projects")).iter().any(|name| known[at].owns_folder(name));
    let old = &mut known[at];
    old.path.set_file_name(format!("{} ({suffix})", folder_name(&place)));
    old.replaced = Some(Replaced { at: place, memory });
    // With nothing under its id, the newcomer may have that.
    if !has_left_any {
        (old.id, old.name) = (key(&format!("{}-{suffix}", old.id)), format!("{} ({suffix})", old.name));
    }
}

/// Its name, if that is free. Two that come with one name both get longer ids, since nothing says whose the notes
/// under that name are.
pub(super) fn give_id(project: &mut Project, known: &[Project], coming: &[Project]) {
    let name = key(&project.name);
    let mut is_contested = false;
    let others = known.iter().chain(coming.iter().filter(|other| !other.is_gone)).enumerate();
    for (at, other) in others.filter(|(_, other)| key(&other.name) == name || key(&other.id) == name) {
        *project = project.recognised();
        let now = other.recognised();
        if !project.is_same_repository(if now.replaces(other) { other } else { &now }) {
            is_contested = true;
        } else if at < known.len() {
            project.also_owns.push(other.id.clone());
        }
        is_contested |= at < known.len() && key(&other.id) == name;
    }
    let is_free = |id: &String| *id != name && known.iter().chain(coming).all(|other| key(&other.id) != *id);
    if let Some(id) = is_contested.then(|| project.longer_ids(None).find(is_free)).flatten() {
        project.id = id;
    }
}

pub const PROJECT_CHOICES: Stored<ProjectChoices> = Stored::new(Kind::ProjectChoices);

/// What the person chose for projects, and said of them. These are apart from the ids, so that undoing a choice is
/// never blocked by a project that was found since.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectChoices {
    pub added: BTreeSet<PathBuf>,
    pub hidden: BTreeSet<PathBuf>,
    /// From the stored id of a project that was attached, to that of the one in its new place.
    pub successors: BTreeMap<String, String>,
    /// As `successors`, by path. It is only read, and each path means the first project that was there.
    attached: BTreeMap<PathBuf, PathBuf>,
    /// By stored id: the repositories that a project was said to be.
    pub same: BTreeMap<String, Vec<Fingerprint>>,
    /// By stored id: the repositories that a project was said not to be.
    pub apart: BTreeMap<String, Vec<Fingerprint>>,
    /// The stored ids of replaced projects that were said not to be the repository in their place.
    pub left: BTreeSet<String>,
}

impl ProjectChoices {
    pub(super) fn mentions(&self, project: &Project) -> bool {
        self.successors.iter().any(|(from, to)| [from, to].contains(&&project.id))
            || self.attached.iter().any(|(from, to)| [from, to].contains(&&project.path))
            || self.same.contains_key(&project.id)
            || self.apart.contains_key(&project.id)
    }

    pub fn is_attached(&self, project: &Project) -> bool {
        self.successors.contains_key(&project.stored_id)
    }

    /// Whether the person has yet to say if a replaced project is the repository that is now in its place.
    pub fn is_undecided(&self, project: &Project) -> bool {
        project.replaced.is_some() && !self.is_attached(project) && !self.left.contains(&project.stored_id)
    }

    pub fn is_apart(&self, project: &Project, other: &Fingerprint) -> bool {
        self.apart.get(&project.stored_id).is_some_and(|all| all.iter().any(|apart| apart.matches(other)))
    }

    /// Gives each project what belongs to those that it was said to be, and to those that were attached to it.
    /// `known` is in the order of first sight.
    pub(super) fn apply(&mut self, known: &mut [Project]) {
        let first_at = |path: &PathBuf| Some(known.iter().find(|project| project.place() == path)?.id.clone());
        for (from, to) in self.attached.iter().filter_map(|(from, to)| first_at(from).zip(first_at(to))) {
            self.successors.entry(from).or_insert(to);
        }
        for (id, aliases) in &self.same {
            let is_meant = |other: &&Project| {
                other.repository.has_evidence() && aliases.iter().any(|alias| alias.matches(&other.repository))
            };
            let owned: Vec<_> = known.iter().filter(is_meant).map(|other| other.id.clone()).collect();
            if let Some(project) = known.iter_mut().find(|project| project.id == *id) {
                project.aliases.clone_from(aliases);
                project.also_owns.extend(owned);
            }
        }
        for from in self.successors.keys() {
            let old = known.iter().find(|project| project.id == *from && !project.path.is_dir());
            let Some(old) = old.cloned() else { continue };
            let moves = std::iter::successors(Some(from), |id| self.successors.get(*id));
            for to in moves.skip(1).take(self.successors.len()) {
                if let Some(project) = known.iter_mut().find(|project| project.id == *to) {
                    inherit(project, &old);
                }
            }
        }
    }
}

fn inherit(project: &mut Project, old: &Project) {
    project.also_owns.extend([&old.id].into_iter().chain(&old.also_owns).cloned());
    project.formerly.extend(old.formerly.iter().chain([&old.repository]).chain(&old.aliases).cloned());
    // Memory may be attached to an unrelated repository, whose own notes must not join the old one's sync for that.
    if project.repository.likeness(&old.repository) != Likeness::Different {
        project.aliases.extend(old.aliases.iter().chain([&old.repository]).cloned());
    }
}
