//! What every tab may read. Only the shell changes it.

use std::sync::Arc;

use super::{
    jobs::{Lane, Tickets},
    snapshot::Snapshot,
    theme::Theme,
};
use crate::{
    ops::today::{agenda::Agenda, review::Review},
    store::Store,
};

pub struct Context {
    pub snapshot: Arc<Snapshot>,
    pub theme: Theme,
    /// Whether the notes have been read.
    pub can_browse: bool,
    /// Whether the proposals, the outside changes and the history have been read too.
    pub is_loaded: bool,
    /// What the daily checks found, once they have run.
    pub review: Option<Arc<Review>>,
    pub agenda: Agenda,
    /// How many of how many notes the running checks have read.
    pub check_progress: (usize, usize),
    /// How many of how many notes are indexed, while that goes on.
    pub index_progress: Option<(usize, usize)>,
    pub has_dialog: bool,
    pub tickets: Tickets,
}

impl Context {
    pub fn new(store: Store) -> Self {
        Self {
            snapshot: Arc::new(Snapshot::empty(store)),
            theme: Theme::standard(),
            can_browse: false,
            is_loaded: false,
            review: None,
            agenda: Agenda::default(),
            check_progress: (0, 0),
            index_progress: None,
            has_dialog: false,
            tickets: Tickets::default(),
        }
    }

    /// The store, for labels, the clock and the config. Reading or writing through it belongs in a job.
    pub fn store(&self) -> &Store {
        &self.snapshot.store
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.tickets.is_busy(lane)
    }
}
