//! `doctor`: checks every root and the installation, and proposes repairs.
//!
//! This file runs the checks: `secrets`, `files`, `hidden` and `header` on each note in parallel, then `cited`, `links`,
//! `indexes`, `projects`, `setup` and `state` on the whole. Each gives a `finding` on some `topic` to the `collector`,
//! which makes the `report`. A person can `dismiss` one, or take its `repair`: `fix` turns the chosen repairs into a
//! proposal, so doctor never writes a note itself. [`check`] runs the same on one repository, for CI.

pub mod check;
mod checkouts;
mod cited;
pub mod coherence;
mod collector;
pub mod dismiss;
mod files;
mod finding;
mod fix;
mod header;
mod hidden;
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
mod topic;

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use serde::Serialize;

use self::{checkouts::Checkouts, cited::CitedCheck, collector::Collector};
pub use self::{
    finding::{Finding, Status},
    fix::{Fixed, preview},
    report::{Check, Report},
    topic::Topic,
};
pub use crate::{ops::restructure::slim::StaleLine, search::Progress, store::past::Patience};
use crate::{
    store::{Catalog, Entry, RootKind, Store, activity::verdicts::Verdicts},
    sys::{error::Result, panics},
    text::note::{Note, NoteId, RootId},
};

#[derive(Debug)]
pub struct DoctorRequest {
    /// The names of checks or ids of findings to repair. An empty list means all, and `None` only checks.
    pub fix: Option<Vec<String>>,
    pub listing: Listing,
    pub patience: Patience,
}

/// Which findings the report lists under its checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Those that need a decision.
    Usual,
    WithMinor,
    Dismissed,
}

#[derive(Debug, Serialize)]
pub struct DoctorReport {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub fixed: Fixed,
}

pub fn run(store: &Store, request: &DoctorRequest, progress: Progress) -> Result<DoctorReport> {
    let examine = || {
        let (catalog, mut report) = examine_afresh(store, request.patience, progress);
        let listed = match request.listing {
            Listing::Usual => Vec::new(),
            Listing::WithMinor => std::mem::take(&mut report.minor),
            Listing::Dismissed => {
                let dismissed = std::mem::take(&mut report.dismissed);
                report.retain_findings(|_| false);
                report.dismissed.clone_from(&dismissed);
                dismissed
            }
        };
        report.extend(listed);
        (catalog, report)
    };
    let (catalog, mut report) = examine();
    let fixed = match &request.fix {
        Some(only) => fix::fix(store, &catalog, &report, only)?,
        None => Fixed::default(),
    };
    // A repair of the state is made at once, so the first report is out of date.
    if !fixed.repaired.is_empty() {
        (_, report) = examine();
    }
    Ok(DoctorReport { report, fixed })
}

/// What a note's form is held to.
#[derive(Clone, Copy)]
struct Expectations {
    /// Its root has typed notes and an index.
    is_conventional: bool,
    /// An agent keeps it, and reads it whatever its form. A fault of form is then minor.
    is_agents_own: bool,
}

/// One run of the checks, which several threads write to.
struct Examination<'a> {
    store: &'a Store,
    conventional: foldhash::HashSet<&'a RootId>,
    patience: Patience,
    done: AtomicUsize,
    progress: Progress<'a>,
    collector: Mutex<Collector>,
}

pub fn examine(store: &Store, catalog: &Catalog, patience: Patience, progress: Progress) -> Report {
    let examination = Examination::new(store, patience, progress);
    catalog.notes.par_iter().for_each(|entry| match store.open_note(&entry.id) {
        Ok(note) => examination.check_note(entry, &note, catalog.notes.len()),
        Err(error) => {
            examination.collect(|collector| collector.add(Finding::fail(Topic::Corpus, &entry.id, 1, error.message)))
        }
    });
    examination.finish(catalog)
}

/// Loads the catalog too, reading each note once for both.
pub fn examine_afresh(store: &Store, patience: Patience, progress: Progress) -> (Catalog, Report) {
    let examination = Examination::new(store, patience, progress);
    let catalog = Catalog::load_visiting(store, &|entry, note, total| examination.check_note(entry, note, total));
    let report = examination.finish(&catalog);
    (catalog, report)
}

