//! Finds the instruction files in a repository's subfolders through git's index, and the rest by a search.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, PoisonError},
};

use serde::{Deserialize, Serialize};

use crate::{
    agents::{
        AGENTS, Agent,
        steering::{self, Base},
    },
    store::{
        Revision, Summaries,
        git::{Ignores, Repository},
        summaries::fingerprint,
    },
    sys::{checkout::Checkout, log::OrLog, parallel::InParallel, paths::Paths},
};

const MAX_FOLDERS: usize = 2_000;
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Set in a hook's process, to the files that its tool touched.
static TOUCHED: OnceLock<Vec<PathBuf>> = OnceLock::new();
/// The untracked instruction files that this process last found in each checkout.
static FOUND: Mutex<BTreeMap<PathBuf, Vec<String>>> = Mutex::new(BTreeMap::new());

/// Keeps this process from searching any checkout. It knows what the last search found, and looks only at these files.
pub fn search_only_at(touched: Vec<PathBuf>) {
    TOUCHED.get_or_init(|| touched);
}

/// The names of every agent's instruction files and folders of rules, within one folder.
#[derive(Debug, Clone, Default, Hash)]
pub struct InstructionNames {
    pub files: Vec<String>,
    pub rules: Vec<String>,
    /// The folders of skills, subagents, commands and output styles.
    pub shelves: Vec<String>,
}

impl InstructionNames {
    pub fn of_all_agents(paths: &Paths) -> Self {
        Self::with(|agent| (agent.configured_names)(paths))
    }

    /// Without the names that a person's own settings add.
    pub fn by_default() -> Self {
        Self::with(|_| Vec::new())
    }

    fn with(configured_names: impl Fn(&Agent) -> Vec<String>) -> Self {
        let mut names = Self { shelves: steering::folders_in(steering::shelves(), Base::Project), ..Self::default() };
        for agent in AGENTS {
            let configured = configured_names(agent).into_iter().filter(|name| !name.contains('/'));
            for name in agent.in_projects.files.iter().map(|name| (*name).to_owned()).chain(configured) {
                if !names.files.contains(&name) {
                    names.files.push(name);
                }
            }
            names.rules.extend(agent.in_projects.rules.iter().map(|name| (*name).to_owned()));
        }
        names
    }

    pub fn any_in(&self, dir: &Path) -> bool {
        self.files.iter().chain(&self.rules).chain(&self.shelves).any(|name| dir.join(name).symlink_metadata().is_ok())
    }

    /// The folder whose instructions a path is among: `web` for `web/.claude/CLAUDE.md`.
    pub fn folder_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_folder = |before: &&str| before.is_empty() || before.ends_with('/');
        let by_file = self.files.iter().filter_map(|name| path.strip_suffix(name.as_str()));
        let shelves = if path.starts_with('.') || path.contains("/.") { &self.shelves[..] } else { &[] };
        let by_rule = self.rules.iter().chain(shelves).filter_map(|name| {
            Some(path.split_once(name.as_str()).filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))?.0)
        });
        let outermost = by_file.chain(by_rule).filter(is_folder).min_by_key(|before| before.len())?;
        Some(outermost.trim_end_matches('/'))
    }
}

/// What git's index says. It is cached by the index's stamp, since a large index takes longer to read than a hook has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct InstructionFolders {
    /// The subfolders that have instruction files, from the top of the checkout, tracked or not.
    pub folders: BTreeSet<String>,
    /// Settings that should be the person's own came with the repository, or may have.
    has_local_settings: bool,
}

impl InstructionFolders {
    /// Searches again, as opening a store does: the console and the MCP server outlive any search.
    pub fn afresh(paths: &Paths, checkout: &Checkout, names: &InstructionNames) -> Self {
        FOUND.lock().unwrap_or_else(PoisonError::into_inner).remove(&checkout.top);
        Self::in_checkout(paths, checkout, names)
    }

