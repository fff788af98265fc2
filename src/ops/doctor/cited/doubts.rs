//! Why a citation may be meant to stay as it is, though history shows the thing's new name.

use super::{CitingNote, Stale};
use crate::text::{
    citations::{Citation, Cited, Markup, Surroundings},
    lexicon::{CITATIONS, WordList},
};

static SUPPOSING: WordList = CITATIONS.list("supposing");

/// Why no repair may write the new name. `is_borrowed` says that the note may speak of any project.
pub fn about(
    citing: &CitingNote,
    surroundings: &Surroundings,
    citation: &Citation,
    stale: &Stale,
    is_borrowed: bool,
) -> Option<&'static str> {
    if surroundings.is_generated(citation) {
        return Some("a tool writes this part of the file; mend what it is made from");
    }
    // A link is there to be followed, whatever the text around it tells.
    if matches!(citation.cited, Cited::Link(_)) {
        return None;
    }
    let is_whole_path = citation.cited == Cited::Path && !stale.is_partial && stale.subject.contains('/');
    let is_example = citation.markup == Markup::Fence && (is_borrowed || !is_whole_path)
        || is_borrowed && stale.is_partial
        || SUPPOSING.is_in(surroundings.sentence_around(citation).0);
    if citing.is_only_linked() {
        Some("no agent loads this document, and it may record an older state")
    } else {
        is_example.then_some("it may be an example or a plan")
    }
}
