//! What a person allowed in each workspace. It is private state, so no file in a repository can grant anything.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::sys::{
    checkout::Checkout,
    error::Result,
    paths::{Paths, real},
    state,
    state::{Kind, Lock, Stored},
};

pub const WORKSPACES: Stored<BTreeMap<PathBuf, Workspace>> = Stored::new(Kind::Workspaces);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    /// Its conversations and notes may go to the model in the background.
    pub tend: bool,
    /// Its running conversations are read, and may go to the model.
    pub observe: bool,
    /// When observing was last turned off and, after that, on again. What was said before then is not read.
    pub unread_until: Option<jiff::Timestamp>,
    /// The observer's settings that differ here.
    pub observer: serde_json::Map<String, serde_json::Value>,
    /// By detector.
    pub grants: BTreeMap<String, Grant>,
    /// No background call is made for it, whatever else is on.
    pub muted: bool,
    /// What a later version stores here survives a rollback.
    #[serde(flatten)]
    pub others: BTreeMap<String, serde_json::Value>,
}

/// The files that a detector may read, and the commands that it may run, word for word.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    pub reads: Vec<String>,
    pub runs: Vec<String>,
}

impl Grant {
    pub fn covers(&self, other: &Self) -> bool {
        other.reads.iter().all(|path| self.reads.contains(path))
            && other.runs.iter().all(|line| self.runs.contains(line))
    }
}

/// The top of the checkout around a folder or, outside one, the folder itself.
pub fn top(dir: &Path) -> PathBuf {
    Checkout::around(&real(dir)).top
}

impl Workspace {
    /// If the record cannot be read, nothing is allowed.
    pub fn all(paths: &Paths) -> BTreeMap<PathBuf, Self> {
        WORKSPACES.file(paths).peek().unwrap_or_default()
    }

    pub fn at(paths: &Paths, dir: &Path) -> Self {
        Self::all(paths).remove(&top(dir)).unwrap_or_default()
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<Self> {
        WORKSPACES.file(paths).update(&Lock::named(paths, "workspaces.lock", state::LOCK_TIMEOUT)?, |all| {
            let own = all.entry(top(&paths.cwd)).or_default();
            change(own);
            Ok(own.clone())
        })
    }

    pub fn may_tend(&self) -> bool {
        self.tend && !self.muted
    }
}
