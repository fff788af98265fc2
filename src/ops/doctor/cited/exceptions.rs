//! What keeps any kind of stale citation from being reported, or makes it minor.

use std::{cell::LazyCell, path::Path};

use super::{CitingNote, Code, Stale, hindsight};
use crate::{
    ops::doctor::minor::Minor,
    store::Root,
    text::{
        citations::{Citation, Stance, Surroundings},
        dates::date_in,
        note::{NoteId, file_name, folder, is_in_archive},
    },
};

/// What is in one of these was brought from elsewhere, or is meant to be taken there.
const BORROWED_FOLDERS: [&str; 7] = ["skills", "examples", "example", "templates", "template", "samples", "fixtures"];

/// The citations that `judge` finds stale, less those that the note does not take to be there.
pub fn find_stale(code: &Code, citing: &CitingNote, judge: impl Fn(&Citation) -> Option<Stale>) -> Vec<Stale> {
    let id = citing.id;
    let surroundings = LazyCell::new(|| Surroundings::of(citing.text()));
    let is_dated_note = is_in_archive(&id.path) || date_in(&file_name(&id.path).replace('_', "-")).is_some();
    let names_another_project = LazyCell::new(|| names_another_project(citing));
    let mut found = Vec::new();
    for citation in &citing.citations {
        let Some(stale) =
            judge(citation).filter(|stale| !names_the_successor(surroundings.sentence_around(citation), stale))
        else {
            continue;
        };
        let was_in_own_folder = stale.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder(&id.path)));
        let minor = match surroundings.stance(citation) {
            Stance::Absent => continue,
            Stance::Hypothetical | Stance::Historical if !stale.is_proven => continue,
            stance if stance == Stance::Historical || is_dated_note => Some(Minor::History),
            _ if is_borrowed(citing.root, id) && !was_in_own_folder => Some(Minor::Borrowed),
            _ if stale.removal.is_none() && *names_another_project => Some(Minor::OtherProject),
            _ => stale.minor,
        };
        found.push((citation, Stale { minor, ..stale }));
    }
    let is_cited_late = hindsight::cited_after_removal(code, citing, &found);
    let with_hindsight = |((_, stale), is_cited_late): ((_, Stale), bool)| Stale {
        minor: stale.minor.or(is_cited_late.then_some(Minor::WrittenAfterRemoval)),
        ..stale
    };
    found.into_iter().zip(is_cited_late).map(with_hindsight).collect()
}

/// Whether the citation's sentence has the new name too, as "`old` is now `new`" does.
fn names_the_successor((before, after): (&str, &str), stale: &Stale) -> bool {
    let Some(new) = stale.replacement.as_deref() else { return false };
    let new_name = file_name(new.trim_end_matches('/'));
    let wanted = if stale.subject.contains(new_name) { new } else { new_name };
    wanted.contains(char::is_alphabetic) && (before.contains(wanted) || after.contains(wanted))
}

/// Whether a note is instructions that came with a skill or are a sample, which speak of any project.
pub fn is_borrowed(root: &Root, id: &NoteId) -> bool {
    root.kind.holds_instructions() && folder(&id.path).split('/').any(|name| BORROWED_FOLDERS.contains(&name))
}

/// An agent's notes range over a person's projects, so what this one never had may be another's.
fn names_another_project(citing: &CitingNote) -> bool {
    let words: foldhash::HashSet<_> =
        citing.text().split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
    !citing.root.kind.holds_instructions() && citing.other_projects.iter().any(|name| words.contains(name))
}
