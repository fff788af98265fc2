//! Judges a cited function, type, variable or setting.

use super::prelude::*;
use crate::{
    store::past::{Removal, last_removal},
    text::{
        citations::Markup,
        code::{
            extension,
            names::{Definition, is_compound},
        },
        note::is_in_archive,
    },
};

pub const CHECK: Check = Check {
    id: "cited-symbols",
    title: "Names that are gone",
    finds: "A function, type, variable or setting that the code once had, and has no longer",
    why: "An agent that is told of a function or setting will use it, or write it again.",
    repair: Some("The new name, if it keeps every word of the old"),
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
    let is_guess = last.became.as_ref().is_some_and(|new| !keeps_its_words(name, new));
    let message = match (&last.became, &last.file) {
        (Some(new), _) if is_guess => format!("`{name}` is gone, and may now be `{new}`"),
        (Some(new), _) => format!("`{name}` is now `{new}`"),
        (None, Some(file)) => format!("`{name}` was removed from {file}"),
        (None, None) => format!("`{name}` was removed"),
    };
    let stale = Stale::new(citation.span.clone(), name, message);
    let (removal, cause) = match last.became {
        Some(_) if is_guess => (first, Cause::guessed_together(first)),
        Some(_) => (first, Cause::renamed_together(first)),
        None => (last, Cause::removed_together(last)),
    };
    let minor = may_be_namesake(citing, citation, removal).then_some(Minor::Namesake);
    let replacement = last.became.clone();
    Some(Stale { minor, cause: Some(cause), replacement, is_guess, ..stale.proven_by(Some(removal)) })
}

/// A name that stands where another stood may be a different thing, unless it only adds to it or spells it otherwise.
fn keeps_its_words(old: &str, new: &str) -> bool {
    let new = new.to_lowercase();
    let starts_word = |a: &u8, b: &u8| a.is_ascii_lowercase() && b.is_ascii_uppercase() || !b.is_ascii_alphanumeric();
    let mut words = old.as_bytes().chunk_by(|a, b| !starts_word(a, b)).map(String::from_utf8_lossy);
    words.all(|word| new.contains(word.to_lowercase().trim_matches(['_', '-'])))
}

/// Whether the note may mean something else by the name: a variable of its own example, or another program's.
fn may_be_namesake(citing: &CitingNote, citation: &Citation, removal: &Removal) -> bool {
    let (name, text) = (citing.written(citation), citing.text());
    let (is_upper_case, is_fenced) = (!name.contains(char::is_lowercase), citation.markup == Markup::Fence);
    // Tests set other programs' variables, and examples borrow the names of their helpers.
    let file = removal.file.as_deref().unwrap_or_default();
    let was_in_a_test = file.contains("test");
    let was_declared = removal.definition == Some(Definition::Declared);
    // The code only used it: as a string, in a style sheet, a sample or a manual, or in what was put away already.
    let was_never_its_own = removal.definition == Some(Definition::Quoted)
        || ["css", "scss", "less"].contains(&extension(file)) && !name.contains('-')
        || exceptions::is_sample(file)
        || folder(file).split('/').any(|name| name == "docs")
        || is_in_archive(file);
    // `Info` is a word of the prose too, unless a file was named after it.
    let is_a_word = !is_compound(name) && !file_name(file).to_lowercase().contains(&name.to_lowercase());
    // A tool's settings name that tool's things, and a word inside a longer command may be any program's.
    let was_in_settings = folder(file).split('/').any(|name| name.starts_with('.'));
    let stands_alone =
        text[..citation.span.start].trim_end_matches('-').ends_with('`') && text[citation.span.end..].starts_with('`');
    let is_loose = is_fenced || was_in_settings || name.contains('-') && !stands_alone;
    was_never_its_own
        || is_a_word
        || was_in_a_test && (is_fenced || is_upper_case || !was_declared)
        || is_loose && !is_upper_case && !was_declared
}
