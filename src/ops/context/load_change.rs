//! How some changes alter what an agent loads at every start, listings included.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Serialize, Serializer};

use super::cost::library;
use crate::{
    agents::{self, AGENTS, Agent, ContextFile, StartingPlace, Wanted, claude, listing::Library},
    ops::inbox::{Assessed, Change, ProposalReport, text_of},
    store::Store,
    sys::{
        display::{count, grouped},
        order::OrderBy,
        paths::real,
    },
    text::note::{NoteId, Source, estimate_tokens},
};

/// All in tokens.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct LoadChange {
    #[serde(serialize_with = "by_id")]
    pub agent: &'static Agent,
    pub before: usize,
    pub after: usize,
    /// What the agent's limits leave out.
    pub cut_before: usize,
    pub cut_after: usize,
    /// It loads one of the files that change.
    #[serde(skip)]
    is_concerned: bool,
}

fn by_id<S: Serializer>(agent: &&'static Agent, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(agent.id)
}

impl LoadChange {
    /// `Codex loads 8,192 → 5,100 tokens`.
    pub fn in_words(&self) -> String {
        format!("{} loads {} → {}", self.agent.name, grouped(self.before), count(self.after, "token"))
    }

    pub fn cut_in_words(&self) -> Option<String> {
        match (self.cut_before, self.cut_after) {
            (0, 0) => None,
            (before, 0) => Some(format!("no longer cut by {}", grouped(before))),
            (0, after) => Some(format!("now cut by {}", grouped(after))),
            (before, after) => Some(format!("still cut, by {} → {}", grouped(before), grouped(after))),
        }
    }
}

/// A proposal, with what its ticked moves do to each agent's load.
#[derive(Debug, Serialize)]
pub struct MeasuredProposal {
    #[serde(flatten)]
    pub report: ProposalReport,
    pub loads: Vec<LoadChange>,
    /// The files that it changes, as they will read, if those were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<ResultText>>,
}

#[derive(Debug, Serialize)]
pub struct ResultText {
    #[serde(flatten)]
    pub note: NoteId,
    pub text: String,
}

pub fn measure(store: &Store, assessed: &Assessed, with_results: bool) -> MeasuredProposal {
    let (changes, results) = (&assessed.proposal.changes, &assessed.assessment.results);
    let changed = changes.iter().zip(results).filter(|(change, result)| change.base != **result);
    let texts = changed.filter_map(|(change, result)| {
        Some(ResultText { note: change.note.clone(), text: result.as_ref()?.text().into() })
    });
    MeasuredProposal {
        report: assessed.report(store),
        loads: if assessed.proposal.moves.is_empty() { Vec::new() } else { of_each(store, changes, results) },
        results: with_results.then(|| texts.collect()),
    }
}

/// For each agent in use that loads anything, those first that load a file which changes. If none of them does, for
/// the agents that the file is there for as well.
pub fn of_each(store: &Store, changes: &[Change], results: &[Option<Source>]) -> Vec<LoadChange> {
    let library = library(store);
    if !store.discovers || changes.is_empty() {
        return Vec::from_iter(changes.first().map(|_| of_agent(store, &library, changes, results, &claude::AGENT)));
    }
    let dir = folder(store, changes);
    let place = store.starting_place(&dir, Wanted::Start);
    let all = AGENTS.iter().map(|agent| of_agent(store, &library, changes, results, agent));
    let (mut loads, mut others): (Vec<_>, Vec<_>) =
        all.filter(|load| load.before + load.after > 0).partition(|load| load.agent.is_in_use(&store.paths));
    if !loads.iter().any(|load| load.is_concerned) {
        others.retain(|load| load.is_concerned);
        let (likely, unlikely): (Vec<_>, Vec<_>) = others.into_iter().partition(|load| load.agent.may_work_in(&place));
        loads.extend(if likely.is_empty() { unlikely } else { likely });
    }
    loads.order_by_key(|load| !load.is_concerned);
    loads
}

/// For the first agent in use whose load they change, in the project of the first of them. `results` is what each leaves.
pub fn of(store: &Store, changes: &[Change], results: &[Option<Source>]) -> Option<LoadChange> {
    changes.first().filter(|_| store.discovers)?;
    let (dir, library) = (folder(store, changes), library(store));
    let in_use = agents::to_show(&store.starting_place(&dir, Wanted::Start));
    let mut loads = in_use.into_iter().map(|agent| of_agent(store, &library, changes, results, agent));
    loads.find(|load| load.before != load.after)
}

/// As [`of`]. If no load changes, that of the first agent in use.
pub fn or_unchanged(store: &Store, changes: &[Change], results: &[Option<Source>]) -> LoadChange {
    let found = of(store, changes, results).or_else(|| of_each(store, changes, results).into_iter().next());
    found.unwrap_or_else(|| of_agent(store, &library(store), changes, results, &claude::AGENT))
}

/// What one agent would load once the changes are made whole.
pub fn after(store: &Store, changes: &[Change], agent: &Agent) -> Load {
    load(store, &library(store), changes, changes.iter().map(|change| &change.content).collect(), agent)
}

fn of_agent(
    store: &Store,
    library: &Library,
    changes: &[Change],
    results: &[Option<Source>],
    agent: &'static Agent,
) -> LoadChange {
    let old = load(store, library, changes, changes.iter().map(|change| &change.base).collect(), agent);
    let new = load(store, library, changes, results.iter().collect(), agent);
    let is_concerned = old.has_changed_file || new.has_changed_file;
    LoadChange { agent, before: old.tokens, after: new.tokens, cut_before: old.cut, cut_after: new.cut, is_concerned }
}

pub struct Load {
    pub tokens: usize,
    pub cut: usize,
    has_changed_file: bool,
}

/// Where an agent starts, in the project of the first change that has one.
fn folder(store: &Store, changes: &[Change]) -> PathBuf {
    let project = changes.iter().find_map(|change| store.root(&change.note.root).ok()?.project.as_ref());
    let project = store.projects.open.iter().find(|open| Some(&open.id) == project);
    project.map_or_else(|| store.paths.cwd.clone(), |project| store.folder_of(project))
}

/// In a folder that is opened by itself no agent is known, and the files that were there count as loaded.
fn load<'a>(
    store: &Store,
    library: &Library,
    changes: &[Change],
    texts: Vec<&'a Option<Source>>,
    agent: &Agent,
) -> Load {
    let files = changes.iter().zip(texts);
    if !store.discovers {
        let loaded = files.filter(|(change, _)| change.base.is_some() && change.note == changes[0].note);
        let tokens = loaded.map(|(_, text)| estimate_tokens(text_of(text))).sum();
        return Load { tokens, cut: 0, has_changed_file: true };
    }
    let draft = |(change, text): (&Change, &'a Option<Source>)| {
        Some((real(&store.file(&change.note).ok()?), text.as_ref().map(Source::text)))
    };
    let (dir, drafts): (_, BTreeMap<_, _>) = (folder(store, changes), files.filter_map(draft).collect());
    let place = StartingPlace { drafts: &drafts, ..store.starting_place(&dir, Wanted::Start) };
    let context = agents::context(agent, &place, Wanted::Start);
    let cut = |file: &ContextFile| Some(estimate_tokens(file.text.get(file.cut.as_ref()?.span.clone())?));
    Load {
        tokens: context.at_start().map(ContextFile::tokens).sum::<usize>()
            + agents::listing(agent, &place, library).tokens(),
        cut: context.at_start().filter_map(cut).sum(),
        has_changed_file: context.at_start().any(|file| drafts.contains_key(&file.real)),
    }
}
