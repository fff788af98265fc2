//! `review`: the state of all memory, computed fresh.

use serde::Serialize;

use super::{link_suggestions, link_suggestions::Suggestion, metrics::Metrics, stale, stale::Stale};
use crate::{
    ops::{
        coherence,
        coherence::Pair,
        doctor,
        doctor::{Progress, Report},
        next,
        next::Point,
    },
    search::graph::Graph,
    store::{Catalog, Store},
    text::note::NoteId,
};

#[derive(Debug, Clone, Serialize)]
pub struct Island {
    pub name: String,
    pub notes: Vec<NoteId>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Review {
    pub doctor: Report,
    pub pairs: Vec<Pair>,
    pub next: Vec<Point>,
    pub metrics: Metrics,
    pub stale: Vec<Stale>,
    pub islands: Vec<Island>,
    pub missing_links: Vec<Suggestion>,
    /// The version that waits to be installed.
    pub update: Option<String>,
}

impl Review {
    /// All that can be waiting for a person: everything but islands and missing links.
    pub fn of_faults(store: &Store, catalog: &Catalog, progress: Progress) -> Self {
        Self::around(store, catalog, doctor::examine(store, catalog, progress))
    }

    fn around(store: &Store, catalog: &Catalog, doctor: Report) -> Self {
        let (pairs, next) =
            rayon::join(|| coherence::pairs(store, catalog), || next::points(store, catalog, &|_| true));
        Self {
            metrics: Metrics::take(store, catalog, &doctor),
            doctor,
            pairs,
            next,
            stale: stale::find(store, catalog),
            update: crate::ops::install::news::waiting(&store.paths).map(|release| release.version.to_string()),
            ..Self::default()
        }
    }

    /// All of it, given what doctor found.
    pub fn of(store: &Store, catalog: &Catalog, doctor: Report) -> Self {
        let (review, graph) = (Self::around(store, catalog, doctor), Graph::of(store, catalog));
        let notes = |nodes: Vec<usize>| nodes.into_iter().map(|at| graph.nodes[at].note.clone()).collect();
        let islands =
            graph.islands().into_iter().map(|group| Island { name: group.name, notes: notes(group.nodes) }).collect();
        let (mut missing_links, superseded) = (link_suggestions::suggestions(store, &graph), catalog.superseded());
        let twins: foldhash::HashSet<_> = review
            .pairs
            .iter()
            .filter(|pair| pair.extent == coherence::Extent::Note)
            .map(|pair| (&pair.first.note, &pair.second.note))
            .collect();
        missing_links.retain(|Suggestion { from, to, .. }| {
            !twins.contains(&(from, to))
                && !twins.contains(&(to, from))
                && !superseded.contains(from)
                && !superseded.contains(to)
        });
        Self { islands, missing_links, ..review }
    }
}
