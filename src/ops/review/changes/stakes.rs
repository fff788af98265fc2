//! What decides how much a change matters: who made it, and whom its text reached.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Outside;
use crate::{
    agents::{self, AGENTS, StartingPlace, Wanted},
    ops::{
        inbox::text_of,
        review::authors::{Author, Via},
    },
    store::Store,
    sys::paths::real,
};

/// The least watched first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// An agent, another machine, or nobody known.
    Unwatched,
    /// A pull, or any other move of `HEAD`.
    Pull,
    OwnCommit,
}

impl Origin {
    pub fn of(author: Option<&Author>) -> Self {
        match author.map(|author| author.via) {
            None | Some(Via::Conversation | Via::Brain | Via::Sync) => Self::Unwatched,
            Some(Via::Pull | Via::Checkout) => Self::Pull,
            Some(Via::Commit) => Self::OwnCommit,
        }
    }
}

/// The widest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Loads {
    EveryProject,
    ProjectStart,
    #[default]
    OnDemand,
}

/// Whom a note reached before its change or, if it is new, reaches now.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Reach {
    pub loads: Loads,
    /// The ids of the agents in use that get it at the start or, if none does, of those that it is there for.
    pub agents: Vec<&'static str>,
    /// It is a skill, or the like, whose description has changed, and that is all of it that loads.
    pub only_description: bool,
}

impl Reach {
    /// An agent that only a teammate may use counts for `loads`, but is not named beside the person's own.
    pub(super) fn prefer_agents_in_use(&mut self, store: &Store) {
        let is_in_use = |id: &&str| agents::named(id).is_some_and(|agent| agent.is_in_use(&store.paths));
        if self.agents.len() > 1 && self.agents.iter().any(is_in_use) {
            self.agents.retain(is_in_use);
        }
    }

    /// `loads in every project, for Claude Code and Codex`
    pub fn describe(&self) -> String {
        let names: Vec<_> = self.agents.iter().filter_map(|id| agents::named(id)).map(|agent| agent.name).collect();
        let names = match &names[..] {
            [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            names => names.concat(),
        };
        let what = if self.only_description { "has a changed description that " } else { "" };
        match self.loads {
            Loads::EveryProject => format!("{what}loads in every project, for {names}"),
            Loads::ProjectStart => format!("{what}loads at every start, for {names}"),
            Loads::OnDemand => "is read on demand".into(),
        }
    }
}

/// For each change of one project, or of none. Each agent's own loader is asked, with the old texts standing in.
pub fn reach_of(store: &Store, together: &[&mut Outside]) -> Vec<Reach> {
    let project = together.first().and_then(|outside| store.root(&outside.step.note.root).ok()?.project.as_deref());
    let (loads, dir) = match project.and_then(|id| store.projects.with_id(id)) {
        Some(project) => (Loads::ProjectStart, project.working_folder()),
        None => (Loads::EveryProject, store.paths.home.clone()),
    };
    let files: Vec<_> =
        together.iter().map(|it| store.file(&it.step.note).map(|file| real(&file)).unwrap_or_default()).collect();
    let old_texts = files.iter().zip(together).filter(|(_, outside)| outside.change.base.is_some());
    let drafts: BTreeMap<_, _> = old_texts.map(|(file, it)| (file.clone(), Some(text_of(&it.change.base)))).collect();
    let as_it_is = store.starting_place(&dir, Wanted::Start);
    let as_it_was = StartingPlace { drafts: &drafts, ..as_it_is.clone() };
    let mut all = vec![Reach::default(); files.len()];
    for agent in AGENTS.iter().filter(|agent| store.discovers && agent.may_work_in(&as_it_is)) {
        let loaded = [&as_it_was, &as_it_is].map(|place| agents::context(agent, place, Wanted::Start));
        for (file, reach) in files.iter().zip(&mut all) {
            if loaded.iter().flat_map(|context| context.at_start()).any(|it| it.real == *file) {
                reach.loads = loads;
                reach.agents.push(agent.id);
            }
        }
    }
    all
}
