//! `leakcheck`: where secrets stand, in notes and in git history. It never shows one.

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    error::Result,
    note::{NoteId, Source, markdown::Lines},
    secrets::{self, Masked},
    store::{Commits, Store, corpus},
};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Leak {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub kind: &'static str,
    /// The first commit that has it; `None` for a file as it is now.
    pub commit: Option<String>,
}

impl Leak {
    pub fn describe(&self, store: &Store) -> String {
        let commit = self
            .commit
            .as_ref()
            .map(|commit| format!(" in commit {}", &commit[..commit.len().min(10)]))
            .unwrap_or_default();
        format!("{}:{}: {}{commit}", store.label(&self.note), self.line, self.kind)
    }
}

fn leaks(note: &NoteId, bytes: Vec<u8>, commit: Option<&str>) -> Vec<Leak> {
    let (source, name) = (Source::new(bytes), Masked::new(&note.path));
    let (found, lines) = (secrets::scan(source.text()), std::cell::LazyCell::new(|| Lines::new(source.text())));
    let places = found
        .into_iter()
        .map(|secret| (lines.number(secret.span.start), secret.kind))
        .chain((name.count() > 0).then_some((0, "secret in the file name")));
    places
        .map(|(line, kind)| Leak {
            note: NoteId::new(&note.root, &name.text),
            line,
            kind,
            commit: commit.map(str::to_owned),
        })
        .collect()
}

pub fn in_notes(store: &Store) -> Vec<Leak> {
    let notes: Vec<_> = store
        .roots
        .iter()
        .flat_map(|root| corpus::walk(root).notes.into_iter().map(|listed| root.note(listed.path)))
        .collect();
    let mut found: Vec<_> = notes
        .par_iter()
        .flat_map_iter(|note| leaks(note, store.read(note).ok().flatten().unwrap_or_default(), None))
        .collect();
    found.sort();
    found
}

/// Checks every version of every file in these commits of the trunk, and their messages.
pub fn in_commits(store: &Store, commits: Commits) -> Result<Vec<Leak>> {
    let mut found = Vec::new();
    store.each_committed(commits, |commit, path, bytes| {
        found.extend(leaks(&store.trunk().note(path), bytes.to_vec(), Some(commit)))
    })?;
    Ok(found)
}
