//! What hooks and the background worker are doing, and have done.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    checks::secrets::mask,
    sys::{
        display::head,
        hash::Hash,
        log::OrLog,
        paths::Paths,
        state::{self, Kind, Lock, Stored},
    },
};

pub const WORKER_LOCK: &str = "worker.lock";
const ACTIVITY: Stored<String> = Stored::new(Kind::WorkerActivity);

/// What the status line, the capsule and the console's header show. It reads a few small files and no note.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct WorkerStatus {
    /// What the worker is doing, or `idle`.
    pub activity: String,
    pub inbox: usize,
}

impl WorkerStatus {
    /// The system frees a dead worker's lock, so whatever it last said then reads as idle.
    pub fn read(paths: &Paths) -> Self {
        let said = if Lock::is_held(paths, WORKER_LOCK) { ACTIVITY.file(paths).peek() } else { None };
        let is_word = |word: &String| word.len() < 20 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let activity = said.filter(is_word).unwrap_or("idle".into());
        Self { activity, inbox: Kind::Proposal.keys(paths).len() }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.activity.as_str(), "idle" | "")
    }

    /// For the worker, while it holds the lock.
    pub fn announce(paths: &Paths, activity: &str) {
        ACTIVITY.file(paths).save_lazily(&activity.to_owned()).or_log("record the worker's activity");
    }

    /// `● idle · inbox 2`
    pub fn line(&self) -> String {
        let inbox = if self.inbox > 0 { format!(" · inbox {}", self.inbox) } else { String::new() };
        format!("{} {}{inbox}", if self.is_idle() { "●" } else { "◐" }, self.activity)
    }
}

/// When each mission last looked in each workspace, and what it sent, so that no call is paid for twice.
pub const RUNS: Stored<BTreeMap<String, (Timestamp, Option<Hash>)>> = Stored::new(Kind::TendRuns);
/// The keys of the facts that were proposed, so that one that was rejected does not come back.
pub const PROPOSED: Stored<BTreeSet<String>> = Stored::new(Kind::TendProposed);

/// When a hook or the worker last ran, and what went wrong. They are silent, so this is where doctor looks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HookRun {
    pub at: Timestamp,
    pub milliseconds: u64,
    pub error: Option<String>,
}

const LAST: Stored<HookRun> = Stored::new(Kind::HookRun);

impl HookRun {
    pub fn last(paths: &Paths, name: &str) -> Option<Self> {
        LAST.named(paths, name).peek()
    }

    /// A hook must stay silent, so a failure here is only logged.
    pub fn record(mut self, paths: &Paths, name: &str) {
        self.error = self.error.map(|error| head(&mask(&error), 400).into_owned());
        let saved = state::check_format(paths).and_then(|()| LAST.named(paths, name).save_lazily(&self));
        saved.or_log("record a hook's run");
    }
}
