//! The steps of an update, and the record and lock that show how far one has come.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::sys::{
    error::{Code, Error, Result},
    paths::Paths,
    state::{Kind, Lock, Stored},
};

pub(super) const LOCK: &str = "update.lock";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Verify,
    Build,
    Selftest,
    Migrate,
    Switch,
    Replay,
}

impl Step {
    pub const ALL: [Self; 6] = [Self::Verify, Self::Build, Self::Selftest, Self::Migrate, Self::Switch, Self::Replay];

    pub fn label(self) -> &'static str {
        match self {
            Self::Verify => "verify",
            Self::Build => "build",
            Self::Selftest => "selftest",
            Self::Migrate => "migrate",
            Self::Switch => "switch",
            Self::Replay => "replay your choices",
        }
    }
}

#[derive(Debug, Clone)]
pub enum Progress {
    Step(Step),
    Log(String),
}

/// An update that is under way or, if nobody holds the lock, one that the person has not heard the end of.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub to: String,
    pub step: Step,
    /// How it ended, if it did.
    pub ending: Option<String>,
}

pub const ATTEMPT: Stored<Attempt> = Stored::new(Kind::UpdateAttempt);

/// Held by whatever changes the installation.
pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::named(paths, LOCK, Duration::from_millis(100)).map_err(|error| match error.code {
        Code::Locked => Error::new(Code::Locked, "another update is running", "Wait for it to finish."),
        _ => error,
    })
}