    /// Searches only if this process has not yet.
    pub fn in_checkout(paths: &Paths, checkout: &Checkout, names: &InstructionNames) -> Self {
        let mut tracked = Self::in_index(paths, checkout, names);
        let folder_of =
            |path: &str| names.folder_of(path).filter(|folder| is_plain_subfolder(folder)).map(str::to_owned);
        if checkout.git_dir.is_some() && !paths.home.starts_with(&checkout.top) {
            let is_wanted = &|path: &str| folder_of(path).is_some();
            let search = Search { paths, top: &checkout.top, question: fingerprint(names), is_wanted };
            let kept = || FOUND.lock().unwrap_or_else(PoisonError::into_inner);
            let known = kept().get(&checkout.top).cloned();
            let found =
                known.unwrap_or_else(|| TOUCHED.get().map_or_else(|| search.run(), |files| search.recall(files)));
            tracked.folders.extend(found.iter().filter_map(|path| folder_of(path)).take(MAX_FOLDERS));
            kept().insert(checkout.top.clone(), found);
        }
        tracked
    }

    /// Without the folders that only a search finds.
    pub fn in_index(paths: &Paths, checkout: &Checkout, names: &InstructionNames) -> Self {
        let Some(index) = checkout.git_dir.as_ref().map(|dir| dir.join("index")) else { return Self::default() };
        if !index.exists() {
            return Self::default();
        }
        // The last answer is built on, so it must outlive an update of the program.
        let (summaries, inputs) =
            (Summaries::lasting(paths, "index-1", &checkout.top), (Revision::of_file(&index), names));
        if let Some(tracked) = summaries.get((), inputs) {
            return tracked;
        }
        let mut tracked: Self = summaries.last(()).unwrap_or_default();
        let index = Repository::open(&checkout.top).and_then(|git| git.map(|git| git.index()).transpose());
        let Some(index) = index.or_log("read git's index").flatten() else {
            return Self { has_local_settings: true, ..tracked };
        };
        // A file that was taken out of the index is still watched for as long as it is there.
        tracked.folders.retain(|folder| names.any_in(&checkout.top.join(folder)));
        tracked.has_local_settings = false;
        for path in index.iter().map(|entry| &entry.path) {
            tracked.has_local_settings |= path.ends_with(LOCAL_SETTINGS) || path.ends_with(".claude");
            if let Some(folder) = names.folder_of(path).filter(|folder| is_plain_subfolder(folder))
                && tracked.folders.len() < MAX_FOLDERS
            {
                tracked.folders.insert(folder.to_owned());
            }
        }
        summaries.put((), inputs, &tracked);
        tracked
    }

    /// Whether a settings file is the person's own, and cannot have come with a clone.
    pub fn is_persons_own(&self, settings: &Path) -> bool {
        settings.ends_with(LOCAL_SETTINGS) && !self.has_local_settings
    }
}

fn is_plain_subfolder(folder: &str) -> bool {
    folder.split('/').all(|part| !matches!(part, "" | "." | ".." | "node_modules"))
}

const MAX_SEARCHED: usize = 200_000;

#[derive(Serialize, Deserialize)]
struct Folder {
    revision: Revision,
    /// The revision of its `.gitignore`.
    rules: Revision,
    /// The wanted paths directly in it.
    found: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Listing {
    /// The files outside the checkout that say what git ignores.
    outer_rules: Vec<(PathBuf, Revision)>,
    /// By their path from the top, which is empty or ends in a slash.
    folders: BTreeMap<String, Folder>,
}

/// Finds the instruction files that git does not track yet.
///
/// The folders that git does not ignore are listed once. After that each costs one `stat`, and is listed again only
/// when its stamp has changed, as it does when a file is added or removed. A hook has no time even for that, and
/// takes what the last search found.
struct Search<'a> {
    paths: &'a Paths,
    top: &'a Path,
    /// Changes whenever `is_wanted` does.
    question: u64,
    is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
}

