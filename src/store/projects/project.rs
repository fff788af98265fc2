//! A project: one repository with all its worktrees or, where there is no git, one folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fingerprint::{Fingerprint, Likeness, clone_mark, made_at, main_remote, microseconds};
use crate::{
    store::git::Repository,
    sys::{
        checkout::{self, Checkout, folder_name},
        error::Result,
        files,
        log::OrLog,
        paths::real,
    },
    text::note::slug,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    /// Its name, unless another project has that too. Its notes in the trunk are in `projects/<id>/`.
    pub id: String,
    pub name: String,
    /// The main checkout, the git folder of a bare repository, or the folder.
    pub path: PathBuf,
    #[serde(flatten)]
    pub repository: Fingerprint,
    /// When its git config was last changed, as of reading the remote.
    pub(super) config_changed: Option<u64>,
    /// The commit that was last seen checked out, if it has no remote. A copy of the repository is told by that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) checked_out: Option<CheckedOut>,
    /// When its folder was made. It is 0 for one that was gone before it was first seen.
    pub(super) folder_made: Option<u64>,
    /// What it was known by before its remote changed. Every clone of a starter once had the same remote, so these keep
    /// what was this project's, and never make anything else its own.
    pub(super) formerly: Vec<Fingerprint>,
    /// The ids of other projects whose notes in the trunk are its too: another clone's, or its own before a move.
    pub also_owns: Vec<String>,
    /// Set once another repository has taken its place. Its `path` then leads nowhere.
    pub replaced: Option<Replaced>,
    /// Its folder is not there.
    #[serde(skip)]
    pub is_gone: bool,
    /// The id that is stored, by which the person's choices name it. It is `id` unless there is a `rival`.
    #[serde(skip)]
    pub stored_id: String,
    /// The repository of another machine that has the trunk's folder of its stored id.
    #[serde(skip)]
    pub rival: Option<Fingerprint>,
    /// The repositories that the person said it is.
    #[serde(skip)]
    pub(super) aliases: Vec<Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub at: PathBuf,
    /// The folders of memory that agents file under that path, and that had notes at the time.
    pub memory: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct CheckedOut {
    commit: Option<String>,
    /// When `HEAD` had last moved, as of reading that.
    moved: Option<u64>,
}

/// How ids and names compare.
pub(super) fn key(name: &str) -> String {
    Some(slug(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| name.to_owned())
}

impl Project {
    /// One that has no id of its own yet.
    pub(super) fn of(checkout: &Checkout) -> Self {
        let name = checkout.name();
        Self { id: name.clone(), name, path: checkout.main.clone(), ..Self::default() }
    }

    /// Whether the notes in `projects/<name>/` are this project's.
    pub fn owns_folder(&self, name: &str) -> bool {
        name == self.id || self.folder_keys().any(|own| own == key(name))
    }

    /// The form in which ids and the names of folders compare.
    pub fn key(name: &str) -> String {
        key(name)
    }

    /// The names that its folders in the trunk may have, its own first.
    pub fn folder_keys(&self) -> impl Iterator<Item = String> {
        [&self.id].into_iter().chain(&self.also_owns).map(|id| key(id))
    }

    /// Where an agent would work on it: its main checkout or, if it has none, a worktree.
    pub fn working_folder(&self) -> PathBuf {
        let worktrees = if checkout::is_bare(&self.path) { checkout::worktrees(&self.path) } else { Vec::new() };
        worktrees.into_iter().next().unwrap_or_else(|| self.path.clone())
    }

    /// Where its folder is, or was.
    pub fn place(&self) -> &Path {
        self.replaced.as_ref().map_or(&self.path, |replaced| &replaced.at)
    }

    /// Ids for when its name is taken, the best first. `owner` is what tells it from its namesakes.
    pub(super) fn longer_ids(&self, owner: Option<&str>) -> impl Iterator<Item = String> + use<> {
        let parent = || folder_name(self.place().parent().unwrap_or(&self.path));
        let longer = key(&format!("{}-{}", owner.map_or_else(parent, str::to_owned), self.name));
        [longer.clone()].into_iter().chain((2..).map(move |number| key(&format!("{number}-{longer}"))))
    }

    pub fn likeness(&self, other: &Fingerprint) -> Likeness {
        match self.repository.likeness(other) {
            _ if self.is_said_to_be(other) => Likeness::Same,
            // An orphan branch or a shallow clone has another first commit.
            Likeness::Unsure if self.repository.has_remote_of(other) && has_first_commit(&self.path, other) => {
                Likeness::Same
            }
            likeness => likeness,
        }
    }

    pub fn is(&self, other: &Fingerprint) -> bool {
        self.likeness(other) == Likeness::Same
    }

    pub fn is_said_to_be(&self, other: &Fingerprint) -> bool {
        self.aliases.iter().any(|alias| alias.matches(other))
    }

    /// Whether something that was recorded as this project's still is.
    pub fn is_or_was(&self, other: &Fingerprint) -> bool {
        self.was(other) || self.is(other)
    }

    pub(super) fn was(&self, other: &Fingerprint) -> bool {
        self.formerly.iter().any(|former| former.matches(other))
    }

    /// Whether its clone had been made by a time in seconds. A mark that is no time is smaller than any, and so says yes.
    pub fn was_here_at(&self, second: i64) -> bool {
        self.repository.clone.is_none_or(|made| (made / 1_000_000) as i64 <= second)
    }

    /// Whether the two are clones of one repository, or one was cloned from the other.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        let is_clone_of = |clone: &Self, source: &Self| {
            let remote = clone.repository.remote.as_deref().map(|url| Path::new(url.trim_start_matches("file://")));
            remote.is_some_and(|dir| dir.is_absolute() && real(dir) == source.path)
                && clone.repository.has_first_commit_of(&source.repository)
        };
        self.is(&other.repository) || is_clone_of(self, other) || is_clone_of(other, self)
    }

    /// How many of its remote, its first commit and its git folder the repository in a folder has. No history is walked.
    pub fn traits_found_in(&self, main: &Path) -> usize {
        let there = Self { path: main.to_owned(), ..Self::default() }.refreshed(Reading::RemoteOnly).repository;
        let is_one_clone = there.clone.is_some() && there.clone == self.repository.clone;
        let traits = [is_one_clone, there.has_remote_of(&self.repository), has_first_commit(main, &self.repository)];
        traits.into_iter().filter(|is_found| *is_found).count()
    }

    /// It with its remote and first commit, which a project that was only just seen lacks.
    pub fn recognised(&self) -> Self {
        self.refreshed(Reading::Whole)
    }

    /// It with the fingerprint of what is at its path now. The repository is opened only if that may have changed.
    pub(super) fn refreshed(&self, reading: Reading) -> Self {
        let mut now = self.with_fingerprint(reading);
        now.repository.drop_query();
        if now.repository.remote.is_some() || now.repository.first_commit.is_none() {
            now.checked_out = None;
        } else if let moved @ Some(_) = head_moved(&checkout::common_dir(&self.path))
            && now.checked_out.as_ref().is_none_or(|known| known.moved != moved)
        {
            let head = Repository::open(&self.path).ok().flatten().and_then(|repository| repository.head().ok()?);
            now.checked_out = Some(CheckedOut { commit: head.map(|id| id.to_string()), moved });
        }
        now
    }

    fn with_fingerprint(&self, reading: Reading) -> Self {
        let mut now = Self { folder_made: made_at(&self.path).or(self.folder_made), ..self.clone() };
        let git_dir = checkout::common_dir(&self.path);
        let Ok(changed) = git_dir.join("config").metadata().and_then(|metadata| metadata.modified()) else {
            if now.folder_made != self.folder_made && self.folder_made.is_some() {
                // An empty folder may be only the place where a disk is mounted.
                if files::all_names_in(&self.path).next().is_none() {
                    return self.clone();
                }
                (now.repository, now.config_changed) = Default::default();
            }
            return now;
        };
        let (changed, clone) = (microseconds(changed), clone_mark(&git_dir));
        let is_complete = self.repository.first_commit.is_some() || reading == Reading::RemoteOnly;
        if is_complete && changed == self.config_changed && clone == self.repository.clone {
            return now;
        }
        match read(&self.path, &self.repository, reading).or_log("recognise a repository").flatten() {
            Some(repository) => (now.repository, now.config_changed) = (Fingerprint { clone, ..repository }, changed),
            // Another clone that cannot be read is not taken for the old one.
            None if self.repository.clone.is_some_and(|old| Some(old) != clone) => {
                now.repository = Fingerprint { clone, ..Fingerprint::default() };
            }
            None => {}
        }
        now
    }

    /// Whether what was just seen at a path is not surely the project that was known there.
    pub(super) fn replaces(&self, old: &Self) -> bool {
        let (now, before) = (&self.repository, &old.repository);
        if now == before || now.clone.is_some() && now.clone == before.clone && made_at(&self.path).is_some() {
            return false;
        }
        if !before.has_evidence() {
            return now.clone.is_some() && old.folder_made.is_some_and(|made| Some(made) != self.folder_made);
        }
        // With no clone on record, one that was there when the config was last read is the same.
        let was_there = made_at(&checkout::common_dir(&self.path)).is_some_and(|made| Some(made) <= old.config_changed);
        let is_unchanged = before.clone.is_none()
            && now.has_first_commit_of(before)
            && (was_there || now.address() == before.address());
        !is_unchanged && now.likeness(before) != Likeness::Same && !self.is_copy_of(old)
    }

    /// Whether it has the work of a repository with no remote, as a copy or a backup does. All clones of a starter have
    /// its first commit, and one that names a server is that server's.
    fn is_copy_of(&self, old: &Self) -> bool {
        let last = old.checked_out.as_ref().and_then(|known| known.commit.as_ref());
        self.repository.remote.as_ref().is_none_or(|url| url.starts_with('/'))
            && last != old.repository.first_commit.as_ref()
            && has_commit(&self.path, last)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Whole,
    /// Without the walk to the first commit, which a hook has no time for.
    RemoteOnly,
}

fn has_first_commit(main: &Path, of: &Fingerprint) -> bool {
    has_commit(main, of.first_commit.as_ref())
}

fn has_commit(main: &Path, id: Option<&String>) -> bool {
    id.and_then(|id| Repository::open(main).ok()??.has_commit(id).ok()).unwrap_or(false)
}

/// When one of the files that a commit or a checkout writes was last changed.
fn head_moved(git_dir: &Path) -> Option<u64> {
    let changed = |name: &str| microseconds(git_dir.join(name).metadata().ok()?.modified().ok()?);
    ["HEAD", "logs/HEAD", "refs/heads", "reftable/tables.list"].into_iter().filter_map(changed).max()
}

/// The first commit that is known is kept for as long as the repository has it.
fn read(main: &Path, known: &Fingerprint, reading: Reading) -> Result<Option<Fingerprint>> {
    let Some(repository) = Repository::open(main)? else { return Ok(None) };
    let shallow = repository.is_shallow();
    let first_commit = match &known.first_commit {
        Some(id) if (shallow || !known.shallow) && repository.has_commit(id)? => Some(id.clone()),
        None if reading == Reading::RemoteOnly => None,
        _ => repository.first_commit()?,
    };
    Ok(Some(Fingerprint { remote: main_remote(repository.remotes()?), first_commit, shallow, clone: None }))
}
