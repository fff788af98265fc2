//! Reduces a note to what can be compared: a key for each block of text, its passages, and who is given it.
//! A [`Located`] passage has its note beside it.

use serde::{Deserialize, Serialize};

use super::{
    pair::PairSide,
    passages::{self, Passage},
};
use crate::{
    agents::{AGENTS, Agent, SCOPE_KEYS, claude::folders::subagent_of, is_instruction_name, subfolder_of},
    ops::restructure::wash::scope::is_authored,
    store::{Entry, Root, RootKind, Store},
    sys::{error::Result, hash::Hash},
    text::{
        claims::Reader,
        document::Document,
        note::{folder, is_journal_entry},
        similarity::Term,
    },
};

#[derive(Serialize, Deserialize)]
pub struct Block {
    /// The same for two blocks that differ only in formatting.
    pub key: u64,
    pub bytes: usize,
}

pub struct ParsedNote<'a> {
    pub entry: &'a Entry,
    pub project: Option<&'a str>,
    pub root: &'a Root,
    /// The terms of its name, which say what its facts are about.
    pub subject: Vec<Term>,
    pub blocks: Vec<Block>,
    pub passages: Vec<Passage>,
    /// Another agent's file takes it in, so it is not for one agent alone.
    pub is_imported: bool,
    /// It is a Cursor rule that loads only when the agent or the person asks for it.
    pub is_on_request: bool,
    /// The files that it is about, if it is a rule for only some.
    pub patterns: Vec<String>,
    pub key: u64,
}

impl ParsedNote<'_> {
    pub fn side(&self, passage: Option<&Passage>) -> PairSide {
        let (line, text) = passage.map_or((1, &self.entry.meta.description), |passage| (passage.line, &passage.text));
        PairSide { note: self.entry.id.clone(), line, text: text.clone(), modified: self.entry.stamp.modified() }
    }

    /// The folder of its project that it is for, which is empty unless it is a folder's own instructions.
    pub fn subfolder(&self) -> &std::path::Path {
        subfolder_of(if self.root.kind == RootKind::Instructions { &self.entry.id.path } else { "" })
    }

    /// Whether one agent could be given both. Two projects, worktrees or agents each need their own copy of a rule.
    pub fn can_meet(&self, other: &Self) -> bool {
        let (own, theirs) = (self.root, other.root);
        let is_same_project = self.project.zip(other.project).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b));
        let is_same_place = match own.applies_in.as_ref().zip(theirs.applies_in.as_ref()) {
            Some((a, b)) if own.project.is_some() && theirs.project.is_some() => a == b,
            Some((a, b)) => a.starts_with(b) || b.starts_with(a),
            None => true,
        };
        let (own_path, their_path) = (&self.entry.id.path, &other.entry.id.path);
        let is_same_agent = reader_of(own, own_path).zip(reader_of(theirs, their_path)).is_none_or(|(a, b)| a == b)
            || self.is_imported
            || other.is_imported;
        let is_on_one_way = own.id != theirs.id || own.kind != RootKind::Instructions || {
            let (a, b) = (self.subfolder(), other.subfolder());
            a.starts_with(b) || b.starts_with(a)
        };
        let is_for_same_files = self.patterns.is_empty()
            || other.patterns.is_empty()
            || self.patterns.iter().any(|pattern| other.patterns.contains(pattern));
        let subagents = subagent_of(&own.dir, own_path).zip(subagent_of(&theirs.dir, their_path));
        let is_same_subagent = subagents.is_none_or(|(a, b)| a == b);
        let is_same_account =
            own.agent.is_none() || own.agent != theirs.agent || own.is_of_other_account == theirs.is_of_other_account;
        is_same_account
            && is_for_same_files
            && is_same_subagent
            && is_same_project
            && is_same_place
            && is_same_agent
            && is_on_one_way
    }

    /// Whether they are two agents' instruction files for one folder or for every project, such as `CLAUDE.md` and `AGENTS.md`.
    pub fn is_counterpart_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.entry.id, &other.entry.id);
        (own.root == theirs.root || [self.root.kind, other.root.kind] == [RootKind::Global; 2])
            && self.root.is_of_other_account == other.root.is_of_other_account
            && self.is_instruction_file()
            && other.is_instruction_file()
            && folder(&own.path) == folder(&theirs.path)
            && !self.can_meet(other)
    }

    pub fn is_instruction_file(&self) -> bool {
        matches!(self.root.kind, RootKind::Instructions | RootKind::Global) && is_instruction_name(&self.entry.id.path)
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.bytes).sum()
    }
}

