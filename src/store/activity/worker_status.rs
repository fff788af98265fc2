//! What the status line, the capsule and the console's header show. It reads a few small files and no note.

use serde::Serialize;

use crate::sys::{
    log::OrLog,
    paths::Paths,
    state::{Kind, Lock, Stored},
};

pub const WORKER_LOCK: &str = "worker.lock";
const ACTIVITY: Stored<String> = Stored::new(Kind::WorkerActivity);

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
        let activity = said
            .filter(|word| word.len() < 20 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
            .unwrap_or("idle".into());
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
