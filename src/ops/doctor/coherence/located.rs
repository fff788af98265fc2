//! A passage together with its note, and what their places tell of two passages.

use super::{parse::ParsedNote, passages::Passage};
use crate::text::{note::folder, similarity::Term};

/// A passage with fewer terms leans on what it stands under.
pub const SELF_CONTAINED: usize = 5;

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
