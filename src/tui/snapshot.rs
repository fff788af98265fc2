//! What the console shows of the disk, as one read-only value that tabs and jobs share. It holds no note's text,
//! except for the changes that wait for review.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    ops::{
        changes::Changes,
        history::{log, log::Logged},
        inbox,
        inbox::Assessed,
        install::update,
        notes::{read, read::OpenRoot},
        today::agenda,
        wash::gauge::{Gauged, gauge_loaded},
    },
    store::{
        Catalog, Entry, Setup, Store,
        activity::{snoozes::Snoozes, worker_status::WorkerStatus},
    },
    sys::error::Result,
};

const RECENT_NOTES: usize = 30;
const OPERATIONS: usize = 300;

/// How much of the snapshot a change puts out of date. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touches {
    /// Small state files: snoozes, consent, the worker's status and the installation.
    Status,
    /// Proposals and the history, but no note.
    Inbox,
    /// Notes, roots or the config. Every root is walked, though only changed notes are read.
    Notes,
}

#[derive(Clone)]
pub struct Snapshot {
    pub store: Arc<Store>,
    pub catalog: Arc<Catalog>,
    pub roots: Vec<OpenRoot>,
    /// What is loaded at every start.
    pub loaded: Vec<Gauged>,
    pub recent: Vec<Arc<Entry>>,
    pub proposals: Arc<[Assessed]>,
    pub changes: Arc<Changes>,
    /// Each with only the first of its files.
    pub operations: Arc<[Logged]>,
    pub snoozes: Snoozes,
    pub worker: WorkerStatus,
    /// The installer put this program in place, so it can update itself.
    pub is_installed: bool,
}

impl Snapshot {
    pub fn empty(store: Store) -> Self {
        Self {
            store: Arc::new(store),
            catalog: Arc::default(),
            roots: Vec::new(),
            loaded: Vec::new(),
            recent: Vec::new(),
            proposals: Arc::default(),
            changes: Arc::default(),
            operations: Arc::default(),
            snoozes: Snoozes::new(),
            worker: WorkerStatus::default(),
            is_installed: false,
        }
    }

    /// Roots and notes alone, which is enough to start browsing.
    pub fn read_notes(&self, setup: &Setup) -> Result<Self> {
        let mut next = Self::empty(Store::open(setup)?);
        next.catalog = Arc::new(self.catalog.reload(&next.store));
        next.roots = read::roots(&next.store, &next.catalog);
        next.loaded = gauge_loaded(&next.store, &next.catalog).files;
        let mut newest_first: Vec<_> = next.catalog.notes.iter().collect();
        newest_first.sort_by_key(|entry| Reverse(entry.stamp.modified()));
        next.recent = newest_first.into_iter().take(RECENT_NOTES).cloned().collect();
        Ok(next)
    }

    /// A snapshot with the touched parts read again, and the others shared with this one.
    pub fn refreshed(&self, setup: &Setup, touches: Touches) -> Result<Self> {
        let mut next = if touches == Touches::Notes { self.read_notes(setup)? } else { self.clone() };
        let store = &next.store;
        if touches == Touches::Notes {
            next.changes = Arc::new(or_notice(store, Changes::find(store)));
        }
        if touches >= Touches::Inbox {
            next.proposals = or_notice(store, inbox::waiting(store)).0.into();
            let mut operations = log::recent(store, log::LogRequest { limit: OPERATIONS, include_outside: true });
            for operation in &mut operations {
                operation.files.truncate(1);
                operation.files.shrink_to_fit();
            }
            next.operations = operations.into();
        }
        next.snoozes = agenda::snoozes(store);
        next.worker = WorkerStatus::read(&store.paths);
        next.is_installed = update::managed(&store.paths).is_ok_and(|receipt| receipt.is_some());
        Ok(next)
    }

    /// How many proposals and outside changes wait for review.
    pub fn waiting(&self) -> usize {
        self.proposals.len() + self.changes.changes.len()
    }
}

/// If the state folder is unusable, the notes can still be read, so its errors are only notices.
fn or_notice<T: Default>(store: &Store, result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        store.notify(error.to_string());
        T::default()
    })
}
