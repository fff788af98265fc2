//! One observed conversation: its spool while it runs, and its ledger of passes and advice for a week.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{budget, has_records, lock, seconds_between, spool::Spool};
use crate::{
    store::{
        Store,
        activity::{conversation::key, workspace},
    },
    sys::{
        clock::Clock,
        error::{IoContext, Result},
        files,
        ids::AdviceId,
        log::OrLog,
        order::Ordered,
        paths::Paths,
        state::{KeptCopy, Kind, Lock, Stored},
    },
};

pub const TASKS: Stored<Task> = Stored::new(Kind::ObserverTask);
pub const KEEP_DAYS: i64 = 7;
/// Passes, and pieces of advice, in one ledger.
const MAX_ENTRIES: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Size,
    TurnEnd,
    Run,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pass {
    pub at: Timestamp,
    pub trigger: Trigger,
    /// Of the projection, new since the pass before.
    pub characters: usize,
    pub called: bool,
    pub tokens: usize,
    /// Why the model was not asked, or gave no answer.
    pub silence: Option<String>,
}

/// What a detector found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Observation {
    pub detector: String,
    pub message: String,
    /// Words from the conversation.
    pub evidence: String,
    pub confidence: f64,
    /// The note that it rests on, as `ROOT:path`.
    #[serde(default)]
    pub note: Option<String>,
    /// Why it cannot stand, where that is known before the gate.
    #[serde(skip)]
    pub fault: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Nobody,
    Person,
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AdviceStatus {
    Delivered,
    Waiting,
    Expired,
    Dropped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Advice {
    pub id: AdviceId,
    pub at: Timestamp,
    #[serde(flatten)]
    pub finding: Observation,
    pub audience: Audience,
    pub status: AdviceStatus,
    /// Each decision about it, in order.
    pub why: Vec<String>,
}

impl Advice {
    pub(super) fn decide(&mut self, status: AdviceStatus, why: impl Into<String>) {
        let why = why.into();
        self.status = status;
        if !self.why.contains(&why) {
            self.why.push(why);
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub key: String,
    pub workspace: PathBuf,
    /// The folder that was open in place of the trunk.
    pub trunk: Option<PathBuf>,
    pub transcript: PathBuf,
    pub seen: Timestamp,
    pub has_ended: bool,
    /// A turn has ended since the last pass.
    pub(super) is_turn_over: bool,
    /// When a worker was started that has not reported yet, by the real clock.
    pub(super) launched: Option<Timestamp>,
    pub(super) spool: Spool,
    /// The text of the latest request. It ends with the spool.
    pub last_sent: Option<String>,
    pub passes: Vec<Pass>,
    pub advice: Vec<Advice>,
    /// How many pieces of advice there have been, which numbers the next.
    pub(super) raised: usize,
}

impl Task {
    pub(super) fn key_of(conversation: &str) -> String {
        key(conversation)[..8].to_owned()
    }

    /// A damaged ledger reads as none. Budgets are kept apart, so that costs nothing.
    pub(super) fn load(paths: &Paths, key: &str) -> Option<Self> {
        TASKS.named(paths, key).load().or_log("read a ledger").flatten()
    }

    pub(super) fn load_or_begin(paths: &Paths, key: &str) -> Self {
        Self::load(paths, key).unwrap_or_else(|| {
            let mut task = Self { key: key.into(), ..Self::default() };
            task.spool.cursor.offset = budget::Budget::load(paths).unwrap_or_default().offset(key);
            task
        })
    }

    /// What was read under one workspace's consent is neither sent nor delivered under another's.
    pub(super) fn enter(&mut self, top: &Path) {
        if self.workspace != top {
            self.drop_spool();
            self.workspace = top.to_owned();
            self.advice.clear();
        }
    }

    /// The latest first.
    pub fn all(paths: &Paths) -> Vec<Self> {
        TASKS.all(paths).iter().filter_map(|file| file.peek()).ordered_by_key(|task| Reverse(task.seen)).collect()
    }

    pub(super) fn save(&mut self, paths: &Paths, _: &Lock) -> Result<()> {
        self.passes.drain(..self.passes.len().saturating_sub(MAX_ENTRIES));
        self.advice.drain(..self.advice.len().saturating_sub(MAX_ENTRIES));
        TASKS.named(paths, &self.key).save_lazily(self)
    }

    /// Changes a task, unless it has been forgotten meanwhile.
    pub(super) fn update<T>(paths: &Paths, key: &str, change: impl FnOnce(&mut Self) -> T) -> Result<Option<T>> {
        let lock = lock(paths)?;
        let Some(mut task) = Self::load(paths, key) else { return Ok(None) };
        let outcome = change(&mut task);
        task.save(paths, &lock)?;
        Ok(Some(outcome))
    }

    pub(super) fn drop_spool(&mut self) {
        self.spool.clear();
        self.last_sent = None;
        self.is_turn_over = false;
    }

    /// Drops the spool, and lets the advice that waits expire for this reason.
    pub(super) fn stop_reading(&mut self, why: &str) {
        self.drop_spool();
        self.waiting().for_each(|advice| advice.decide(AdviceStatus::Expired, why));
    }

    pub(super) fn remove(&self, paths: &Paths) -> Result<()> {
        let lock = lock(paths)?;
        let dumps = Kind::ObserverDebug.path(paths, &self.key);
        // With a damaged budget nothing is sent anyway.
        budget::bookmark(paths, &lock, &self.key, self.seen, self.spool.cursor.offset).or_log("bookmark a transcript");
        files::optional(fs::remove_dir_all(&dumps)).during("delete", &dumps)?;
        TASKS.named(paths, &self.key).remove()
    }
}

#[derive(Debug, Serialize)]
pub struct ForgottenLedgers {
    pub forgotten: usize,
}

/// Deletes the ledgers of one workspace, or of all. What was spent stays counted.
pub fn forget(store: &Store, is_everywhere: bool) -> Result<ForgottenLedgers> {
    let paths = &store.paths;
    let (mut tasks, top) = (Task::all(paths), workspace::top(&paths.cwd));
    tasks.retain(|task| is_everywhere || task.workspace == top);
    for task in &tasks {
        task.remove(paths)?;
        update_touches(paths, store.clock.now(), |all| all.retain(|touch| touch.task != task.key))?;
    }
    // Removing the folders also removes the ledgers that could not be read.
    if is_everywhere {
        for dir in [Kind::ObserverTask, Kind::ObserverDebug].map(|kind| kind.folder(paths)) {
            files::optional(fs::remove_dir_all(&dir)).during("delete", &dir)?;
        }
        delete_damaged_copies(paths, Duration::ZERO)?;
    }
    Ok(ForgottenLedgers { forgotten: tasks.len() })
}

/// Deletes the records that are too old. A conversation whose end no hook saw loses its spool after a quiet day.
pub fn sweep(paths: &Paths, clock: Clock) -> Result<()> {
    if !has_records(paths) {
        return Ok(());
    }
    for task in Task::all(paths) {
        let quiet_days = clock.days_since(task.seen);
        if quiet_days >= KEEP_DAYS {
            task.remove(paths)?;
        } else if quiet_days >= 1 && !task.has_ended {
            Task::update(paths, &task.key, |task| {
                task.drop_spool();
                task.has_ended = true;
            })?;
        }
    }
    for dir in [Kind::ObserverTask, Kind::ObserverDebug, Kind::ObserverLock].map(|kind| kind.folder(paths)) {
        files::sweep(&dir, KEEP_DAYS.unsigned_abs());
    }
    delete_damaged_copies(paths, Duration::from_hours(24 * KEEP_DAYS.unsigned_abs()))?;
    update_touches(paths, clock.now(), |_| {})?;
    budget::prune(paths, clock.now())
}

/// A damaged ledger holds a conversation too, so its copy is kept no longer than a whole one.
fn delete_damaged_copies(paths: &Paths, older_than: Duration) -> Result<()> {
    for copy in KeptCopy::all(paths).iter().filter(|copy| copy.kind() == Some(Kind::ObserverTask)) {
        if files::age(&copy.file).is_some_and(|age| age >= older_than) {
            fs::remove_file(&copy.file).during("delete", &copy.file)?;
        }
    }
    Ok(())
}

const TOUCHED: Stored<Vec<Touch>> = Stored::new(Kind::ObserverTouched);
const TOUCH_SECONDS: i64 = 15 * 60;

/// That a conversation changed a file in the last quarter of an hour, which the rule on shared files needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub task: String,
    pub path: PathBuf,
    pub at: Timestamp,
}

pub(super) fn live_touches(paths: &Paths, now: Timestamp) -> Vec<Touch> {
    let all = TOUCHED.file(paths).peek().unwrap_or_default();
    all.into_iter().filter(|touch| seconds_between(touch.at, now) < TOUCH_SECONDS).collect()
}

/// Changes the touches that are live, and drops the others.
pub(super) fn update_touches(paths: &Paths, now: Timestamp, change: impl FnOnce(&mut Vec<Touch>)) -> Result<()> {
    let (_lock, file) = (lock(paths)?, TOUCHED.file(paths));
    let mut all = live_touches(paths, now);
    change(&mut all);
    if all == file.peek().unwrap_or_default() { Ok(()) } else { file.save_lazily(&all) }
}
