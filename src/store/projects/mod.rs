//! The projects on this machine. They are found from the agents' own records and from where `brain` has run, and never
//! by scanning the disk.
//!
//! A [`Project`] is found by its path, and recognised by its `fingerprint`. `known` gives it a lasting id, which the
//! person's choices and other machines' `claims` tie to folders of the trunk. `nested` finds the instruction files in
//! its subfolders. `discover` then makes the roots of each.

mod claims;
mod fingerprint;
mod known;
mod nested;
mod project;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

pub use self::nested::search_only_at;
pub(super) use self::nested::{InstructionFolders, InstructionNames};
use self::project::{Reading, key};
pub use self::{
    claims::{Claim, Claims},
    fingerprint::{Fingerprint, Likeness},
    known::{KNOWN_PROJECTS, PROJECT_CHOICES, ProjectChoices},
    project::Project,
};
use super::{Summaries, registry::Registry};
use crate::{
    agents::{AGENTS, Agent, Visit, VisitCache, claude},
    sys::{
        checkout::{Checkout, folder_name},
        error::{Code, Error, Result},
        files,
        parallel::InParallel,
        paths::{Paths, real},
        state::Kind,
    },
};

/// An agent's private memory of a project, as its records have it.
#[derive(Debug, Clone)]
pub(super) struct RecordedMemory {
    pub agent: &'static Agent,
    pub dir: PathBuf,
    pub is_of_other_account: bool,
    /// What its account adds to its root's id.
    pub ending: String,
}

#[derive(Debug, Default)]
pub struct Projects {
    /// The working directory's. It is not among the others if there is nothing to say that it is a project.
    pub working: Project,
    /// The checkout that the working directory is in.
    pub checkout: Checkout,
    /// Those whose roots are open, in the order of their ids. Some may be gone.
    pub open: Vec<Project>,
    pub hidden: Vec<Project>,
    pub choices: ProjectChoices,
    /// Those in whose place another repository was just found, so that the registry has changed.
    pub(super) just_replaced: Vec<Project>,
    /// By the project's path.
    pub(super) recorded_memory: HashMap<PathBuf, Vec<RecordedMemory>>,
    /// The folders of memory that agents file under one project's path, each with the id of the one that was there before.
    pub(super) left_memory: Vec<(PathBuf, String)>,
}

/// What the agents' records and our own show.
#[derive(Default)]
struct Found {
    /// By path.
    projects: BTreeMap<PathBuf, Project>,
    memory: HashMap<PathBuf, Vec<RecordedMemory>>,
}

impl Projects {
    /// The working directory's project alone, from what is stored. Also says whether that knew it.
    pub(super) fn working_only(paths: &Paths) -> (Self, bool) {
        let (mut known, choices) = stored(paths);
        let main = Checkout::around(&paths.cwd).main;
        let before = known.iter().find(|project| project.path == main);
        let seen = before.map(|project| project.refreshed(Reading::RemoteOnly)).filter(|seen| Some(seen) != before);
        let just_replaced = seen.map(|seen| known::remember(paths, &mut known, &[seen])).unwrap_or_default();
        let mut projects = Self { just_replaced, ..Self::of(paths, known, choices, &Claim::all(&paths.trunk())) };
        projects.open.retain(|project| project.path == projects.working.path);
        let is_known = !projects.open.is_empty();
        (projects, is_known)
    }

    /// The working directory's project, as if nothing were stored.
    pub(super) fn of_one_checkout(paths: &Paths) -> Self {
        let mut projects = Self::of(paths, Vec::new(), ProjectChoices::default(), &Claims::new());
        projects.open = vec![projects.working.clone()];
        projects
    }

    /// Finds them all. `claims_working` makes the working directory a project even if it has nothing yet.
    pub(super) fn find_all(paths: &Paths, registry: &Registry, names: &InstructionNames, claims_working: bool) -> Self {
        let (mut known, choices) = stored(paths);
        let mut claimed = choices.added.clone();
        claimed.extend(claims_working.then(|| paths.cwd.clone()));
        claimed.extend(has_demo(paths).then(|| paths.demo_project()));
        let found = Found::everywhere(paths, registry, names, &known, &claimed);
        let mut seen = known.clone();
        let known_paths: HashSet<_> = known.iter().map(|project| &project.path).collect();
        seen.extend(found.projects.into_values().filter(|project| !known_paths.contains(&project.path)));
        let working = Checkout::around(&paths.cwd).main;
        let reading = if claims_working { Reading::RemoteOnly } else { Reading::Whole };
        let wanted = seen.iter_mut().filter(|project| !claims_working || project.path == working);
        wanted.par_for_each(|project| *project = project.refreshed(reading));
        // Only what has changed is stored, so that it cannot overwrite what another process has just learnt.
        let changed = seen.into_iter().enumerate().filter(|(at, one)| known.get(*at) != Some(one));
        let seen: Vec<_> = changed.map(|(_, project)| project).collect();
        let just_replaced = if seen.is_empty() { Vec::new() } else { known::remember(paths, &mut known, &seen) };
        for project in &mut known {
            project.is_gone = !project.path.is_dir();
        }
        let projects = Self::of(paths, known, choices, &Claim::all(&paths.trunk()));
        Self { just_replaced, recorded_memory: found.memory, ..projects }
    }

