//! Reduces a note to what can be compared: a key for each block of text, and a statement for each that makes a claim.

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

    /// Two projects may rightly differ, and each needs its own copy of a rule.
    pub fn shares_project(&self, other: &Self) -> bool {
        self.project.zip(other.project).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.bytes).sum()
    }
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
        subject: name.into_iter().flat_map(|claim| claim.terms).collect(),
        blocks,
        key,
    })
}
