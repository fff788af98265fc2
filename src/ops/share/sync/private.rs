//! Keeps private text out of a push, until the person has said that the remote may have it.
//!
//! Git pushes history, so every unpushed version counts. A note that stays here is pushed as the remote has it already,
//! so that no other machine takes it for deleted.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::{
    listings::Listings,
    marks::{Lines, Marks, is_all_private, lines_in, lines_of, private_lines},
};
use crate::{
    agents::steering::may_be_note,
    store::{
        Commits, Remote, Store,
        sharing::{
            carried,
            holding::{PrivateNotes, Unpushed},
            written_under::ACCOUNTS_FILE,
        },
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
    text::note::{Note, is_markdown},
};

const MOST_NAMED: usize = 10;

/// The source of the error that asks what is to become of these private notes.
#[derive(Debug)]
struct Undecided(Vec<String>);

impl std::fmt::Display for Undecided {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("private notes are neither sent nor kept")
    }
}

impl std::error::Error for Undecided {}

/// The notes about which the person has yet to choose, if a push failed only for that.
pub fn undecided(error: &Error) -> &[String] {
    error.source.as_ref().and_then(|source| source.downcast_ref::<Undecided>()).map_or(&[], |notes| &notes.0)
}

/// What a push leaves on this machine, by the names that a person knows.
#[derive(Debug, Default, Serialize)]
pub struct Held {
    pub held_back: Vec<String>,
    /// Those of them that the last push did not hold back.
    pub newly_held: Vec<String>,
    /// The files that have just become private, and of which the remote has a version.
    pub left_earlier: Vec<String>,
    /// As `MEMORY.md:5`, the pointers that may tell what a note said while it was private.
    pub held_lines: Vec<String>,
    /// `held_back`, as paths in the trunk.
    #[serde(skip)]
    pub(super) paths: BTreeSet<String>,
}

/// `a.md, b.md and 3 more`
fn named(names: &[String]) -> String {
    let first = names.iter().take(MOST_NAMED).join(", ");
    if names.len() > MOST_NAMED { format!("{first} and {} more", names.len() - MOST_NAMED) } else { first }
}

impl Held {
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let mut say = |names: &[String], words: &str| {
            sentences.extend((!names.is_empty()).then(|| format!("{words}: {}.", named(names))));
        };
        say(&self.newly_held, "Private, and kept on this machine from now on");
        say(&self.left_earlier, "An earlier copy has left, and stays on the remote and your other machines");
        say(&self.held_lines, "Kept here, since it may tell what a note said while it was private");
        let as_before = self.held_back.len() - self.newly_held.len();
        sentences.extend((as_before > 0).then(|| format!("Kept here as before: {}.", count(as_before, "file"))));
        sentences
    }
}

