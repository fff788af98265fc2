//! Judges a cited function, type, variable or setting.

use super::{Cause, CitingNote, Code, Stale, Topic};
use crate::{
    store::past::last_removal,
    text::citations::{Citation, Cited, Setting},
};

pub fn cited_in<'a>(citing: &'a CitingNote) -> impl Iterator<Item = &'a str> {
    let symbols = citing.citations.iter().filter(|citation| citation.cited == Cited::Symbol);
    symbols.map(|citation| &citing.note.text()[citation.span.clone()])
}

pub fn judge(code: &Code, text: &str, citation: &Citation) -> Option<Stale> {
    let name = &text[citation.span.clone()];
    // A skill or a page may have the name, and those are not code.
    let first = code.past.symbol(name).filter(|_| !code.present.has_name(name))?;
    let last = last_removal(first, |name| code.past.symbol(name));
    let message = match (&last.became, &last.file) {
        (Some(new), _) => format!("`{name}` is now `{new}`"),
        (None, Some(file)) => format!("`{name}` was removed from {file}"),
        (None, None) => format!("`{name}` was removed"),
    };
    let stale = Stale::new(Topic::CitedSymbols, citation.span.clone(), name, message);
    let removal = if last.became.is_some() { first } else { last };
    let together = Cause { key: format!("{:?}", last.commit), summary: "were removed".into() };
    let cause = last.became.is_none().then_some(together);
    // Tests set other programs' variables, and examples borrow the names of their helpers.
    let was_in_tests = last.file.as_ref().is_some_and(|file| file.contains("test"));
    let is_minor = was_in_tests && (citation.setting == Setting::Fence || !name.contains(char::is_lowercase));
    Some(Stale { cause, is_minor, replacement: last.became.clone(), ..stale.proven_by(Some(removal)) })
}
