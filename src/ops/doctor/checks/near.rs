//! Guesses which note a dead link meant.

use foldhash::HashMap;

use crate::{
    store::Catalog,
    text::note::{NoteId, slug, stem},
};

/// Names that share a half with the dead one, and are compared with it.
const MAX_COMPARED: usize = 400;

pub struct SimilarNames<'a> {
    catalog: &'a Catalog,
    names: Vec<(String, usize)>,
    /// One typo leaves either the start or the end of a name whole. Each is kept with the name's digits.
    by_end: HashMap<(&'static str, String), Vec<usize>>,
}

/// `note-7` is no typo for `note-8`, so names with other digits never meet.
fn ends(name: &str) -> [(&'static str, String); 2] {
    let digits = || name.chars().filter(char::is_ascii_digit);
    [
        ("start", name.chars().take(3).chain(digits()).collect()),
        ("end", name.chars().rev().take(3).chain(digits()).collect()),
    ]
}

impl<'a> SimilarNames<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let names = catalog.notes.iter().enumerate().flat_map(|(at, entry)| {
            entry
                .meta
                .aliases
                .iter()
                .map(String::as_str)
                .chain([stem(&entry.id.path)])
                .map(move |name| (slug(name), at))
        });
        let names: Vec<_> = names.collect();
        let mut by_end = HashMap::<_, Vec<_>>::default();
        for (at, (name, _)) in names.iter().enumerate() {
            for end in ends(name) {
                by_end.entry(end).or_default().push(at);
            }
        }
        Self { catalog, names, by_end }
    }

    /// The one other note of the same root whose name is this one, written differently or with a typo.
    pub fn likely(&self, from: &NoteId, target: &str) -> Option<&'a NoteId> {
        let wanted = slug(stem(target));
        if wanted.is_empty() {
            return None;
        }
        let notes = &self.catalog.notes;
        let candidates = ends(&wanted)
            .into_iter()
            .filter_map(|end| self.by_end.get(&end))
            .flat_map(|list| list.iter().take(MAX_COMPARED));
        let distances = candidates
            .map(|at| &self.names[*at])
            .filter(|(_, note)| notes[*note].id.root == from.root && notes[*note].id != *from);
        let mut found: Vec<_> =
            distances.filter_map(|(name, note)| Some((typo_distance(&wanted, name)?, *note))).collect();
        found.sort_unstable();
        found.dedup_by_key(|(_, note)| *note);
        let (best, note) = *found.first()?;
        found.get(1).is_none_or(|(second, _)| *second > best).then(|| &notes[note].id)
    }
}

/// How far apart two names are, if one could be a typo for the other. `plan-a` and `plan-b` could not.
fn typo_distance(typed: &str, name: &str) -> Option<usize> {
    if typed.len().abs_diff(name.len()) > 3 {
        return None;
    }
    if typed.replace('-', "") == name.replace('-', "") {
        return Some(0);
    }
    let (ours, theirs) = (typed.split('-'), name.split('-'));
    let mut distance = 0;
    for (a, b) in ours.clone().zip(theirs.clone()).filter(|(a, b)| a != b) {
        let apart = strsim::osa_distance(a, b);
        let longer = a.chars().count().max(b.chars().count());
        let allowed = if longer >= 9 { 2 } else { 1 };
        if longer < 4 || apart > allowed || a.chars().next() != b.chars().next() {
            return None;
        }
        distance += apart;
    }
    (ours.count() == theirs.count() && distance <= 2).then_some(distance)
}
