//! What a person unticked when they shared a project. It holds for the next share too.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    store::{Project, Store},
    sys::{
        error::Result,
        hash::Hash,
        state::{Kind, Stored},
    },
    text::{
        document::Fact,
        note::{file_name, items, stem, without_ending},
    },
};

/// The state files that a transaction writes, as in [`Transaction::records`](crate::store::Transaction::records).
pub type Records = [(String, Option<Vec<u8>>)];

pub const CHOICES: Stored<Choices> = Stored::new(Kind::KnitChoices);

/// Facts are named by hashes, so this holds no text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// Notes that stay whole, by their file names.
    pub notes: BTreeSet<String>,
    /// The [`marks_of`] of facts that stay.
    pub facts: BTreeSet<String>,
    /// If there are any, only the notes that one of these names may go, also of those that are written later.
    pub only: Vec<String>,
    /// The `only` lists of the projects that were joined to this one. A note must be named by each of them too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_only: Vec<Vec<String>>,
    /// The ids of facts that go in spite of the above, or although a teammate wrote them.
    pub ticked: BTreeSet<String>,
}

/// A fact's id and, so that an edit does not tick it again, hashes of how it opens and ends in its section.
pub fn marks_of(path: &str, fact: &Fact) -> Vec<String> {
    let key = items::part_key(fact.text);
    let words: Vec<_> = key.split(' ').collect();
    let opening = items::label(fact.kind, fact.text).unwrap_or_else(|| words[..words.len().min(5)].join(" "));
    let ending = words[words.len().saturating_sub(5)..].join(" ");
    let section = fact.headings.last().map_or("", String::as_str);
    let mark = |part: &str| Hash::of_parts(&[file_name(path), section, part]).short(12);
    let mut marks = vec![fact.key().short(8), mark(&opening), mark(&ending)];
    // In a short fact one word may be part of both, so it is also known with any one word changed.
    if (3..10).contains(&words.len()) {
        let without = |at: usize| [&words[..at], &words[at + 1..]].concat().join(" ");
        marks.extend((0..words.len()).map(without).chain([key.clone()]).map(|part| mark(&part)));
    }
    // These hold in any file, so they are taken only from a fact that is long enough to be told by them.
    if words.len() >= 8 {
        marks.extend([words[..6].join(" "), words[words.len() - 6..].join(" ")].map(|part| Hash::of(part).short(12)));
    }
    marks
}

/// The keys of a project's files of choices: one for each id that it has or had, its own first.
fn keys(store: &Store, name: &str) -> Vec<String> {
    let projects = store.projects.open.iter().chain([&store.projects.working]);
    let owners = projects.filter(|project| !name.is_empty() && project.owns_folder(name));
    let ids = owners.flat_map(|project| [&project.id, &project.stored_id].into_iter().chain(&project.also_owns));
    let names = [name.to_owned()].into_iter().chain(ids.flat_map(|id| [id.clone(), Project::key(id)]));
    names.map(|name| Hash::of(name.to_lowercase()).short(16)).unique().collect()
}

impl Choices {
    pub fn load(store: &Store, project: &str) -> Result<Self> {
        Self::load_with(store, project, &[])
    }

    /// The choices as they will be once a transaction's records are written.
    pub(super) fn load_with(store: &Store, project: &str, records: &Records) -> Result<Self> {
        let mut all = Self::default();
        for file in keys(store, project).iter().map(|key| CHOICES.named(&store.paths, key)) {
            let choices = match records.iter().find(|(path, _)| *path == file.name) {
                Some((_, bytes)) => bytes.as_ref().and_then(|bytes| serde_json::from_slice(bytes).ok()),
                None => file.load()?,
            };
            all.join(choices.unwrap_or_default());
        }
        Ok(all)
    }

    /// What either leaves out stays out.
    fn join(&mut self, other: Self) {
        self.ticked.retain(|id| other.ticked.contains(id) || !other.facts.contains(id));
        self.ticked.extend(other.ticked.into_iter().filter(|id| !self.facts.contains(id)));
        self.notes.extend(other.notes);
        self.facts.extend(other.facts);
        for list in [other.only].into_iter().chain(other.also_only).filter(|list| !list.is_empty()) {
            if self.only.is_empty() {
                self.only = list;
            } else if list != self.only && !self.also_only.contains(&list) {
                self.also_only.push(list);
            }
        }
    }

    /// Lets a note go that no `only` list names under its new path.
    pub(super) fn name_too(&mut self, path: &str) {
        for list in [&mut self.only].into_iter().chain(&mut self.also_only).filter(|list| omits(list, path)) {
            list.push(path.to_owned());
        }
    }

    pub fn save(&self, store: &Store, project: &str) -> Result<()> {
        keys(store, project).iter().try_for_each(|key| CHOICES.named(&store.paths, key).save(self))
    }

    pub(super) fn records(&self, store: &Store, project: &str) -> Result<Vec<(String, Option<Vec<u8>>)>> {
        keys(store, project).iter().map(|key| CHOICES.named(&store.paths, key).record(Some(self))).collect()
    }

    /// By its name alone, so that a note which moves to another folder stays out.
    pub fn leaves_out_note(&self, path: &str) -> bool {
        self.notes.contains(file_name(path))
            || [&self.only].into_iter().chain(&self.also_only).any(|list| omits(list, path))
    }

    pub fn leaves_out(&self, path: &str, marks: &[String]) -> bool {
        let is_ticked = marks.first().is_some_and(|id| self.ticked.contains(id));
        !is_ticked && (self.leaves_out_note(path) || marks.iter().any(|mark| self.facts.contains(mark)))
    }
}

fn omits(only: &[String], path: &str) -> bool {
    !only.is_empty() && !only.iter().any(|name| names_note(name, path))
}

/// Whether a name, path, folder or pattern that a person typed means the note at a path.
pub fn names_note(name: &str, path: &str) -> bool {
    [without_ending(path), stem(path)].contains(&name)
        || std::path::Path::new(path).starts_with(name)
        || name.contains(['*', '?', '[', '{'])
            && globset::Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
