//! The primitive questions that libgit2 and the `git` program both answer. None of them reads a file of the checkout.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::objects::{Entry, Id};
use crate::sys::error::{Code, Error, Result};

/// A file that git tracks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct IndexEntry {
    /// From the top of the checkout.
    pub path: String,
    pub entry: Entry,
    /// A sparse checkout leaves it out.
    pub is_sparse: bool,
    /// Of the file on disk, when it last had the content of `entry`.
    pub(super) stat: Stat,
}

/// As the index holds them: cut to 32 bits, with times as seconds and nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    pub ctime: (u32, u32),
    pub mtime: (u32, u32),
    pub size: u32,
}

/// One move of `HEAD`, from its reflog.
#[derive(Debug)]
pub struct HeadLogEntry {
    /// `None` before the first commit.
    pub from: Option<Id>,
    pub to: Id,
    pub second: i64,
    pub message: String,
}

pub trait Backend: Send {
    /// The content of an object of any kind. It is never fetched.
    fn blob(&self, id: Id) -> Result<Vec<u8>>;
    /// The commit that a revision names, if any.
    fn resolve(&self, revision: &str) -> Result<Option<Id>>;
    /// The ref that is checked out, such as `refs/heads/main`. `None` if `HEAD` is detached.
    fn branch(&self) -> Result<Option<String>>;
    /// The commits that `tip`, or else any ref, has and `known` lacks, the newest first.
    fn commits(&self, tip: Option<Id>, known: Option<Id>, limit: usize) -> Result<Vec<Id>>;
    /// The newest commit that `one` shares with any of the others, of which there is at least one.
    fn merge_base_of_several(&self, one: Id, others: &[Id]) -> Result<Option<Id>>;
    /// Where the local branches end, and then the remote ones.
    fn branch_tips(&self) -> Result<Vec<Id>>;
    /// The moves of `HEAD`, the newest first.
    fn head_log(&self, limit: usize) -> Result<Vec<HeadLogEntry>>;
    fn index_entries(&self) -> Result<Vec<IndexEntry>>;
    /// Names in git's canonical case, with their values. A later one overrides an earlier one.
    fn config(&self, scope: Settings) -> Result<Vec<(String, String)>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settings {
    /// The repository's own config.
    Local,
    /// With the person's and the system's.
    All,
}

pub fn unreadable(dir: &Path, cause: &str) -> Error {
    let message = format!("git cannot read {}: {cause}", dir.display());
    Error::new(Code::Git, message, "Run `git status` there to see what is wrong.")
}

pub fn missing(dir: &Path, id: Id) -> Error {
    let message = format!("{} lacks the git object {id}, as a partial clone does", dir.display());
    Error::new(Code::Git, message, "Have git fetch it, with `git log -p -- FILE` there, or clone without `--filter`.")
}
