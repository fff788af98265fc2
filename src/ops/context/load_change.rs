//! How some changes alter what an agent loads at every start.

use crate::{
    agents::{self, AGENTS, Agent, ContextFile, StartingPlace, Wanted},
    ops::inbox::Change,
    store::Store,
    sys::paths::real,
    text::note::Source,
};

#[derive(Debug, Clone, Copy)]
pub struct LoadChange {
    pub agent: &'static Agent,
    pub before: usize,
    pub after: usize,
}

/// For the first agent whose load they change, in the project of the first of them. `results` is what each leaves.
pub fn of(store: &Store, changes: &[Change], results: &[Option<Source>]) -> Option<LoadChange> {
    let project = store.root(&changes.first().filter(|_| store.discovers)?.note.root).ok()?.project.as_ref();
    let project = store.projects.open.iter().find(|open| Some(&open.id) == project);
    let dir = project.map_or_else(|| store.paths.cwd.clone(), |project| store.folder_of(project));
    let place_with = |texts: Vec<_>| {
        let files = changes.iter().zip(texts);
        let drafts = files.filter_map(|(change, text)| Some((real(&store.file(&change.note).ok()?), text))).collect();
        StartingPlace { drafts, ..store.starting_place(&dir, Wanted::Start) }
    };
    let places = [
        place_with(changes.iter().map(|change| change.base.as_ref().map(Source::text)).collect()),
        place_with(results.iter().map(|result| result.as_ref().map(Source::text)).collect()),
    ];
    AGENTS.iter().find_map(|agent| {
        let tokens = |place| agents::context(agent, place, Wanted::Start).at_start().map(ContextFile::tokens).sum();
        let [before, after] = places.each_ref().map(tokens);
        (before != after).then_some(LoadChange { agent, before, after })
    })
}