    fn of(paths: &Paths, mut known: Vec<Project>, mut choices: ProjectChoices, claims: &Claims) -> Self {
        if !has_demo(paths) {
            let demo = paths.demo_project();
            known.retain(|project| project.path != demo);
        }
        let checkout = Checkout::around(&paths.cwd);
        let known_count = known.len();
        let at = known.iter().position(|project| project.path == checkout.main).unwrap_or(known_count);
        if at == known_count {
            let mut project = Project::of(&checkout);
            if !claims.is_empty() {
                project = project.refreshed(Reading::RemoteOnly);
            }
            known::give_id(&mut project, &known, &[]);
            known.push(project);
        }
        for project in &mut known {
            project.stored_id.clone_from(&project.id);
        }
        choices.apply(&mut known);
        if !claims.is_empty() {
            claims::apply(claims, &mut known);
        }
        let working = known[at].clone();
        known.truncate(known_count);
        let undecided = known.iter().filter(|project| choices.is_undecided(project));
        let left = undecided.filter_map(|project| Some((project, project.replaced.as_ref()?)));
        let left = left.flat_map(|(project, left)| left.memory.iter().map(|dir| (dir.clone(), project.id.clone())));
        let left_memory = left.collect();
        known.sort_by_cached_key(|project| project.id.to_lowercase());
        // Whoever works in a hidden project still needs its notes.
        let is_hidden = |project: &Project| choices.hidden.contains(&project.path) && project.path != working.path;
        let (hidden, open) = known.into_iter().partition(is_hidden);
        Self { working, checkout, open, hidden, choices, left_memory, ..Self::default() }
    }

    pub fn with_id(&self, id: &str) -> Option<&Project> {
        self.open.iter().chain([&self.working]).find(|project| project.id == id)
    }

    /// The project that a folder is in.
    pub fn around(&self, dir: &Path) -> Option<&Project> {
        let main = Checkout::around(dir).main;
        self.open.iter().chain([&self.working]).find(|project| project.path == main)
    }

    /// The project that a person means by an id or a name. Of several with one name, it is the working directory's.
    pub fn named(&self, typed: &str) -> Result<Option<&Project>> {
        let all = || self.open.iter().chain(&self.hidden);
        if self.working.name == typed && self.with_id(typed).is_none() {
            return Ok(Some(&self.working));
        }
        if let Some(project) = all().find(|project| project.id == typed) {
            return Ok(Some(project));
        }
        let named: Vec<_> =
            all().filter(|project| [key(&project.name), key(&project.id)].contains(&key(typed))).collect();
        match named[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => {
                let hint = "Name one by its id; `brain projects` says where each is.";
                let error = Error::new(Code::Ambiguous, format!("several projects are called {typed}"), hint);
                Err(error.with_choices(named.iter().map(|project| project.id.clone()).collect()))
            }
        }
    }

    /// The values of a note's `project` that a filter such as `--project` lets through, in lower case.
    pub fn ids_matching(&self, typed: &str) -> HashSet<String> {
        let is_meant =
            |project: &&Project| [&project.id, &project.name].iter().any(|own| own.eq_ignore_ascii_case(typed));
        let meant = self.open.iter().chain([&self.working]).filter(is_meant);
        let ids = meant.flat_map(|project| project.folder_keys().chain([project.id.to_lowercase()]));
        ids.chain([typed.to_lowercase()]).collect()
    }
}

fn stored(paths: &Paths) -> (Vec<Project>, ProjectChoices) {
    (KNOWN_PROJECTS.file(paths).peek().unwrap_or_default(), PROJECT_CHOICES.file(paths).peek().unwrap_or_default())
}