/// The agent that a note is written for, if it is for one.
fn reader_of(root: &Root, path: &str) -> Option<&'static str> {
    if root.kind != RootKind::Instructions {
        return root.agent;
    }
    let is_its = |agent: &&&Agent| {
        agent.in_projects.files.iter().any(|name| path.ends_with(name))
            || agent.in_projects.rules.iter().any(|folder| path.contains(folder))
    };
    AGENTS.iter().find(is_its).map(|agent| agent.id)
}

/// What a [`ParsedNote`] takes from the note's text.
#[derive(Serialize, Deserialize)]
pub struct Content {
    subject: Vec<Term>,
    blocks: Vec<Block>,
    passages: Vec<Passage>,
    patterns: Vec<String>,
    is_on_request: bool,
    key: u64,
}

impl Content {
    /// `None` for a note that is not compared.
    pub fn read(store: &Store, entry: &Entry, reader: &mut Reader) -> Result<Option<Self>> {
        let note = store.open_note(&entry.id)?;
        if is_authored(&entry.id, &note) {
            return Ok(None);
        }
        crate::sys::panics::on_request(note.text());
        let document = Document::of(note.text());
        let blocks = document.facts.iter().map(|fact| Block { key: fact.key().number(), bytes: fact.text.len() });
        let blocks: Vec<_> = blocks.collect();
        let key = Hash::of(blocks.iter().map(|block| format!("{:x}", block.key)).collect::<String>()).number();
        let patterns: Vec<_> =
            SCOPE_KEYS.iter().flat_map(|key| note.frontmatter.list(key)).map(str::to_owned).collect();
        let is_always_applied = note.frontmatter.text("alwaysApply") == Some("true");
        Ok(Some(Self {
            subject: reader.terms(&entry.meta.name.replace(['-', '_'], " ")),
            blocks,
            passages: if is_journal_entry(&entry.id.path) { Vec::new() } else { passages::of_note(&document, reader) },
            is_on_request: entry.id.path.ends_with(".mdc") && patterns.is_empty() && !is_always_applied,
            patterns,
            key,
        }))
    }

    pub fn of_note<'a>(self, store: &'a Store, entry: &'a Entry, is_imported: bool) -> Option<ParsedNote<'a>> {
        let Self { subject, blocks, passages, patterns, is_on_request, key } = self;
        let (project, root) = (store.project_of(&entry.id), store.root(&entry.id.root).ok()?);
        Some(ParsedNote { entry, project, root, subject, blocks, passages, is_imported, patterns, is_on_request, key })
    }
}

/// A passage with fewer terms leans on what it stands under.
pub const SELF_CONTAINED: usize = 5;

/// A passage together with its note.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    /// The position of its note.
    pub at: usize,
    pub note: &'a ParsedNote<'a>,
    pub passage: &'a Passage,
}

impl Located<'_> {
    pub fn terms(&self) -> &[Term] {
        &self.passage.statement.terms
    }

    pub fn place(&self) -> (usize, usize) {
        (self.at, self.passage.block)
    }
}

/// In the order of the notes.
pub fn all_passages<'a>(notes: &'a [ParsedNote]) -> Vec<Located<'a>> {
    let of_note =
        |(at, note): (usize, &'a ParsedNote)| note.passages.iter().map(move |passage| Located { at, note, passage });
    notes.iter().enumerate().flat_map(of_note).collect()
}

pub fn have_other_labels(one: &Passage, other: &Passage) -> bool {
    one.label().zip(other.label()).is_some_and(|(one, other)| one != other)
}

/// Whether they stand under the same heading in two notes of one folder, as the entries of a form do.
pub fn follow_one_form(first: Located, second: Located) -> bool {
    let (one, other) = (&first.passage.context, &second.passage.context);
    let has_own_title = one.len() > 1 && other.len() > 1 && one[0] != other[0];
    has_own_title
        && one.last() == other.last()
        && folder(&first.note.entry.id.path) == folder(&second.note.entry.id.path)
}
