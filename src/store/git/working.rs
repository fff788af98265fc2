//! Compares the files on disk with a commit. Git itself is not asked, since it would run the clone's filters.

use std::{fs::Metadata, os::unix::fs::MetadataExt, path::Path};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    backend::{IndexEntry, Stat},
    ignores::Ignores,
    objects::{Entry, EntryKind, Id},
    repository::Repository,
    trees::TreeReader,
    visible::visible_files,
};
use crate::{
    store::{Revision, Summaries},
    sys::{error::Result, files, order::OrderBy, parallel::InParallel, paths::Paths},
};

/// Says whether a path from the top of the checkout is wanted.
pub type Filter<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// What a checkout has at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Now {
    Gone,
    OnDisk,
    /// A sparse checkout leaves it out, so it is as it was last committed.
    LeftOut,
}

/// A file or link that differs from a commit.
#[derive(Debug)]
pub struct WorkingChange {
    pub path: String,
    pub before: Option<Entry>,
    pub now: Now,
}

/// A submodule that a commit has.
#[derive(Serialize, Deserialize)]
pub(super) struct Submodule {
    pub path: String,
    pub before: Id,
    /// The commit that the index names for it.
    pub now: Option<Id>,
}

impl Repository {
    /// The `wanted` files that differ from a commit, by path. Untracked ones count, unless git ignores them.
    pub fn changes_since(&self, paths: &Paths, commit: Option<Id>, wanted: Filter) -> Result<Vec<WorkingChange>> {
        Ok(self.changes_and_submodules(paths, commit, wanted)?.0)
    }

    /// As [`Self::changes_since`], with all of the commit's submodules, which are not looked into.
    pub(super) fn changes_and_submodules(
        &self,
        paths: &Paths,
        commit: Option<Id>,
        wanted: Filter,
    ) -> Result<(Vec<WorkingChange>, Vec<Submodule>)> {
        let tree = commit.map(|id| self.commit(id)).transpose()?.map(|commit| commit.tree);
        // Each row is as large as the index, so all earlier commits share one.
        let (key, inputs) = (commit == self.head()?, (tree, Revision::of_file(&self.git_dir.join("index"))));
        let Recorded { tracked, only_committed, submodules } =
            Summaries::of(paths, "recorded", &self.top).try_get_or(key, inputs, || self.recorded(tree))?;
        let is_tracked = |path: &String| tracked.binary_search_by(|(file, _)| file.path.cmp(path)).is_ok();
        let mut untracked = visible_files(paths, &self.top, &Ignores::of(self, paths)?)?;
        untracked.retain(|path| wanted(path) && !is_tracked(path));

        let disk = Disk::of(self);
        let compare = |path: &str, before, tracked| {
            disk.change(path, before, tracked).map(|now| WorkingChange { path: path.to_owned(), before, now })
        };
        let tracked = tracked.iter().filter(|(file, _)| wanted(&file.path));
        let mut changes = tracked.par_flat_map(|(file, before)| compare(&file.path, *before, Some(file)));
        let mut gone = HashMap::from_iter(only_committed.into_iter().filter(|(path, _)| wanted(path)));
        let untracked = untracked.iter().map(|path| (path, gone.remove(path)));
        changes.extend(untracked.par_flat_map(|(path, before)| compare(path, before, None)));
        changes.extend(gone.into_iter().map(|(path, entry)| WorkingChange {
            path,
            before: Some(entry),
            now: Now::Gone,
        }));
        changes.order_by(|a, b| a.path.cmp(&b.path));
        Ok((changes, submodules))
    }

    fn recorded(&self, tree: Option<Id>) -> Result<Recorded> {
        let committed = TreeReader::with_submodules(self).changes(None, tree)?.into_iter();
        let mut committed = HashMap::from_iter(committed.filter_map(|file| Some((file.path, file.after?))));
        let (is_submodule, mut index) = (|entry: &Entry| entry.kind == EntryKind::Submodule, self.index()?);
        let in_index = HashMap::from_iter(
            index.extract_if(.., |file| is_submodule(&file.entry)).map(|file| (file.path, file.entry.id)),
        );
        let submodule =
            |(path, entry): (String, Entry)| Submodule { before: entry.id, now: in_index.get(&path).copied(), path };
        let mut submodules = Vec::from_iter(committed.extract_if(|_, entry| is_submodule(entry)).map(submodule));
        submodules.order_by(|a, b| a.path.cmp(&b.path));
        let with_committed = |file: IndexEntry| {
            let before = committed.remove(&file.path);
            (file, before)
        };
        let tracked = index.into_iter().map(with_committed).collect();
        Ok(Recorded { tracked, only_committed: committed.into_iter().collect(), submodules })
    }
}

/// What a commit and the index hold, which takes longer to read than the files take to compare.
#[derive(Serialize, Deserialize)]
struct Recorded {
    /// The files of the index, by path, each with what the commit has there.
    tracked: Vec<(IndexEntry, Option<Entry>)>,
    only_committed: Vec<(String, Entry)>,
    submodules: Vec<Submodule>,
}

/// The files of a checkout, as they are now.
pub struct Disk<'a> {
    top: &'a Path,
    /// A file that was written in the same tick as the index may have been written again since.
    index_written: (u32, u32),
}

fn stat_of(metadata: &Metadata) -> Stat {
    Stat {
        ctime: (metadata.ctime() as u32, metadata.ctime_nsec() as u32),
        mtime: (metadata.mtime() as u32, metadata.mtime_nsec() as u32),
        size: metadata.len() as u32,
    }
}

impl<'a> Disk<'a> {
    pub fn of(repository: &'a Repository) -> Self {
        let index = repository.git_dir.join("index").metadata();
        Self { top: &repository.top, index_written: index.map(|index| stat_of(&index).mtime).unwrap_or_default() }
    }

    /// What is at a path now, unless that is `before`. A file that cannot be read counts as changed.
    pub fn change(&self, path: &str, before: Option<Entry>, tracked: Option<&IndexEntry>) -> Option<Now> {
        let file = self.top.join(path);
        let metadata = match files::optional(file.symlink_metadata()) {
            Ok(Some(metadata)) if !metadata.is_dir() => metadata,
            Ok(_) => {
                return match tracked.filter(|tracked| tracked.is_sparse) {
                    Some(tracked) => (before != Some(tracked.entry)).then_some(Now::LeftOut),
                    None => before.map(|_| Now::Gone),
                };
            }
            Err(_) => return Some(Now::OnDisk),
        };
        let is_as_indexed =
            |file: &&IndexEntry| file.stat == stat_of(&metadata) && file.stat.mtime < self.index_written;
        let is_same = match tracked.filter(is_as_indexed) {
            Some(tracked) => before == Some(tracked.entry),
            None => before.is_some_and(|before| holds(&file, &metadata, before)),
        };
        (!is_same).then_some(Now::OnDisk)
    }
}

/// Whether a file on disk is a committed one, but for line endings that git may have converted.
fn holds(file: &Path, metadata: &Metadata, committed: Entry) -> bool {
    let is_blob = |content: &[u8]| committed.id.of_blob_alike(content) == Some(committed.id);
    if metadata.is_symlink() {
        let has_target = file.read_link().is_ok_and(|target| is_blob(target.as_os_str().as_encoded_bytes()));
        return committed.kind == EntryKind::Link && has_target;
    }
    let with_unix_endings = |text: &str| is_blob(text.replace("\r\n", "\n").as_bytes());
    files::read(file, files::MAX_INPUT)
        .is_ok_and(|content| is_blob(&content) || str::from_utf8(&content).is_ok_and(with_unix_endings))
}
