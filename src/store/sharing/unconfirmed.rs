//! Notes that arrived in a folder of the trunk's `projects/` which nobody had claimed. They may be of another machine's
//! project of the same name, so they are not this one's until the machine that wrote them, or the person, says so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    store::{Claim, Fingerprint, Project, Store},
    sys::state::{Kind, StateFile, Stored},
};

/// By trunk. No undo takes it back, since the next sync brings the same notes again.
pub const NAMESAKES: Stored<Namesakes> = Stored::new(Kind::Namesakes);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Namesakes {
    /// The paths of the unconfirmed notes. Once their folder has a claim, its own list counts instead.
    pub arrived: BTreeSet<String>,
    /// Each folder, with a repository whose notes were taken out of it. What is put there later is meant to be there.
    pub left: BTreeSet<(String, String)>,
}

impl Namesakes {
    pub fn file(store: &Store) -> StateFile<'_, Self> {
        NAMESAKES.named(&store.paths, &store.trunk().id)
    }
}

/// The folder of `projects/` that a path in the trunk is in.
pub fn folder_of(path: &str) -> Option<&str> {
    Some(path.strip_prefix("projects/")?.split_once('/')?.0)
}

/// The paths in the trunk of all unconfirmed notes.
pub struct Unconfirmed(BTreeSet<String>);

impl Unconfirmed {
    pub fn load(store: &Store) -> Self {
        let claims = Claim::all(&store.trunk().dir);
        let mut paths = Namesakes::file(store).peek().unwrap_or_default().arrived;
        paths.retain(|path| folder_of(path).is_some_and(|folder| !claims.contains_key(&Project::key(folder))));
        paths.extend(claims.into_values().flat_map(|claim| claim.unconfirmed));
        paths.retain(|path| store.trunk().dir.join(path).exists());
        Self(paths)
    }

    /// Those that are in a project's folders, and that its agents and its shares do not get.
    pub fn withheld_from(&self, project: &Project) -> BTreeSet<String> {
        if project.is_said_to_be(&Fingerprint::UNKNOWN) {
            return BTreeSet::new();
        }
        let is_in_its_folder = |path: &&String| folder_of(path).is_some_and(|folder| project.owns_folder(folder));
        self.0.iter().filter(is_in_its_folder).cloned().collect()
    }
}
