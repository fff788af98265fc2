//! Finds the instruction files that git does not track yet.
//!
//! The folders that git does not ignore are listed once. After that each costs one `stat`, and is listed again only
//! when its stamp has changed, as it does when a file is added or removed. A hook has no time even for that, and
//! takes what the last search found.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    store::{
        Revision, Summaries,
        git::{Ignores, Repository},
    },
    sys::{log::OrLog, paths::Paths},
};

const MAX_FOLDERS: usize = 200_000;
/// A checkout with more folders is looked at only so often, so that a run of commands stays quick.
const LARGE: usize = 10_000;
const PAUSE_WHEN_LARGE: Duration = Duration::from_secs(60);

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
    searched_at: Option<SystemTime>,
    /// The files outside the checkout that say what git ignores.
    outer_rules: Vec<(PathBuf, Revision)>,
    /// By their path from the top, which is empty or ends in a slash.
    folders: BTreeMap<String, Folder>,
}

pub struct Search<'a> {
    pub paths: &'a Paths,
    pub top: &'a Path,
    /// Changes whenever `is_wanted` does.
    pub question: u64,
    pub is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
}

impl Search<'_> {
    /// What the last search found, and those of these files that a new one would add.
    pub fn recall(&self, touched: &[PathBuf]) -> Vec<String> {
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
        Summaries::of(self.paths, "untracked", self.top)
    }

    fn ignores(&self) -> Ignores {
        let git = Repository::open(self.top).or_log("open a repository").flatten();
        let ignores = git.and_then(|git| Ignores::of(&git, self.paths).or_log("read git's settings"));
        ignores.unwrap_or_else(|| Ignores::by_default(self.top, self.paths))
    }

    /// The wanted paths, outside ignored folders and other repositories.
    pub fn run(&self) -> Vec<String> {
        let listings = Summaries::of(self.paths, "folders", self.top);
        let is_usable =
            |listing: &Listing| listing.outer_rules.iter().all(|(file, known)| Revision::of_file(file) == *known);
        let mut listing = listings.get((), self.question).filter(is_usable).unwrap_or_default();
        let is_large = listing.folders.len() > LARGE;
        let age = listing.searched_at.and_then(|time| time.elapsed().ok());
        let is_paused = is_large && age.is_some_and(|age| age < PAUSE_WHEN_LARGE);
        if !is_paused && (self.refresh(&mut listing) || is_large) {
            listing.searched_at = Some(SystemTime::now());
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
        let mut stale: Vec<_> = listing.folders.par_iter().filter(is_stale).map(|(path, _)| path.clone()).collect();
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
        while !stale.is_empty() && listing.folders.len() < MAX_FOLDERS {
            let listed: Vec<_> =
                stale.into_par_iter().filter_map(|path| Some((self.list(&path, &ignores)?, path))).collect();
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
