//! Keeps private text out of a push, until the person has said that the remote may have it.
//!
//! Git pushes history, so every unpushed version counts. A note that stays here is pushed as the remote has it already,
//! so that no other machine takes it for deleted.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    agents::steering::{SKILL_FILE, may_be_note},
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
    text::{
        document::{Document, Frontmatter, markdown::is_pointer},
        note::{
            Imports, Link, LinkKind, Note, Source, file_name, folder, is_index, links, privacy, resolve::join, stem,
        },
    },
};

const PRIVATE_FOLDERS: [&str; 3] = ["life", "private", "personal"];

type Lines = BTreeSet<String>;

/// The source of the error that asks what is to become of private notes.
#[derive(Debug)]
struct Undecided;

impl std::fmt::Display for Undecided {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("private notes are neither sent nor kept")
    }
}

impl std::error::Error for Undecided {}

/// Whether a push failed only because the person has yet to choose. The error's choices are the notes.
pub fn is_undecided(error: &Error) -> bool {
    error.source.as_ref().is_some_and(|source| source.is::<Undecided>())
}

/// The lines that say something. The mark itself does not, so that a note which has left already can be given it.
fn lines_of(text: &str) -> Lines {
    let says_something = |line: &&str| line.contains(char::is_alphanumeric) && *line != "private: true";
    text.lines().map(str::trim).filter(says_something).map(str::to_owned).collect()
}

fn lines_in(bytes: &Option<Vec<u8>>) -> Lines {
    lines_of(Source::new(bytes.clone().unwrap_or_default()).text())
}

fn private_lines(path: &str, bytes: &[u8]) -> Lines {
    let is_private = |name: &str| PRIVATE_FOLDERS.iter().any(|private| private.eq_ignore_ascii_case(name));
    let is_in_private_place = folder(path).split('/').any(is_private) || privacy::is_local_name(path);
    if !is_in_private_place && !may_be_note(path) {
        return Lines::new();
    }
    let note = Note::parse(bytes.to_vec());
    if is_in_private_place || privacy::is_private_note(&note) {
        return lines_of(note.text());
    }
    if !privacy::is_marked_personal(note.text()) {
        return Lines::new();
    }
    let document = Document::of(note.text());
    let facts = privacy::marked(&document).into_iter().map(|at| document.facts[at].text);
    let headings = document.headings.iter().map(|heading| &note.text()[heading.span.clone()]);
    facts.chain(headings.filter(|heading| privacy::is_marked_personal(heading))).flat_map(lines_of).collect()
}

