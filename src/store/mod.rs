//! Everything on disk: roots, the corpus, the transaction, history and git. Only this module writes notes.
//!
//! A [`Store`] is opened once for each command. `discover` finds the roots and `registry` gives each a lasting id;
//! [`corpus`] lists their notes and `locate` turns what was typed into one of them. Every write is a [`Transaction`],
//! which `journal` carries out through `swap`, keeping old versions in `objects` and a record in [`history`], from
//! which `undo` works. `baseline` and `snapshot` track what has been reviewed, including other programs' edits.
//! `git` and `remote` commit and sync the trunk, and [`activity`] holds what hooks and workers did.

pub mod activity;
pub mod agent_scope;
mod baseline;
mod catalog;
pub mod corpus;
mod discover;
pub mod fault;
mod git;
mod git_lock;
pub mod git_program;
pub mod history;
mod journal;
mod locate;
mod objects;
mod project;
mod project_slug;
mod prune;
mod recovery;
mod registry;
mod remote;
mod root;
mod snapshot;
mod swap;
mod transaction;
mod undo;

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

pub use self::{
    agent_scope::AgentScope,
    baseline::BASELINES,
    catalog::{Catalog, Entry},
    discover::UnreadImport,
    git::{DENYLIST, ExistingRepository, GitHistory, Saved},
    journal::JOURNAL,
    project::Project,
    registry::REGISTRY,
    remote::{Commits, Remote, UNDONE_SYNCS},
    root::{Root, RootKind, Scope},
    transaction::{Transaction, Write},
    undo::Undone,
};
use self::{
    history::{Actor, History},
    objects::Objects,
    registry::Registry,
};
use crate::sys::{
    clock::Clock,
    config::Config,
    error::{Code, Error, IoContext, Result},
    files,
    paths::{Paths, real},
    state,
};

/// The trunk's folders. They are made by `init`, since git keeps no empty ones.
const TRUNK_FOLDERS: [&str; 6] = ["projects", "lessons", "meta", "life", "sessions", "config"];

/// What a front end knows from its arguments and environment.
#[derive(Debug, Clone)]
pub struct Setup {
    pub paths: Paths,
    pub clock: Clock,
    pub actor: Actor,
    /// A folder to open in place of the trunk, with discovery off.
    pub trunk: Option<PathBuf>,
}

impl Setup {
    pub fn from_env(trunk: Option<PathBuf>) -> Result<Self> {
        let given = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Ok(Self {
            paths: Paths::from_env()?,
            clock: given("BRAIN_NOW")
                .map_or_else(Clock::default, |instant| Clock::stopped_at(&instant.to_string_lossy())),
            actor: if crate::agents::is_caller() { Actor::Agent } else { Actor::Person },
            trunk: trunk.or_else(|| given("BRAIN_TRUNK").map(Into::into)),
        })
    }
}

#[derive(Debug)]
pub struct Store {
    pub paths: Paths,
    pub clock: Clock,
    pub actor: Actor,
    pub config: Config,
    /// The trunk comes first, whether or not it exists yet.
    pub roots: Vec<Root>,
    pub unread_imports: Vec<UnreadImport>,
    /// False under `--trunk`.
    pub discovers: bool,
    pub history: History,
    pub objects: Objects,
    /// What opening the store found cut short, and rolled back.
    pub recovered: Option<String>,
    notices: Mutex<Vec<String>>,
}

impl Store {
    pub fn open(setup: &Setup) -> Result<Self> {
        Self::open_with(setup, Config::load(&setup.paths)?)
    }