/// Reads the history of every checkout that the notes cite, so that an examination which cannot wait finds it cached.
pub fn read_history(store: &Store, catalog: &Catalog, progress: Progress) {
    let checkouts = &Checkouts::new(store);
    CitedCheck { store, catalog, checkouts, patience: Patience::Full }.run(
        &|_| true,
        progress,
        &mut Collector::default(),
    );
}

/// The places in these notes that cite something which is gone, and has no new name.
pub fn stale_lines(store: &Store, catalog: &Catalog, notes: &[&NoteId]) -> Vec<StaleLine> {
    let (checkouts, mut collector) = (&Checkouts::new(store), Collector::default());
    let check = CitedCheck { store, catalog, checkouts, patience: Patience::Quick };
    check.run(&|id| notes.contains(&id), &|_, _| {}, &mut collector);
    let verdicts = Verdicts::load(store);
    let report = collector.into_report(store, notes.len(), |finding| dismiss::is_dismissed(&verdicts, finding));
    let places = report.findings().flat_map(Finding::each_place).filter(|place| place.repair.is_none());
    places
        .filter_map(|place| Some(StaleLine { note: place.note()?, line: place.line, message: place.message.clone() }))
        .collect()
}

impl<'a> Examination<'a> {
    fn new(store: &'a Store, patience: Patience, progress: Progress<'a>) -> Self {
        let conventional = store.roots.iter().filter(|root| store.has_conventions(root)).map(|root| &root.id).collect();
        Self { store, conventional, patience, done: AtomicUsize::new(0), progress, collector: Mutex::default() }
    }

    fn is_conventional(&self, id: &NoteId) -> bool {
        self.conventional.contains(&id.root)
    }

    fn expectations(&self, id: &NoteId) -> Expectations {
        let kind = self.store.root(&id.root).map(|root| root.kind);
        Expectations {
            is_conventional: self.is_conventional(id),
            is_agents_own: matches!(kind, Ok(RootKind::AutoMemory | RootKind::AgentMemory | RootKind::Repository)),
        }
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
            hidden::check(self.store, &entry.id, note, &masker, collector);
            header::check(entry, note, self.expectations(&entry.id), &masker, collector);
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

    /// Runs the checks that look at the notes together.
    /// Returns why git could not answer for something that is cited.
    fn check_together(&self, catalog: &Catalog) -> Vec<String> {
        let (store, checkouts) = (self.store, &Checkouts::new(self.store));
        let cited = CitedCheck { store, catalog, checkouts, patience: self.patience };
        let mut unknown = Vec::new();
        rayon::scope(|scope| {
            scope.spawn(|_| self.collect(|collector| unknown = cited.run(&|_| true, self.progress, collector)));
            scope.spawn(|_| self.collect(|collector| links::check(store, catalog, checkouts, collector)));
            self.collect(|collector| {
                files::left_out(store, catalog, collector);
                indexes::check(store, catalog, &|id| self.expectations(id), collector);
            });
        });
        unknown
    }

    fn into_collector(self) -> Collector {
        let mut collector = self.collector.into_inner().unwrap_or_else(PoisonError::into_inner);
        if self.conventional.is_empty() {
            for topic in [Topic::Orphans, Topic::Types, Topic::Index] {
                collector.skip(topic, "no open root is laid out as an agent's memory");
            }
        }
        collector
    }

    fn finish(self, catalog: &Catalog) -> Report {
        let store = self.store;
        let check_setup = |collector: &mut Collector| {
            setup::check(store, collector);
            projects::check(store, collector);
            state::check(store, collector);
        };
        rayon::join(|| self.check_together(catalog), || self.collect(check_setup));
        let verdicts = Verdicts::load(store);
        let is_dismissed = |finding: &Finding| dismiss::is_dismissed(&verdicts, finding);
        let mut report = self.into_collector().into_report(store, catalog.notes.len(), is_dismissed);
        report.checks.retain(|check| check.topic != Topic::RemovedRules);
        tracing::debug!(notes = report.notes, findings = report.findings().count(), "ran the checks");
        report
    }
}
