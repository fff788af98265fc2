//! Which notes a wash may touch: local prose that the user owns and that has grown over time.

use std::os::unix::fs::MetadataExt;

use rayon::prelude::*;

use crate::{
    checks::gate::admission::{Admission, admit},
    ops::inbox::Refused,
    store::{Catalog, Store},
    sys::{error::Result, log::OrLog},
    text::note::{Note, NoteId, file_name, folder},
};

const AUTHORED_FOLDERS: [&str; 6] = ["skills", "commands", "agents", "prompts", "transcripts", "sessions"];
const AUTHORED_KEYS: [&str; 5] = ["tools", "allowed-tools", "argument-hint", "disallowedTools", "permissionMode"];

pub struct Candidate {
    pub id: NoteId,
    pub note: Note,
    /// Why the wash leaves it alone.
    pub refusal: Option<String>,
    /// It was asked for by name, so a refusal is always worth telling.
    pub is_named: bool,
}

impl Candidate {
    pub fn refused(&self) -> Option<Refused> {
        Some(Refused { note: self.id.clone(), reason: self.refusal.clone()? })
    }
}

/// The notes that these names, paths or folders stand for, or all of them.
pub fn candidates(store: &Store, catalog: &Catalog, typed: &[String]) -> Result<Vec<Candidate>> {
    let picked = store.select_all(&catalog.resolver, typed, |typed| store.no_such_note(typed))?;
    let named: Vec<_> = typed.iter().filter_map(|typed| store.select(&catalog.resolver, typed).ok()?).collect();
    let read = picked.into_par_iter().filter_map(|at| {
        let id = catalog.notes[at].id.clone();
        // A link to another note is washed once, at its target.
        if typed.is_empty() && store.linked_note(&id).is_ok_and(|target| target != id) {
            return None;
        }
        let note = store.open_note(&id).or_log("read a note to wash it")?;
        Some(Candidate { refusal: refusal(store, &id, &note), id, note, is_named: named.contains(&at) })
    });
    Ok(read.collect())
}

/// Whether it is a skill, command, agent brief or transcript, which someone wrote on purpose, and not a memory.
pub fn is_authored(id: &NoteId, note: &Note) -> bool {
    let mut folders = folder(&id.path).split('/').skip(if id.path.starts_with("projects/") { 2 } else { 0 });
    folders.any(|folder| AUTHORED_FOLDERS.contains(&folder))
        || file_name(&id.path) == "SKILL.md"
        || note.frontmatter.entries.iter().any(|entry| AUTHORED_KEYS.contains(&entry.key.as_str()))
}

fn refusal(store: &Store, id: &NoteId, note: &Note) -> Option<String> {
    let is_json = |text: &str| {
        text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
    };
    let user = rustix::process::geteuid();
    let owner = || Some(store.file(id).ok()?.metadata().ok()?.uid());
    let is_foreign = || !user.is_root() && owner().is_some_and(|owner| owner != user.as_raw());
    let read_only = store.root(&id.root).ok().and_then(|root| root.read_only_at(&id.path));
    Some(match admit(&note.source) {
        Admission::Pinned => "it is pinned".into(),
        Admission::Refused(reason) => reason,
        _ if store.steering_kind(id).is_some() || is_authored(id, note) => {
            "it is a skill, command, agent brief or transcript".into()
        }
        _ if is_json(note.body()) => "its body is JSON".into(),
        _ if note.frontmatter.is_set("immutable") => "it is marked immutable".into(),
        _ if let Some(why) = read_only => format!("it is read-only: {}", why.reason),
        _ if store.write_target(id).is_err() => "it is a link to something outside every root".into(),
        _ if is_foreign() => "it belongs to another user".into(),
        Admission::Admitted => return None,
    })
}
