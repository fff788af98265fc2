//! Tells what records the past from what holds today.

use super::{Fact, markdown::strip_bullet};
use crate::text::{
    dates,
    lexicon::{STRUCTURE, WordList, words},
};

static LOG_HEADINGS: WordList = STRUCTURE.list("log_headings");
static LOG_OPENERS: WordList = STRUCTURE.list("log_openers");
static PRESENT_TENSE: WordList = STRUCTURE.list("present_tense");

/// Whether a date like 2026-03-12 stands at the start, after at most a bullet and a few marks.
pub fn is_dated_entry(text: &str) -> bool {
    let words = strip_bullet(text);
    dates::date_in(&words[..words.floor_char_boundary(14)]).is_some()
}

/// Whether it tells what was done, as "Added the basket" does.
pub fn opens_as_a_log(text: &str) -> bool {
    let first_word = text.split(|c: char| !c.is_alphabetic() && c != '`').find(|word| !word.is_empty());
    first_word.is_some_and(|word| LOG_OPENERS.contains(&word.to_lowercase())) && !PRESENT_TENSE.is_in(text)
}

impl Fact<'_> {
    /// It opens with a date or with what was done, or stands in a log.
    pub fn is_history(&self) -> bool {
        is_dated_entry(self.text) || opens_as_a_log(self.text) || self.is_under_a_log_heading()
    }

    /// A heading above it names a log, or has a date. A title's date is the note's own.
    pub fn is_under_a_log_heading(&self) -> bool {
        let is_dated = |heading: &String| dates::find_all(heading).iter().any(|date| date.year.is_some());
        self.headings.iter().any(|heading| LOG_HEADINGS.is_in(heading) || words(heading) == ["history"])
            || self.headings.iter().skip(usize::from(self.headings.len() > 1)).any(is_dated)
    }
}
