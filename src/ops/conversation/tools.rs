//! After a tool ran: counts changed lines, notes what was opened, and checks an edit of memory with the gate.

use std::path::Path;

use serde_json::Value;

use super::frame::Frame;
use crate::{
    checks::secrets::Masker,
    ops::{
        changes,
        inbox::{Assessment, Change},
    },
    store::{
        AgentScope, Store, Transaction,
        activity::{
            conversation::{Conversation, Entry},
            usage,
            usage::Use,
        },
        corpus,
        history::OperationKind,
    },
    sys::{
        error::Result,
        paths::{Paths, real},
    },
    text::{
        diff,
        note::{NoteId, Source, is_markdown},
    },
};

const MAX_FINDINGS: usize = 8;

pub struct Call<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
    pub response: &'a Value,
}

impl Call<'_> {
    pub fn path(&self) -> Option<&str> {
        self.input["file_path"].as_str().or(self.input["notebook_path"].as_str())
    }

    pub fn is_edit(&self) -> bool {
        matches!(self.tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
    }

    /// Whether it may have touched a note. Most calls have not, and need no store.
    pub fn concerns_notes(&self) -> bool {
        let command = self.input["command"].as_str().unwrap_or_default();
        self.path().is_some_and(is_markdown)
            || self.tool == "Bash" && [".md", "memory", "brain/", "trunk"].iter().any(|word| command.contains(word))
    }

    pub fn count_lines(&self, paths: &Paths, conversation: &str) -> Result<()> {
        let patch = self.response["structuredPatch"]
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|hunk| hunk["lines"].as_array())
            .flatten();
        let signed =
            |sign: char| patch.clone().filter(|line| line.as_str().is_some_and(|line| line.starts_with(sign))).count();
        let (added, removed) = match (signed('+'), signed('-')) {
            (0, 0) if self.is_edit() => {
                let old = self.input["old_string"].as_str().or(self.response["originalFile"].as_str());
                let [old, new] = [old, self.input["new_string"].as_str().or(self.input["content"].as_str())]
                    .map(|text| text.unwrap_or_default().lines().collect::<Vec<_>>());
                diff::changed_runs(&old, &new)
                    .iter()
                    .fold((0, 0), |sum, (from, to)| (sum.0 + to.len(), sum.1 + from.len()))
            }
            counts => counts,
        };
        if added + removed == 0 {
            Ok(())
        } else {
            Conversation::record(paths, conversation, Entry::Lines { added, removed })
        }
    }

    pub fn follow(&self, store: &Store, conversation: &str) -> Result<Frame> {
        let is_note =
            |note: &NoteId| store.root(&note.root).is_ok_and(|root| corpus::exclusion(root, &note.path).is_none());
        let note_at =
            |path: &str| store.note_at(&real(&store.paths.expand(Path::new(path), &store.paths.cwd))).filter(is_note);
        let note = self.path().and_then(note_at);
        let mut words = self.input["command"].as_str().and_then(shlex::split).unwrap_or_default().into_iter();
        let opened: Vec<_> = match (self.tool, words.next().as_deref()) {
            ("Read", _) => note.iter().cloned().collect(),
            ("Bash", Some("cat" | "head" | "tail")) => words.filter_map(|word| note_at(&word)).collect(),
            _ => Vec::new(),
        };
        if !opened.is_empty() {
            usage::record(&store.paths, &opened, Use::OPENED)?;
            Conversation::record(&store.paths, conversation, Entry::Shown(opened))?;
        }
        if self.tool == "Bash" || self.is_edit() && note.is_some() {
            self.losses(store, note)
        } else {
            Ok(Frame::default())
        }
    }

    fn losses(&self, store: &Store, note: Option<NoteId>) -> Result<Frame> {
        let (snapshot, reach) = (store.snapshot()?, AgentScope::of(store));
        let changed = match note.clone().zip(self.response["originalFile"].as_str()) {
            Some((note, original)) => {
                if snapshot.baselined.contains(&note.root) {
                    // This root was first seen after the edit, which must not become its baseline.
                    let reviewed = vec![(note.clone(), Some(store.version_of(original.as_bytes(), 0o600)?))];
                    store.commit(Transaction {
                        reviewed,
                        ..Transaction::new(
                            OperationKind::Upkeep,
                            "Record a note's version from before an edit",
                            Vec::new(),
                        )
                    })?;
                }
                vec![Change::new(note.clone(), Some(original.into()), store.read(&note)?)]
            }
            None => {
                let own = snapshot.observed.iter().filter(|step| {
                    note.as_ref().map_or_else(|| reach.sees_note(store, &step.note), |note| *note == step.note)
                });
                own.take(50).map(|step| changes::load(store, step)).collect::<Result<_>>()?
            }
        };
        let mut frame = Frame::default();
        let findings = Assessment::of_changes(&masked(&changed, &mut frame.masker))?.findings;
        if !findings.is_empty() {
            frame.say("That change to memory lost the following. The user will see it in their review; if it was not meant, it can still be put back.");
            for found in findings.iter().take(MAX_FINDINGS) {
                let path = frame.masker.describe_name(&found.note.path);
                frame.item(&format!("{path}:{}: {}", found.finding.line, found.finding.message));
            }
        }
        Ok(frame)
    }
}

/// The changes with their secrets masked. A finding quotes a few words, which may be half of a secret and no hint.
fn masked(changes: &[Change], masker: &mut Masker) -> Vec<Change> {
    for source in changes.iter().flat_map(|change| [&change.base, &change.content]).flatten() {
        masker.learn(source.text());
    }
    let mut mask = |source: &Option<Source>| {
        let source = source.as_ref()?;
        let text = masker.mask_keeping_lines(source.text());
        // Its own bytes keep its encoding, which the gate checks too.
        Some(if text == source.text() {
            source.bytes().to_vec()
        } else {
            source.rewrite(&text).unwrap_or(text.into_bytes())
        })
    };
    changes.iter().map(|change| Change::new(change.note.clone(), mask(&change.base), mask(&change.content))).collect()
}
