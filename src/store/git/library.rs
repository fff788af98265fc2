//! The primitives, from libgit2. It runs no other program, and has no network here.

use std::path::{Path, PathBuf};

use git2::{BranchType, ConfigLevel, ErrorCode, IndexEntryExtendedFlag, IndexTime, Oid};

use super::{
    backend::{Backend, HeadLogEntry, IndexEntry, Settings, Stat, missing, unreadable},
    objects::{Entry, EntryKind, Id},
};
use crate::sys::{error::Result, order::OrderBy};

pub struct Library {
    dir: PathBuf,
    repository: git2::Repository,
}

fn id_of(oid: Oid) -> Option<Id> {
    Id::from_bytes(oid.as_bytes()).filter(|_| !oid.is_zero())
}

fn oid_of(id: Id) -> Result<Oid, git2::Error> {
    Oid::from_bytes(id.as_bytes())
}

/// Turns "no such thing" into `None`.
fn optional<T>(result: Result<T, git2::Error>) -> Result<Option<T>, git2::Error> {
    use ErrorCode::*;
    match result {
        Err(cause) if matches!(cause.code(), NotFound | UnbornBranch | InvalidSpec | Ambiguous | Peel) => Ok(None),
        other => other.map(Some),
    }
}

impl Library {
    pub fn open(dir: &Path) -> Result<Self, git2::Error> {
        Ok(Self { dir: dir.to_owned(), repository: git2::Repository::open(dir)? })
    }

    fn ask<T>(&self, question: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Result<T> {
        question(&self.repository).map_err(|cause| unreadable(&self.dir, cause.message()).with_source(cause))
    }
}

impl Backend for Library {
    fn blob(&self, id: Id) -> Result<Vec<u8>> {
        let found = self.ask(|git| Ok(optional(git.odb()?.read(oid_of(id)?))?.map(|object| object.data().to_vec())))?;
        found.ok_or_else(|| missing(&self.dir, id))
    }

    fn resolve(&self, revision: &str) -> Result<Option<Id>> {
        self.ask(|git| {
            // A `HEAD` whose commit is missing is an error, and not a repository without commits.
            if revision == "HEAD" {
                return Ok(optional(git.head())?.and_then(|head| id_of(head.target()?)));
            }
            let commit = optional(git.revparse_single(revision).and_then(|object| object.peel_to_commit()))?;
            Ok(commit.and_then(|commit| id_of(commit.id())))
        })
    }

    fn branch(&self) -> Result<Option<String>> {
        let name = |target: &[u8]| String::from_utf8_lossy(target).into_owned();
        self.ask(|git| Ok(git.find_reference("HEAD")?.symbolic_target_bytes().map(name)))
    }

    fn commits(&self, tip: Option<Id>, known: Option<Id>, limit: usize) -> Result<Vec<Id>> {
        self.ask(|git| {
            let mut walk = git.revwalk()?;
            match tip {
                Some(tip) => walk.push(oid_of(tip)?)?,
                None => walk.push_glob("*")?,
            }
            if let Some(known) = known {
                walk.hide(oid_of(known)?)?;
            }
            walk.take(limit).filter_map(|oid| oid.map(id_of).transpose()).collect()
        })
    }

    fn merge_base_of_several(&self, one: Id, others: &[Id]) -> Result<Option<Id>> {
        self.ask(|git| {
            let ids = [one].iter().chain(others).map(|id| oid_of(*id)).collect::<Result<Vec<_>, _>>()?;
            Ok(optional(git.merge_base_many(&ids))?.and_then(id_of))
        })
    }

    fn branch_tips(&self) -> Result<Vec<Id>> {
        self.ask(|git| {
            let branches = git.branches(Some(BranchType::Local))?.chain(git.branches(Some(BranchType::Remote))?);
            let tip = |(branch, _): (git2::Branch, _)| id_of(branch.get().target()?);
            branches.filter_map(|branch| branch.map(tip).transpose()).collect()
        })
    }

    fn head_log(&self, limit: usize) -> Result<Vec<HeadLogEntry>> {
        let read = |entry: git2::ReflogEntry| {
            Some(HeadLogEntry {
                from: id_of(entry.id_old()),
                to: id_of(entry.id_new())?,
                second: entry.committer().when().seconds(),
                message: String::from_utf8_lossy(entry.message_bytes().unwrap_or_default()).into_owned(),
            })
        };
        self.ask(|git| Ok(git.reflog("HEAD")?.iter().take(limit).filter_map(read).collect()))
    }

    fn index_entries(&self) -> Result<Vec<IndexEntry>> {
        let time = |time: IndexTime| (time.seconds() as u32, time.nanoseconds());
        let read = |entry: git2::IndexEntry| {
            Some(IndexEntry {
                path: String::from_utf8_lossy(&entry.path).into_owned(),
                entry: Entry { id: Id::from_bytes(entry.id.as_bytes())?, kind: EntryKind::of_mode(entry.mode) },
                is_sparse: IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree(),
                stat: Stat { ctime: time(entry.ctime), mtime: time(entry.mtime), size: entry.file_size },
            })
        };
        self.ask(|git| Ok(git.index()?.iter().filter_map(read).collect()))
    }

    fn config(&self, scope: Settings) -> Result<Vec<(String, String)>> {
        self.ask(|git| {
            let all = git.config()?;
            let config = if scope == Settings::Local { all.open_level(ConfigLevel::Local)? } else { all };
            let (mut entries, mut settings) = (config.entries(None)?, Vec::new());
            while let Some(entry) = entries.next().transpose()? {
                let value = if entry.has_value() { entry.value_bytes() } else { b"true" };
                let [name, value] = [entry.name_bytes(), value].map(|text| String::from_utf8_lossy(text).into_owned());
                settings.push((entry.level() as i32, name, value));
            }
            settings.order_by_key(|(level, ..)| *level);
            Ok(settings.into_iter().map(|(_, name, value)| (name, value)).collect())
        })
    }
}
