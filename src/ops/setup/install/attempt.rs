//! The steps of an update, and the record and lock that show how far one has come.

use serde::{Deserialize, Serialize};

use crate::sys::{
    error::Result,
    paths::Paths,
    state::{Kind, Lock, Stored},
};

pub(super) const LOCK: &str = "update.lock";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UpdateStep {
    Verify,
    Build,
    Selftest,
    Migrate,
    Switch,
    Replay,
}

impl UpdateStep {
    pub const ALL: [Self; 6] = [Self::Verify, Self::Build, Self::Selftest, Self::Migrate, Self::Switch, Self::Replay];

    pub fn label(self) -> &'static str {
        match self {
            Self::Verify => "verify",
            Self::Build => "download or build",
            Self::Selftest => "selftest",
            Self::Migrate => "migrate",
            Self::Switch => "switch",
            Self::Replay => "replay your choices",
        }
    }
}

#[derive(Debug, Clone)]
pub enum UpdateProgress {
    Step(UpdateStep),
    Log(String),
}

/// An update that is under way or, if nobody holds the lock, one that the person has not heard the end of.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub to: String,
    pub step: UpdateStep,
    /// How it ended, if it did.
    pub ending: Option<String>,
}

pub const ATTEMPT: Stored<Attempt> = Stored::new(Kind::UpdateAttempt);

/// Held by whatever changes the installation.
pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::for_work(paths, LOCK, "update")
}
