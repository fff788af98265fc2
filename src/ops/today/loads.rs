//! What each agent in use loads at the start of each project, by size alone.

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::{
    agents::{self, AGENTS, Agent, StartingPlace, Wanted, listing::Library},
    store::{Project, Store},
    sys::{display::grouped, order::Ordered, parallel::InParallel},
    text::note::{NoteId, estimate_tokens},
};

/// By the project's id.
pub type Loads = BTreeMap<String, Vec<AgentLoad>>;

#[derive(Clone, Serialize)]
pub struct AgentLoad {
    #[serde(serialize_with = "as_id")]
    pub agent: &'static Agent,
    pub tokens: usize,
    /// How many of those list skills, subagents, commands and servers.
    pub listed_tokens: usize,
    /// What a limit leaves out of the files that load.
    pub cut_tokens: usize,
    /// It gets none of the project's own instructions, though another agent would.
    pub misses_instructions: bool,
    /// The notes that load, the largest first.
    #[serde(skip)]
    pub notes: Vec<NoteId>,
    #[serde(skip)]
    pub cut_notes: Vec<NoteId>,
}

fn as_id<S: Serializer>(agent: &Agent, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(agent.id)
}

impl std::fmt::Debug for AgentLoad {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.agent.id, self.summary())
    }
}

impl AgentLoad {
    fn of(store: &Store, agent: &'static Agent, place: &StartingPlace) -> Self {
        let context = agents::context(agent, place, Wanted::Start);
        let files = context.at_start().map(|file| (file, file.tokens(), store.note_at(&file.real)));
        let files = files.ordered_by_key(|(_, tokens, _)| Reverse(*tokens)).collect_vec();
        let cuts =
            || files.iter().filter_map(|(file, _, note)| Some((&file.text[file.cut.as_ref()?.span.clone()], note)));
        Self {
            agent,
            listed_tokens: 0,
            tokens: files.iter().map(|(_, tokens, _)| tokens).sum(),
            cut_tokens: cuts().map(|(text, _)| estimate_tokens(text)).sum(),
            misses_instructions: !files.iter().any(|(file, ..)| file.file.starts_with(&place.checkout.top)),
            cut_notes: cuts().filter_map(|(_, note)| note.clone()).collect(),
            notes: files.into_iter().filter_map(|(.., note)| note).collect(),
        }
    }

    fn add_listing(&mut self, place: &StartingPlace, library: &Library) {
        self.listed_tokens = agents::shared_listing(self.agent, place, library).tokens();
        self.tokens += self.listed_tokens;
    }

    /// A cut is never 0%.
    pub fn cut_percent(&self) -> usize {
        let whole = (self.tokens - self.listed_tokens + self.cut_tokens).max(1);
        ((100 * self.cut_tokens + whole / 2) / whole).max(self.cut_tokens.min(1))
    }

    pub fn is_incomplete(&self) -> bool {
        self.misses_instructions || self.cut_tokens > 0
    }

    /// `9,400`, `8,200, 81% cut !` or `none !`
    pub fn summary(&self) -> String {
        match self.cut_percent() {
            0 if self.misses_instructions => "none !".into(),
            0 => grouped(self.tokens),
            percent => format!("{}, {percent}% cut !", grouped(self.tokens)),
        }
    }
}

pub fn of_projects(store: &Store, library: &Library) -> Loads {
    let projects = store.projects.open.iter().filter(|project| !project.is_gone && store.discovers);
    Loads::from_iter(projects.par_map(|project| (project.id.clone(), of_project(store, project, library))))
}

fn of_project(store: &Store, project: &Project, library: &Library) -> Vec<AgentLoad> {
    let dir = store.folder_of(project);
    let place = store.starting_place(&dir, Wanted::Start);
    let mut loads = agents::to_show(&place).into_iter().map(|agent| AgentLoad::of(store, agent, &place)).collect_vec();
    // An agent that has never run misses nothing.
    loads.retain(|load| !load.misses_instructions || load.agent.is_in_use(&store.paths));
    // Then the project has no instructions to miss.
    let gets_none = |agent: &&'static Agent| AgentLoad::of(store, agent, &place).misses_instructions;
    if !loads.is_empty() && loads.iter().all(|load| load.misses_instructions) && AGENTS.iter().all(gets_none) {
        loads.iter_mut().for_each(|load| load.misses_instructions = false);
    }
    loads.iter_mut().for_each(|load| load.add_listing(&place, library));
    loads
}
