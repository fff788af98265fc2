//! What the person chose for projects, and said of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::{
    fingerprint::{Fingerprint, Likeness},
    project::Project,
};
use crate::sys::state::{Kind, Stored};

pub const PROJECT_CHOICES: Stored<ProjectChoices> = Stored::new(Kind::ProjectChoices);

/// These are apart from the ids, so that undoing a choice is never blocked by a project that was found since.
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
