//! Finds the memory that a person already has, without writing to any of it.
//!
//! This file makes the roots of the agents' own folders and of the config, and `checkouts` makes each project's.
//! `imports` then adds what is imported or pointed to, and `plugins` what the agents have installed.

mod checkouts;
mod imports;
mod plugins;

use std::{
    cell::LazyCell,
    collections::HashSet,
    path::{Path, PathBuf},
};

pub use self::imports::UnreadImport;
use super::{
    Root, RootKind, Scope, Setup, Store, accounts, corpus,
    projects::{InstructionNames, Projects},
    registry::Registry,
};
use crate::{
    agents::{
        AGENTS, OwnContent,
        steering::{self, Base},
    },
    sys::{
        checkout::Checkout,
        config::Config,
        error::{Code, Error, IoContext, Result},
        order::OrderBy,
        parallel::InParallel,
        paths::{Paths, real},
    },
    text::note::is_markdown,
};

/// Where a team that commits Claude Code's auto memory keeps it.
pub const COMMITTED_MEMORY: &str = ".claude/memory";

pub struct Discovery<'a> {
    paths: &'a Paths,
    registry: &'a Registry,
    projects: &'a Projects,
    names: &'a InstructionNames,
    /// The agents' own folders, which no project's root may repeat.
    agents_own: &'a [Root],
}

impl<'a> Discovery<'a> {
    pub fn new(paths: &'a Paths, registry: &'a Registry, projects: &'a Projects, names: &'a InstructionNames) -> Self {
        Self { paths, registry, projects, names, agents_own: &[] }
    }

    /// Adds the configured and discovered roots to `roots`, each with the id that it would like.
    pub fn add_roots(&self, config: &Config, roots: &mut Vec<Root>) -> Vec<UnreadImport> {
        let mut found = Vec::new();
        if config.discover {
            let own = agents_own(self.paths);
            let discovery = Discovery { agents_own: &own, ..*self };
            found = [discovery.memory_roots(), own.clone(), discovery.checkout_roots(), plugins::roots(self.paths)]
                .concat();
        }
        for location in config.roots.iter().map(|typed| real(&self.paths.expand(typed, &self.paths.home))) {
            if is_markdown(&location.to_string_lossy()) && !location.is_dir() {
                found.extend(Root::of_file(RootKind::Configured, &location));
            } else {
                found.push(Root::named_after_folder(RootKind::Configured, location));
            }
        }
        let place = |root: &Root| (root.location(), root.kind.holds_instructions());
        let mut taken: HashSet<_> = roots.iter().map(place).collect();
        roots.extend(found.into_iter().filter(|root| taken.insert(place(root))));
        let instructions = settle_names(roots);
        imports::follow(self.paths, roots, instructions)
    }

    /// Adds only what the working checkout itself holds.
    fn add_committed(&self, roots: &mut Vec<Root>) {
        let top = &self.projects.checkout.top;
        roots.extend(self.in_checkout(&self.projects.working, &self.projects.checkout));
        let memory = Root::new("memory", RootKind::AutoMemory, real(&top.join(COMMITTED_MEMORY)), Scope::Whole);
        if memory.dir.is_dir() && memory.dir.starts_with(top) {
            roots.push(memory);
        }
        let instructions = settle_names(roots);
        imports::follow(self.paths, roots, instructions);
        roots.retain(|root| root.dir.starts_with(top));
        for root in roots.iter_mut().skip(1) {
            (root.project, root.applies_in) = (Some(self.projects.working.id.clone()), Some(top.clone()));
        }
    }
}

/// What the agents keep outside any project. The order does not depend on which account this process runs under.
fn agents_own(paths: &Paths) -> Vec<Root> {
    let mut roots = Vec::new();
    for agent in AGENTS {
        let mut all = agent.other_accounts(paths);
        all.push(paths.clone());
        all.sort_by_cached_key(|account| real(&(agent.home)(account)).into_os_string());
        let current = LazyCell::new(|| Vec::from_iter((agent.own_folders)(paths).iter().map(|own| real(&own.dir))));
        for account in &all {
            for folder in (agent.own_folders)(account).into_iter().filter(|folder| folder.dir.is_dir()) {
                let (kind, scope) = match folder.content {
                    OwnContent::Instructions { files, rules } => {
                        let mut folders: Vec<_> = rules.iter().map(|name| (*name).to_owned()).collect();
                        if folder.dir == (agent.home)(account) {
                            folders.extend(steering::folders_in(agent.shelves, Base::Own));
                        }
                        (RootKind::Global, Scope::Listed { files, folders })
                    }
                    OwnContent::SharedMemory => (RootKind::AutoMemory, Scope::Whole),
                    OwnContent::PrivateMemory => (RootKind::AgentMemory, Scope::Whole),
                };
                let root =
                    Root::new(&accounts::id_in_account(folder.id, agent, account), kind, real(&folder.dir), scope);
                let is_of_other_account = all.len() > 1 && !current.contains(&root.dir);
                roots.push(Root { agent: Some(agent.id), is_of_other_account, read_only: folder.read_only, ..root });
            }
        }
    }
    let shared = real(&paths.home.join(steering::SHARED_FOLDER));
    if shared.is_dir() {
        let scope = Scope::Listed { files: Vec::new(), folders: vec!["skills".into()] };
        roots.push(Root::new(steering::SHARED_FOLDER, RootKind::Global, shared, scope));
    }
    roots
}

