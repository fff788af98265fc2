//! Reduces a note to what can be compared: a key for each block of text, and a statement for each that makes a claim.

use crate::{
    agents::{AGENTS, Agent},
    store::{Root, RootKind},
    text::note::folder,
};
use std::path::Path;
use std::sync::Arc;

use super::pair::PairSide;
use crate::{
    ops::wash::{scope::is_authored, tidy::stands_alone},
    store::{Entry, Store},
    sys::{hash::Hash, log::OrLog},
    text::{
        claims::{Reader, Statement, Term},
        dates::date_in,
        note::facts::{Fact, FactKind, Outline, normalise, strip_bullet},
    },
};

/// A longer block is an argument and not a fact, and is only compared word for word.
const MAX_FACT: usize = 400;

pub struct Block {
    /// The same for two blocks that differ only in formatting.
    pub key: u64,
    pub bytes: usize,
    /// For a fact that means something outside its note.
    pub claim: Option<Box<ClaimInNote>>,
}

pub struct ClaimInNote {
    pub line: usize,
    pub text: String,
    pub headings: Arc<[String]>,
    pub statement: Statement,
}

pub struct ParsedNote<'a> {
    pub entry: &'a Entry,
    pub project: Option<&'a str>,
    pub root: &'a Root,
    /// The terms of its name, which say what its facts are about.
    pub subject: Vec<Term>,
    pub blocks: Vec<Block>,
    pub key: u64,
}

impl ParsedNote<'_> {
    pub fn side(&self, claim: Option<&ClaimInNote>) -> PairSide {
        let (line, text) = claim.map_or((1, &self.entry.meta.description), |claim| (claim.line, &claim.text));
        PairSide { note: self.entry.id.clone(), line, text: text.clone(), modified: self.entry.stamp.modified() }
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
        let is_same_agent = reader_of(own, own_path).zip(reader_of(theirs, their_path)).is_none_or(|(a, b)| a == b);
        let is_on_one_way = own.id != theirs.id || own.kind != RootKind::Instructions || {
            let (a, b) = (subfolder_of(own_path), subfolder_of(their_path));
            a.starts_with(b) || b.starts_with(a)
        };
        is_same_project && is_same_place && is_same_agent && is_on_one_way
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

/// The part of a repository that an instruction file is about: `web` for `web/.claude/rules/a.md`.
fn subfolder_of(path: &str) -> &Path {
    let is_instruction = |agent: &&Agent| agent.in_projects.files.iter().any(|name| path.ends_with(name));
    Path::new(match path.split_once("/.") {
        _ if path.starts_with('.') => "",
        Some((folder, _)) => folder,
        None if AGENTS.iter().any(is_instruction) => folder(path),
        None => "",
    })
}

/// Not a reference to further reading, a task, a dated entry of a log, or a caption of the code beside it.
fn is_claim(facts: &[Fact], at: usize) -> bool {
    let fact = &facts[at];
    let text = strip_bullet(fact.text);
    let opening = text.split([' ', ':', ',']).next().unwrap_or_default();
    let is_aside = [
        "see", "h/t", "source", "sources", "read", "check", "here", "here's", "this", "that", "it", "these", "i",
        "let's", "now", "then", "and", "but", "or",
    ]
    .iter()
    .any(|word| word.eq_ignore_ascii_case(opening));
    let is_dated = date_in(&text[..text.floor_char_boundary(14)]).is_some();
    fact.kind != FactKind::Row
        && text.len() <= MAX_FACT
        && !is_aside
        && !is_dated
        && !fact.is_title()
        && !text.starts_with(['[', '!', '~', '>'])
        && !text.contains("://")
        && !text.contains("```")
        && !text.contains("? ")
        && !text.ends_with('?')
        && stands_alone(facts, at)
}

pub fn parse<'a>(store: &'a Store, entry: &'a Entry, reader: &mut Reader) -> Option<ParsedNote<'a>> {
    let note =
        store.open_note(&entry.id).or_log("read a note to compare it").filter(|note| !is_authored(&entry.id, note))?;
    crate::sys::panics::on_request(note.text());
    let facts = Outline::of(note.text()).facts;
    let number = |text: &str| Hash::of(text).number();
    let mut blocks = Vec::with_capacity(facts.len());
    // Every note's claims are in memory at once, so those under one heading share it.
    let mut headings = Arc::<[String]>::default();
    for (at, fact) in facts.iter().enumerate() {
        let mut claim = None;
        if is_claim(&facts, at)
            && let statement = Statement::of(&reader.read(fact))
            && statement.terms.len() >= 2
        {
            let own = || fact.headings.iter().map(String::as_str).chain(fact.lead);
            if !own().eq(headings.iter().map(String::as_str)) {
                headings = own().map(str::to_owned).collect();
            }
            // A copy has no spare capacity.
            let statement = statement.clone();
            claim = Some(Box::new(ClaimInNote {
                line: fact.line,
                text: fact.text.to_owned(),
                headings: headings.clone(),
                statement,
            }));
        }
        blocks.push(Block { key: number(&normalise(fact.text, fact.kind)), bytes: fact.text.len(), claim });
    }
    let name = reader.sentences(&entry.meta.name.replace(['-', '_'], " "), 0);
    let key = number(&blocks.iter().map(|block| format!("{:x}", block.key)).collect::<String>());
    Some(ParsedNote {
        entry,
        project: store.project_of(&entry.id),
        root: store.root(&entry.id.root).ok()?,
        subject: name.into_iter().flat_map(|claim| claim.terms).collect(),
        blocks,
        key,
    })
}
