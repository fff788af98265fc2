//! The words of a block or a sentence, and how alike two are.

use crate::text::{
    claims::{Reader, Term, shared_terms},
    document::{Block, BlockKind},
};

/// Sorted, once each.
#[derive(Debug, Clone, Default)]
pub struct Wording(pub Vec<Term>);

impl Wording {
    pub fn of_text(reader: &mut Reader, text: &str) -> Self {
        Self::sorted(reader.sentences(text, 0).into_iter().flat_map(|claim| claim.terms).collect())
    }

    pub fn of(reader: &mut Reader, block: &Block) -> Self {
        if block.kind != BlockKind::Code {
            return Self::of_text(reader, block.words());
        }
        let inside = block.text.lines().filter(|line| !line.trim_start().starts_with("```"));
        let words = inside.flat_map(|line| line.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty());
        Self::sorted(words.map(Term::of).collect())
    }

    fn sorted(mut terms: Vec<Term>) -> Self {
        terms.sort_unstable();
        terms.dedup();
        Self(terms)
    }

    fn shared_with(&self, other: &Self) -> usize {
        shared_terms(&self.0, &other.0)
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        2.0 * self.shared_with(other) as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }

    /// The share of its words that the other has. A word or two in common shows nothing.
    pub fn share_in(&self, other: &Self) -> f32 {
        match self.shared_with(other) {
            shared @ 3.. => shared as f32 / self.0.len() as f32,
            _ => 0.0,
        }
    }
}