/// The demo's project comes and goes with the demo, also by undo, and is never left stranded.
fn has_demo(paths: &Paths) -> bool {
    !files::names_in(&Kind::Demo.folder(paths)).is_empty() && paths.demo_project().is_dir()
}

impl Found {
    fn everywhere(
        paths: &Paths,
        registry: &Registry,
        names: &InstructionNames,
        known: &[Project],
        claimed: &BTreeSet<PathBuf>,
    ) -> Self {
        let own_folders = AGENTS.iter().flat_map(|agent| (agent.own_folders)(paths)).map(|folder| real(&folder.dir));
        let no_projects: Vec<_> = own_folders.chain([real(&paths.trunk())]).collect();
        let known_paths: HashSet<_> = known.iter().map(|project| project.path.as_path()).collect();
        let mut found = Self::default();
        let mut gone = Vec::new();
        for (folder, memory) in visited(paths, registry, claimed) {
            if known_paths.contains(folder.as_path()) {
                found.memory.entry(folder).or_default().extend(memory);
                continue;
            }
            if folder.to_str().is_none() {
                continue;
            }
            if !folder.is_dir() {
                gone.push((folder, memory));
                continue;
            }
            let checkout = Checkout::around(&real(&folder));
            let has_memory = memory.iter().any(|memory| memory.dir.is_dir());
            let has_files =
                || !paths.home.starts_with(&checkout.top) && (checkout.git_dir.is_some() || names.any_in(&folder));
            let is_project = claimed.contains(&folder) || has_files();
            if has_memory || is_project && !no_projects.contains(&checkout.top) {
                found.projects.entry(checkout.main.clone()).or_insert_with(|| Project::of(&checkout));
            }
            found.memory.entry(checkout.main).or_default().extend(memory);
        }

        // The path of a folder that is gone may be only a guess at one that we know.
        let paths_so_far = known_paths.into_iter().chain(found.projects.keys().map(PathBuf::as_path));
        let slugs: HashSet<_> =
            if gone.is_empty() { HashSet::new() } else { paths_so_far.map(claude::slug::slug).collect() };
        for (folder, memory) in gone {
            let is_left = |memory: &RecordedMemory| {
                !files::names_in(&memory.dir).is_empty() || registry.knows_folder(&real(&memory.dir))
            };
            if memory.iter().any(is_left) && !slugs.contains(&claude::slug::slug(&folder)) {
                let checkout = Checkout { top: folder.clone(), main: folder.clone(), git_dir: None };
                let mut project = Project::of(&checkout);
                (project.is_gone, project.folder_made) = (true, Some(0));
                found.projects.insert(folder.clone(), project);
                found.memory.insert(folder, memory);
            }
        }
        found
    }
}

/// Every folder that an agent or `brain` has worked in, with the agents' memory of it.
fn visited(paths: &Paths, registry: &Registry, claimed: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, Vec<RecordedMemory>> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    let summaries = Summaries::open(paths, "visits");
    let mut cache = VisitCache { stored: summaries.last(()).unwrap_or_default(), ..VisitCache::default() };
    for agent in AGENTS {
        let others = agent.other_accounts(paths);
        for (paths, is_of_other_account) in [(paths, false)].into_iter().chain(others.iter().map(|it| (it, true))) {
            let ending = super::accounts::id_in_account("", agent, paths);
            for Visit { folder, memory } in (agent.visits)(paths, &mut cache) {
                let memory =
                    memory.map(|dir| RecordedMemory { agent, dir, is_of_other_account, ending: ending.clone() });
                folders.entry(folder).or_default().extend(memory);
            }
        }
    }
    if cache.used != cache.stored {
        summaries.put((), (), &cache.used);
    }
    let claudes = real(&claude::folders::projects(paths));
    for known in &registry.roots {
        // Memory that was deleted with all of its project's records is still missed.
        if let Some(record) =
            known.location.parent().filter(|record| record.parent() == Some(&claudes) && !record.exists())
        {
            let folder = claude::slug::likely_folder(&folder_name(record), &paths.home);
            let memory = RecordedMemory {
                agent: &claude::AGENT,
                dir: known.location.clone(),
                is_of_other_account: false,
                ending: String::new(),
            };
            folders.entry(folder).or_default().push(memory);
        } else if known.listed && known.location.join(".git").exists() {
            folders.entry(known.location.clone()).or_default();
        }
    }
    for folder in claimed.iter().chain([&paths.cwd]) {
        folders.entry(folder.clone()).or_default();
    }
    folders
}
