//! Finds the notes that a change does not touch, but that its new text may have been copied from.

use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use rayon::prelude::*;

use super::drafts::Drafts;
use crate::{
    store::{RootKind, Store, corpus},
    sys::paths::real,
    text::note::NoteId,
};

/// Each with its file and its text. They are looked for in the same project, the global files and the notes on the person.
///
/// Every waiting proposal comes here, so a note is only searched for some strings, and is not parsed unless it has one.
pub fn notes_like_the_new_text(store: &Store, drafts: &Drafts) -> Vec<(NoteId, PathBuf, String)> {
    let needles = needles(drafts);
    if needles.is_empty() {
        return Vec::new();
    }
    // Without a searcher every note is taken, which is slow and safe.
    let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(&needles).ok();
    let projects: HashSet<_> = drafts.all.iter().filter_map(|draft| store.project_of(draft.note?)).collect();
    let is_near = |note: &NoteId| match store.project_of(note) {
        Some(project) => projects.contains(project),
        None => note.root != store.trunk().id || ["meta/", "life/"].iter().any(|folder| note.path.starts_with(folder)),
    };
    let roots = store.roots.iter().filter(|root| match &root.project {
        Some(project) => projects.contains(project.as_str()),
        None => matches!(root.kind, RootKind::Trunk | RootKind::Global),
    });
    let notes = roots.flat_map(|root| corpus::walk(root).notes.into_iter().map(|listed| root.note(listed.path)));
    let open = |note: NoteId| {
        let text = store.open_note(&note).ok()?.source.into_text();
        searcher.as_ref().is_none_or(|searcher| searcher.is_match(&text)).then_some(())?;
        let file = real(&store.file(&note).ok()?);
        (!drafts.has(&file)).then_some((note, file, text))
    };
    let mut found: Vec<_> = Vec::from_iter(notes.filter(is_near)).into_par_iter().filter_map(open).collect();
    found.sort();
    found
}

/// From the lines that no old text has: each run of three words, and each word that could be a password.
fn needles(drafts: &Drafts) -> Vec<String> {
    let old: HashSet<_> =
        drafts.all.iter().filter_map(|draft| draft.before).flat_map(str::lines).map(str::trim).collect();
    let new = drafts.all.iter().filter_map(|draft| draft.after).flat_map(str::lines).map(str::trim);
    let mut needles = HashSet::default();
    for line in new.filter(|line| !old.contains(line)) {
        let words: Vec<_> =
            line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
        needles.extend(words.windows(3).filter(|run| !run.contains(&"")).map(|run| run.join(" ")));
        let is_unusual = |word: &&str| word.len() >= 6 && !word.chars().skip(1).all(|c| c.is_ascii_lowercase());
        needles.extend(words.into_iter().filter(is_unusual).map(str::to_owned));
        let values = line.split(|c: char| c.is_whitespace() || "=:@\"'`".contains(c));
        needles.extend(values.filter(is_unusual).map(str::to_owned));
    }
    needles.into_iter().collect()
}
