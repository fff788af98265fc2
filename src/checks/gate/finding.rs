//! What the gate reports.

use serde::Serialize;

use crate::{
    sys::{
        display::{clip, one_line},
        hash::Hash,
        ids::GateFindingId,
    },
    text::{
        claims::{Claim, Token},
        document::Force,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// The gate failed on this file, so nothing is known of it.
    Unchecked,
    Deleted,
    Vanished,
    /// The local model reads the new sentence as contradicting the old.
    Meaning,
    Negation,
    Obligation,
    Condition,
    Comparison,
    Opposite,
    Swap,
    Unit,
    Precision,
    Evidence,
    Number,
    Date,
    Version,
    Wikilink,
    Link,
    Codespan,
    Fence,
    Quote,
    Bare,
    Frontmatter,
    Encoding,
}

impl Class {
    /// Whether it is about what a sentence says, and not about a token in it.
    pub fn is_about_meaning(self) -> bool {
        (Self::Meaning..=Self::Swap).contains(&self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingSide {
    Before,
    After,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// Names this loss in this file, wherever its line moves to.
    pub id: GateFindingId,
    pub class: Class,
    pub value: String,
    pub line: usize,
    /// Which text the line counts in.
    pub side: FindingSide,
    pub message: String,
}

impl Finding {
    /// `within` is the text that the value stands in, which tells apart two losses of one value.
    pub(super) fn new(class: Class, what: &str, value: &str, line: usize, within: &str) -> Self {
        let id = Hash::of_parts(&[what, value, within.trim()]).short(16);
        let value = one_line(&value[..value.floor_char_boundary(2_000)]);
        Self {
            id: id.into(),
            class,
            message: format!("{what}: {}", clip(&value, 90)),
            value,
            line,
            side: FindingSide::Before,
        }
    }

    /// A sentence that is gone.
    pub(super) fn vanished(text: &str, line: usize, force: Force) -> Self {
        Self::new(Class::Vanished, if force.is_rule() { "rule lost" } else { "fact lost" }, text, line, "")
    }

    /// A finding about one word of a sentence.
    pub(super) fn at(class: Class, what: &str, claim: &Claim, token: &Token) -> Self {
        let finding = Self::new(class, what, claim.written(token), claim.line_of(token), &claim.text);
        Self { message: format!("{what}: \"{}\" in \"{}\"", finding.value, claim.excerpt()), ..finding }
    }

    pub fn of_model(before: &str, after: &str, line: usize) -> Self {
        Self::new(Class::Meaning, "meaning changed", before, line, after)
    }

    pub(super) fn in_after(self) -> Self {
        Self { side: FindingSide::After, ..self }
    }
}
