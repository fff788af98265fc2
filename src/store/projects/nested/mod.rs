//! Finds the instruction files in a repository's subfolders through git's index, and `untracked` the rest.

mod untracked;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, PoisonError},
};

use serde::{Deserialize, Serialize};

use crate::{
    agents::{AGENTS, Agent},
    store::{Revision, Summaries, git::Repository, summaries::fingerprint},
    sys::{checkout::Checkout, log::OrLog, paths::Paths},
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
        let mut names = Self::default();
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
        self.files.iter().chain(&self.rules).any(|name| dir.join(name).symlink_metadata().is_ok())
    }

    /// The folder whose instructions a path is among: `web` for `web/.claude/CLAUDE.md`.
    pub fn folder_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_folder = |before: &&str| before.is_empty() || before.ends_with('/');
        let by_file = self.files.iter().filter_map(|name| path.strip_suffix(name.as_str()));
        let by_rule = self.rules.iter().filter_map(|name| {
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
            let search = untracked::Search { paths, top: &checkout.top, question: fingerprint(names), is_wanted };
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
        let (summaries, inputs) = (Summaries::of(paths, "index", &checkout.top), (Revision::of_file(&index), names));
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
