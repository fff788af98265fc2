//! Understanding text, as pure functions that touch no file.
//!
//! [`note`] parses markdown into a header, links and facts, each with its byte span. [`claims`] reads what a fact
//! says, so that two wordings can be compared. [`dates`] reads dates as people write them, for both and for search.
//! [`diff`] compares and merges lines.

pub mod claims;
pub mod dates;
pub mod diff;
pub mod note;