impl Search<'_> {
    /// What the last search found, and those of these files that a new one would add.
    fn recall(&self, touched: &[PathBuf]) -> Vec<String> {
        let touched = touched.iter().filter_map(|file| file.strip_prefix(self.top).ok()?.to_str());
        let is_in_sight = |path: &&str| {
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
            let own = folders.clone().next_back().unwrap_or_default();
            !folders.any(|folder| self.is_other_repository(folder)) && !matches!(self.ignores().rules_in(own), Ok(None))
        };
        let mut found = self.last_found().last(()).unwrap_or_default();
        found.extend(touched.filter(|path| (self.is_wanted)(path)).filter(is_in_sight).map(str::to_owned));
        found
    }

    /// The results are kept apart from the listing, which is too long for a hook to read.
    fn last_found(&self) -> Summaries<Vec<String>> {
        Summaries::lasting(self.paths, "untracked-1", self.top)
    }

    fn ignores(&self) -> Ignores {
        let git = Repository::open(self.top).or_log("open a repository").flatten();
        let ignores = git.and_then(|git| Ignores::of(&git, self.paths).or_log("read git's settings"));
        ignores.unwrap_or_else(|| Ignores::by_default(self.top, self.paths))
    }

    /// The wanted paths, outside ignored folders and other repositories.
    fn run(&self) -> Vec<String> {
        let listings = Summaries::of(self.paths, "folders", self.top);
        let is_usable =
            |listing: &Listing| listing.outer_rules.iter().all(|(file, known)| Revision::of_file(file) == *known);
        let mut listing = listings.get((), self.question).filter(is_usable).unwrap_or_default();
        if self.refresh(&mut listing) {
            listings.put((), self.question, &listing);
        }
        let found: Vec<_> = listing.folders.into_values().flat_map(|folder| folder.found).collect();
        self.last_found().get_or((), &found, || found.clone())
    }

    /// Says whether anything had changed.
    fn refresh(&self, listing: &mut Listing) -> bool {
        let rules_of = |path: &str| Revision::of_file(&self.top.join(path).join(".gitignore"));
        let is_stale = |(path, folder): &(&String, &Folder)| {
            Revision::of_file(&self.top.join(path)) != folder.revision
                || folder.rules != Revision::MISSING && rules_of(path) != folder.rules
        };
        let mut stale: Vec<_> = listing.folders.iter().par_flat_map(|entry| is_stale(&entry).then(|| entry.0.clone()));
        if listing.folders.is_empty() {
            stale.push(String::new());
        }
        if stale.is_empty() {
            return false;
        }
        // New rules, or a new repository, change what counts in all that lies below.
        for path in &stale {
            let has_new_rules = listing.folders.remove(path).is_some_and(|old| rules_of(path) != old.rules);
            if has_new_rules || self.is_other_repository(path) {
                let below = listing.folders.range(path.clone()..).map(|(other, _)| other);
                for other in below.take_while(|other| other.starts_with(path)).cloned().collect::<Vec<_>>() {
                    listing.folders.remove(&other);
                }
            }
        }
        let ignores = self.ignores();
        listing.outer_rules =
            ignores.outer_files().iter().map(|file| (file.clone(), Revision::of_file(file))).collect();
        while !stale.is_empty() && listing.folders.len() < MAX_SEARCHED {
            let listed: Vec<_> = stale.into_iter().par_flat_map(|path| Some((self.list(&path, &ignores)?, path)));
            stale = Vec::new();
            for ((folder, below), path) in listed {
                listing.folders.insert(path, folder);
                stale.extend(below);
            }
            stale.retain(|path| !listing.folders.contains_key(path));
        }
        true
    }

    fn is_other_repository(&self, path: &str) -> bool {
        !path.is_empty() && self.top.join(path).join(".git").symlink_metadata().is_ok()
    }

    /// A folder, with the subfolders to look in. `None` if it is gone or ignored.
    fn list(&self, path: &str, ignores: &Ignores) -> Option<(Folder, Vec<String>)> {
        let dir = self.top.join(path);
        let revision = Some(Revision::of_file(&dir)).filter(|revision| *revision != Revision::MISSING)?;
        let mut folder = Folder { revision, rules: Revision::of_file(&dir.join(".gitignore")), found: Vec::new() };
        // Rules that cannot be read hide nothing, since an agent loads the file either way.
        let (rules, mut below) = (ignores.rules_in(path).unwrap_or_else(|_| Some(Default::default()))?, Vec::new());
        if self.is_other_repository(path) {
            return Some((folder, below));
        }
        let entries = fs::read_dir(&dir).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules") {
            let Some(child) = entry.file_name().to_str().map(|name| format!("{path}{name}")) else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !rules.ignore(&child, true) {
                below.push(format!("{child}/"));
            }
            if (self.is_wanted)(&child) {
                folder.found.push(child);
            }
        }
        Some((folder, below))
    }
}
