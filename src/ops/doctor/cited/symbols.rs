//! Judges a cited function, type, variable or setting.

use super::{Cause, CitingNote, Code, Stale, Topic};
use crate::{
    store::past::last_removal,
    text::citations::{Citation, Cited},
};

pub fn cited_in<'a>(citing: &'a CitingNote) -> impl Iterator<Item = &'a str> {
    let symbols = citing.citations.iter().filter(|citation| citation.cited == Cited::Symbol);
    symbols.map(|citation| &citing.note.text()[citation.span.clone()])
}

pub fn judge(code: &Code, text: &str, citation: &Citation) -> Option<Stale> {
    let name = &text[citation.span.clone()];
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
    let stale = Stale::new(Topic::CitedSymbols, citation.span.clone(), name, message);
    let (removal, cause) = match last.became {
        Some(_) => (first, Cause::renamed_together(first)),
        None => (last, Cause::removed_together(last)),
    };
    Some(Stale { cause: Some(cause), replacement: last.became.clone(), ..stale.proven_by(Some(removal)) })
}
