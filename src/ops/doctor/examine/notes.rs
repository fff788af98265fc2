//! Runs the checks that depend on one note, on the notes that changed since the last run.

use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashSet;
use rayon::prelude::*;

use super::{add_fingerprints, runs, with_check_id};
use crate::{
    checks::secrets::Masker,
    ops::doctor::{
        check::{NoteInput, Outcome, Run},
        checks::corpus,
        finding::Finding,
    },
    search::Progress,
    store::{
        Catalog, Entry, Root, Store,
        summaries::{Summaries, fingerprint},
    },
    sys::{error::Result, panics},
    text::note::RootId,
};

const NOTES_PER_STEP: usize = 250;

pub fn check(store: &Store, catalog: &Catalog, memory_roots: &HashSet<&RootId>, progress: Progress) -> Vec<Finding> {
    let (table, done) = (Summaries::<Vec<Finding>>::open(&store.paths, "doctor-notes"), AtomicUsize::new(0));
    let mut findings = Vec::new();
    for entries in catalog.notes.chunk_by(|a, b| a.id.root == b.id.root) {
        let Ok(root) = store.root(&entries[0].id.root) else { continue };
        let has_memory_layout = memory_roots.contains(&root.id);
        let setting = fingerprint((root, has_memory_layout));
        findings.par_extend(entries.par_iter().flat_map_iter(|entry| {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(NOTES_PER_STEP) {
                progress(done, catalog.notes.len());
            }
            let inputs = (entry.revision, setting);
            table.get(&entry.id, inputs).unwrap_or_else(|| match check_note(store, root, has_memory_layout, entry) {
                Ok(findings) => {
                    table.put(&entry.id, inputs, &findings);
                    findings
                }
                Err(error) => with_check_id(&corpus::CHECK, vec![corpus::not_checked(&entry.id, error)]),
            })
        }));
    }
    findings
}

fn check_note(store: &Store, root: &Root, has_memory_layout: bool, entry: &Entry) -> Result<Vec<Finding>> {
    let (id, note) = (&entry.id, &store.open_note(&entry.id)?);
    panics::contain(|| {
        panics::on_request(note.text());
        let mut masker = Masker::default();
        let secrets = masker.learn(note.text());
        let (meta, lines) = (&entry.meta, Default::default());
        let input = NoteInput { id, note, meta, root, has_memory_layout, secrets, masker, lines };
        let mut findings = Vec::new();
        for (check, run) in runs() {
            if let Run::Note(function) = run {
                let mut outcome = Outcome::default();
                function(&input, &mut outcome);
                findings.extend(with_check_id(check, outcome.findings));
            }
        }
        add_fingerprints(note.text(), &mut findings);
        findings
    })
}
