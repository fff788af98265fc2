//! Judges a cited function, type, variable or setting.

use super::prelude::*;
use crate::{
    store::past::{Removal, last_removal},
    text::{citations::Markup, code::names::Definition},
};

pub const CHECK: Check = Check {
    id: "cited-symbols",
    title: "Names that are gone",
    finds: "A function, type, variable or setting that the code once had, and has no longer",
    why: "An agent that is told of a function or setting will use it, or write it again.",
    repair: Some("The new name"),
    reasons: &[Minor::History, Minor::Borrowed, Minor::Namesake, Minor::WrittenAfterRemoval],
    needs: Some(Need::History),
    tended_from: Some(Status::Warn),
    runs: &[Run::Citation(judge)],
    ways_out: &[WayOut::Delete, WayOut::Archive],
    ..Check::DEFAULT
};

fn judge(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let name = (citation.cited == Cited::Symbol).then(|| citing.written(citation))?;
    // A skill or a page may have the name, and those are not code.
    let first = code.past.symbol(name).filter(|_| !code.present.has_name(name))?;
    // What git ignores today was output or one person's settings, committed by accident.
    if first.file.as_ref().is_some_and(|file| code.ignores(file)) {
        return None;
    }
    let last = last_removal(first, |name| code.past.symbol(name));
    let message = match (&last.became, &last.file) {
        (Some(new), _) => format!("`{name}` is now `{new}`"),
        (None, Some(file)) => format!("`{name}` was removed from {file}"),
        (None, None) => format!("`{name}` was removed"),
    };
    let stale = Stale::new(citation.span.clone(), name, message);
    let (removal, cause) = match last.became {
        Some(_) => (first, Cause::renamed_together(first)),
        None => (last, Cause::removed_together(last)),
    };
    let minor = may_be_namesake(name, citation, removal).then_some(Minor::Namesake);
    Some(Stale { minor, cause: Some(cause), replacement: last.became.clone(), ..stale.proven_by(Some(removal)) })
}

/// Whether the note may mean something else by the name: a variable of its own example, or another program's.
fn may_be_namesake(name: &str, citation: &Citation, removal: &Removal) -> bool {
    let (is_upper_case, is_fenced) = (!name.contains(char::is_lowercase), citation.markup == Markup::Fence);
    // Tests set other programs' variables, and examples borrow the names of their helpers.
    let was_in_a_test = removal.file.as_ref().is_some_and(|file| file.contains("test"));
    was_in_a_test && (is_fenced || is_upper_case)
        || is_fenced && !is_upper_case && removal.definition != Some(Definition::Declared)
}