/// Makes one note of an instruction file that has several names, through links to it or to its folder.
/// The first root that has the file keeps it, under its real name if it has that. A skill that lies in one
/// agent's folder is that agent's, whoever links to it. Returns the real path of each file whose imports load, with the
/// position of its root.
fn settle_names(roots: &mut [Root]) -> Vec<(usize, PathBuf)> {
    let notes_of = |root: &Root| if root.kind.holds_instructions() { corpus::walk(root).notes } else { Vec::new() };
    let listed: Vec<_> = roots.iter().par_map(notes_of);
    let mut taken = HashSet::new();
    let is_in_own_folder = |roots: &[Root], file: &Path| {
        roots.iter().filter(|root| matches!(root.kind, RootKind::Global | RootKind::Plugins)).any(|root| {
            let path = file.strip_prefix(&root.dir).ok().and_then(Path::to_str);
            path.is_some_and(|path| root.steering_kind(path).is_some() && corpus::exclusion(root, path).is_none())
        })
    };
    let mut files = Vec::new();
    for (at, mut notes) in listed.into_iter().enumerate() {
        notes.order_by(|a, b| (a.is_link, &a.path).cmp(&(b.is_link, &b.path)));
        for note in notes {
            let named = roots[at].dir.join(&note.path);
            let file = if note.is_link { real(&named) } else { named };
            let holds_it = |root: &Root| {
                root.scope == Scope::Whole
                    && root.note_at(&file).is_some_and(|note| corpus::exclusion(root, &note.path).is_none())
            };
            let is_steering = roots[at].steering_kind(&note.path).is_some();
            let is_held = || is_steering && is_in_own_folder(roots, &file) || roots.iter().any(holds_it);
            if note.is_link && is_held() || !taken.insert(file.clone()) {
                roots[at].other_names.insert(note.path);
                continue;
            }
            if note.is_link {
                roots[at].link_targets.insert(file.clone(), note.path);
            }
            files.extend((!is_steering).then_some((at, file)));
        }
    }
    files
}

impl Store {
    /// Opens the instruction files and committed memory of the repository around `dir`. No config or state is read
    /// or written, so the result is the same on every machine.
    pub fn of_repository(setup: &Setup, dir: &Path) -> Result<Self> {
        let mut paths = setup.paths.clone();
        let dir = paths.expand(dir, &paths.cwd);
        if !dir.is_dir() {
            let message = format!("{} is no folder", paths.tilde(&dir));
            return Err(Error::new(Code::Invalid, message, "Give the repository's folder, or nothing for this one."));
        }
        paths.cwd = dir.canonicalize().during("open", &dir)?;
        let projects = Projects::of_one_checkout(&paths);
        let top = projects.checkout.top.clone();
        paths.cwd.clone_from(&top);

        let nothing = Scope::Listed { files: Vec::new(), folders: Vec::new() };
        let mut roots = vec![Root::new(super::root::TRUNK_ID, RootKind::Trunk, top, nothing)];
        let (registry, names) = (Registry::default(), InstructionNames::by_default());
        Discovery::new(&paths, &registry, &projects, &names).add_committed(&mut roots);
        // Two roots may want one id, and there is no registry to settle it.
        for (at, root) in roots.iter_mut().enumerate().skip(1) {
            root.id = format!("{}-{at}", root.id).into();
        }
        Ok(Self::new(setup, paths, Config::default(), roots, projects))
    }

    /// Whether a path from the top of the working checkout is an instruction file's, even if none is there now. With a
    /// slash at its end, whether that folder holds one. What a submodule has for its own agents does not count.
    pub fn holds_instructions_at(&self, path: &str) -> bool {
        let (top, names) = (&self.projects.checkout.top, InstructionNames::by_default());
        let file = top.join(path);
        let is_own = |folder: &str| Checkout::around(&top.join(folder)).top == *top;
        let lists_one_below = |root: &Root| {
            let Scope::Listed { files, folders } = &root.scope else { return false };
            let listed = files.iter().chain(folders).map(|name| root.dir.join(name));
            listed.chain(root.link_targets.keys().cloned()).any(|own| own.starts_with(&file))
        };
        let imported = self.note_at(&file).and_then(|note| self.root(&note.root).ok());
        names.folder_of(path).is_some_and(is_own)
            || imported.is_some_and(|root| root.kind.holds_instructions())
            || path.ends_with('/')
                && self.roots.iter().filter(|root| root.kind.holds_instructions()).any(lists_one_below)
    }
}
