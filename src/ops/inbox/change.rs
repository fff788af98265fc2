//! A change to one file, with the hunks that a person chose to skip.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    store::history::ChangeKind,
    sys::{error::Result, hash::Hash, ids::HunkId},
    text::{
        diff::{self, Hunk},
        note::{Edit, NoteId, Source},
    },
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub note: NoteId,
    /// The bytes that the change was made from; `None` if it creates the file.
    pub base: Option<Source>,
    /// `None` deletes.
    pub content: Option<Source>,
    #[serde(default)]
    pub skipped: BTreeSet<HunkId>,
}

/// A change as commands report it.
#[derive(Debug, Clone, Serialize)]
pub struct ChangeReport {
    #[serde(flatten)]
    pub note: NoteId,
    pub kind: ChangeKind,
    pub diff: String,
    pub hunks: Vec<HunkReport>,
}

#[derive(Debug, Clone, Serialize)]
pub struct HunkReport {
    pub id: HunkId,
    /// In the file as it was.
    pub line: usize,
    pub skipped: bool,
}

pub fn text_of(source: &Option<Source>) -> &str {
    source.as_ref().map_or("", Source::text)
}

impl Change {
    pub fn new(note: NoteId, base: Option<Vec<u8>>, content: Option<Vec<u8>>) -> Self {
        Self { note, base: base.map(Source::new), content: content.map(Source::new), skipped: BTreeSet::new() }
    }

    /// A change to a file that exists before and after.
    pub fn rewrite(note: NoteId, base: Source, content: Source) -> Self {
        Self { note, base: Some(base), content: Some(content), skipped: BTreeSet::new() }
    }

    pub fn kind(&self) -> ChangeKind {
        ChangeKind::between(&self.base, &self.content)
    }

    /// Never empty: a change with no differing line, such as one of encoding, is a single hunk.
    pub fn hunks(&self) -> Vec<Hunk> {
        let mut hunks = diff::hunks(&diff::lines(text_of(&self.base)), &diff::lines(text_of(&self.content)));
        if hunks.is_empty() {
            hunks.push(Hunk { id: Default::default(), old: 0..0, new: 0..0 });
        }
        // The same lines may change in two files of one proposal.
        for hunk in &mut hunks {
            hunk.id = Hash::of_parts(&[&self.note.to_string(), &hunk.id]).short(8).into();
        }
        hunks
    }

    pub fn has_hunk(&self, id: &str) -> bool {
        self.hunks().iter().any(|hunk| hunk.id == id)
    }

    /// The file as applying would leave it: the content, with skipped hunks as they were.
    pub fn result(&self) -> Result<Option<Source>> {
        if self.skipped.is_empty() {
            return Ok(self.content.clone());
        }
        let (skipped, kept): (Vec<_>, Vec<_>) =
            self.hunks().into_iter().partition(|hunk| self.skipped.contains(&hunk.id));
        if kept.is_empty() {
            return Ok(self.base.clone());
        }
        let (Some(base), Some(content)) = (&self.base, &self.content) else { return Ok(self.content.clone()) };
        let old = diff::lines(base.text());
        let starts = diff::offsets(&diff::lines(content.text()));
        let restore = |hunk: Hunk| Edit::new(starts[hunk.new.start]..starts[hunk.new.end], old[hunk.old].concat());
        Ok(Some(Source::new(content.splice_verbatim(skipped.into_iter().map(restore).collect())?)))
    }

    /// For each hunk, marks that name its changed lines wherever they stand and however they are grouped.
    pub fn fingerprints(&self) -> Vec<(HunkId, Vec<String>)> {
        let old = diff::lines(text_of(&self.base));
        let new = diff::lines(text_of(&self.content));
        let note = self.note.to_string();
        let marks = |sign: &str, lines: &[&str]| {
            lines.iter().map(|line| Hash::of_parts(&[&note, sign, line]).short(12)).collect::<Vec<_>>()
        };
        let of_hunk = |hunk: Hunk| (hunk.id, [marks("-", &old[hunk.old]), marks("+", &new[hunk.new])].concat());
        self.hunks().into_iter().map(of_hunk).collect()
    }

    fn declined_hunks(&self, declined: &BTreeSet<String>) -> BTreeSet<HunkId> {
        if declined.is_empty() || self.base == self.content {
            return BTreeSet::new();
        }
        let is_declined = |(_, marks): &(HunkId, Vec<String>)| marks.iter().all(|mark| declined.contains(mark));
        self.fingerprints().into_iter().filter(is_declined).map(|(id, _)| id).collect()
    }

    pub fn is_declined(&self, declined: &BTreeSet<String>) -> bool {
        !self.declined_hunks(declined).is_empty()
    }

    /// The change without the hunks that were rejected before.
    pub fn without(mut self, declined: &BTreeSet<String>) -> Result<Self> {
        self.skipped = self.declined_hunks(declined);
        Ok(Self { content: self.result()?, skipped: BTreeSet::new(), ..self })
    }

    pub fn report(&self) -> ChangeReport {
        let hunk =
            |hunk: Hunk| HunkReport { skipped: self.skipped.contains(&hunk.id), line: hunk.old.start + 1, id: hunk.id };
        ChangeReport {
            note: self.note.clone(),
            kind: self.kind(),
            diff: diff::unified(text_of(&self.base), text_of(&self.content)),
            hunks: self.hunks().into_iter().map(hunk).collect(),
        }
    }
}
