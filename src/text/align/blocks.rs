//! Pairs the blocks that an edit of one file left as they were.

use foldhash::{HashMap, HashSet};

use crate::{
    sys::parallel,
    text::{
        document::{Block, BlockKind, Document, Fact, setting::is_step},
        matching::{Matching, Side},
        similarity::Term,
    },
};

/// One version of one file.
pub struct Version<'a> {
    pub document: Document<'a>,
    /// For each block, its [`Block::key`].
    pub keys: Vec<Term>,
    /// For each block, one term for its headings.
    pub sections: Vec<Term>,
    /// For each block, one term for those and for the lead-ins, items and table head above it.
    pub settings: Vec<Term>,
}

impl<'a> Version<'a> {
    pub fn of(text: &'a str) -> Self {
        let document = Document::of(text);
        let (blocks, all) = (&document.blocks, 0..document.blocks.len());
        let keys: Vec<_> = blocks.iter().map(|block| Term::of(&block.key())).collect();
        let section = |at: usize| Term::of_all(document.headings_above(at).map(|heading| keys[heading]));
        let sections: Vec<_> = all.clone().map(section).collect();
        // A plain paragraph above a list may be reworded without changing what the list says.
        let is_plain_paragraph = |block: &Block| {
            block.kind == BlockKind::Paragraph && !document.fact_at(block.span.start).is_some_and(Fact::is_lead_in)
        };
        let is_lead_in: Vec<_> = blocks.iter().map(|block| !is_plain_paragraph(block)).collect();
        let setting = |at: usize| {
            let leads = document.leads(at).filter(|lead| is_lead_in[*lead]);
            Term::of_all(leads.map(|lead| keys[lead]).chain([sections[at]]))
        };
        Self { settings: all.map(setting).collect(), sections, keys, document }
    }

    /// The same for a block and its repeats in one setting, which are one statement. A step that comes twice is two.
    pub fn identity(&self, at: usize) -> (Term, Term, Option<usize>) {
        (self.settings[at], self.keys[at], self.is_step(at).then_some(at))
    }

    /// Whether a block is a step of a procedure, or the code of an item.
    pub fn is_step(&self, at: usize) -> bool {
        let block = &self.document.blocks[at];
        let fact = self.document.fact_at(block.span.start).filter(|fact| fact.span.contains(&block.span.start));
        block.is_numbered()
            || fact.is_some_and(|fact| is_step(fact) || block.kind == BlockKind::Code && fact.kind != block.kind)
    }

    /// Only blocks of one family can become each other: an item can become a paragraph, and not a heading.
    pub fn family(&self, at: usize) -> BlockKind {
        let block = &self.document.blocks[at];
        if block.is_prose() { BlockKind::Paragraph } else { block.kind }
    }
}

pub struct FileEdit<'a> {
    pub old: Version<'a>,
    pub new: Version<'a>,
    /// The blocks that differ at most in case, spacing, wrapping, emphasis or bullet.
    pub twins: Matching,
}

impl<'a> FileEdit<'a> {
    pub fn of(before: &'a str, after: &'a str) -> Self {
        let (old, new) = parallel::join(|| Version::of(before), || Version::of(after));
        let mut twins = Matching::new(old.keys.len(), new.keys.len());
        // First in the same setting; then in the same section, and anywhere, since what is above it may be reworded.
        let places: [fn(&Version, usize) -> Option<Term>; 3] =
            [|version, at| Some(version.settings[at]), |version, at| Some(version.sections[at]), |_, _| None];
        for place in places {
            twins.pair_equal(|side, at| {
                let version = side.of(&old, &new);
                (place(version, at), version.family(at) as u8, version.keys[at])
            });
        }
        Self { old, new, twins }
    }

    /// For each old block, its twin, or else the twin of a block that it repeats.
    pub fn twins_with_repeats(&self) -> Vec<Option<usize>> {
        let twins = self.twins.forward.iter().enumerate();
        let kept: HashMap<_, _> =
            twins.clone().filter_map(|(at, twin)| Some((self.old.identity(at), (*twin)?))).collect();
        twins.map(|(at, twin)| twin.or_else(|| kept.get(&self.old.identity(at)).copied())).collect()
    }

    /// For each old block, whether its twin has the very same words, and is under the same item or table head.
    pub fn untouched(&self) -> Vec<bool> {
        let (old, new) = (&self.old.document.blocks, &self.new.document.blocks);
        let owner = |blocks: &[Block], at: usize| {
            let is_owner = |parent: &usize| blocks[*parent].kind != BlockKind::Paragraph;
            blocks[at].parent.filter(is_owner)
        };
        let mut untouched = Vec::with_capacity(old.len());
        for (at, twin) in self.twins.forward.iter().enumerate() {
            untouched.push(twin.is_some_and(|twin| {
                let has_same_owner = match (owner(old, at), owner(new, twin)) {
                    (Some(own), theirs) => untouched[own] && self.twins.forward[own] == theirs,
                    (None, theirs) => theirs.is_none(),
                };
                has_same_owner && written_lines(&old[at]).eq(written_lines(&new[twin]))
            }));
        }
        untouched
    }

    /// The positions of the other blocks of one side, without those that repeat an untouched or an earlier one.
    pub fn touched(&self, side: Side, untouched: &[bool]) -> Vec<usize> {
        let version = side.of(&self.old, &self.new);
        let is_untouched = |at: &usize| match side {
            Side::Old => untouched[*at],
            Side::New => self.twins.backward[*at].is_some_and(|twin| untouched[twin]),
        };
        let (same, mut others): (Vec<_>, Vec<_>) = (0..version.keys.len()).partition(is_untouched);
        let keys: HashSet<_> = others.iter().map(|at| version.keys[*at]).collect();
        let mut seen: HashSet<_> =
            same.into_iter().filter(|at| keys.contains(&version.keys[*at])).map(|at| version.identity(at)).collect();
        others.retain(|at| seen.insert(version.identity(*at)));
        others
    }
}

fn written_lines<'a>(block: &Block<'a>) -> impl Iterator<Item = &'a str> {
    let text = if block.kind == BlockKind::Code { block.text } else { block.words() };
    let lines = if block.kind == BlockKind::TableHead { 1 } else { usize::MAX };
    text.lines().take(lines).map(str::trim_end)
}
