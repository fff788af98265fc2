//! What keeps any kind of stale citation from being reported, or makes it minor.

use std::{cell::LazyCell, path::Path};

use super::{CitingNote, Code, Stale, hindsight};
use crate::{
    ops::doctor::minor::Minor,
    store::Root,
    text::{
        citations::{Citation, Stance},
        dates::date_in,
        document::Document,
        note::{NoteId, file_name, folder, is_in_archive},
    },
};

/// What is in one of these was brought from elsewhere, or is meant to be taken there.
const BORROWED_FOLDERS: [&str; 7] = ["skills", "examples", "example", "templates", "template", "samples", "fixtures"];

/// The citations that `judge` finds stale, less those that the note does not take to be there.
pub fn sift(code: &Code, citing: &CitingNote, judge: impl Fn(&Citation) -> Option<Stale>) -> Vec<Stale> {
    let (text, id) = (citing.text(), citing.id);
    let document = LazyCell::new(|| Document::of(text));
    let is_dated_note = is_in_archive(&id.path) || date_in(&file_name(&id.path).replace('_', "-")).is_some();
    let names_another_project = LazyCell::new(|| names_another_project(citing));
    let (mut found, mut stances) = (Vec::new(), foldhash::HashMap::default());
    for citation in &citing.citations {
        let Some(stale) = judge(citation).filter(|stale| !names_the_successor(text, citation, stale)) else { continue };
        let of_fact = document
            .fact_at(citation.span.start)
            .map(|fact| *stances.entry(fact.span.start).or_insert_with(|| Stance::of_fact(fact)));
        let was_beside_it = stale.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder(&id.path)));
        let minor = match citation.stance(text).max(of_fact.unwrap_or(Stance::Present)) {
            Stance::Absent => continue,
            Stance::Supposed | Stance::Recounted if !stale.is_proven => continue,
            stance if stance == Stance::Recounted || is_dated_note => Some(Minor::History),
            _ if is_borrowed(citing.root, id) && !was_beside_it => Some(Minor::Borrowed),
            _ if stale.removal.is_none() && *names_another_project => Some(Minor::OtherProject),
            _ => stale.minor,
        };
        found.push((citation, Stale { minor, ..stale }));
    }
    let came_later = hindsight::cited_after_removal(code, citing, &found);
    let with_hindsight = |((_, stale), came_later): ((_, Stale), bool)| Stale {
        minor: stale.minor.or(came_later.then_some(Minor::WrittenAfterRemoval)),
        ..stale
    };
    found.into_iter().zip(came_later).map(with_hindsight).collect()
}

/// Whether the citation's sentence has the new name too, as "`old` is now `new`" does.
fn names_the_successor(text: &str, citation: &Citation, stale: &Stale) -> bool {
    let Some(new) = stale.replacement.as_deref() else { return false };
    let new_name = file_name(new.trim_end_matches('/'));
    let wanted = if stale.subject.contains(new_name) { new } else { new_name };
    let sentence = citation.sentence(text);
    wanted.contains(char::is_alphabetic)
        && [sentence.start..citation.span.start, citation.span.end..sentence.end]
            .into_iter()
            .any(|part| text.get(part).is_some_and(|part| part.contains(wanted)))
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