/// Returns the commit that may be pushed in the place of `head`, and the notes that it leaves here.
pub fn screen(store: &Store, remote: &Remote, head: String) -> Result<(String, Vec<String>)> {
    let (choice, mut private) = (store.private_notes(remote)?, BTreeMap::<String, Lines>::new());
    if choice != PrivateNotes::Send {
        store.each_committed(Commits::Unpushed(remote, &head), |_, path, bytes| {
            private.entry(path.to_owned()).or_default().extend(private_lines(path, bytes));
        })?;
    }
    private.retain(|_, lines| !lines.is_empty());
    if private.is_empty() {
        return Ok((head, Vec::new()));
    }
    let files = store.unpushed_files(remote, &head)?;
    // A note may have moved, so what the remote has in a file that is gone has left already too.
    let moved: Lines = files.iter().filter(|file| file.now.is_none()).flat_map(|file| lines_in(&file.pushed)).collect();
    let has_news = |lines: &Lines, pushed: &Option<Vec<u8>>| !(lines - &lines_in(pushed)).is_subset(&moved);
    let mut leaving = Vec::new();
    for (path, lines) in &private {
        leaving.extend(has_news(lines, &store.pushed_version(remote, path)?).then_some(path.as_str()));
    }
    if leaving.is_empty() {
        return Ok((head, Vec::new()));
    }
    if choice == PrivateNotes::Ask {
        let message = format!("private text in {} would go to {}", count(leaving.len(), "note"), remote.url);
        let hint = "Nothing was pushed. Choose once for this remote: `brain sync --private keep` leaves such notes on \
                    this machine, and `brain sync --private send` pushes them unencrypted.";
        let notes = leaving.iter().map(|path| carried::label(store, path)).collect();
        return Err(Error::new(Code::Declined, message, hint).with_choices(notes).with_source(Undecided));
    }

    let (mut instead, mut held, mut held_lines) = (Vec::new(), Vec::new(), Lines::new());
    // A skill's scripts and data have no mark of their own, so they stay with it.
    let is_held_skill = |file: &&Unpushed| {
        file_name(&file.path) == SKILL_FILE
            && file.now.as_ref().is_some_and(|now| has_news(&private_lines(&file.path, now), &file.pushed))
    };
    let skills = Vec::from_iter(files.iter().filter(is_held_skill).map(|file| format!("{}/", folder(&file.path))));
    for file in &files {
        let Some(now) = &file.now else { continue };
        let public = without_mentions(file, &leaving)?.unwrap_or_else(|| now.clone());
        let is_of_held_skill = skills.iter().any(|skill| file.path.starts_with(skill));
        if is_of_held_skill || has_news(&private_lines(&file.path, &public), &file.pushed) {
            instead.push((file.path.as_str(), file.pushed.clone()));
            held.push(carried::label(store, &file.path));
            held_lines.extend(lines_in(&file.now));
        } else if public != *now {
            instead.push((file.path.as_str(), Some(public)));
        }
    }
    // A note that stays here under a new name keeps its old one elsewhere.
    for file in files.iter().filter(|file| file.now.is_none()) {
        let body = lines_of(Note::parse(file.pushed.clone().unwrap_or_default()).body());
        if body.intersection(&held_lines).any(|line| !line.starts_with('#')) {
            instead.push((file.path.as_str(), file.pushed.clone()));
        }
    }
    // Only history can tell the next push that a line is about a private note which has since been deleted.
    leaving.retain(|note| files.iter().all(|file| file.path != *note || file.now.is_none()));
    let is_listing = |file: &Unpushed| !matches!(without_mentions(file, &leaving), Ok(None));
    let keeps_history = !leaving.is_empty() && files.iter().any(is_listing);
    Ok((store.set_apart(remote, &head, &instead, keeps_history)?, held))
}

/// A file with each line that lists one of these notes as the remote has it, or else without that line. A pointer gives
/// away a note's name and description. `None` if it lists none.
fn without_mentions(file: &Unpushed, notes: &[&str]) -> Result<Option<Vec<u8>>> {
    let path = file.path.as_str();
    let listed_in = |line: &str| {
        if path == ACCOUNTS_FILE {
            return notes.iter().find(|note| line.contains(&serde_json::Value::from(**note).to_string()));
        }
        let is_listing = is_index(path) || may_be_note(path) && is_pointer(line);
        let found = if is_listing { links::find(line, &Frontmatter::default(), Imports::Ignored) } else { Vec::new() };
        let leads_to = |link: &Link, note: &str| match link.kind {
            LinkKind::Wiki => stem(&link.target).eq_ignore_ascii_case(stem(note)),
            _ => join(folder(path), &link.target).as_deref() == Some(note),
        };
        notes.iter().find(|note| found.iter().any(|link| leads_to(link, note)))
    };
    let [pushed, now] = [&file.pushed, &file.now].map(|bytes| Source::new(bytes.clone().unwrap_or_default()));
    let mut text = String::new();
    for line in now.text().split_inclusive('\n') {
        match listed_in(line).filter(|_| pushed.text().lines().all(|old| old != line.trim_end_matches(['\r', '\n']))) {
            None => text.push_str(line),
            note => text.extend(pushed.text().lines().find(|old| listed_in(old) == note).map(|old| format!("{old}\n"))),
        }
    }
    (text != now.text()).then(|| now.rewrite(&text)).transpose()
}
