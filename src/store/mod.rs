//! Everything on disk: roots, the corpus, the transaction, history and git. Only this module writes notes.
//!
//! A [`Store`] is opened once for each command, or for one repository alone. `projects` finds the projects, `discover`
//! their roots in each of the `accounts`, and `registry` gives each root a lasting id.
//! [`corpus`] lists their notes, `locate` turns what was
//! typed into one of them, and that into a file. `naming` names one to a person.
//! Every write is a [`Transaction`], which [`reach`] judges, and
//! which `journal` carries out through `swap`, keeping old versions in `objects` and a record in [`history`], from
//! which `undo` works. `baseline` and `snapshot` track what has been reviewed, including other programs' edits.
//! [`summaries`] is the cache of whatever is computed from files. [`past`] knows what a project's repository once had.
//! `git` and `remote` commit and sync the trunk, and [`activity`] holds what hooks and workers did.
//! [`conversations`] is the record of what was typed to agents, and of what they used.

mod accounts;
pub mod activity;
pub mod agent_scope;
mod baseline;
mod catalog;
pub mod commits;
mod committed;
pub mod conversations;
pub mod corpus;
mod discover;
pub mod fault;
pub mod git;
pub mod git_program;
pub mod history;
mod journal;
pub mod knit;
pub mod ledger;
mod locate;
mod naming;
mod new_remote;
mod objects;
pub mod past;
mod projects;
mod prune;
pub mod reach;
mod recovery;
mod registry;
mod remote;
mod root;
mod sample;
pub mod sharing;
pub mod site;
mod snapshot;
pub mod summaries;
mod swap;
mod transaction;
mod undo;

use crate::text::note::RootId;
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, PoisonError},
    time::Duration,
};

use self::{
    accounts::Accounts,
    discover::Discovery,
    history::{Actor, History},
    objects::Objects,
    projects::InstructionNames,
    reach::Approvals,
    registry::Registry,
};
pub use self::{
    agent_scope::AgentScope,
    baseline::{BASELINES, exclusion_key},
    catalog::{Catalog, Entry},
    discover::{COMMITTED_MEMORY, UnreadImport},
    git::{DENYLIST, ExistingRepository, GitHistory, Saved, Sight},
    journal::{JOURNAL, remove_empty},
    new_remote::NewRemote,
    projects::{
        Claim, Fingerprint, KNOWN_PROJECTS, Likeness, PROJECT_CHOICES, Project, ProjectChoices, Projects,
        search_only_at,
    },
    registry::REGISTRY,
    remote::{Commits, Remote, UNDONE_SYNCS},
    root::{Root, RootKind, Scope},
    snapshot::ReviewState,
    summaries::{Revision, Summaries},
    transaction::{Transaction, Write},
};
use crate::sys::{
    checkout::Checkout,
    clock::Clock,
    config::Config,
    error::{Code, Error, IoContext, Result},
    files,
    paths::{Paths, real},
    state,
};

/// The trunk's folders. They are made by `init`, since git keeps no empty ones.
const TRUNK_FOLDERS: [&str; 6] = ["projects", "lessons", "meta", "life", "sessions", "config"];

/// Whose roots are opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    AllProjects,
    /// Only the working directory's project, with the roots that belong to none. It costs the same however many there are.
    WorkingProject,
}

/// What a front end knows from its arguments and environment.
#[derive(Debug, Clone)]
pub struct Setup {
    pub paths: Paths,
    pub clock: Clock,
    pub actor: Actor,
    pub breadth: Breadth,
    /// A folder to open in place of the trunk, with discovery off.
    pub trunk: Option<PathBuf>,
    pub approvals: Approvals,
}

impl Setup {
    fn for_person(paths: Paths) -> Self {
        let (clock, approvals) = Default::default();
        Self { paths, clock, actor: Actor::Person, breadth: Breadth::AllProjects, trunk: None, approvals }
    }

    pub fn from_env(trunk: Option<PathBuf>) -> Result<Self> {
        let given = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let mut setup = Self::for_person(Paths::from_env()?);
        setup.clock = Clock::stopped_at(&given("BRAIN_NOW").unwrap_or_default().to_string_lossy());
        setup.trunk = trunk.or_else(|| given("BRAIN_TRUNK").map(Into::into));
        Ok(if crate::agents::is_caller() { setup.for_agent() } else { setup })
    }

    /// An agent sees only its own project, unless the config allows more.
    pub fn for_agent(self) -> Self {
        Self { actor: Actor::Agent, breadth: Breadth::WorkingProject, ..self }
    }
}

