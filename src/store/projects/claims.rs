//! Which repository each folder of the trunk's `projects/` is for. Ids are given on each machine alone, so two machines
//! may both have an `api`. A claim travels with the trunk, and keeps the folder from the other machine's namesake.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    fingerprint::Fingerprint,
    project::{Project, key},
};
use crate::sys::files;

/// By the key of the folder's name.
pub type Claims = BTreeMap<String, Claim>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub name: String,
    /// Each that it has been known by, on any machine. The last is the claimant's latest.
    pub repositories: Vec<Fingerprint>,
    /// The paths of notes that another machine put in the folder, and that may be a namesake's.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unconfirmed: BTreeSet<String>,
    /// The claimant shared the folder through the remote before it claimed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_shared: bool,
}

impl Claim {
    pub const FOLDER: &str = "config/projects";

    pub fn of(project: &Project) -> Self {
        Self { name: project.name.clone(), repositories: vec![project.repository.portable()], ..Self::default() }
    }

    /// Where in the trunk the claim to a folder is.
    pub fn path(folder: &str) -> String {
        format!("{}/{}.json", Self::FOLDER, key(folder))
    }

    /// The key of the folder that the file at a path in the trunk claims.
    pub fn folder_at(path: &str) -> Option<&str> {
        path.strip_prefix(Self::FOLDER)?.strip_prefix('/')?.strip_suffix(".json")
    }

    /// One that cannot be read gives its folder to nobody.
    pub fn parse(bytes: &[u8]) -> Self {
        let read = serde_json::from_slice(bytes).ok().filter(|claim: &Self| !claim.repositories.is_empty());
        read.unwrap_or_else(|| Self { repositories: vec![Fingerprint::default()], ..Self::default() })
    }

    pub fn all(trunk: &Path) -> Claims {
        let read = |name: String| {
            let bytes = files::read(&trunk.join(Self::FOLDER).join(&name), files::MAX_NOTE).unwrap_or_default();
            Some((name.strip_suffix(".json")?.to_owned(), Self::parse(&bytes)))
        };
        files::names_in(&trunk.join(Self::FOLDER)).into_iter().filter_map(read).collect()
    }

    /// Whether a project whose id names the folder may have it. A former remote counts only while the claimant still has
    /// that, since two that have left it for different ones are two clones of a starter.
    pub fn admits(&self, project: &Project) -> bool {
        self.repositories.iter().any(|repository| project.is(repository)) || self.is_last_known_as(project)
    }

    fn is_last_known_as(&self, project: &Project) -> bool {
        self.repositories.last().is_some_and(|last| project.was(last))
    }

    /// Records what a project that has the folder is known by.
    pub fn add(&mut self, project: &Project) {
        let own = &project.repository;
        let is_known = self.repositories.iter().any(|other| other.address() == own.address() && other.matches(own));
        if own.has_evidence() && !is_known {
            let at = if self.is_last_known_as(project) { self.repositories.len() } else { 0 };
            self.repositories.insert(at, own.portable());
        }
    }

    /// Whether the folder is a project's, whatever id that has on this machine.
    fn names(&self, project: &Project) -> bool {
        key(&self.name) == key(&project.name) && self.repositories.iter().any(|repository| project.is(repository))
    }

    /// A folder for a project that cannot have the one of its id: one that is claimed for it, or else a free one.
    pub fn other_folder(claims: &Claims, project: &Project, is_taken: impl Fn(&str) -> bool) -> String {
        let own = claims.iter().filter(|(_, claim)| claim.names(project)).map(|(folder, _)| folder.clone());
        let address = project.repository.address();
        let longer = project.longer_ids(address.as_deref().and_then(|address| address.rsplit('/').nth(1)));
        own.chain(longer.filter(|id| !claims.contains_key(id))).find(|id| !is_taken(id)).unwrap_or_default()
    }
}

/// The folder that another machine claimed for this repository under another name. Two clones of a starter share a
/// remote too, so there is none if a second project or claim could be meant.
fn of_renamed_clone<'a>(claims: &'a Claims, projects: &[Project], project: &Project) -> Option<&'a String> {
    let is_for = |claim: &Claim, project: &Project| claim.repositories.iter().any(|repository| project.is(repository));
    let (folder, claim) = claims.iter().filter(|(_, claim)| is_for(claim, project)).exactly_one().ok()?;
    if claim.names(project) || !claim.repositories.last().is_some_and(|last| project.is(last)) {
        return None;
    }
    let mut others = projects.iter().filter(|other| other.path != project.path);
    others.all(|other| !other.owns_folder(folder) && !is_for(claim, other)).then_some(folder)
}

/// Gives each project the folders that are claimed for it, and another id if the folder of its own is not.
pub(super) fn apply(claims: &Claims, projects: &mut [Project]) {
    for at in 0..projects.len() {
        let mut project = projects[at].clone();
        let rival = |id: &String| claims.get(&key(id)).filter(|claim| !claim.admits(&projects[at]));
        project.also_owns.retain(|id| rival(id).is_none());
        let named = claims.iter().filter(|(_, claim)| claim.names(&projects[at])).map(|(folder, _)| folder);
        let named = named.chain(of_renamed_clone(claims, projects, &projects[at]));
        project.also_owns.extend(named.filter(|folder| !projects[at].owns_folder(folder)).cloned());
        if let Some(claim) = rival(&project.id) {
            project.rival = claim.repositories.last().cloned();
            project.id = Claim::other_folder(claims, &project, |id| projects.iter().any(|other| key(&other.id) == id));
        }
        projects[at] = project;
    }
}
