//! What a fact says, as far as that can be read without a model: its subject words, values, polarity and force.
//! The gate, wash and knit all compare facts through this.
//!
//! `scan` splits a sentence into the tokens of a [`Claim`], using `values` for numbers, dates and paths, and
//! `vocabulary` to look words up in the [`lexicon`]. A [`Reader`] does that for a whole fact, with its headings as
//! context. `matcher` decides whether two [`Statement`]s are about the same thing, and an [`Index`] finds the few that
//! are worth comparing. [`rules`] tells what commands from what describes.

mod index;
#[rustfmt::skip]
pub mod lexicon;
mod matcher;
mod parsed_fact;
mod scan;
#[cfg(test)]
mod tests;
mod values;
mod vocabulary;

use std::{hash::BuildHasher, ops::Range, sync::Arc};

pub use self::{
    index::{TermIndex, shared_terms},
    matcher::{Rivals, Statement},
    parsed_fact::{ParsedFact, Reader},
};
use crate::sys::display::{clip, one_line};

/// A stem or value, reduced to a number that is quick to compare. It is never stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u64);

impl Term {
    pub fn of(text: &str) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(text))
    }

    /// One term for a sequence of them.
    pub fn of_all(terms: impl Iterator<Item = Self>) -> Self {
        terms.fold(Self(0), |all, term| Self(foldhash::quality::FixedState::default().hash_one((all, term))))
    }

    /// Half the size, for where every word of every note is held, and a rare collision does no harm.
    pub fn short(self) -> ShortTerm {
        ShortTerm((self.0 >> 32) as u32)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ShortTerm(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// One sentence.
#[derive(Debug, Clone, Default)]
pub struct Claim {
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
        let mut terms: Vec<_> = tokens.iter().filter(|token| token.is_content()).map(|token| token.term).collect();
        terms.sort_unstable();
        terms.dedup();
        Self { text: text.to_owned(), line, tokens, terms, context: Arc::default() }
    }

    fn mark_as_quotation(&mut self, whole: &str) {
        let term = Term::of(&scan::quotation_key(&one_line(whole)));
        self.tokens.push(Token {
            role: Role::Value(ValueKind::Quote),
            term,
            span: 0..self.text.len(),
            clause: u16::MAX,
            is_quoted: false,
            unit: None,
        });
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
    let read = |path: &[String]| {
        READER
            .with_borrow_mut(|reader| reader.sentences(&path.join(", "), 0))
            .into_iter()
            .flat_map(|claim| claim.tokens)
            .collect::<Vec<_>>()
    };
    let (a, b) = (read(a), read(b));
    let only_in = |one: &[Token], other: &[Token]| {
        one.iter()
            .map(|token| token.term)
            .filter(|term| other.iter().all(|token| token.term != *term))
            .collect::<Vec<_>>()
    };
    let is_negated = |tokens: &[Token]| tokens.iter().any(|token| matches!(token.role, Role::Negation(_)));
    let is_plainly_negated =
        |tokens: &[Token]| tokens.iter().any(|token| token.role == Role::Negation(Negation::Plain));
    let theirs = only_in(&b, &a);
    only_in(&a, &b).iter().any(|one| theirs.iter().any(|other| one.is_other_setting(*other) || one.opposes(*other)))
        || (is_plainly_negated(&a) && !is_negated(&b))
        || (is_plainly_negated(&b) && !is_negated(&a))
}
