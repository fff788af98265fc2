//! `leakcheck`: where secrets stand, in notes and in git history. It never shows one.

use std::{cell::LazyCell, collections::HashSet};

use serde::Serialize;

use crate::{
    checks::secrets::{Inspection, Masker, Outgoing, Secret},
    store::{Commits, GitHistory, Root, RootKind, Store, corpus, sharing::carried::Carried},
    sys::{error::Result, files::MAX_NOTE, log::OrLog, parallel::InParallel},
    text::{
        document::markdown::Lines,
        note::{NoteId, Source},
    },
};

const IN_NAME: &str = "secret in the file name";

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
        let commit = self.commit.as_ref().map(|commit| format!(" in commit {commit:.10}")).unwrap_or_default();
        format!("{}:{}: {}{commit}", store.label(&self.note), self.line, self.kind)
    }
}

#[derive(Debug, Serialize)]
pub struct LeakReport {
    pub findings: Vec<Leak>,
    /// Whether git history was scanned too.
    pub history: bool,
}

pub fn check(store: &Store, with_history: bool) -> Result<LeakReport> {
    let mut report = LeakReport { findings: in_notes(store), history: false };
    if with_history && matches!(store.git_history(), GitHistory::On | GitHistory::NotAdopted) {
        report.findings.extend(release(store, Commits::All, ())?.err().unwrap_or_default());
        report.history = true;
    } else if with_history {
        store.notify("The trunk has no git history of its own, so only the notes were checked.".into());
    }
    Ok(report)
}

/// Scans one version of a file, and its name.
fn inspect(inspection: &mut Inspection<Leak>, note: &NoteId, bytes: Vec<u8>, commit: Option<&str>) {
    // Only a note can be in an old encoding, and decoding a large attachment as one would take long.
    let is_large = bytes.len() as u64 > MAX_NOTE;
    let source = Source::new(if is_large { String::from_utf8_lossy(&bytes).into_owned().into() } else { bytes });
    let lines = LazyCell::new(|| Lines::new(source.text()));
    inspection.file(&note.path, source.text(), |path, secret: Option<&Secret>| Leak {
        note: NoteId::new(&note.root, path),
        line: secret.map_or(0, |secret| lines.number(secret.span.start)),
        kind: secret.map_or(IN_NAME, |secret| secret.kind),
        commit: commit.map(str::to_owned),
    });
}

/// Learns the secrets in the trunk's notes and in those of some roots, which another note may repeat with no hint.
pub(super) fn known_secrets<'a>(store: &'a Store, roots: impl IntoIterator<Item = &'a Root>) -> Masker {
    let notes = notes_of(roots.into_iter().chain([store.trunk()]));
    let holders: Vec<_> = notes.iter().par_filter(|note| !in_note(store, note).is_empty());
    store.secrets_of(holders)
}

/// The secrets in all notes that are to be synced, including those that are held back for one.
pub(super) fn secrets_to_sync(store: &Store) -> Masker {
    let carried = Carried::file(store).peek().unwrap_or_default();
    known_secrets(store, store.roots.iter().filter(|root| carried.ties.contains_key(&root.dir)))
}

/// Where a file or its name has a secret that is known from other notes.
fn repeated_in(known: &Masker, note: &NoteId, bytes: &[u8], commit: Option<&str>) -> Option<Leak> {
    let source = Source::new(bytes.to_vec());
    let in_text = known.find(source.text()).into_iter().next();
    let in_text = in_text.map(|secret| (Lines::new(source.text()).number(secret.span.start), secret.kind));
    let (line, kind) = in_text.or_else(|| known.find_in_name(&note.path).first().map(|_| (0, IN_NAME)))?;
    let path = known.clone().describe_name(&note.path);
    Some(Leak { note: NoteId::new(&note.root, path), line, kind, commit: commit.map(str::to_owned) })
}

/// The secrets that a note's bytes and name give away by themselves.
fn in_bytes(note: &NoteId, bytes: Vec<u8>) -> Vec<Leak> {
    let mut inspection = Inspection::default();
    inspect(&mut inspection, note, bytes, None);
    inspection.into_found()
}

/// The first secret in a note's bytes or name.
pub(super) fn first_in(known: &Masker, note: &NoteId, bytes: &[u8]) -> Option<Leak> {
    in_bytes(note, bytes.to_vec()).into_iter().next().or_else(|| repeated_in(known, note, bytes, None))
}

fn in_note(store: &Store, note: &NoteId) -> Vec<Leak> {
    in_bytes(note, store.read(note).or_log("read a note for the leak check").flatten().unwrap_or_default())
}

/// The secrets in the notes of every open root. A plugin's files are not the person's to mend, and are never shared.
pub fn in_notes(store: &Store) -> Vec<Leak> {
    let own = || store.roots.iter().filter(|root| root.kind != RootKind::Plugins);
    let (known, notes) = (secrets_to_sync(store), notes_of(own()));
    let repeated = notes.iter().par_flat_map(|note| repeated_in(&known, note, &store.read(note).ok()??, None));
    joined(in_roots(store, own()), repeated)
}

/// Both lists, without the repeats at a place where a secret was found by itself.
fn joined(mut found: Vec<Leak>, mut repeated: Vec<Leak>) -> Vec<Leak> {
    let place = |leak: &Leak| (leak.note.clone(), leak.line, leak.commit.clone());
    let places: HashSet<_> = found.iter().map(place).collect();
    repeated.retain(|leak| !places.contains(&place(leak)));
    found.extend(repeated);
    found
}

fn notes_of<'a>(roots: impl IntoIterator<Item = &'a Root>) -> Vec<NoteId> {
    let of_root = |root: &'a Root| corpus::walk(root).notes.into_iter().map(|listed| root.note(listed.path));
    roots.into_iter().flat_map(of_root).collect()
}

fn in_roots<'a>(store: &Store, roots: impl IntoIterator<Item = &'a Root>) -> Vec<Leak> {
    let mut found: Vec<_> = notes_of(roots).iter().par_flat_map(|note| in_note(store, note));
    found.sort();
    found
}

/// The secrets in the trunk's notes that git would carry.
pub(super) fn in_trunk(store: &Store) -> Vec<Leak> {
    let mut found = in_roots(store, &store.roots[..1]);
    found.retain(|leak| !store.git_ignores(&store.trunk().dir.join(&leak.note.path)));
    found
}

/// Those of them that stand in a note's name.
pub fn in_names(store: &Store) -> Vec<Leak> {
    in_trunk(store).into_iter().filter(|leak| leak.kind == IN_NAME).collect()
}

/// Scans every version of every file in these commits of the trunk, and their messages. Lets a value out if they hold
/// no secret, and else says where those are.
pub fn release<T>(store: &Store, commits: Commits, value: T) -> Result<Result<Outgoing<T>, Vec<Leak>>> {
    let known = LazyCell::new(|| secrets_to_sync(store));
    let (mut inspection, mut repeated) = (Inspection::default(), Vec::new());
    store.each_committed(commits, |commit, path, bytes| {
        let note = store.trunk().note(path);
        inspect(&mut inspection, &note, bytes.to_vec(), Some(commit));
        if crate::agents::steering::may_be_note(path) {
            repeated.extend(repeated_in(&known, &note, bytes, Some(commit)));
        }
    })?;
    Ok(match inspection.release(value) {
        Ok(outgoing) if repeated.is_empty() => Ok(outgoing),
        other => Err(joined(other.err().unwrap_or_default(), repeated)),
    })
}
