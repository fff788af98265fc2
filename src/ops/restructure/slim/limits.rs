//! How far over an agent's size limit the slimmed files stay.

use serde::Serialize;

use crate::{
    agents::{self, Agent, StartingPlace, Wanted},
    ops::inbox::Change,
    store::Store,
    sys::paths::real,
    text::note::{Source, estimate_tokens},
};

#[derive(Debug, Serialize)]
pub struct OverLimit {
    pub agent: &'static str,
    /// The tokens that it still cuts once the ticked moves are made, and once all are.
    pub tokens: usize,
    pub tokens_after_all: usize,
}

/// The tokens that an agent which starts here would cut off, once some changes are made.
pub fn cut_after(store: &Store, changes: &[Change], agent: &Agent) -> usize {
    let drafts = changes.iter().filter_map(|change| {
        Some((real(&store.file(&change.note).ok()?), change.content.as_ref().map(Source::text)))
    });
    let drafts = drafts.collect();
    let place = StartingPlace { drafts: &drafts, ..store.starting_place(&store.paths.cwd, Wanted::Start) };
    let context = agents::context(agent, &place, Wanted::Start);
    let cut = context.files.iter().filter(|file| file.cut.is_some());
    cut.map(|file| estimate_tokens(&file.text[file.kept.last().map_or(0, |kept| kept.end)..])).sum()
}

pub fn over(store: &Store, ticked: &[Change], all: &[Change]) -> Vec<OverLimit> {
    let place = store.starting_place(&store.paths.cwd, Wanted::Start);
    let of_agent = |agent: &'static Agent| {
        let tokens = cut_after(store, ticked, agent);
        (tokens > 0).then(|| OverLimit { agent: agent.id, tokens, tokens_after_all: cut_after(store, all, agent) })
    };
    let at_work = agents::AGENTS.iter().copied().filter(|agent| store.discovers && agent.may_work_in(&place));
    at_work.filter_map(of_agent).collect()
}
