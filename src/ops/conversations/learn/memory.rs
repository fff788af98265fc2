//! Whether memory says something already: where, and since when.

use std::{ops::Range, path::Path};

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use super::{
    clauses::{self, Clause, Meaning, Term},
    suggestion::{Kind, SavedIn},
};
use crate::{
    checks::secrets::Masker,
    store::{Catalog, Entry, Project, RootKind, Store, Summaries, activity::learning::Saved, git::Repository},
    sys::{display::one_line, order::Ordered, paths::real},
    text::{
        document::{Document, markdown::Lines, sentences},
        lexicon::{CLAIMS, WordList},
    },
};

static FORBIDDING: WordList = CLAIMS.list("forbidding");

/// How far back a line is followed in git. Beyond that, it is taken to be as old as the last commit that was read.
const MAX_COMMITS: usize = 2_000;

/// A sentence of a note, or the description of a skill or a command.
#[derive(Serialize, Deserialize)]
struct Statement {
    span: Range<usize>,
    meaning: Meaning,
    verbs: Vec<Term>,
}

/// A place in memory that says what a group says.
pub struct Found<'a> {
    pub entry: &'a Entry,
    pub span: Range<usize>,
    pub kind: Kind,
}

pub struct Memory<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    notes: Vec<(&'a Entry, Vec<Statement>)>,
    ages: Summaries<Timestamp>,
    masked: Summaries<String>,
}

impl<'a> Memory<'a> {
    /// Only the notes that concern these projects are read. An archived conversation only repeats what was typed.
    pub fn of(store: &'a Store, catalog: &'a Catalog, projects: &[&Project]) -> Self {
        let table = Summaries::open(&store.paths, "learn-statements");
        let is_wanted = |entry: &Entry| {
            let is_trunk = store.root(&entry.id.root).is_ok_and(|root| root.kind == RootKind::Trunk);
            !(is_trunk && entry.id.path.starts_with("sessions/")) && concerns(store, entry, projects)
        };
        let notes = catalog.notes.par_iter().filter(|entry| is_wanted(entry));
        let notes = notes.map(|entry| (&**entry, table.get_or(&entry.id, entry.revision, || statements(store, entry))));
        let (ages, masked) =
            (Summaries::open(&store.paths, "learn-ages"), Summaries::open(&store.paths, "learn-lines"));
        Self { store, catalog, notes: notes.collect(), ages, masked }
    }

    fn found(&self, entry: &'a Entry, span: Range<usize>) -> Found<'a> {
        let kind = if self.store.steering_kind(&entry.id).is_some() { Kind::Command } else { Kind::Rule };
        Found { entry, span, kind }
    }

    /// The sentences that have nearly all of a group's core, and not much else. The closest comes first.
    pub fn find(&self, core: &[Term], typical: &Clause, projects: &[&Project]) -> Vec<Found<'a>> {
        let wanted = Vec::from_iter(core.iter().copied().chain(typical.verb()).unique());
        let closeness = |Statement { meaning, verbs, .. }: &Statement| {
            let all = Some(meaning.terms.len()).filter(|all| 2 * all <= 5 * wanted.len())?;
            let missing = wanted.iter().filter(|term| !meaning.has(**term)).take(wanted.len() / 5 + 1).count();
            // Two words may meet by chance, so one of them has to be the order's verb.
            let is_telling = wanted.len() > 2 || typical.verb().is_none_or(|verb| verbs.contains(&verb));
            let says_it = missing <= wanted.len() / 5 && wanted.len() > 1 && is_telling;
            (says_it && !meaning.opposes(&typical.meaning) && !meaning.has_other_number(&typical.meaning))
                .then(|| all + missing)
        };
        let in_note = |(entry, statements): &(&'a Entry, Vec<Statement>)| {
            let (rest, statement) =
                statements.iter().filter_map(|it| Some((closeness(it)?, it))).min_by_key(|it| it.0)?;
            concerns(self.store, entry, projects).then(|| (rest, self.found(entry, statement.span.clone())))
        };
        self.notes.iter().filter_map(in_note).ordered_by_key(|(rest, _)| *rest).map(|(_, found)| found).collect()
    }

