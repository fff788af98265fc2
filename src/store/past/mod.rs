//! What a repository once had and has no longer: its files, names, targets and versions, each with the commit that took it.
//!
//! `scan` lists what each commit changed, and `removals` reads each edit of code for what left. A word of today's code
//! is not gone, whatever removed it somewhere. The result depends on `HEAD` alone, so it is cached, and a later `HEAD`
//! costs only its new commits. `working` adds what is on disk and not committed.

mod removals;
mod scan;
mod working;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use self::removals::Present;
pub use self::{
    scan::Meter,
    working::{Side, WorkingCopy},
};
use crate::{
    store::{git::Id, summaries::Summaries},
    sys::{log::OrLog, paths::Paths},
    text::code::{names::Definition, targets::Runner},
};

/// Its number is raised whenever a scan would come to another result, or [`Past`] gets another field.
const TABLE: &str = "past-8";
/// How far back history is read.
const MAX_COMMITS: usize = 30_000;
/// What [`Patience::Quick`] still reads.
const QUICK_COMMITS: usize = 200;

/// How long a caller can wait for history that has not been read yet, and for stored versions to be checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Only for a few commits.
    Quick,
    Full,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    /// `None` if it is not committed yet.
    pub commit: Option<String>,
    /// The commit's time, in seconds.
    pub at: i64,
    /// The file that a name, target or version was taken out of.
    pub file: Option<String>,
    /// What it was renamed to.
    pub became: Option<String>,
    /// For a name, the strongest that it had in any file.
    pub definition: Option<Definition>,
}

impl Removal {
    fn uncommitted(file: Option<&str>, became: Option<String>) -> Self {
        Self { commit: None, at: i64::MAX, file: file.map(str::to_owned), became, definition: None }
    }
}

/// Why some of the past is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    NoHistory,
    Shallow,
    /// A partial clone, or a damaged one.
    MissingObjects,
    /// Git cannot read the repository. [`WorkingCopy::unreadable`] says why.
    Unreadable,
    TooLong,
    TooManyFiles,
    /// The caller could not wait.
    Unread,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Past {
    head: String,
    pub gap: Option<Gap>,
    /// With [`Gap::MissingObjects`]: not even the names of all the old files are known.
    pub lacks_trees: bool,
    /// The files that are gone, by path.
    pub files: BTreeMap<String, Removal>,
    /// The names of gone files that today's code still mentions, as it would a file that it writes or reads at run time.
    pub mentioned_files: BTreeSet<String>,
    /// By a hash, since a string that was taken out of the code may be a secret.
    symbols: BTreeMap<u64, Removal>,
    /// What was removed and is there again. It is gone once more on a branch that lacks the commit which brought it back.
    restored_files: BTreeMap<String, Removal>,
    restored_symbols: BTreeMap<u64, Removal>,
    /// By runner and name.
    targets: BTreeMap<String, Removal>,
    /// By package and number.
    versions: BTreeMap<String, Removal>,
}

fn target_key(runner: Runner, name: &str) -> String {
    format!("{runner:?} {name}")
}

impl Past {
    pub fn of(paths: &Paths, copy: &WorkingCopy, patience: Patience, meter: &Meter) -> Self {
        if copy.unreadable.is_some() {
            return Self::lacking(Gap::Unreadable);
        }
        let Some((repository, head)) = copy.head() else { return Self::lacking(Gap::NoHistory) };
        // An update of a dependency may change the hash of names, and a shallow clone be deepened with no new `HEAD`.
        let (table, inputs) =
            (Summaries::<Self>::lasting(paths, TABLE, &copy.top), (Present::key(TABLE), repository.is_shallow()));
        let cached = table.get((), inputs).unwrap_or_default();
        // A clone that lacked something may have been given it since.
        if cached.head == head.to_string() && cached.gap != Some(Gap::MissingObjects) {
            return cached;
        }
        let limit = if patience == Patience::Quick { QUICK_COMMITS } else { MAX_COMMITS };
        let known = Id::parse(&cached.head).filter(|_| cached.gap != Some(Gap::MissingObjects));
        let known = known.filter(|known| repository.commit(*known).is_ok());
        let Some(commits) = repository.commits(Some(head), known, limit + 1).or_log("list the commits") else {
            return Self::lacking(Gap::MissingObjects);
        };
        if commits.len() > limit && patience == Patience::Quick {
            // What a partial clone had when it was last read is the most that can be known without waiting.
            return if cached.head == head.to_string() { cached } else { Self::lacking(Gap::Unread) };
        }
        let mut past = if known.is_some() { cached } else { Self::default() };
        past.files.append(&mut past.restored_files);
        past.symbols.append(&mut past.restored_symbols);
        if let Some(known) = known {
            let left_behind = repository.commits(Some(known), Some(head), MAX_COMMITS).or_log("list the commits");
            past.forget(&left_behind.unwrap_or_default());
        }
        past.extend(&copy.top, head, &commits, meter);
        past.gap = past.gap.or((commits.len() > limit).then_some(Gap::TooLong));
        past.gap = repository.is_shallow().then_some(Gap::Shallow).or(past.gap);
        past.head = head.to_string();
        table.put((), inputs, &past);
        past
    }

    fn lacking(gap: Gap) -> Self {
        Self { gap: Some(gap), lacks_trees: true, ..Self::default() }
    }

    /// Takes out what these commits removed, since they are on another branch.
    fn forget(&mut self, commits: &[Id]) {
        let ids: BTreeSet<_> = commits.iter().map(Id::to_string).collect();
        let is_kept = |removal: &mut Removal| removal.commit.as_ref().is_some_and(|id| !ids.contains(id));
        self.symbols.retain(|_, removal| is_kept(removal));
        for table in [&mut self.files, &mut self.targets, &mut self.versions] {
            table.retain(|_, removal| is_kept(removal));
        }
    }

    pub fn symbol(&self, name: &str) -> Option<&Removal> {
        self.symbols.get(&Present::key(name))
    }

    /// The last removal of a target of this name. Some manifest may have it all the same.
    pub fn target(&self, runner: Runner, name: &str) -> Option<&Removal> {
        self.targets.get(&target_key(runner, name))
    }

    /// When the package last left a version that starts with this number.
    pub fn version(&self, package: &str, number: &str) -> Option<&Removal> {
        let start = format!("{package} {number}.");
        let alike = self.versions.range(start.clone()..).take_while(|(key, _)| key.starts_with(&start));
        alike.map(|(_, removal)| removal).max_by_key(|removal| removal.at)
    }

    /// The gone files below a folder.
    pub fn files_in<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a String, &'a Removal)> + use<'a> {
        let start = format!("{folder}/");
        self.files.range(start.clone()..).take_while(move |(path, _)| path.starts_with(&start))
    }
}

/// Follows renames from a removal to the last one, whose `became` is the name today, if it has one.
pub fn last_removal<'a>(first: &'a Removal, removal_of: impl Fn(&str) -> Option<&'a Removal>) -> &'a Removal {
    const MAX_RENAMES: usize = 50;
    let chain = std::iter::successors(Some(first), |removal| removal_of(removal.became.as_deref()?));
    chain.take(MAX_RENAMES).last().unwrap_or(first)
}
