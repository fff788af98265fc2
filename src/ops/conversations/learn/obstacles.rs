//! Why something that is saved may not work, from what each agent that it was typed to really loads.

use std::{cell::RefCell, ops::Range, path::Path, rc::Rc};

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    memory::Found,
    suggestion::{Kind, Obstacle, ObstacleKind},
};
use crate::{
    agents::{self, Agent, AgentContext, Wanted, When, listing::Library},
    ops::context::{at_start, cost::library},
    store::{
        Project, Store,
        conversations::{Conversation, Used},
    },
    sys::{display::count, paths::real},
};

/// An agent, in a project or outside any.
pub type Listener<'a> = (&'static Agent, Option<&'a Project>);

pub struct Loads<'a> {
    store: &'a Store,
    library: Library<'static>,
    /// By the ids of the agent and the project.
    contexts: RefCell<HashMap<(&'static str, Option<&'a str>), Rc<AgentContext>>>,
}

impl<'a> Loads<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, library: library(store), contexts: RefCell::default() }
    }

    fn folder(&self, project: Option<&Project>) -> std::path::PathBuf {
        project.map_or_else(|| self.store.paths.home.join(".any-project"), Project::working_folder)
    }

    fn context(&self, (agent, project): Listener<'a>) -> Rc<AgentContext> {
        let load = || Rc::new(at_start(self.store, &self.folder(project), agent));
        self.contexts.borrow_mut().entry((agent.id, project.map(|it| &*it.id))).or_insert_with(load).clone()
    }

    /// Whether the agent gets the text at the start or, if it describes a skill, has that listed.
    pub fn gets(&self, listener: Listener<'a>, found: &Found) -> bool {
        let Ok(file) = self.store.file(&found.entry.id).map(|file| real(&file)) else { return false };
        if found.kind == Kind::Command {
            let folder = self.folder(listener.1);
            let listing =
                agents::listing(listener.0, &self.store.starting_place(&folder, Wanted::Start), &self.library);
            return listing.items.iter().any(|item| item.entry.real == file && item.when != When::Never);
        }
        let holds = |kept: &Range<usize>| kept.start <= found.span.start && found.span.end <= kept.end;
        self.context(listener).at_start().any(|loaded| loaded.real == file && loaded.kept.iter().any(holds))
    }

    /// `found` is where it stands, the place that is shown first. `since` are the conversations since it was saved.
    pub fn obstacle(&self, listeners: &[Listener<'a>], found: &[Found], since: &[&Conversation]) -> Option<Obstacle> {
        let is_missed = |listener: &&Listener<'a>| !found.iter().any(|found| self.gets(**listener, found));
        let missed = Vec::from_iter(listeners.iter().filter(is_missed).copied());
        let (first, shown) = (*missed.first()?, found.first()?);
        let file = real(&self.store.file(&shown.entry.id).ok()?);
        let in_several = !listeners.iter().map(|(_, project)| project.map(|it| &it.id)).all_equal();
        let name = |(agent, project): &Listener| match project.filter(|_| in_several) {
            Some(project) => format!("{} in {}", agent.name, project.id),
            None => agent.name.to_owned(),
        };
        let names = missed.iter().map(name).join(" or ");
        let context = self.context(first);
        let cut = context.at_start().filter(|loaded| loaded.real == file).find_map(|loaded| loaded.cut.as_ref());
        let is_instructions = self.store.root(&shown.entry.id.root).is_ok_and(|root| root.kind.holds_instructions());
        let is_loaded = || listeners.iter().any(|listener| self.gets(*listener, shown));
        let (kind, message) = match cut.filter(|cut| cut.span.start < shown.span.end) {
            Some(cut) => (ObstacleKind::PastCut, format!("It lies past the cut for {}: {}.", name(&first), cut.limit)),
            None if is_instructions || shown.kind == Kind::Command || is_loaded() => {
                (ObstacleKind::NotReached, format!("It does not reach {names} at the start."))
            }
            None => (ObstacleKind::OnlyInNote, format!("It is only in a note{}.", how_often_opened(&file, since))),
        };
        Some(Obstacle { kind, message })
    }
}

fn how_often_opened(file: &Path, since: &[&Conversation]) -> String {
    let recorded = Vec::from_iter(since.iter().filter(|conversation| conversation.shows_use));
    let opens = |what: &Used| matches!(what, Used::File(used) if used == file);
    let opened = recorded.iter().filter(|conversation| conversation.uses.iter().any(|one| opens(&one.what))).count();
    match (opened, recorded.len()) {
        (_, 0) => ", which no agent gets at the start".into(),
        (0, all) => format!(", which was never opened in {}", count(all, "conversation")),
        (opened, all) => format!(", which was opened in {opened} of {}", count(all, "conversation")),
    }
}
