//! Doctor: checks every root and the installation. It borrows every vocabulary, and repairs only by proposing.

mod citations;
mod files;
mod header;
mod indexes;
mod links;
mod near;
mod repair;
mod report;
mod setup;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

use self::report::Sheet;
pub use self::{
    repair::propose,
    report::{Check, Finding, Report, Status, Topic},
};
use crate::{
    note::NoteId,
    store::{Catalog, Store},
};

/// Told how many of how many notes are checked.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub fn examine(store: &Store, catalog: &Catalog, progress: Progress) -> Report {
    let conventional: Vec<_> =
        store.roots.iter().filter(|root| store.has_conventions(root)).map(|root| &root.id).collect();
    let is_conventional = |id: &NoteId| conventional.contains(&&id.root);
    let (done, checkouts) = (AtomicUsize::new(0), citations::Checkouts::new(store));
    let read = |mut sheet: Sheet, entry: &std::sync::Arc<crate::store::Entry>| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(250) {
            progress(done, catalog.notes.len());
        }
        match store.open_note(&entry.id) {
            Ok(note) => {
                files::check(&entry.id, &note, &mut sheet);
                header::check(entry, &note, is_conventional(&entry.id), &mut sheet);
                checkouts.check(store, &entry.id, &note, &mut sheet);
                indexes::load_limit(&entry.id, &note, &mut sheet);
            }
            Err(error) => sheet.add(Finding::fail(Topic::Corpus, &entry.id, 1, error.message)),
        }
        sheet
    };
    let of_texts = || catalog.notes.par_iter().fold(Sheet::default, read).reduce(Sheet::default, Sheet::join);
    let of_the_rest = || {
        let mut sheet = Sheet::default();
        setup::check(store, &mut sheet);
        files::left_out(store, catalog, &mut sheet);
        links::check(store, catalog, &mut sheet);
        indexes::check(store, catalog, &is_conventional, &mut sheet);
        sheet
    };
    let (rest, texts) = rayon::join(of_the_rest, of_texts);
    let mut sheet = texts.join(rest);
    if conventional.is_empty() {
        for topic in [Topic::Orphans, Topic::Types, Topic::Index] {
            sheet.skip(topic, "no open root is laid out as an agent's memory");
        }
    }
    let mut report = sheet.into_report(catalog.notes.len());
    withhold_unsafe_repairs(store, &mut report);
    report
}

/// A repair is offered only where a proposal could make it.
fn withhold_unsafe_repairs(store: &Store, report: &mut Report) {
    let mut by_file = BTreeMap::<NoteId, Vec<&mut Finding>>::new();
    for finding in report.checks.iter_mut().flat_map(|check| &mut check.findings) {
        if let Some(file) = finding.repair.as_ref().map(|repair| repair.file.clone()) {
            by_file.entry(file).or_default().push(finding);
        }
    }
    by_file.into_par_iter().for_each(|(file, mut findings)| {
        let is_mended = findings.iter().any(|finding| finding.repair.as_ref().is_some_and(repair::Repair::is_mend));
        if let Some(why) = repair::obstacle(store, &file, is_mended) {
            findings.iter_mut().for_each(|finding| (finding.repair, finding.withheld) = (None, Some(why.clone())));
        }
    });
}
