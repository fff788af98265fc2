//! Why something that is saved may not work, from what each agent that it was typed to really loads.

use std::{
    cell::RefCell,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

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
    sys::{
        display::count,
        log::OrLog,
        paths::{Account, real},
    },
};

/// An agent, in a project or outside any.
#[derive(Clone, Copy)]
pub struct Listener<'a> {
    pub agent: &'static Agent,
    pub project: Option<&'a Project>,
    /// `None` for the selected one.
    pub account: Option<&'a Account>,
}

/// An account's variable, and the folder that it names.
type AccountKey<'a> = (&'a str, &'a Option<PathBuf>);
type ListenerKey<'a> = (&'static str, Option<&'a str>, Option<&'a Option<PathBuf>>);

impl<'a> Listener<'a> {
    pub fn key(&self) -> ListenerKey<'a> {
        (self.agent.id, self.project.map(|it| &*it.id), self.account.map(|it| &it.folder))
    }
}

pub struct Loads<'a> {
    store: &'a Store,
    library: Library<'static>,
    contexts: RefCell<HashMap<ListenerKey<'a>, Rc<AgentContext>>>,
    /// The store under each other account.
    stores: RefCell<HashMap<AccountKey<'a>, Option<Rc<Store>>>>,
}

impl<'a> Loads<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, library: library(store), contexts: RefCell::default(), stores: RefCell::default() }
    }

    fn other_store(&self, listener: Listener<'a>) -> Option<Rc<Store>> {
        let account = listener.account?;
        let open = || self.store.under_account(account).or_log("open another account").map(Rc::new);
        self.stores.borrow_mut().entry((&account.variable, &account.folder)).or_insert_with(open).clone()
    }

    fn folder(&self, project: Option<&Project>) -> PathBuf {
        project.map_or_else(|| self.store.paths.home.join(".any-project"), Project::working_folder)
    }

    fn context(&self, listener: Listener<'a>) -> Rc<AgentContext> {
        let (other, folder) = (self.other_store(listener), self.folder(listener.project));
        let load = || Rc::new(at_start(other.as_deref().unwrap_or(self.store), &folder, listener.agent));
        self.contexts.borrow_mut().entry(listener.key()).or_insert_with(load).clone()
    }

    /// Those that get it from none of these places.
    pub fn missing(&self, listeners: &[Listener<'a>], found: &[Found]) -> Vec<Listener<'a>> {
        listeners.iter().copied().filter(|it| !found.iter().any(|found| self.gets(*it, found))).collect()
    }

    /// Whether the agent gets the text at the start or, if it describes a skill, has that listed.
    pub fn gets(&self, listener: Listener<'a>, found: &Found) -> bool {
        let Ok(file) = self.store.file(&found.entry.id).map(|file| real(&file)) else { return false };
        if found.kind == Kind::Command {
            let (other, folder) = (self.other_store(listener), self.folder(listener.project));
            let place = other.as_deref().unwrap_or(self.store).starting_place(&folder, Wanted::Start);
            let listing = agents::listing(listener.agent, &place, &self.library);
            return listing.items.iter().any(|item| item.entry.real == file && item.when != When::Never);
        }
        let holds = |kept: &Range<usize>| kept.start <= found.span.start && found.span.end <= kept.end;
        self.context(listener).at_start().any(|loaded| loaded.real == file && loaded.kept.iter().any(holds))
    }

    /// `missed` are the listeners that do not get it, and `shown` is where it stands. `since` are the conversations since it was saved.
    pub fn obstacle(
        &self,
        listeners: &[Listener<'a>],
        missed: &[Listener<'a>],
        shown: &Found,
        since: &[&Conversation],
    ) -> Option<Obstacle> {
        let first = *missed.first()?;
        let file = real(&self.store.file(&shown.entry.id).ok()?);
        let in_several = !listeners.iter().map(|it| it.project.map(|project| &project.id)).all_equal();
        let name = |Listener { agent, project, account }: &Listener| {
            let folder = |account| (agent.home)(&self.store.paths.under_account(account));
            let under = account.map(|account| format!(" under {}", self.store.paths.tilde(&folder(account))));
            let within = project.filter(|_| in_several).map(|project| format!(" in {}", project.id));
            format!("{}{}{}", agent.name, under.unwrap_or_default(), within.unwrap_or_default())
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
