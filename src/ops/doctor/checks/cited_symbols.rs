//! Judges a cited function, type, variable or setting.

use super::prelude::*;
use crate::{
    store::past::{Removal, last_removal},
    text::{
        code::names::{Definition, is_compound},
        note::is_in_archive,
    },
};

pub const CHECK: Check = Check {
    id: "cited-symbols",
    title: "Names that are gone",
    finds: "A function, type, variable or setting that the code once had, and has no longer",
    why: "An agent that is told of a function or setting will use it, or write it again.",
    repair: Some("Suggests the new name, if it keeps every word of the old"),
    reasons: &[
        Minor::History,
        Minor::Borrowed,
        Minor::Example,
        Minor::OpenedOnDemand,
        Minor::Namesake,
        Minor::WrittenAfterRemoval,
    ],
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

/// Only a name that the project itself declared for other files to use, or a setting in capitals, is surely the one
/// that the note means.
fn may_be_namesake(citing: &CitingNote, citation: &Citation, removal: &Removal) -> bool {
    let (name, file) = (citing.written(citation), removal.file.as_deref().unwrap_or_default());
    let is_setting = !name.contains(char::is_lowercase) && removal.definition == Some(Definition::Assigned);
    let was_beside_the_code = file.contains("test")
        || exceptions::is_sample(file)
        || folder(file).split('/').any(|name| name == "docs" || name.starts_with('.'))
        || is_in_archive(file);
    // `Info` is a word of the prose too, unless a file was named after it.
    let is_a_word = !is_compound(name) && !file_name(file).to_lowercase().contains(&name.to_lowercase());
    !is_setting && removal.definition != Some(Definition::Declared) || was_beside_the_code || is_a_word
}
