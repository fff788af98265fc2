//! Everything that the console shows, read from disk as one value.

use std::sync::Arc;

use crate::{
    ops::{
        changes::{Changes, log, log::Logged},
        inbox,
        inbox::Assessed,
        notes::{read, read::OpenRoot},
        today::agenda,
        wash::gauge::{Gauged, gauge},
    },
    store::{
        Catalog, Entry, Setup, Store,
        activity::{snoozes::Snoozes, worker_status::WorkerStatus},
    },
    sys::error::Result,
};

const RECENT_NOTES: usize = 30;
const OPERATIONS: usize = 300;

#[derive(Clone)]
pub struct World {
    pub store: Arc<Store>,
    pub catalog: Arc<Catalog>,
    pub roots: Vec<OpenRoot>,
    /// What is loaded at every start.
    pub loaded: Vec<Gauged>,
    pub recent: Vec<Arc<Entry>>,
    pub proposals: Vec<Assessed>,
    pub changes: Changes,
    pub operations: Vec<Logged>,
    pub snoozes: Snoozes,
    pub pulse: WorkerStatus,
    /// The installer put this program in place, so it can update itself.
    pub is_installed: bool,
}

impl World {
    pub fn empty(store: Store) -> Self {
        let (store, catalog, changes) = (Arc::new(store), Arc::default(), Changes::default());
        Self {
            store,
            catalog,
            roots: vec![],
            loaded: vec![],
            recent: vec![],
            proposals: vec![],
            changes,
            operations: vec![],
            snoozes: Snoozes::new(),
            pulse: WorkerStatus::default(),
            is_installed: false,
        }
    }

    /// Roots and notes alone, which is enough to start browsing.
    pub fn browse(setup: &Setup, previous: &Catalog) -> Result<Self> {
        let mut world = Self::empty(Store::open(setup)?);
        world.catalog = Arc::new(previous.reload(&world.store));
        world.roots = read::roots(&world.store, &world.catalog);
        world.loaded = gauge(&world.store, &world.catalog, true).files;
        world.recent = world.catalog.notes.clone();
        world.recent.sort_by_key(|entry| std::cmp::Reverse(entry.stamp.modified()));
        world.recent.truncate(RECENT_NOTES);
        Ok(world)
    }

    /// If the state folder is unusable, the notes can still be read, so such errors are notices.
    pub fn load(setup: &Setup, previous: &Catalog) -> Result<Self> {
        let mut world = Self::browse(setup, previous)?;
        let store = &world.store;
        world.changes = Changes::find(store).inspect_err(|error| store.notify(error.to_string())).unwrap_or_default();
        world.proposals =
            inbox::waiting(store).inspect_err(|error| store.notify(error.to_string())).unwrap_or_default().0;
        world.operations = log::recent(store, OPERATIONS, true);
        world.snoozes = agenda::snoozes(store);
        world.pulse = WorkerStatus::read(&store.paths);
        world.is_installed = crate::ops::install::update::managed(&store.paths).is_ok_and(|receipt| receipt.is_some());
        Ok(world)
    }

    pub fn waiting(&self) -> usize {
        self.proposals.len() + self.changes.changes.len()
    }
}
