//! `status`: one screenful of what waits; and `snooze`, which hides an item of it.

use jiff::Timestamp;
use serde::Serialize;

use super::{
    agenda::{self, Agenda},
    projects::{self, ProjectLine, Waiting},
    review::Review,
};
use crate::{
    ops::{
        context::cost,
        conversations::learn,
        doctor::{Patience, Status, coherence},
        inbox::{Proposal, Summary},
        review::{changes::Changes, next::Point},
    },
    store::{Catalog, Project, Store, corpus::Listing},
    sys::{error::Result, ids::AgendaItemId, parallel},
};

#[derive(Debug, Serialize)]
pub struct Overview {
    pub notes: usize,
    pub proposals: usize,
    pub changes: usize,
    /// This and the next count only what an agent, or nobody known, did.
    pub lost_rules: usize,
    pub to_compare: usize,
    pub faults: usize,
    pub warnings: usize,
    /// Some long history has not been read yet, so `doctor` may find more.
    pub unread_history: bool,
    #[serde(flatten)]
    pub agenda: Agenda,
    pub projects: Vec<ProjectLine>,
    /// The newest resume point.
    pub next: Option<Point>,
}

/// Of one project, with the notes that all share, or of all.
pub fn status(store: &Store, project: Option<&Project>) -> Result<Overview> {
    let listing = Listing::of(store);
    let is_shown = |proposal: &Proposal| {
        proposal.is_open(store)
            && proposal.is_readable(store)
            && (project.is_none() || proposal.changes.iter().any(|it| store.concerns(&it.note, project)))
    };
    let read_inbox = || {
        let proposals: Vec<_> = Proposal::all(store).into_iter().filter(is_shown).collect();
        Summary::of_all(store, &proposals).map(|summaries| (proposals, summaries))
    };
    let read_queue = || -> Result<_> {
        let snapshot = store.snapshot_of(&listing)?;
        let read_changes = || -> Result<_> {
            let changes = Changes::of(store, snapshot)?.within(store, project).changes;
            Ok((cost::since_review(store, changes.iter().map(|outside| &outside.change)), changes))
        };
        let (changes, inbox) = parallel::join(read_changes, read_inbox);
        Ok((changes?, inbox?))
    };
    let review_of = |catalog: &Catalog| {
        Review::of_waiting(store, catalog, coherence::disagreements, Patience::Quick, &|_, _| {}).within(store, project)
    };
    let read_notes = || {
        let catalog = Catalog::default().reload_from(store, &listing);
        (parallel::join(|| review_of(&catalog), || learn::last_learned(store, &catalog)), catalog)
    };
    let (queue, ((mut review, learned), catalog)) = parallel::join(read_queue, read_notes);
    let ((costs, changes), (proposals, summaries)) = queue?;
    // The snapshot mends damaged state, perhaps while doctor was looking at that.
    if review.doctor.has_faulty_state() {
        review = review_of(&catalog);
    }
    let snoozes = agenda::snoozes(store);
    let agenda = Agenda::new(store, &summaries, &changes, &costs, &review, &snoozes, agenda::is_unused(store))
        .with_learned(store, &learned.within(project), &snoozes);
    let mut projects = projects::lines(store, &Waiting::by_project(store, &proposals, &changes), &review);
    projects.retain(|line| project.is_none_or(|only| only.id == line.id));
    let overview = Overview {
        notes: catalog.notes.iter().filter(|entry| store.concerns(&entry.id, project)).count(),
        proposals: proposals.len(),
        changes: changes.len(),
        lost_rules: agenda.tally.lost,
        to_compare: agenda.tally.to_compare,
        faults: review.doctor.count(Status::Fail),
        warnings: review.doctor.count(Status::Warn),
        unread_history: review.doctor.has_unread_history,
        agenda,
        projects,
        next: review.next.first().cloned(),
    };
    parallel::drop_later((listing, catalog, review));
    Ok(overview)
}

#[derive(Debug, Serialize)]
pub struct SnoozeReport {
    pub id: AgendaItemId,
    pub until: Timestamp,
}

/// Hides the item with this id for some days; for 0, shows it again.
pub fn snooze(store: &Store, id: &str, days: u32) -> Result<SnoozeReport> {
    let until = agenda::snooze(store, status(store, None)?.agenda.find(id)?, days)?;
    Ok(SnoozeReport { id: id.into(), until })
}
