//! `status`: one screenful of what waits; and `snooze`, which hides an item of it.

use jiff::Timestamp;
use serde::Serialize;

use super::{
    agenda::{self, Agenda},
    review::Review,
};
use crate::{
    ops::{
        doctor::{Patience, Status},
        inbox,
        review::{changes::Changes, next::Point},
    },
    store::{Catalog, Store, corpus::Listing},
    sys::{error::Result, ids::AgendaItemId},
};

#[derive(Debug, Serialize)]
pub struct Overview {
    pub notes: usize,
    pub proposals: usize,
    pub changes: usize,
    pub faults: usize,
    pub warnings: usize,
    #[serde(flatten)]
    pub agenda: Agenda,
    /// The newest resume point.
    pub next: Option<Point>,
}

pub fn status(store: &Store) -> Result<Overview> {
    let listing = Listing::of(store);
    // The snapshot mends damaged state, so it is taken before doctor looks at that.
    let (snapshot, catalog) =
        rayon::join(|| store.snapshot_of(&listing), || Catalog::default().reload_from(store, &listing));
    let (review, (changes, waiting)) = rayon::join(
        || Review::of_waiting(store, &catalog, Patience::Quick, &|_, _| {}),
        || rayon::join(|| Changes::of(store, snapshot?), || inbox::list(store)),
    );
    let (changes, proposals) = (changes?, waiting?.proposals);
    Ok(Overview {
        notes: catalog.notes.len(),
        proposals: proposals.len(),
        changes: changes.changes.len(),
        faults: review.doctor.count(Status::Fail),
        warnings: review.doctor.count(Status::Warn),
        agenda: Agenda::new(store, &proposals, &changes, &review, &agenda::snoozes(store)),
        next: review.next.into_iter().next(),
    })
}

#[derive(Debug, Serialize)]
pub struct SnoozeReport {
    pub id: AgendaItemId,
    pub until: Timestamp,
}

/// Hides the item with this id for some days; for 0, shows it again.
pub fn snooze(store: &Store, id: &str, days: u32) -> Result<SnoozeReport> {
    let until = agenda::snooze(store, status(store)?.agenda.find(id)?, days)?;
    Ok(SnoozeReport { id: id.into(), until })
}