/// Returns the commit that may be pushed in the place of `head`, and what it leaves here.
pub fn screen(store: &Store, remote: &Remote, head: String) -> Result<(String, Held)> {
    let (choice, mut written, mut past) = (store.private_notes(remote)?, BTreeSet::new(), Marks::default());
    if choice != PrivateNotes::Send {
        store.each_committed(Commits::Unpushed(remote, &head), |_, path, bytes| {
            written.extend((!path.is_empty()).then(|| path.to_owned()));
            past.add(path, bytes);
        })?;
    }
    if written.is_empty() {
        return Ok((head, Held::default()));
    }
    let notes = store.files_in(&head, &may_be_note)?;
    let present = Marks::of(&notes);
    let dependents = past.dependents(&written, &notes, &present);
    if past.0.is_empty() && dependents.is_empty() {
        return Ok((head, Held::default()));
    }
    let files = store.unpushed_files(remote, &head)?;
    let (there, gone): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.now.is_some());
    // A note may have moved, so what the remote has in a file that is gone has left already too.
    let moved: Lines = gone.iter().flat_map(|file| lines_in(bytes(&file.pushed))).collect();
    let news = |lines: &Lines, pushed: &Option<Vec<u8>>| &(lines - &lines_in(bytes(pushed))) - &moved;
    let mut unsent = BTreeMap::new();
    for (path, lines) in &past.0 {
        unsent.insert(path.as_str(), news(lines, &store.pushed_version(remote, path)?));
    }
    unsent.retain(|_, lines| !lines.is_empty());
    let leaving = BTreeSet::from_iter(unsent.keys().chain(&dependents).copied());
    let mut held = Held::default();
    // These go, since the remote has all of their private text already.
    let takes_its_mark = |file: &&&Unpushed| {
        let path = file.path.as_str();
        written.contains(path)
            && present.0.contains_key(path)
            && !leaving.contains(path)
            && private_lines(path, bytes(&file.pushed)).is_empty()
    };
    held.left_earlier.extend(there.iter().filter(takes_its_mark).map(|file| carried::label(store, &file.path)));
    if leaving.is_empty() {
        return Ok((head, held));
    }
    if choice == PrivateNotes::Ask {
        return Err(ask(remote, leaving.into_iter().map(|path| carried::label(store, path)).collect()));
    }

    let must_stay = |file: &Unpushed, content: &[u8]| {
        dependents.contains(file.path.as_str()) || !news(&private_lines(&file.path, content), &file.pushed).is_empty()
    };
    let (mut private, public): (Vec<&Unpushed>, Vec<_>) =
        there.iter().copied().partition(|file| must_stay(file, bytes(&file.now)));
    for file in public {
        // What it still says is public now.
        unsent.entry(file.path.as_str()).and_modify(|lines| *lines = &*lines - &lines_in(bytes(&file.now)));
    }
    unsent.retain(|_, lines| !lines.is_empty());
    // A file that stays here under a new name keeps its old one elsewhere.
    let renamed = renamed(&gone, &private);
    let staying = private.iter().chain(renamed.iter().map(|(old, _)| old)).map(|file| file.path.as_str()).collect();
    let listings = Listings::new(&notes, &staying, &unsent);

    let mut instead = BTreeMap::new();
    // Only history can tell the next push to hold back what a private note has left behind.
    let mut keeps_history = {
        let by_now = present.dependents(&written, &notes, &present);
        private.iter().any(|file| dependents.contains(file.path.as_str()) && !by_now.contains(file.path.as_str()))
    };
    for file in &there {
        let Some(listing) = listings.screen(file)? else { continue };
        keeps_history |= !listing.outdated.is_empty();
        if must_stay(file, &listing.bytes) {
            continue;
        }
        let lines = listing.outdated.iter().filter(|_| file.path != ACCOUNTS_FILE);
        held.held_lines.extend(lines.map(|line| format!("{}:{line}", carried::label(store, &file.path))));
        instead.insert(file.path.as_str(), Some(listing.bytes));
    }
    private.retain(|file| !instead.contains_key(file.path.as_str()));
    for (old, new) in private.iter().map(|file| (*file, *file)).chain(renamed.iter().copied()) {
        instead.insert(old.path.as_str(), stand_in(old, new));
    }

    let was_held = store.held_before(remote)?;
    for file in private {
        let label = carried::label(store, &file.path);
        if !was_held(&file.path) {
            let has_left = file.pushed.is_some() || renamed.iter().any(|(_, new)| new.path == file.path);
            held.left_earlier.extend(has_left.then(|| label.clone()));
            held.newly_held.push(label.clone());
        }
        held.held_back.push(label);
        held.paths.insert(file.path.clone());
    }
    Ok((store.set_apart(remote, &head, &instead, keeps_history)?, held))
}

fn bytes(version: &Option<Vec<u8>>) -> &[u8] {
    version.as_deref().unwrap_or_default()
}

fn ask(remote: &Remote, notes: Vec<String>) -> Error {
    let message = format!("private text in {} would go to {}", count(notes.len(), "file"), remote.url);
    let hint = "Nothing was pushed. Choose once for this remote: `brain sync --private keep` leaves such files on this \
                machine, and `brain sync --private send` pushes them unencrypted.";
    let choices = [PrivateNotes::Keep, PrivateNotes::Send].map(|choice| <&str>::from(choice).to_owned());
    Error::new(Code::Declined, message, hint).with_choices(choices.into()).with_source(Undecided(notes))
}

/// Each file that is gone, with a private one that has its bytes or, for a note, a line of its body.
fn renamed<'a>(gone: &[&'a Unpushed], private: &[&'a Unpushed]) -> Vec<(&'a Unpushed, &'a Unpushed)> {
    let notes = private.iter().copied().filter(|file| !gone.is_empty() && may_be_note(&file.path));
    let by_line: BTreeMap<_, _> =
        notes.flat_map(|file| lines_in(bytes(&file.now)).into_iter().map(move |line| (line, file))).collect();
    let successor = |old: &Unpushed| {
        if !may_be_note(&old.path) {
            return private.iter().copied().find(|new| new.now == old.pushed);
        }
        let body = lines_of(Note::parse(bytes(&old.pushed).to_vec()).body());
        body.iter().filter(|line| !line.starts_with('#')).find_map(|line| by_line.get(line).copied())
    };
    gone.iter().filter_map(|old| Some((*old, successor(old)?))).collect()
}

/// What the remote has of `old`, which stays here as `new`. If all of that is private, the mark alone is added, so that
/// the other machines hold back their edits of it too.
fn stand_in(old: &Unpushed, new: &Unpushed) -> Option<Vec<u8>> {
    let pushed = old.pushed.clone()?;
    if !is_markdown(&old.path) || !is_all_private(&new.path, bytes(&new.now)) || is_all_private(&old.path, &pushed) {
        return Some(pushed);
    }
    let note = Note::parse(pushed.clone());
    Some(note.source.splice(vec![note.set_field("private", "true")]).unwrap_or(pushed))
}
