//! What a person unticked when they shared a project. It holds for the next share too.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Verdict};
use crate::{
    store::Store,
    sys::{
        error::{Code, Error, Result},
        hash::Hash,
        state::{Kind, Stored},
    },
    text::note::{facts::Fact, file_name, items, stem, without_ending},
};

pub const CHOICES: Stored<Choices> = Stored::new(Kind::KnitChoices);

/// Facts are named by hashes, so this holds no text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// Notes that stay whole, by their file names.
    notes: BTreeSet<String>,
    /// The [`marks_of`] of facts that stay.
    facts: BTreeSet<String>,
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

    /// Makes the choices those of a list of all candidates, each with whether it is ticked. A note with none ticked
    /// stays whole, whatever is added to it.
    pub fn follow(&mut self, candidates: &[Candidate], is_ticked: impl Fn(usize) -> bool) {
        let open: Vec<_> = candidates.iter().enumerate().filter(|(_, one)| one.verdict != Verdict::Stripped).collect();
        let (mut going, mut staying) = (BTreeSet::new(), BTreeSet::new());
        for of_note in open.chunk_by(|a, b| a.1.path == b.1.path) {
            let path = &of_note[0].1.path;
            if of_note.iter().any(|(at, _)| is_ticked(*at)) {
                going.insert(file_name(path));
            } else if of_note.iter().any(|(_, one)| one.verdict != Verdict::Offered) {
                staying.insert(file_name(path));
            }
            for (at, one) in of_note {
                if is_ticked(*at) {
                    self.facts.remove(&one.id);
                } else {
                    self.ticked.remove(&one.id);
                    self.facts.extend(one.marks.iter().filter(|_| one.verdict != Verdict::Offered).cloned());
                }
            }
        }
        self.notes.retain(|name| !going.contains(name.as_str()));
        self.notes.extend(staying.into_iter().map(str::to_owned));
        // A ticked fact may share its label with one that is not, or be a teammate's.
        for (_, one) in open.iter().filter(|(at, _)| is_ticked(*at)) {
            if one.verdict == Verdict::Offered || self.leaves_out(&one.path, &one.marks) {
                self.ticked.insert(one.id.clone());
            }
        }
    }
}

fn names_note(name: &str, path: &str) -> bool {
    [without_ending(path), stem(path)].contains(&name)
        || std::path::Path::new(path).starts_with(name)
        || name.contains(['*', '?', '[', '{'])
            && globset::Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(path))
}

/// For each candidate, whether one of these names it: by its id, or by its note's name, path, folder or a pattern.
pub fn named(candidates: &[Candidate], typed: &[String]) -> Result<Vec<bool>> {
    let mut found = vec![false; candidates.len()];
    for name in typed {
        let names_it = |one: &Candidate| [&one.id, &one.note.path].contains(&name) || names_note(name, &one.path);
        if name.is_empty() || !candidates.iter().any(names_it) {
            let hint = "Give a note, a folder, a pattern, or a fact's id from --dry-run --full.";
            return Err(Error::new(Code::NotFound, format!("`{name}` is nothing in this project"), hint));
        }
        for (is_named, one) in found.iter_mut().zip(candidates) {
            *is_named |= names_it(one);
        }
    }
    Ok(found)
}
