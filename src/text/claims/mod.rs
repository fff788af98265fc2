//! What a fact says, as far as that can be read without a model: its subject words, values, polarity and force.
//! The gate, wash and knit all compare facts through this.
//!
//! `scan` splits a sentence into the tokens of a [`Claim`], using `values` for numbers, dates and paths, and
//! `vocabulary` to look words up in the lexicon. A [`Reader`] does that for a whole fact or block. `matcher` decides
//! whether two [`Statement`]s are about the same thing.

mod matcher;
mod reader;
mod scan;
#[cfg(test)]
mod tests;
mod values;
mod vocabulary;

use std::{ops::Range, sync::Arc};

pub use self::{
    matcher::{Rivals, Statement},
    reader::Reader,
    vocabulary::BEFORE_TOOL,
};
use serde::{Deserialize, Serialize};

use crate::{
    sys::display::{clip, one_line},
    text::similarity::{Term, term_set},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueKind {
    Wikilink,
    Link,
    Date,
    Version,
    Number,
    /// A number in words.
    Spelled,
    Code,
    Quote,
    Path,
    Flag,
    Variable,
    /// An issue number or hash.
    Reference,
    Identifier,
}

impl ValueKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Spelled | Self::Version)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Negation {
    Plain,
    /// A word that can stand in for a negation, such as "avoid" or "without".
    Implied,
}

/// From the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Duty {
    May,
    /// Says how often, not how firmly.
    Usual,
    Hedged,
    Should,
    Must,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    AtLeast,
    AtMost,
    Above,
    Below,
}

impl Bound {
    pub fn is_upward(self) -> bool {
        matches!(self, Self::AtLeast | Self::Above)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::AtLeast => Self::Below,
            Self::AtMost => Self::Above,
            Self::Above => Self::AtMost,
            Self::Below => Self::AtLeast,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Before,
    After,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Word,
    /// A word with a capital in mid-sentence.
    Name,
    Value(ValueKind),
    Negation(Negation),
    Duty(Duty),
    Bound(Bound),
    /// A bound that follows its number, as in "3 or more".
    TrailingBound(Bound),
    Condition,
    Exception,
    Only,
    Order(Order),
    Then,
    Break,
    And,
    Filler,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub role: Role,
    pub term: Term,
    /// In the claim's text.
    pub span: Range<usize>,
    pub clause: u16,
    pub is_quoted: bool,
    pub unit: Option<&'static str>,
}

impl Token {
    /// Whether it says what the claim is about, and not how firmly or when.
    pub fn is_content(&self) -> bool {
        matches!(self.role, Role::Word | Role::Name | Role::Value(_) | Role::Negation(Negation::Implied))
    }

    pub fn kind(&self) -> Option<ValueKind> {
        if let Role::Value(kind) = self.role { Some(kind) } else { None }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClaimKind {
    #[default]
    Sentence,
    /// Of a heading, table head or frontmatter value. It may be reworded freely, as long as its values survive.
    Label,
    Code,
}

/// Where a claim stands, if it was read from a document.
#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    /// The position of its file in an edit.
    pub file: usize,
    /// One term for its headings.
    pub section: Term,
    /// The first line of its fact.
    pub fact: usize,
    /// The position of its block.
    pub block: usize,
    /// The first line of its item, paragraph or code, which may be one of several in a quotation or an HTML block.
    pub part: usize,
}

/// The tokens of one sentence, or of one line of code.
#[derive(Debug, Clone, Default)]
pub struct Claim {
    pub kind: ClaimKind,
    pub place: Place,
    pub text: String,
    pub line: usize,
    pub tokens: Vec<Token>,
    /// Its content terms, sorted, once each.
    pub terms: Vec<Term>,
    /// The tokens of what it stands under: headings, a parent item, a table's header.
    pub context: Arc<[Token]>,
}

impl Claim {
    fn new(text: &str, line: usize, tokens: Vec<Token>) -> Self {
        let terms = term_set(tokens.iter().filter(|token| token.is_content()).map(|token| token.term));
        Self { text: text.to_owned(), line, tokens, terms, ..Self::default() }
    }

