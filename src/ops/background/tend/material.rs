//! The cause for each mission: what is wrong, and the notes that it is about. No cause means no call.

use super::Mission;
use crate::{
    ops::{
        doctor::{
            self,
            coherence::{self, PairKind},
        },
        restructure::wash::gauge::gauge,
        today::{link_suggestions, stale},
    },
    search::graph::Graph,
    store::{Catalog, Store},
    text::note::{NoteId, is_index},
};

/// The tokens of repetition that make a note worth gardening.
const MIN_REPEATED_TOKENS: usize = 50;
/// How full an index is when it is worth shortening.
const NEARLY_FULL: f64 = 0.8;

pub struct Cause {
    pub reason: String,
    pub notes: Vec<NoteId>,
}

pub fn causes(store: &Store, catalog: &Catalog, mission: Mission) -> Vec<Cause> {
    let cause = |reason: String, notes: &[&NoteId]| Cause { reason, notes: notes.iter().copied().cloned().collect() };
    let pairs = |kind| {
        coherence::pairs(store, catalog).into_iter().filter(move |pair| pair.kind == kind).map(|pair| {
            cause(
                format!("{}: \"{}\" and \"{}\"", pair.title(), pair.first.text, pair.second.text),
                &[&pair.first.note, &pair.second.note],
            )
        })
    };
    let unlinked_pairs = || link_suggestions::suggestions(store, catalog, &Graph::of(store, catalog)).into_iter();
    match mission {
        Mission::Distil => Vec::new(),
        Mission::Garden => {
            let repetitive = gauge(store, catalog)
                .files
                .into_iter()
                .filter(|file| file.cost.fat_tokens >= MIN_REPEATED_TOKENS && !is_index(&file.note.path));
            pairs(PairKind::Duplicate)
                .chain(repetitive.map(|file| cause(format!("{} repeats itself", file.note), &[&file.note])))
                .collect()
        }
        Mission::Challenge => pairs(PairKind::Contradiction).collect(),
        Mission::Link => unlinked_pairs()
            .map(|link| {
                cause(format!("{} has no link to {}, but {}", link.from, link.to, link.reason), &[&link.from, &link.to])
            })
            .collect(),
        Mission::Archive => {
            let mut replaced = Vec::from_iter(catalog.superseded());
            replaced.sort();
            let old = stale::find(store, catalog).into_iter().map(|old| {
                cause(
                    format!("{} has not been confirmed since {}", old.note, store.clock.date(old.since)),
                    &[&old.note],
                )
            });
            replaced
                .into_iter()
                .map(|note| cause(format!("{note} is replaced or retired"), &[note]))
                .chain(old)
                .collect()
        }
        Mission::Repair => {
            // Links are judged among all notes, since one that leaves the reach is not dead.
            let report = doctor::examine(store, &Catalog::load(store), doctor::Patience::Full, &|_, _| {});
            report
                .places_to_tend()
                .filter_map(|finding| {
                    Some(cause(
                        format!("{}:{}: {}", finding.note()?, finding.line, finding.message),
                        &[&finding.note()?],
                    ))
                })
                .collect()
        }
        Mission::Watch => {
            let full = gauge(store, catalog)
                .files
                .into_iter()
                .filter_map(|file| Some((file.index.filter(|load| load.fullness() >= NEARLY_FULL)?, file.note)));
            full.map(|(load, note)| {
                cause(format!("{note} has {} lines and {} bytes", load.lines, load.bytes), &[&note])
            })
            .collect()
        }
        Mission::Synthesise => {
            let across = unlinked_pairs().filter(|link| {
                store.project_of(&link.from).zip(store.project_of(&link.to)).is_some_and(|(a, b)| a != b)
            });
            across
                .map(|link| cause(format!("{} and {} are alike", link.from, link.to), &[&link.from, &link.to]))
                .collect()
        }
    }
}
