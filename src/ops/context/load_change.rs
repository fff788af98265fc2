//! How some changes alter what an agent loads at every start.

use crate::{
    agents::{self, AGENTS, Agent, ContextFile, StartingPlace, Wanted, claude},
    ops::inbox::{Change, text_of},
    store::Store,
    sys::paths::real,
    text::note::{Source, estimate_tokens},
};

#[derive(Debug, Clone, Copy)]
pub struct LoadChange {
    pub agent: &'static Agent,
    pub before: usize,
    pub after: usize,
}

/// For the first agent whose load they change, in the project of the first of them. `results` is what each leaves.
pub fn of(store: &Store, changes: &[Change], results: &[Option<Source>]) -> Option<LoadChange> {
    changes.first().filter(|_| store.discovers)?;
    let mut loads = AGENTS.iter().map(|agent| of_agent(store, changes, results, agent));
    loads.find(|load| load.before != load.after)
}

/// As [`of`], and Claude Code's load if none changes.
pub fn or_unchanged(store: &Store, changes: &[Change], results: &[Option<Source>]) -> LoadChange {
    of(store, changes, results).unwrap_or_else(|| of_agent(store, changes, results, &claude::AGENT))
}

/// What one agent would load once the changes are made whole.
pub fn after(store: &Store, changes: &[Change], agent: &Agent) -> usize {
    tokens(store, changes, changes.iter().map(|change| &change.content).collect(), agent)
}

fn of_agent(store: &Store, changes: &[Change], results: &[Option<Source>], agent: &'static Agent) -> LoadChange {
    let before = tokens(store, changes, changes.iter().map(|change| &change.base).collect(), agent);
    LoadChange { agent, before, after: tokens(store, changes, results.iter().collect(), agent) }
}

/// In a folder that is opened by itself no agent is known, and the files that were there count as loaded.
fn tokens<'a>(store: &Store, changes: &[Change], texts: Vec<&'a Option<Source>>, agent: &Agent) -> usize {
    let files = changes.iter().zip(texts);
    if !store.discovers {
        let is_loaded = |change: &Change| change.base.is_some() && change.note == changes[0].note;
        return files.filter(|(change, _)| is_loaded(change)).map(|(_, text)| estimate_tokens(text_of(text))).sum();
    }
    let project = changes.iter().find_map(|change| store.root(&change.note.root).ok()?.project.as_ref());
    let project = store.projects.open.iter().find(|open| Some(&open.id) == project);
    let dir = project.map_or_else(|| store.paths.cwd.clone(), |project| store.folder_of(project));
    let draft = |(change, text): (&Change, &'a Option<Source>)| {
        Some((real(&store.file(&change.note).ok()?), text.as_ref().map(Source::text)))
    };
    let drafts = files.filter_map(draft).collect();
    let place = StartingPlace { drafts: &drafts, ..store.starting_place(&dir, Wanted::Start) };
    agents::context(agent, &place, Wanted::Start).at_start().map(ContextFile::tokens).sum()
}