    fn mark_as_quotation(&mut self, whole: &str) {
        let term = Term::of(&scan::quotation_key(&one_line(whole)));
        let (role, span) = (Role::Value(ValueKind::Quote), 0..self.text.len());
        self.tokens.push(Token { role, term, span, clause: u16::MAX, is_quoted: false, unit: None });
    }

    pub fn has(&self, term: Term) -> bool {
        self.terms.binary_search(&term).is_ok()
    }

    /// Whether the term is in the claim, or in what it stands under.
    pub fn knows(&self, term: Term) -> bool {
        self.has(term) || self.context.iter().any(|token| token.term == term)
    }

    pub fn written(&self, token: &Token) -> &str {
        &self.text[token.span.clone()]
    }

    pub fn line_of(&self, token: &Token) -> usize {
        self.line + self.text[..token.span.start].matches('\n').count()
    }

    /// Its text, short enough for a message.
    pub fn excerpt(&self) -> String {
        clip(&one_line(&self.text[..self.text.floor_char_boundary(400)]), 80).into_owned()
    }

    pub fn with_role(&self, test: impl Fn(Role) -> bool) -> impl Iterator<Item = (usize, &Token)> {
        self.tokens.iter().enumerate().filter(move |(_, token)| test(token.role))
    }

    /// The content words after a position, up to the end of its clause.
    pub fn scope(&self, at: usize) -> impl Iterator<Item = Term> {
        let rest = self.tokens[at + 1..].iter().take_while(move |token| token.clause == self.tokens[at].clause);
        rest.filter(|token| token.is_content()).map(|token| token.term)
    }

    pub fn is_negated(&self) -> bool {
        self.tokens.iter().filter(|token| token.role == Role::Negation(Negation::Plain)).count() % 2 == 1
    }

    /// The bound on the value at this position, and the token that sets it.
    pub fn bound_of(&self, at: usize) -> Option<(Bound, &Token)> {
        let mut following =
            self.tokens.iter().enumerate().skip(at + 1).take(2).take_while(|(_, next)| next.kind().is_none());
        let trailing = following.find_map(|(place, next)| match next.role {
            Role::TrailingBound(bound) => Some((bound, next)),
            // "3 retries max"
            Role::Bound(bound @ (Bound::AtLeast | Bound::AtMost))
                if self.tokens.get(place + 1).is_none_or(|after| after.clause != next.clause) =>
            {
                (next.clause == self.tokens[at].clause).then_some((bound, next))
            }
            _ => None,
        });
        let near = self.tokens[..at].iter().rev().take_while(|token| {
            token.clause == self.tokens[at].clause && !token.kind().is_some_and(ValueKind::is_numeric)
        });
        trailing.or_else(|| {
            near.take(4).enumerate().find_map(|(distance, token)| match token.role {
                Role::Bound(bound) if distance == 0 || matches!(bound, Bound::AtLeast | Bound::AtMost) => {
                    Some((bound, token))
                }
                _ => None,
            })
        })
    }
}

/// Whether two heading paths put a fact in different settings, as Staging and Production do, or Do and Don't.
pub fn headings_contrast(a: &[String], b: &[String]) -> bool {
    if a == b || a.is_empty() || b.is_empty() {
        return false;
    }
    thread_local!(static READER: std::cell::RefCell<Reader> = Default::default());
    let read = |path: &[String]| READER.with_borrow_mut(|reader| reader.tokens(&path.join(", ")));
    let (a, b) = (read(a), read(b));
    let only_in = |one: &[Token], other: &[Token]| {
        Vec::from_iter(one.iter().map(|token| token.term).filter(|term| other.iter().all(|token| token.term != *term)))
    };
    let is_negated = |tokens: &[Token]| tokens.iter().any(|token| matches!(token.role, Role::Negation(_)));
    let is_plainly_negated =
        |tokens: &[Token]| tokens.iter().any(|token| token.role == Role::Negation(Negation::Plain));
    let theirs = only_in(&b, &a);
    only_in(&a, &b).iter().any(|one| theirs.iter().any(|other| one.is_other_setting(*other) || one.opposes(*other)))
        || (is_plainly_negated(&a) && !is_negated(&b))
        || (is_plainly_negated(&b) && !is_negated(&a))
}
