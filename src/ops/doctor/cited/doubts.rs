//! The reasons for which a citation that history shows to be stale may still be as its author wants it. These are minor.

use std::{cell::LazyCell, collections::BTreeSet, path::Path};

use super::{CitingNote, Code, Stale};
use crate::agents::subfolder_of;
use crate::text::{
    citations::{Citation, Cited, Setting},
    code::{
        ending,
        names::{self, Definition},
    },
    dates::date_in,
    note::{NoteId, facts::Outline, file_name, folder, is_in_archive, stem},
    phrases::{announces_example, has_any, words},
};

/// What is in one of these was brought from elsewhere, or is meant to be taken there.
const BORROWED_FOLDERS: [&str; 7] = ["skills", "examples", "example", "templates", "template", "samples", "fixtures"];

/// A note with a date in its name, or named like `phase-2-complete` or `review-log`, or in an archive, tells of its own time.
pub fn is_record(id: &NoteId) -> bool {
    date_in(&file_name(&id.path).replace('_', "-")).is_some()
        || is_in_archive(&id.path)
        || words(stem(&id.path)).last().is_some_and(|last| has_any(last, "complete completed log history archive"))
}

pub fn is_in_borrowed_folder(id: &NoteId) -> bool {
    folder(&id.path).split('/').any(|name| BORROWED_FOLDERS.contains(&name))
}

/// Instructions that came with a skill or are a sample speak of any project, unless they cite what was beside them.
pub fn is_borrowed(citing: &CitingNote, stale: &Stale) -> bool {
    citing.holds_instructions && is_in_borrowed_folder(citing.id) && !was_within(stale, folder(&citing.id.path))
}

/// Whether the repository never had most of the files that the note names, as when it is a framework's own guide.
pub fn tells_of_other_code(code: &Code, citing: &CitingNote) -> bool {
    const MIN_FILES: usize = 5;
    let paths = citing.citations.iter().filter(|citation| citation.cited == Cited::Path);
    let paths = paths.map(|citation| citing.note.text()[citation.span.clone()].trim_start_matches(['@', '/']));
    // `user.name` is no file, which shows in that nothing here ever had such an ending.
    let files: BTreeSet<_> = paths.filter(|path| code.has_had_ending(ending(path))).collect();
    let is_known = |path: &&&str| {
        let path = path.trim_start_matches("../").trim_start_matches("./");
        code.present.ending_in(path).chain(code.gone.ending_in(path)).next().is_some()
    };
    files.len() >= MIN_FILES && 3 * files.iter().filter(is_known).count() < files.len()
}

/// Whether any other code could have it too: a name, a path in an example, or a command that was never here.
pub fn is_commonplace(citation: &Citation, stale: &Stale) -> bool {
    match citation.cited {
        Cited::Symbol => true,
        Cited::Path => citation.setting == Setting::Fence,
        Cited::Command(_) => stale.removal.is_none(),
        _ => false,
    }
}

fn was_within(stale: &Stale, folder: impl AsRef<Path>) -> bool {
    stale.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder))
}

/// Whether the note may mean something else by the name: a library's, or one that it made up for an example.
pub fn may_be_namesake(citing: &CitingNote, citation: &Citation, stale: &Stale, outline: &Outline) -> bool {
    let text = citing.note.text();
    let around = LazyCell::new(|| citation.words_around(text, outline));
    match citation.cited {
        Cited::Path => !stale.subject.contains('/') && announces_example(&around),
        Cited::Symbol => {
            let (name, file) = (stale.subject.as_str(), stale.file.as_deref().unwrap_or_default());
            let (is_shouted, is_fenced) = (!name.contains(char::is_lowercase), citation.setting == Setting::Fence);
            // Tests set other programs' variables, and examples borrow the names of their helpers.
            if file.contains("test") && (is_fenced || is_shouted) {
                return true;
            }
            let section =
                outline.fact_at(citation.span.start).and_then(|fact| section_text(text, outline, fact.section));
            let definition = stale.removal.as_ref().and_then(|removal| removal.definition);
            // What a copy of some code calls its local variables misleads nobody.
            let is_local = is_fenced && !is_shouted && definition == Some(Definition::Assigned);
            if section.unwrap_or(text).contains(file_name(file)) {
                return is_local;
            }
            // The keys of a workflow are other programs', which have them still.
            if file.starts_with(".github/") || is_likely_imported(name, file, definition) {
                return true;
            }
            if !is_fenced {
                return definition == Some(Definition::Quoted);
            }
            let is_variable_of_the_environment = is_shouted && name.contains('_');
            let is_from_afar = citing.holds_instructions && !was_within(stale, subfolder_of(&citing.id.path));
            // Rules show a style, on code that is made up or copied from a library's guide.
            let is_in_a_rule =
                citing.holds_instructions && folder(&citing.id.path).split('/').any(|name| name == "rules");
            announces_example(&around)
                || is_from_afar
                || is_in_a_rule
                || !is_variable_of_the_environment && (definition != Some(Definition::Declared) || declares(text, name))
        }
        // The note gives the script, for the reader to add.
        Cited::Command(_) => {
            stale.removal.is_none() && text.contains(&format!("\"{}\":", &text[citation.span.clone()]))
        }
        _ => false,
    }
}

/// In these languages, a line with only `IconCart,` on it is mostly one of a long list of imports.
fn is_likely_imported(name: &str, file: &str, definition: Option<Definition>) -> bool {
    definition == Some(Definition::Assigned)
        && name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && ["js", "jsx", "ts", "tsx", "py"].contains(&ending(file))
}

/// All that stands under one heading, up to the next.
fn section_text<'a>(text: &'a str, outline: &Outline, section: Option<usize>) -> Option<&'a str> {
    let mut facts = outline.facts.iter().filter(|fact| fact.section == section);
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
