//! Whether the words around a citation say that the thing is there now.

use std::ops::Range;

use super::{Citation, Setting};
use crate::text::{
    dates::date_in,
    document::Fact,
    lexicon::{CITATIONS, WordList, words},
};

/// How far a sentence is read on each side of a citation, in bytes.
const REACH: usize = 200;

static GONE: WordList = CITATIONS.list("gone");
static GONE_BEFORE: WordList = CITATIONS.list("gone_before");
static GONE_HEADINGS: WordList = CITATIONS.list("gone_headings");
static NEGATIONS: WordList = CITATIONS.list("negations");
static RECOUNTED: WordList = CITATIONS.list("recounted");
static SUPPOSED: WordList = CITATIONS.list("supposed");
static TAKE_FOR_GRANTED: WordList = CITATIONS.list("take_for_granted");

/// From the weakest. Where a sentence and its setting differ, the stronger holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It speaks of the thing as being there.
    Present,
    /// It may be a plan, an example or a comparison. Only history can show it to be wrong.
    Supposed,
    /// It tells what happened once, as a dated entry does, and stays true whatever became of the thing.
    Recounted,
    /// It says that the thing is gone.
    Absent,
}

impl Stance {
    /// What a fact's heading, lead-in and date say of all that it cites.
    pub fn of_fact(fact: &Fact) -> Self {
        if GONE_HEADINGS.is_in(&fact.heading_and_lead()) {
            Self::Absent
        } else if fact.is_history() {
            Self::Recounted
        } else {
            Self::Present
        }
    }
}

impl Citation {
    /// The sentence that it stands in or, in a fence, the line.
    pub fn sentence(&self, text: &str) -> Range<usize> {
        let ends_sentence = |at: usize| {
            let rest = &text[at..];
            let next_line = rest.strip_prefix('\n').map(|next| next.trim_start_matches([' ', '>']));
            [". ", ".\n", ".** ", "! ", "? ", "。"].iter().any(|stop| rest.starts_with(stop))
                && !["e.g", "i.e", "etc"].iter().any(|short| text[..at].ends_with(short))
                || next_line.is_some_and(|next| {
                    self.setting == Setting::Fence || !next.starts_with(|c: char| c.is_alphabetic() || "`(".contains(c))
                })
        };
        let floor = text.floor_char_boundary(self.span.start.saturating_sub(REACH));
        let ceiling = text.floor_char_boundary(self.span.end + REACH);
        let places = |within: Range<usize>| text[within.clone()].char_indices().map(move |(at, _)| within.start + at);
        let start = places(floor..self.span.start).rfind(|at| ends_sentence(*at)).unwrap_or(floor);
        start..places(self.span.end..ceiling).find(|at| ends_sentence(*at)).unwrap_or(ceiling)
    }

    /// What its own sentence says of it.
    pub fn stance(&self, text: &str) -> Stance {
        let sentence = self.sentence(text);
        let inside = usize::from(self.setting == Setting::CodeSpan);
        let before = prose(text[sentence.start..self.span.start].rsplit('`').skip(inside), true);
        let after = prose(text[self.span.end..sentence.end].split('`').skip(inside), false);
        let clause = before.rsplit([',', ';', ':', '|', '—']).next().unwrap_or_default();
        let clause_words = words(clause);
        let near = clause_words[clause_words.len().saturating_sub(3)..].join(" ");

        // "The wrappers were removed. Do not bring back `wrap`", and "It was renamed. `old` → `new`"
        let earlier = &text[text.ceil_char_boundary(sentence.start.saturating_sub(REACH))..sentence.start];
        let points_on = ["→", "->"].iter().any(|arrow| after.trim_start().starts_with(arrow));
        let goes_on =
            (points_on || NEGATIONS.is_in(&before)) && GONE.is_in(earlier.rsplit('\n').next().unwrap_or_default());

        if goes_on
            || GONE.is_in(&format!("{before} {after}"))
            || GONE_BEFORE.is_in(&near) && !TAKE_FOR_GRANTED.is_in(&near)
        {
            Stance::Absent
        } else if date_in(clause).is_some() || RECOUNTED.is_in(&before) {
            Stance::Recounted
        } else if SUPPOSED.is_in(&before) {
            Stance::Supposed
        } else {
            Stance::Present
        }
    }
}

/// What lies outside code spans, of pieces that were split at backticks going away from a citation.
fn prose<'a>(pieces: impl Iterator<Item = &'a str>, is_backwards: bool) -> String {
    let mut kept: Vec<_> = pieces.enumerate().map(|(at, piece)| if at % 2 == 0 { piece } else { " " }).collect();
    if is_backwards {
        kept.reverse();
    }
    kept.concat()
}
