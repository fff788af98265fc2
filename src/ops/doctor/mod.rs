//! `doctor`: checks every root and the installation, and proposes repairs.
//!
//! This file runs the checks: `secrets`, `files`, `header` and `citations` on each note in parallel, then `links`,
//! `indexes`, `projects`, `setup` and `state` on the whole. Each adds findings to the `report`, some with a `repair`. `fix` turns
//! the chosen repairs into a proposal, so doctor never writes a note itself.

mod citations;
mod files;
mod fix;
mod header;
mod indexes;
mod links;
mod near;
mod projects;
mod rename;
mod repair;
mod report;
mod secrets;
mod setup;
mod state;

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use serde::Serialize;

use self::report::Collector;
pub use self::{
    fix::Fixed,
    report::{Check, Finding, Report, Status, Topic},
};
pub use crate::search::Progress;
use crate::{
    store::{Catalog, Entry, Store},
    sys::{error::Result, panics},
    text::note::{Note, NoteId, RootId},
};

#[derive(Debug)]
pub struct DoctorRequest {
    /// The names of checks or ids of findings to repair. An empty list means all, and `None` only checks.
    pub fix: Option<Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct DoctorReport {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub fixed: Fixed,
}

pub fn run(store: &Store, request: &DoctorRequest, progress: Progress) -> Result<DoctorReport> {
    let (catalog, mut report) = examine_afresh(store, progress);
    let fixed = match &request.fix {
        Some(only) => fix::fix(store, &catalog, &report, only)?,
        None => Fixed::default(),
    };
    // A repair of the state is made at once, so the first report is out of date.
    if !fixed.repaired.is_empty() {
        (_, report) = examine_afresh(store, progress);
    }
    Ok(DoctorReport { report, fixed })
}

/// One run of the checks, which several threads write to.
struct Examination<'a> {
    store: &'a Store,
    conventional: foldhash::HashSet<&'a RootId>,
    checkouts: citations::Checkouts,
    done: AtomicUsize,
    progress: Progress<'a>,
    collector: Mutex<Collector>,
}

pub fn examine(store: &Store, catalog: &Catalog, progress: Progress) -> Report {
    let examination = Examination::new(store, progress);
    catalog.notes.par_iter().for_each(|entry| match store.open_note(&entry.id) {
        Ok(note) => examination.check_note(entry, &note, catalog.notes.len()),
        Err(error) => {
            examination.collect(|collector| collector.add(Finding::fail(Topic::Corpus, &entry.id, 1, error.message)))
        }
    });
    examination.finish(catalog)
}

/// Loads the catalog too, reading each note once for both.
pub fn examine_afresh(store: &Store, progress: Progress) -> (Catalog, Report) {
    let examination = Examination::new(store, progress);
    let catalog = Catalog::load_visiting(store, &|entry, note, total| examination.check_note(entry, note, total));
    let report = examination.finish(&catalog);
    (catalog, report)
}

impl<'a> Examination<'a> {
    fn new(store: &'a Store, progress: Progress<'a>) -> Self {
        let conventional = store.roots.iter().filter(|root| store.has_conventions(root)).map(|root| &root.id).collect();
        Self {
            store,
            conventional,
            checkouts: citations::Checkouts::new(store),
            done: AtomicUsize::new(0),
            progress,
            collector: Mutex::default(),
        }
    }

    fn is_conventional(&self, id: &NoteId) -> bool {
        self.conventional.contains(&id.root)
    }

    /// Runs some checks on a collector of their own, so that the shared one is locked only to merge them.
    fn collect(&self, check: impl FnOnce(&mut Collector)) {
        let mut own = Collector::default();
        check(&mut own);
        self.collector.lock().unwrap_or_else(PoisonError::into_inner).merge(own);
    }

    fn check_note(&self, entry: &Entry, note: &Note, total: usize) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(250) {
            (self.progress)(done, total);
        }
        let check = |collector: &mut Collector| {
            let masker = secrets::check(&entry.id, note, collector);
            files::check(&entry.id, note, collector);
            header::check(entry, note, self.is_conventional(&entry.id), &masker, collector);
            self.checkouts.check(self.store, &entry.id, note, collector);
            indexes::load_limit(self.store, &entry.id, note, collector);
            panics::on_request(note.text());
        };
        self.collect(|collector| {
            if let Err(error) = panics::contain(|| check(collector)) {
                collector.add(Finding::warn(
                    Topic::Corpus,
                    &entry.id,
                    1,
                    format!("it was not checked: {}", error.message),
                ));
            }
        });
    }

    fn finish(self, catalog: &Catalog) -> Report {
        let store = self.store;
        rayon::scope(|scope| {
            scope.spawn(|_| self.collect(|collector| links::check(store, catalog, collector)));
            self.collect(|collector| {
                setup::check(store, collector);
                projects::check(store, collector);
                state::check(store, collector);
                files::left_out(store, catalog, collector);
                indexes::check(store, catalog, &|id| self.is_conventional(id), collector);
            });
        });
        let mut collector = self.collector.into_inner().unwrap_or_else(PoisonError::into_inner);
        if self.conventional.is_empty() {
            for topic in [Topic::Orphans, Topic::Types, Topic::Index] {
                collector.skip(topic, "no open root is laid out as an agent's memory");
            }
        }
        let mut report = collector.into_report(catalog.notes.len());
        fix::withhold_unsafe_repairs(store, &mut report);
        tracing::debug!(notes = report.notes, findings = report.findings().count(), "ran the checks");
        report
    }
}
