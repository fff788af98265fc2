//! `review`: the state of all memory, computed fresh.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{
    link_suggestions,
    link_suggestions::Suggestion,
    loads::{self, AgentLoad, Loads},
    metrics::Metrics,
    stale,
    stale::Stale,
};
use crate::{
    ops::{
        context::cost,
        doctor::{
            self, Patience, Progress, Report,
            coherence::{self, Pair, settle::SettlementReport},
        },
        notes::projects::{self, Stranded, questions::ProjectQuestion},
        restructure::promote::suggest::{SharedFeedback, shared_feedback},
        review::next::{self, Point},
        setup::install::update,
    },
    search::graph::Graph,
    store::{Catalog, Project, Store},
    sys::{
        error::{Code, Error, Result},
        parallel,
    },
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
    pub stranded: Vec<Stranded>,
    /// Whether two repositories are one project.
    pub project_questions: Vec<ProjectQuestion>,
    /// The same feedback in several projects.
    pub shared_feedback: Vec<SharedFeedback>,
    pub islands: Vec<Island>,
    pub missing_links: Vec<Suggestion>,
    /// The version that waits to be installed.
    pub update: Option<String>,
    /// The id of the project that [`Self::within`] kept.
    #[serde(skip)]
    project: Option<String>,
    /// For the console: the notes that some agent loads at the start of some project.
    #[serde(skip)]
    pub loaded: HashSet<NoteId>,
    /// This and the next are of every project, by its id.
    #[serde(skip)]
    pub loads: Loads,
    #[serde(skip)]
    pub findings_by_project: BTreeMap<String, usize>,
}

pub fn review(store: &Store, progress: Progress) -> Review {
    let catalog = Catalog::load(store);
    Review::of_waiting(store, &catalog, coherence::pairs, Patience::Full, progress).with_graph(store, &catalog)
}

/// What a person can decide about one row of the review.
#[derive(Debug)]
pub enum ReviewDecision {
    /// This stale note, given as a name or a path, is still true.
    Confirm(String),
    /// Add the suggested link that has this id.
    Link(String),
    /// Never suggest the link that has this id again.
    Dismiss(String),
}

pub fn decide(store: &Store, decision: &ReviewDecision) -> Result<SettlementReport> {
    let catalog = Catalog::load(store);
    match decision {
        ReviewDecision::Confirm(typed) => stale::confirm(store, &catalog.find(store, typed)?.id),
        ReviewDecision::Link(id) => find_suggestion(store, &catalog, id)?.link(store, &catalog),
        ReviewDecision::Dismiss(id) => find_suggestion(store, &catalog, id)?.dismiss(store),
    }
}

fn find_suggestion(store: &Store, catalog: &Catalog, id: &str) -> Result<Suggestion> {
    link_suggestions::suggestions(store, catalog, &Graph::of(store, catalog))
        .into_iter()
        .find(|suggestion| suggestion.id == id)
        .ok_or_else(|| Error::new(Code::NotFound, format!("no link `{id}` is suggested"), "See `brain review`."))
}

impl Review {
    /// Keeps only what concerns a project, if one is given, or no note at all.
    pub fn within(mut self, store: &Store, project: Option<&Project>) -> Self {
        let is_wanted = |note: &NoteId| store.concerns(note, project);
        self.project = project.map(|project| project.id.clone());
        self.doctor.retain(is_wanted);
        self.pairs.retain(|pair| is_wanted(&pair.first.note) && is_wanted(&pair.second.note));
        self.next.retain(|point| is_wanted(&point.note));
        self.stale.retain(|stale| is_wanted(&stale.note));
        self.shared_feedback.retain(|shared| shared.notes.iter().any(is_wanted));
        self.islands.retain(|island| island.notes.iter().any(is_wanted));
        self.missing_links.retain(|link| is_wanted(&link.from) && is_wanted(&link.to));
        self
    }

    /// Each agent's load in each project that is shown, with the project's id.
    pub fn each_load(&self) -> impl Iterator<Item = (&str, &AgentLoad)> {
        let shown = self.loads.iter().filter(|(id, _)| self.project.as_ref().is_none_or(|only| only == *id));
        shown.flat_map(|(id, loads)| loads.iter().map(move |load| (id.as_str(), load)))
    }

    /// All that can be waiting for a person: everything but islands and missing links.
    pub fn of_waiting(
        store: &Store,
        catalog: &Catalog,
        find_pairs: fn(&Store, &Catalog) -> Vec<Pair>,
        patience: Patience,
        progress: Progress,
    ) -> Self {
        let library = &cost::library(store);
        let rest = || {
            let (project_questions, mut stranded) =
                (projects::questions::open(store), projects::stranded(store, catalog));
            stranded.retain(|project| !project_questions.iter().any(|question| question.is_about(&project.id)));
            Self {
                next: next::points(store, catalog, &|_| true),
                stale: stale::find(store, catalog),
                shared_feedback: shared_feedback(store, catalog),
                loads: loads::of_projects(store, library),
                stranded,
                project_questions,
                update: update::waiting(&store.paths).map(|release| release.version.to_string()),
                ..Self::default()
            }
        };
        let (doctor, (pairs, mut review)) = parallel::join(
            || doctor::examine_with(store, catalog, library, patience, progress),
            || parallel::join(|| find_pairs(store, catalog), rest),
        );
        for note in doctor.findings().filter_map(|finding| finding.note()) {
            if let Some(project) = store.project_of(&note) {
                *review.findings_by_project.entry(project.to_owned()).or_default() += 1;
            }
        }
        review.loaded = review.each_load().flat_map(|(_, load)| load.notes.clone()).collect();
        Self { metrics: Metrics::take(store, catalog, &doctor), doctor, pairs, ..review }
    }

    /// Adds the islands and the missing links.
    pub fn with_graph(self, store: &Store, catalog: &Catalog) -> Self {
        let graph = Graph::of(store, catalog);
        let notes = |nodes: Vec<usize>| nodes.into_iter().map(|at| graph.nodes[at].note.clone()).collect();
        let islands =
            graph.islands().into_iter().map(|group| Island { name: group.name, notes: notes(group.nodes) }).collect();
        let mut missing_links = link_suggestions::suggestions(store, catalog, &graph);
        let superseded = catalog.superseded();
        let twins: foldhash::HashSet<_> = self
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
        Self { islands, missing_links, ..self }
    }
}
