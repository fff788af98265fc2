//! One repository, in any layout. An error means that the answer is unknown, and says why.

use std::{
    collections::HashSet,
    ops::Deref,
    path::{Path, PathBuf},
};

use super::{
    backend::{Backend, IndexEntry, Settings, unreadable},
    library::Library,
    objects::{Commit, Entry, EntryKind, Id, tree_lines},
    program::{Program, not_owned},
};
use crate::sys::{
    checkout::{self, Checkout},
    error::{Code, Error, Result},
    files,
    order::OrderBy,
};

/// These give git settings that libgit2 does not see.
const CONFIG_VARIABLES: [&str; 5] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"];
/// The conditions of `includeIf` that libgit2 knows. It passes over any other, such as `hasconfig:`.
const FOLLOWED_INCLUDES: [&str; 3] = ["gitdir:", "gitdir/i:", "onbranch:"];

pub struct Repository {
    /// The top of the checkout, or the folder of a bare repository.
    pub top: PathBuf,
    /// Where this checkout's `HEAD` and index are.
    pub(super) git_dir: PathBuf,
    /// Where the objects and the config are, which worktrees share.
    pub(super) common_dir: PathBuf,
    backend: Box<dyn Backend>,
    /// The commits at which a shallow clone ends.
    shallow: HashSet<Id>,
}

/// What the backend answers needs no more work, so those questions are asked of the repository itself.
impl Deref for Repository {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        &*self.backend
    }
}

impl Repository {
    /// `top` is the top of a checkout, or the folder of a bare repository. `None` if it is neither.
    pub fn open(top: &Path) -> Result<Option<Self>> {
        let Some(git_dir) = checkout::git_dir(top) else { return Ok(None) };
        let backend: Box<dyn Backend> = match Library::open(top) {
            Ok(library) => Box::new(library),
            Err(cause) => Box::new(Program::open(top).map_err(|error| match error.code {
                Code::NotInstalled if cause.code() == git2::ErrorCode::Owner => not_owned(top),
                _ => error,
            })?),
        };
        let common_dir = checkout::shared_dir(&git_dir);
        let shallow = files::read_text(&common_dir.join("shallow"))?.unwrap_or_default();
        let shallow = shallow.lines().filter_map(Id::parse).collect();
        Ok(Some(Self { top: top.to_owned(), git_dir, common_dir, backend, shallow }))
    }

    /// The repository whose checkout a file or folder lies in.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let checkout = Checkout::around(path);
        if checkout.git_dir.is_some() { Self::open(&checkout.top) } else { Ok(None) }
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        self.resolve("HEAD")
    }

    /// The newest commit that `one` shares with any of the others.
    pub fn merge_base(&self, one: Id, others: &[Id]) -> Result<Option<Id>> {
        if others.is_empty() { Ok(None) } else { self.merge_base_of_several(one, others) }
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    /// Whether a shallow clone lacks what came before this commit.
    pub fn ends_at(&self, commit: Id) -> bool {
        self.shallow.contains(&commit)
    }

    /// Where a shallow clone ends, it has no parents.
    pub fn commit(&self, id: Id) -> Result<Commit> {
        let commit = Commit::parse(id, &self.blob(id)?);
        let commit = commit.ok_or_else(|| unreadable(&self.top, &format!("{id} is no commit")))?;
        Ok(if self.ends_at(id) { Commit { parents: Vec::new(), ..commit } } else { commit })
    }

    pub(super) fn damaged_tree(&self, id: Id) -> Error {
        unreadable(&self.top, &format!("{id} is no tree"))
    }

    /// What a tree has at a path. The empty path is the tree itself.
    pub fn entry(&self, tree: Id, path: &Path) -> Result<Option<Entry>> {
        let mut found = Some(Entry { id: tree, kind: EntryKind::Folder });
        for part in path {
            let Some(folder) = found.filter(|entry| entry.kind == EntryKind::Folder) else { return Ok(None) };
            let bytes = self.blob(folder.id)?;
            let named_or_damaged = tree_lines(folder.id, &bytes)
                .find(|line| line.as_ref().is_none_or(|line| line.name == part.as_encoded_bytes()));
            let entry = named_or_damaged.map(|line| line?.entry());
            found = entry.map(|entry| entry.ok_or_else(|| self.damaged_tree(folder.id))).transpose()?;
        }
        Ok(found)
    }

    /// The tracked files, sorted by path.
    pub fn index(&self) -> Result<Vec<IndexEntry>> {
        // libgit2 opens a repository with a split or sparse index, and fails only on the index itself.
        let mut entries = self.index_entries().or_else(|_| Program::open(&self.top)?.index_entries())?;
        entries.order_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }

    /// Every setting in force. A later one overrides an earlier one.
    pub(super) fn settings(&self) -> Result<Vec<(String, String)>> {
        let settings = self.config(Settings::All)?;
        let is_unfollowed = |(name, _): &(String, String)| {
            let condition = name.strip_prefix("includeif.");
            condition.is_some_and(|condition| !FOLLOWED_INCLUDES.iter().any(|kind| condition.starts_with(kind)))
        };
        if settings.iter().any(is_unfollowed) || CONFIG_VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) {
            return Program::open(&self.top)?.config(Settings::All);
        }
        Ok(settings)
    }

    /// The name and URL of each remote, in the order of the config. A URL may hold a password.
    pub fn remotes(&self) -> Result<Vec<(String, String)>> {
        let remote =
            |(key, url): (String, _)| Some((key.strip_prefix("remote.")?.strip_suffix(".url")?.to_owned(), url));
        Ok(self.config(Settings::Local)?.into_iter().filter_map(remote).collect())
    }

    /// Where the first parents of `HEAD` end, which in a shallow clone is not the true first commit.
    pub fn first_commit(&self) -> Result<Option<String>> {
        let Some(mut id) = self.head()? else { return Ok(None) };
        while let Some(parent) = self.commit(id)?.parents.first() {
            id = *parent;
        }
        Ok(Some(id.to_string()))
    }

    /// Whether this clone has the commit with this full id.
    pub fn has_commit(&self, id: &str) -> Result<bool> {
        Ok(Id::parse(id).is_some() && self.resolve(id)?.is_some())
    }
}