#[derive(Debug)]
pub struct Store {
    pub paths: Paths,
    pub clock: Clock,
    pub actor: Actor,
    pub approvals: Approvals,
    pub config: Config,
    /// The trunk comes first, whether or not it exists yet.
    pub roots: Vec<Root>,
    root_positions: HashMap<RootId, usize>,
    project_roots: naming::ProjectRoots,
    pub breadth: Breadth,
    pub projects: Projects,
    /// The repositories that may lead outside themselves.
    trusted: Vec<PathBuf>,
    accounts: Accounts,
    callers_scope: OnceLock<Option<AgentScope>>,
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
        let mut paths = setup.paths.clone();
        state::check_format(&paths)?;
        let mut registry = Registry::load(&paths);
        let trunk = setup.trunk.as_ref().map_or_else(|| paths.trunk(), |typed| paths.expand(typed, &paths.cwd));
        let mut roots = vec![Root::named_after_folder(RootKind::Trunk, real(&trunk))];
        let discovers = setup.trunk.is_none();
        let may_see_all = setup.actor == Actor::Agent && (config.agents.other_projects || config.agents.trusted);
        let breadth = if may_see_all { Breadth::AllProjects } else { setup.breadth };
        let (projects, unread_imports) = if discovers {
            if config.discover {
                paths.accounts = accounts::watched(&paths, &config, &registry, setup.actor).into();
            }
            let names = InstructionNames::of_all_agents(&paths);
            let projects =
                find_projects(&Setup { breadth, paths: paths.clone(), ..setup.clone() }, &config, &registry, &names);
            if !projects.just_replaced.is_empty() {
                registry = Registry::load_without(&paths, &projects.just_replaced);
            }
            let discovery = Discovery::new(&paths, &registry, &projects, &names);
            let unread_imports = discovery.add_roots(&config, &mut roots);
            (projects, unread_imports)
        } else {
            (Projects::working_only(&paths).0, Vec::new())
        };
        let (trusted, accounts) = (registry.trusted.clone(), Accounts::of(&paths, &registry, &roots[0]));
        registry.identify(&paths, &mut roots);
        tracing::debug!(roots = roots.len(), discovers, "found the roots");
        let mut store = Self {
            breadth,
            trusted,
            accounts,
            unread_imports,
            discovers,
            ..Self::new(setup, paths, config, roots, projects)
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

    /// A store of these roots alone, with nothing trusted.
    fn new(setup: &Setup, paths: Paths, config: Config, roots: Vec<Root>, projects: Projects) -> Self {
        Self {
            clock: setup.clock,
            actor: setup.actor,
            approvals: setup.approvals.clone(),
            config,
            root_positions: roots.iter().map(|root| root.id.clone()).zip(0..).collect(),
            project_roots: naming::project_roots(&roots, &projects),
            roots,
            breadth: Breadth::WorkingProject,
            projects,
            trusted: Vec::new(),
            accounts: Accounts::default(),
            callers_scope: OnceLock::new(),
            unread_imports: Vec::new(),
            discovers: false,
            history: History::new(&paths),
            objects: Objects::new(&paths),
            recovered: None,
            notices: Mutex::default(),
            paths,
        }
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
        Self::open(&Setup { actor: Actor::Agent, trunk, ..self.setup_in(workspace) })
    }

    /// The store as the same caller would open it now, in another folder.
    pub fn in_folder(&self, dir: &Path) -> Result<Self> {
        Self::open(&self.setup_in(dir))
    }

    fn setup_in(&self, dir: &Path) -> Setup {
        let mut paths = self.paths.clone();
        paths.cwd = dir.to_owned();
        let Self { clock, actor, breadth, .. } = *self;
        Setup { paths, clock, actor, breadth, trunk: self.named_trunk(), approvals: self.approvals.clone() }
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
        remove_empty(&[self.trunk().dir.join(path)]);
    }

    pub fn require_person(&self, to: &str) -> Result<()> {
        self.actor.require_person(&self.config, to)
    }

    /// Trusts the repository around `dir`, or stops trusting it. Returns its top folder.
    pub fn set_trust(&self, dir: &Path, trusted: bool) -> Result<PathBuf> {
        let dir = self.paths.expand(dir, &self.paths.cwd);
        let top = Checkout::around(&dir.canonicalize().during("open", &dir)?).top;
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

fn find_projects(setup: &Setup, config: &Config, registry: &Registry, names: &InstructionNames) -> Projects {
    if config.discover && setup.breadth == Breadth::AllProjects {
        return Projects::find_all(&setup.paths, registry, names, false);
    }
    let (projects, is_known) = Projects::working_only(&setup.paths);
    if is_known || !config.discover || setup.actor == Actor::Person {
        return projects;
    }
    // An agent's project needs an id that is its alone, and only a look at all the others can give it one.
    let all = Projects::find_all(&setup.paths, registry, names, true);
    Projects { open: vec![all.working.clone()], recorded_memory: HashMap::new(), ..all }
}

#[cfg(test)]
impl Setup {
    /// A person in a throwaway home, at a fixed time.
    pub fn in_home(home: &Path) -> Self {
        Self { clock: Clock::stopped_at("2026-03-20T12:00:00Z"), ..Self::for_person(Paths::under(home, home)) }
    }
}
