//! What the console shows of the disk, as one read-only value that tabs and jobs share. It holds no note's text,
//! except for the changes that wait for review.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use super::{
    focus::{self, Focus},
    theme::Theme,
};
use crate::{
    ops::{
        inbox::{self, Assessed},
        notes::read::{self, OpenRoot},
        restructure::wash::gauge::{Gauged, gauge_loaded},
        review::{
            changes::Changes,
            history::log::{self, Logged},
        },
        setup::install::update,
        today::agenda,
    },
    store::{
        Catalog, Entry, Setup, Store,
        activity::{snoozes::Snoozes, worker_status::WorkerStatus},
        corpus::Listing,
    },
    sys::error::Result,
    text::note::NoteId,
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
    /// For the jobs that render text. The shell sets it.
    pub theme: Theme,
    /// The catalog has every project's notes. The lists below have only what this shows.
    pub focus: Focus,
    pub catalog: Arc<Catalog>,
    pub roots: Vec<OpenRoot>,
    /// What is loaded at every start.
    pub loaded: Vec<Gauged>,
    pub recent: Vec<Arc<Entry>>,
    pub proposals: Arc<[Assessed]>,
    pub changes: Arc<Changes>,
    /// These two are of every project.
    all_proposals: Arc<[Assessed]>,
    all_changes: Arc<Changes>,
    pub waiting_by_project: BTreeMap<String, focus::Waiting>,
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
            theme: Theme::default(),
            focus: Focus::Undecided,
            all_proposals: Arc::default(),
            all_changes: Arc::default(),
            waiting_by_project: BTreeMap::new(),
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
    fn read_notes(&self, setup: &Setup) -> Result<(Self, Listing)> {
        let mut setup = setup.clone();
        if let Focus::One { dir, .. } = &self.focus {
            setup.paths.cwd.clone_from(dir);
        }
        let mut next = Self::empty(Store::open(&setup)?);
        next.focus = self.focus.settled(&next.store);
        let listing = Listing::of(&next.store);
        next.catalog = Arc::new(self.catalog.reload_from(&next.store, &listing));
        next.roots = read::roots(&next.store, &next.catalog);
        next.roots.retain(|root| next.focus.shows(&next.store, &NoteId::new(&root.id, "")));
        next.loaded = gauge_loaded(&next.store).files;
        let mut newest_first: Vec<_> = next.notes().collect();
        newest_first.sort_by_key(|entry| Reverse(entry.stamp.modified()));
        next.recent = newest_first.into_iter().take(RECENT_NOTES).cloned().collect();
        Ok((next, listing))
    }

    /// A snapshot with the touched parts read again, and the others shared with this one. If the notes are read,
    /// `browse` is shown them before the rest.
    pub fn refreshed(&self, setup: &Setup, touches: Touches, browse: impl FnOnce(&Self)) -> Result<Self> {
        let mut next = if touches == Touches::Notes {
            let (next, listing) = self.read_notes(setup)?;
            browse(&next);
            let changes = next.store.snapshot_of(&listing).and_then(|snapshot| Changes::of(&next.store, snapshot));
            Self { all_changes: Arc::new(or_notice(&next.store, changes)), ..next }
        } else {
            self.clone()
        };
        let store = &next.store;
        if touches >= Touches::Inbox {
            next.all_proposals = or_notice(store, inbox::waiting(store)).0.into();
            let mut operations = log::recent(store, log::LogRequest { limit: OPERATIONS, include_outside: true });
            let is_shown = |file: &log::ChangedFile| next.focus.shows(store, &file.note);
            operations.retain(|operation| operation.files.is_empty() || operation.files.iter().any(is_shown));
            for operation in &mut operations {
                operation.files.truncate(1);
                operation.files.shrink_to_fit();
            }
            next.operations = operations.into();
        }
        next.snoozes = agenda::snoozes(store);
        next.worker = WorkerStatus::read(&store.paths);
        next.is_installed = update::managed(&store.paths).is_ok_and(|receipt| receipt.is_some());
        if touches >= Touches::Inbox {
            next.narrow_what_waits();
        }
        Ok(next)
    }

    fn narrow_what_waits(&mut self) {
        let (proposals, changes) = (self.all_proposals.clone(), self.all_changes.clone());
        self.waiting_by_project = focus::waiting_by_project(&self.store, &proposals, &changes);
        if self.focus.project().is_none() {
            (self.proposals, self.changes) = (proposals, changes);
            return;
        }
        let is_shown = |assessed: &&Assessed| assessed.proposal.changes.iter().any(|change| self.shows(&change.note));
        self.proposals = proposals.iter().filter(is_shown).cloned().collect();
        let shown = changes.changes.iter().filter(|outside| self.shows(&outside.step.note)).cloned().collect();
        self.changes = Arc::new(Changes {
            changes: shown,
            since: changes.since,
            unjudged: changes.unjudged,
            ..Changes::default()
        });
    }

    pub fn shows(&self, note: &NoteId) -> bool {
        self.focus.shows(&self.store, note)
    }

    /// The notes that the focus shows.
    pub fn notes(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.catalog.notes.iter().filter(|entry| self.shows(&entry.id))
    }

    /// How many proposals and outside changes wait in the projects that are not shown.
    pub fn waiting_elsewhere(&self) -> usize {
        self.all_proposals.len() + self.all_changes.changes.len() - self.waiting()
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
