//! What a person allowed in each workspace. It is private state, so no file in a repository can grant anything.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    files,
    paths::{Paths, real},
    store::{
        Project,
        state::{self, Lock},
    },
};

const FILE: &str = "workspaces.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    /// Its conversations and notes may go to the model in the background.
    pub tend: bool,
    /// No background call is made for it, whatever else is on.
    pub muted: bool,
    /// What a later version stores here survives a rollback.
    #[serde(flatten)]
    pub others: BTreeMap<String, serde_json::Value>,
}

/// The top of the checkout around a folder or, outside one, the folder itself.
pub fn top(dir: &Path) -> PathBuf {
    Project::of(&real(dir)).top
}

impl Workspace {
    /// If the record cannot be read, nothing is allowed.
    pub fn all(paths: &Paths) -> BTreeMap<PathBuf, Self> {
        files::read_json(&paths.state.join(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn at(paths: &Paths, dir: &Path) -> Self {
        Self::all(paths).remove(&top(dir)).unwrap_or_default()
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let _lock = Lock::named(paths, "workspaces.lock", state::PATIENCE)?;
        let mut all: BTreeMap<PathBuf, Self> = files::read_json(&paths.state.join(FILE))?.unwrap_or_default();
        let own = all.entry(top(&paths.cwd)).or_default();
        change(own)?;
        let changed = own.clone();
        files::write_json(&paths.state.join(FILE), &all).map(|()| changed)
    }

    pub fn may_tend(&self) -> bool {
        self.tend && !self.muted
    }
}