    pub fn open_with(setup: &Setup, config: Config) -> Result<Self> {
        let paths = setup.paths.clone();
        state::check_format(&paths)?;
        let registry = Registry::load(&paths);
        let trunk = setup.trunk.as_ref().map_or_else(|| paths.trunk(), |typed| paths.expand(typed, &paths.cwd));
        let mut roots = vec![Root::new(RootKind::Trunk, real(&trunk), Scope::Whole)];
        let discovers = setup.trunk.is_none();
        let unread_imports =
            if discovers { discover::discover(&paths, &config, &registry, &mut roots) } else { vec![] };
        registry.identify(&paths, &mut roots);
        tracing::debug!(roots = roots.len(), discovers, "found the roots");
        let (history, objects, notices) = (History::new(&paths), Objects::new(&paths), Mutex::default());
        let Setup { clock, actor, .. } = *setup;
        let mut store = Self {
            paths,
            clock,
            actor,
            config,
            roots,
            unread_imports,
            discovers,
            history,
            objects,
            recovered: None,
            notices,
        };
        // If the lock is taken, the journal's owner is alive and there is nothing to recover.
        if journal::JOURNAL.file(&store.paths).path().exists()
            && let Err(error) = store.lock_within(Duration::ZERO)
            && error.code != Code::Locked
        {
            store.notify(error.to_string());
        }
        store.recovered = store.notices.get_mut().ok().and_then(|notices| notices.first().cloned());
        Ok(store)
    }

    pub fn trunk(&self) -> &Root {
        &self.roots[0]
    }

    /// The folder that is open in place of the trunk.
    pub fn named_trunk(&self) -> Option<PathBuf> {
        (!self.discovers).then(|| self.trunk().dir.clone())
    }

    /// The store as an agent in a workspace would open it.
    pub fn in_workspace(&self, workspace: &Path, trunk: Option<PathBuf>) -> Result<Self> {
        let paths = Paths { cwd: workspace.to_owned(), ..self.paths.clone() };
        Self::open(&Setup { paths, clock: self.clock, actor: Actor::Agent, trunk })
    }

    /// Refuses a `--trunk` that is no folder, which is more likely a slip than a wish for an empty one.
    pub fn require_named_trunk(&self) -> Result<()> {
        match std::fs::read_dir(&self.trunk().dir) {
            Err(cause) if !self.discovers => {
                let message = format!("cannot open the folder {}: {cause}", self.trunk().dir.display());
                Err(Error::new(Code::NotFound, message, "Check the path, or create it with `brain --trunk DIR init`.")
                    .with_source(cause))
            }
            _ => Ok(()),
        }
    }

    /// Whether a root is laid out as an agent's memory, with typed notes and an index. A vault or a `CLAUDE.md` is not.
    pub fn has_conventions(&self, root: &Root) -> bool {
        let has = |path: &str| root.dir.join(path).exists();
        match root.kind {
            RootKind::AutoMemory => true,
            RootKind::Trunk if self.discovers => true,
            RootKind::Trunk | RootKind::Configured if root.scope == Scope::Whole => {
                has("config/ranking.json") || has(crate::text::note::MAIN_INDEX) && !has(".obsidian")
            }
            _ => false,
        }
    }

    pub fn create_trunk_folders(&self) -> Result<()> {
        for name in TRUNK_FOLDERS {
            let dir = self.trunk().dir.join(name);
            files::create_private_dir(&dir).during("create", &dir)?;
        }
        Ok(())
    }

    /// Removes a folder of the trunk if nothing is left in it.
    pub fn remove_empty_folder(&self, path: &str) {
        journal::remove_empty(&[self.trunk().dir.join(path)]);
    }

    pub fn require_person(&self, to: &str) -> Result<()> {
        self.actor.require_person(&self.config, to)
    }

    /// Trusts the repository around `dir`, or stops trusting it. Returns its top folder.
    pub fn set_trust(&self, dir: &Path, trusted: bool) -> Result<PathBuf> {
        let dir = self.paths.expand(dir, &self.paths.cwd);
        let top = Project::of(&dir.canonicalize().during("open", &dir)?).top;
        if trusted {
            self.require_person("trust a repository")?;
        }
        Registry::update(&self.paths, |registry| {
            registry.trusted.retain(|known| *known != top);
            if trusted {
                registry.trusted.push(top.clone());
            }
        })?;
        Ok(top)
    }

    /// Something that the person should hear, although nothing failed.
    pub fn notify(&self, notice: String) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).push(notice);
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
impl Setup {
    /// A person in a throwaway home, at a fixed time.
    pub fn in_home(home: &Path) -> Self {
        let clock = Clock::stopped_at("2026-03-20T12:00:00Z");
        Self { paths: Paths::under(home, home), clock, actor: Actor::Person, trunk: None }
    }
}
