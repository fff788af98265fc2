//! The one reading of a markdown text. Every feature takes its units from here, so that all mean the same by them.
//!
//! | Unit | Is |
//! |---|---|
//! | [`Fact`] | A top-level item with all that is under it, a paragraph, a row or a code block. It is what is stored, shared and merged. |
//! | [`Block`] | The smallest part that a person would add or take out: each sub-item, heading and frontmatter field is one too. |
//! | Section | A heading with the blocks under it, as a range of positions among the blocks |
//! | [`Sentence`] | A sentence of a block, with its [`Force`]: whether it is a rule |
//!
//! [`setting`] says what stands above a unit, [`history`] whether it tells of the past, and [`keys`] when two are the
//! same. [`markdown`] holds the dialect, and what a single line is. [`toml_prompt`] finds the markdown in a
//! subagent or command that is TOML.

mod block;
mod fact;
pub mod force;
pub mod frontmatter;
pub mod history;
pub mod keys;
pub mod markdown;
mod parse;
mod section;
mod sentence;
pub mod setting;
pub mod toml_prompt;

pub use self::{
    block::{Block, BlockKind},
    fact::{Fact, Heading, PlacedFact},
    force::Force,
    frontmatter::Frontmatter,
    sentence::{Sentence, sentences},
};

#[derive(Debug, Default)]
pub struct Document<'a> {
    pub text: &'a str,
    pub facts: Vec<Fact<'a>>,
    pub headings: Vec<Heading>,
    /// In the order of the text.
    pub blocks: Vec<Block<'a>>,
    /// Whether the first heading stands above all the rest.
    has_title: bool,
    /// The kind of file, as its own text shows it. Its path is left out, so that moving a file changes no rule.
    kind: &'static str,
}

/// The blocks of a text, for a caller that needs nothing else of it.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    Document::of(text).blocks
}

/// Whether the text opens a fence or comment that would take in whatever follows it.
pub fn swallows(text: &str) -> bool {
    text.contains(['`', '~', '<'])
        && Document::of(&format!("{text}\n\n# End\n")).headings.last().is_none_or(|heading| heading.title != "End")
}
