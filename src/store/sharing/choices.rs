//! What a person unticked when they shared a project. It holds for the next share too.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    store::Store,
    sys::{
        error::Result,
        hash::Hash,
        state::{Kind, Stored},
    },
    text::note::{facts::Fact, file_name, items, stem, without_ending},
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
    vec![fact.key().short(8), mark(&opening), mark(&ending)]
}

fn key(project: &str) -> String {
    Hash::of(project.to_lowercase()).short(16)
}

impl Choices {
    pub fn load(store: &Store, project: &str) -> Result<Self> {
        Ok(CHOICES.named(&store.paths, &key(project)).load()?.unwrap_or_default())
    }

    /// The choices as they will be once a transaction's records are written.
    pub(super) fn load_with(store: &Store, project: &str, records: &Records) -> Result<Self> {
        let name = Kind::KnitChoices.name(&key(project));
        match records.iter().find(|(path, _)| *path == name) {
            Some((_, bytes)) => {
                Ok(bytes.as_ref().and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default())
            }
            None => Self::load(store, project),
        }
    }

    pub fn save(&self, store: &Store, project: &str) -> Result<()> {
        CHOICES.named(&store.paths, &key(project)).save(self)
    }

    pub fn leaves_out(&self, path: &str, marks: &[String]) -> bool {
        let is_ticked = marks.first().is_some_and(|id| self.ticked.contains(id));
        // By its name alone, so that a note which moves to another folder stays out.
        let is_note_out = self.notes.contains(file_name(path))
            || !self.only.is_empty() && !self.only.iter().any(|name| names_note(name, path));
        !is_ticked && (is_note_out || marks.iter().any(|mark| self.facts.contains(mark)))
    }
}

/// Whether a name, path, folder or pattern that a person typed means the note at a path.
pub fn names_note(name: &str, path: &str) -> bool {
    [without_ending(path), stem(path)].contains(&name)
        || std::path::Path::new(path).starts_with(name)
        || name.contains(['*', '?', '[', '{'])
            && globset::Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
