//! Finds feedback that was given in several projects, and so belongs in the rules for all.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{
    store::{Catalog, Entry, Store},
    text::{
        claims::Reader,
        note::{NoteId, NoteType, stem},
        similarity::{Term, TermIndex, shared_terms, similarity, term_set},
    },
};

/// The share of their words that two names and descriptions have in common if they are the same feedback.
const SAME: f32 = 0.6;

#[derive(Debug, Clone, Serialize)]
pub struct SharedFeedback {
    pub description: String,
    /// One for each project.
    pub notes: Vec<NoteId>,
}

struct Feedback<'a> {
    entry: &'a Entry,
    project: &'a str,
    terms: Vec<Term>,
    is_negated: bool,
}

pub fn shared_feedback(store: &Store, catalog: &Catalog) -> Vec<SharedFeedback> {
    let (mut reader, superseded) = (Reader::default(), catalog.superseded());
    let mut all = Vec::new();
    for entry in catalog.notes.iter().filter(|entry| !superseded.contains(&entry.id)) {
        let is_feedback =
            entry.meta.kind.map_or(stem(&entry.id.path).starts_with("feedback"), |kind| kind == NoteType::Feedback);
        let Some(project) = store.project_of(&entry.id).filter(|_| is_feedback) else { continue };
        let claims = reader.sentences(&entry.meta.description, 0);
        let terms = term_set(claims.iter().flat_map(|claim| claim.terms.iter().copied()));
        let is_negated = claims.first().is_some_and(|claim| claim.is_negated());
        all.push(Feedback { entry, project, terms, is_negated });
    }
    let index = TermIndex::new(all.iter().map(|one| &one.terms[..]));
    let (mut found, mut grouped) = (Vec::new(), BTreeSet::new());
    for (at, one) in all.iter().enumerate() {
        let mut group = vec![at];
        for other in index.candidates(&one.terms, at, 16) {
            let is_new_project = group.iter().all(|member| all[*member].project != all[other].project);
            if is_new_project && !grouped.contains(&other) && is_same(one, &all[other]) {
                group.push(other);
            }
        }
        if group.len() > 1 && !grouped.contains(&at) {
            grouped.extend(group.iter().copied());
            let description = store.secrets_of([&one.entry.id]).describe(&one.entry.meta.description).to_string();
            let notes = group.iter().map(|member| all[*member].entry.id.clone()).collect();
            found.push(SharedFeedback { description, notes });
        }
    }
    found
}

fn is_same(one: &Feedback, other: &Feedback) -> bool {
    let (shared, likeness) = (shared_terms(&one.terms, &other.terms), similarity(&one.terms, &other.terms));
    let name = |feedback: &Feedback| stem(&feedback.entry.id.path).replace('_', "-").to_lowercase();
    // "feedback-testing" is a subject, on which two projects may have been told different things.
    let needed = if name(one) == name(other) { SAME * 0.7 } else { SAME };
    shared >= 2 && likeness >= needed && one.is_negated == other.is_negated
}
