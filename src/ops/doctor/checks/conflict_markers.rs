//! The markers that git leaves in a note when a merge fails.

use super::prelude::*;
use crate::text::document::markdown;

pub const CHECK: Check = Check {
    id: "conflict-markers",
    title: "Conflict markers",
    finds: "An unfinished merge outside a code block",
    why: "A merge was left unfinished, so an agent reads both sides as true. Edit the note, and keep one.",
    tended_from: Some(Status::Warn),
    runs: &[Run::Note(check)],
    ..Check::DEFAULT
};

fn check(input: &NoteInput, out: &mut Outcome) {
    for at in markdown::conflicts(input.note.text()) {
        out.add(Finding::fail(input.id, input.line_of(at), "an unfinished merge starts here"));
    }
}
