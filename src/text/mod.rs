//! Understanding text, as pure functions that touch no file.
//!
//! [`document`] is the one reading of markdown, and [`lexicon`] holds the word lists. A [`note`] adds a file's bytes,
//! links and privacy. [`claims`] reads what a fact
//! says, so that two wordings can be compared. [`dates`] reads dates as people write them, for both and for search.
//! [`similarity`] says how alike two texts are, and [`align`] which new block or sentence an old one became.
//! [`diff`] compares and merges lines. [`citations`] finds what a note says about a repository, and [`code`] reads the
//! repository's own files for the names, targets and versions to hold that against.
//! [`pattern`] reads and writes the patterns that scope a rule.

pub mod align;
pub mod citations;
pub mod claims;
pub mod code;
pub mod dates;
pub mod diff;
pub mod document;
pub mod lexicon;
pub mod matching;
pub mod note;
pub mod passages;
pub mod pattern;
pub mod similarity;
