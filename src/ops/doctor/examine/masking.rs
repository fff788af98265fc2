//! Takes the secrets out of findings. Nearly all say the same as last time, so only new texts are scanned.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use foldhash::HashSet;

use crate::{
    checks::secrets::{Masker, scan},
    ops::doctor::finding::Finding,
    store::{Store, Summaries, summaries::fingerprint},
    sys::parallel::InParallel,
};

/// Returns the masker that it used, which knows every secret that a finding could quote: a message may hold one
/// clipped or with no hint.
pub fn mask(store: &Store, findings: &mut [Finding]) -> Masker {
    let clean = CleanTexts(Summaries::open(&store.paths, "doctor-clean-texts"));
    let (mut masker, untaught) = (knowing_notes(store, findings), Masker::default());
    let names = findings.iter().flat_map(|finding| [&finding.path].into_iter().chain(&finding.subject));
    for name in clean.masked("names", &untaught, names.collect(), Masker::describe_name).keys() {
        masker.learn_name(name);
    }
    let paths = findings.iter().map(|finding| &finding.path).collect();
    let paths = clean.masked("paths", &masker, paths, Masker::describe_name);
    let texts = findings.iter_mut().flat_map(Finding::texts_to_mask).map(|text| &*text).collect();
    let texts = clean.masked("texts", &masker, texts, Masker::describe);
    for finding in findings {
        // The path itself stays, because repairs and dismissals find the note by it.
        finding.masked_path = paths.get(&finding.path).cloned();
        for text in finding.texts_to_mask() {
            if let Some(masked) = texts.get(text) {
                text.clone_from(masked);
            }
        }
    }
    masker
}

/// A masker that knows the secrets of the notes in which some were found.
fn knowing_notes(store: &Store, findings: &[Finding]) -> Masker {
    let table = Summaries::<Vec<Range<usize>>>::open(&store.paths, "doctor-secret-places");
    let notes = findings.iter().filter(|finding| finding.marks_secret).filter_map(Finding::note);
    let mut masker = Masker::default();
    for id in BTreeSet::from_iter(notes) {
        let Ok(note) = store.open_note(&id) else { continue };
        let text = note.text();
        masker.learn_at(text, table.get_or(&id, text, || scan(text).into_iter().map(|secret| secret.span).collect()));
    }
    masker
}

/// For each kind of text, the fingerprints of those that had nothing to mask.
struct CleanTexts(Summaries<Vec<u64>>);

impl CleanTexts {
    /// The texts that masking changes, each with what it becomes.
    fn masked(
        &self,
        kind: &str,
        masker: &Masker,
        texts: Vec<&String>,
        describe: fn(&Masker, &str) -> String,
    ) -> BTreeMap<String, String> {
        let inputs = fingerprint(masker.known());
        let were_clean = HashSet::from_iter(self.0.get(kind, inputs).unwrap_or_default());
        let mut clean = HashSet::default();
        let is_new = |text: &&String| {
            let mark = fingerprint(text);
            clean.insert(mark) && !were_clean.contains(&mark)
        };
        let changed = |text: &String| Some((text.clone(), describe(masker, text))).filter(|(_, masked)| masked != text);
        let masked = BTreeMap::from_iter(texts.into_iter().filter(is_new).par_flat_map(changed));
        for text in masked.keys() {
            clean.remove(&fingerprint(text));
        }
        if !clean.is_subset(&were_clean) {
            self.0.put(kind, inputs, &Vec::from_iter(clean));
        }
        masked
    }
}
