//! Finds the instruction files that git does not track yet.
//!
//! The folders that git does not ignore are listed once. After that each costs one `stat`, and is listed again only
//! when its stamp has changed, as it does when a file is added or removed. A hook has no time even for that, and
//! takes what the last search found.

use std::{
    collections::BTreeMap,
    fs,
    hash::BuildHasher,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    store::{
        corpus::Stamp,
        git::{Ignores, Repository},
    },
    sys::{files, log::OrLog, paths::Paths},
};

const MAX_FOLDERS: usize = 200_000;
/// A checkout with more folders is looked at only so often, so that a run of commands stays quick.
const LARGE: usize = 10_000;
const PAUSE_WHEN_LARGE: Duration = Duration::from_secs(60);

/// A short form of a file's stamp.
type Mark = u64;
/// Of a file that was changed too recently for its stamp to vouch for it.
const UNSETTLED: Mark = 0;

fn mark_of(file: &Path) -> Option<Mark> {
    let (read_at, stamp) = (SystemTime::now(), Stamp::of(&file.metadata().ok()?));
    Some(stamp.settled(read_at).map_or(UNSETTLED, |stamp| foldhash::quality::FixedState::default().hash_one(stamp)))
}

fn has_changed(file: &Path, known: Option<Mark>) -> bool {
    known == Some(UNSETTLED) || mark_of(file) != known
}

#[derive(Serialize, Deserialize)]
struct Folder {
    mark: Mark,
    /// Of its `.gitignore`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rules: Option<Mark>,
    /// The wanted paths directly in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    found: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Listing {
    /// What was wanted.
    question: String,
    outer_rules: Vec<(PathBuf, Option<Mark>)>,
    /// By their path from the top, which is empty or ends in a slash.
    folders: BTreeMap<String, Folder>,
}

pub struct Search<'a> {
    pub paths: &'a Paths,
    pub top: &'a Path,
    pub cache: PathBuf,
    /// Changes whenever `is_wanted` does.
    pub question: String,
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
        let mut found: Vec<String> = files::read_cache(&self.found_cache()).unwrap_or_default();
        found.extend(touched.filter(|path| (self.is_wanted)(path)).filter(is_in_sight).map(str::to_owned));
        found
    }

    /// It is apart from the listing, which is long.
    fn found_cache(&self) -> PathBuf {
        self.cache.with_extension("found.json")
    }

    fn ignores(&self) -> Ignores {
        let git = Repository::open(self.top).or_log("open a repository").flatten();
        let ignores = git.and_then(|git| Ignores::of(&git, self.paths).or_log("read git's settings"));
        ignores.unwrap_or_else(|| Ignores::by_default(self.top, self.paths))
    }

    /// The wanted paths, outside ignored folders and other repositories.
    pub fn run(&self) -> Vec<String> {
        let is_usable = |listing: &Listing| {
            listing.question == self.question
                && !listing.outer_rules.iter().any(|(file, mark)| has_changed(file, *mark))
        };
        let mut listing = files::read_cache(&self.cache).filter(is_usable).unwrap_or_default();
        let is_large = listing.folders.len() > LARGE;
        let is_paused = is_large && files::age(&self.cache).is_some_and(|age| age < PAUSE_WHEN_LARGE);
        if !is_paused && (self.refresh(&mut listing) || is_large) {
            files::write_cache(&self.cache, &listing).or_log("cache a checkout's folders");
        }
        let found: Vec<_> = listing.folders.into_values().flat_map(|folder| folder.found).collect();
        if files::read_cache::<Vec<String>>(&self.found_cache()).unwrap_or_default() != found {
            files::write_cache(&self.found_cache(), &found).or_log("cache a checkout's instruction files");
        }
        found
    }

    /// Says whether anything had changed.
    fn refresh(&self, listing: &mut Listing) -> bool {
        let rules_of = |path: &str| self.top.join(path).join(".gitignore");
        let is_stale = |(path, folder): &(&String, &Folder)| {
            has_changed(&self.top.join(path), Some(folder.mark))
                || folder.rules.is_some() && has_changed(&rules_of(path), folder.rules)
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
            let has_new_rules = listing.folders.remove(path).is_some_and(|old| has_changed(&rules_of(path), old.rules));
            if has_new_rules || self.is_other_repository(path) {
                let below = listing.folders.range(path.clone()..).map(|(other, _)| other);
                for other in below.take_while(|other| other.starts_with(path)).cloned().collect::<Vec<_>>() {
                    listing.folders.remove(&other);
                }
            }
        }
        let ignores = self.ignores();
        listing.question.clone_from(&self.question);
        listing.outer_rules = ignores.outer_files().iter().map(|file| (file.clone(), mark_of(file))).collect();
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
        let mut folder = Folder { mark: mark_of(&dir)?, rules: mark_of(&dir.join(".gitignore")), found: Vec::new() };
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
