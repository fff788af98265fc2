//! Judges a cited function, type, variable or setting.

use std::path::Path;

use super::prelude::*;
use crate::{
    agents::subfolder_of,
    store::past::{Removal, last_removal},
    text::{
        citations::{Citation, Cited, Setting},
        code::{
            ending,
            names::{self, Definition},
        },
        document::Document,
        note::{file_name, folder},
    },
};

pub const CHECK: Check = Check {
    id: "cited-symbols",
    title: "Names that are gone",
    finds: "A function, type, variable or setting that the code once had, and has no longer",
    why: "An agent that is told of a function or setting will use it, or write it again.",
    repair: Some("The new name"),
    reasons: &[
        Minor::Namesake,
        Minor::Example,
        Minor::Recounted,
        Minor::Record,
        Minor::Borrowed,
        Minor::OtherCode,
        Minor::WrittenAfterRemoval,
    ],
    needs: Some(Need::History),
    tended_from: Some(Status::Warn),
    runs: &[Run::Repository(check)],
    ..Check::DEFAULT
};

fn check(code: &Code, citing: &CitingNote) -> Vec<Stale> {
    doubts::sift(code, citing, |citation| match &citation.cited {
        Cited::Symbol => judge(code, citing, citation),
        _ => None,
    })
}

fn judge(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let name = citing.written(citation);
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
    let minor = doubt(citing, citation, removal);
    Some(Stale { minor, cause: Some(cause), replacement: last.became.clone(), ..stale.proven_by(Some(removal)) })
}

/// Why the note may mean something else by the name: a library's, or one that it made up for an example.
fn doubt(citing: &CitingNote, citation: &Citation, removal: &Removal) -> Option<Minor> {
    let (text, name, file) = (citing.text(), citing.written(citation), removal.file.as_deref().unwrap_or_default());
    let (is_shouted, is_fenced) = (!name.contains(char::is_lowercase), citation.setting == Setting::Fence);
    let definition = removal.definition;
    if file.contains("test") && (is_fenced || is_shouted) {
        return Some(Minor::Namesake);
    }
    let section = citing
        .document()
        .fact_at(citation.span.start)
        .and_then(|fact| section_text(text, citing.document(), fact.section));
    if section.unwrap_or(text).contains(file_name(file)) {
        return (is_fenced && !is_shouted && definition == Some(Definition::Assigned)).then_some(Minor::Namesake);
    }
    if file.starts_with(".github/") || is_likely_imported(name, file, definition) {
        return Some(Minor::Namesake);
    }
    if !is_fenced {
        return (definition == Some(Definition::Quoted)).then_some(Minor::Namesake);
    }
    let is_variable_of_the_environment = is_shouted && name.contains('_');
    let holds_instructions = citing.root.kind.holds_instructions();
    let is_from_afar = holds_instructions && !Path::new(file).starts_with(subfolder_of(&citing.id.path));
    let is_in_a_rule = holds_instructions && folder(&citing.id.path).split('/').any(|name| name == "rules");
    (citing.is_in_example(citation)
        || is_from_afar
        || is_in_a_rule
        || !is_variable_of_the_environment && (definition != Some(Definition::Declared) || declares(text, name)))
    .then_some(Minor::Example)
}

/// In these languages, a line with only `IconCart,` on it is mostly one of a long list of imports.
fn is_likely_imported(name: &str, file: &str, definition: Option<Definition>) -> bool {
    definition == Some(Definition::Assigned)
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && ["js", "jsx", "ts", "tsx", "py"].contains(&ending(file))
}

/// All that stands under one heading, up to the next.
fn section_text<'a>(text: &'a str, document: &Document, section: Option<usize>) -> Option<&'a str> {
    let mut facts = document.facts.iter().filter(|fact| fact.section == section);
    let first = facts.next()?;
    text.get(first.span.start..facts.next_back().unwrap_or(first).span.end)
}

/// Whether some line of the note is a declaration of the name.
fn declares(text: &str, name: &str) -> bool {
    text.lines().any(|line| {
        let mut places = line.match_indices(name).map(|(at, _)| at..at + name.len());
        places.any(|span| names::definition(line, span) == Some(Definition::Declared))
    })
}
