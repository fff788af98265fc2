//! One reading of the disk on a worker: the snapshot, and what else the shell needs from files.

use std::time::Instant;

use crate::{
    store::{Setup, Store},
    sys::error::Result,
    tui::{
        snapshot::{Snapshot, Touches},
        theme::Theme,
        watch,
        watch::DiskChange,
    },
};

pub struct Loaded {
    pub snapshot: Snapshot,
    /// The changes that this reading is sure to include. `None` if only the notes were read.
    pub covers: Option<DiskChange>,
    /// Only if the store was opened again.
    pub theme_and_places: Option<(Theme, watch::Places)>,
}

impl Loaded {
    pub fn notes_only(snapshot: &Snapshot) -> Self {
        Self { theme_and_places: Some(theme_and_places(&snapshot.store)), covers: None, snapshot: snapshot.clone() }
    }

    /// See [`Snapshot::refreshed`].
    pub fn read(previous: &Snapshot, setup: &Setup, touches: Touches, browse: impl FnOnce(&Snapshot)) -> Result<Self> {
        let started = Instant::now();
        let snapshot = previous.refreshed(setup, touches, browse)?;
        tracing::debug!(?touches, notes = snapshot.catalog.notes.len(), elapsed = ?started.elapsed(), "refreshed");
        Ok(Self {
            theme_and_places: (touches == Touches::Notes).then(|| theme_and_places(&snapshot.store)),
            covers: Some(DiskChange { touches, at: started }),
            snapshot,
        })
    }
}

fn theme_and_places(store: &Store) -> (Theme, watch::Places) {
    (configured_theme(store), watch::places(store))
}

/// A theme that does not load is a notice, and the standard one stands in.
pub fn configured_theme(store: &Store) -> Theme {
    Theme::load(&store.paths, &store.config.theme).unwrap_or_else(|error| {
        store.notify(error.message);
        Theme::standard()
    })
}