    /// Where the words of a save still stand. After an undo, that is nowhere.
    pub fn find_saved(&self, saved: &Saved) -> Vec<Found<'a>> {
        let pattern = saved.text.trim_end_matches('.').split_whitespace().map(regex::escape).join(r"\s+");
        let Ok(pattern) = RegexBuilder::new(&pattern).case_insensitive(true).build() else { return Vec::new() };
        let in_note = |id| {
            let span = pattern.find(self.store.open_note(id).ok()?.text())?.range();
            Some(self.found(self.catalog.get(id)?, span))
        };
        saved.notes.iter().filter_map(in_note).collect()
    }

    /// `saved_at` is when `learn save` put it there, if it did.
    pub fn describe(&self, found: &Found, saved_at: Option<Timestamp>) -> Option<SavedIn> {
        let (id, note) = (&found.entry.id, self.store.open_note(&found.entry.id).ok()?);
        let (words, file) = (note.text().get(found.span.clone())?, real(&self.store.file(id).ok()?));
        let modified = Timestamp::from_nanosecond(found.entry.stamp.mtime.into()).ok()?;
        let age = || self.ages.get_or((&file, words), (), || committed_since(&file, words).unwrap_or(modified));
        let mask = || one_line(&Masker::knowing(note.text()).mask(words));
        Some(SavedIn {
            root: id.root.clone(),
            path: id.path.clone(),
            line: Lines::new(note.text()).number(found.span.start),
            text: self.masked.get_or((id, &found.span), found.entry.revision, mask),
            kind: found.kind,
            since: saved_at.unwrap_or_else(age),
            is_learned: saved_at.is_some(),
        })
    }
}

fn concerns(store: &Store, entry: &Entry, projects: &[&Project]) -> bool {
    store.project_of(&entry.id).is_none() || projects.iter().any(|project| store.concerns(&entry.id, Some(project)))
}

fn statements(store: &Store, entry: &Entry) -> Vec<Statement> {
    let Ok(note) = store.open_note(&entry.id) else { return Vec::new() };
    let statement = |span: Range<usize>, sentence: &str| {
        let clauses = clauses::of_sentence(sentence);
        let meaning = Meaning::of_all(clauses.iter().map(|clause| &clause.meaning));
        let verbs = clauses.iter().filter_map(Clause::verb).collect();
        (meaning.terms.len() > 1).then_some(Statement { span, meaning, verbs })
    };
    // What a skill says inside holds only while it is in use.
    if store.steering_kind(&entry.id).is_some() {
        let description = &entry.meta.description;
        let opening = sentences(description).first().map_or("", |span| &description[span.clone()]);
        let at = note.text().find(opening).filter(|_| entry.meta.name != entry.meta.description);
        return Vec::from_iter(at.and_then(|at| statement(at..at + opening.len(), opening)));
    }
    let (document, mut statements) = (Document::of(note.text()), Vec::new());
    for (at, block) in document.blocks.iter().enumerate().filter(|(_, block)| block.is_prose()) {
        // An item under "Never" means the opposite of what it says.
        let lead = document.above(at).next().map(|above| document.blocks[above].words());
        let is_forbidden = lead.is_some_and(|lead| lead.split(' ').count() <= 3 && FORBIDDING.is_in(lead));
        let words = block.words();
        let start = block.span.start + block.text.find(words).unwrap_or(0);
        for span in sentences(words) {
            let sentence = one_line(&words[span.clone()]);
            let never = if is_forbidden && !FORBIDDING.is_in(&sentence) { "Never " } else { "" };
            statements.extend(statement(start + span.start..start + span.end, &format!("{never}{sentence}")));
        }
    }
    statements
}

/// The time of the oldest commit from which on the file has had these words. `None` if they are not committed.
fn committed_since(file: &Path, words: &str) -> Option<Timestamp> {
    let repository = Repository::around(file).ok()??;
    let path = file.strip_prefix(&repository.top).ok()?;
    let (mut next, mut since, mut holder) = (repository.head().ok()?, None, None);
    for _ in 0..MAX_COMMITS {
        let Some(commit) = next.and_then(|id| repository.commit(id).ok()) else { break };
        let blob = repository.entry(commit.tree, path).ok().flatten().and_then(|entry| entry.file());
        if blob.is_none() || blob != holder && !repository.text(blob).is_ok_and(|text| text.contains(words)) {
            break;
        }
        (next, since, holder) = (commit.parents.first().copied(), Some(commit.at), blob);
    }
    since
}
