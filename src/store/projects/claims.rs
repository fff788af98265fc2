//! Which repository each folder of the trunk's `projects/` is for. Ids are given on each machine alone, so two machines
//! may both have an `api`. A claim travels with the trunk, and keeps the folder from the other machine's namesake.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, Serialize};

use super::{
    fingerprint::Fingerprint,
    project::{Project, key},
};
use crate::sys::files;

const FOLDER: &str = "config/projects";

/// By the key of the folder's name.
pub type Claims = BTreeMap<String, Claim>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub name: String,
    /// Each that it has been known by, on any machine.
    pub repositories: Vec<Fingerprint>,
}

impl Claim {
    /// Where in the trunk the claim to a folder is.
    pub fn path(folder: &str) -> String {
        format!("{FOLDER}/{}.json", key(folder))
    }

    /// The key of the folder that the file at a path in the trunk claims.
    pub fn folder_at(path: &str) -> Option<&str> {
        path.strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".json")
    }

    /// One that cannot be read gives its folder to nobody.
    pub fn parse(bytes: &[u8]) -> Self {
        let read = serde_json::from_slice(bytes).ok().filter(|claim: &Self| !claim.repositories.is_empty());
        read.unwrap_or_else(|| Self { name: String::new(), repositories: vec![Fingerprint::default()] })
    }

    pub fn all(trunk: &Path) -> Claims {
        let read = |name: String| {
            let bytes = files::read(&trunk.join(FOLDER).join(&name), files::MAX_NOTE).unwrap_or_default();
            Some((name.strip_suffix(".json")?.to_owned(), Self::parse(&bytes)))
        };
        files::names_in(&trunk.join(FOLDER)).into_iter().filter_map(read).collect()
    }

    /// Whether a project whose id names the folder may have it.
    pub fn admits(&self, project: &Project) -> bool {
        self.repositories.iter().any(|repository| project.is_or_was(repository))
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

/// Gives each project the folders that are claimed for it, and another id if the folder of its own is not.
pub(super) fn apply(claims: &Claims, projects: &mut [Project]) {
    for at in 0..projects.len() {
        let mut project = projects[at].clone();
        let rival = |id: &String| claims.get(&key(id)).filter(|claim| !claim.admits(&projects[at]));
        project.also_owns.retain(|id| rival(id).is_none());
        let named = claims.iter().filter(|(_, claim)| claim.names(&projects[at])).map(|(folder, _)| folder);
        project.also_owns.extend(named.filter(|folder| !projects[at].owns_folder(folder)).cloned());
        if let Some(claim) = rival(&project.id) {
            project.rival = claim.repositories.last().cloned();
            project.id = Claim::other_folder(claims, &project, |id| projects.iter().any(|other| key(&other.id) == id));
        }
        projects[at] = project;
    }
}
