//! Compares the files on disk with a commit. Git itself is not asked, since it would run the clone's filters.

use std::{
    collections::BTreeMap,
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::Path,
};

use super::{
    backend::{IndexEntry, Stat},
    ignores::{Ignores, Rules},
    objects::{Entry, EntryKind, Id},
    repository::Repository,
    trees::TreeReader,
};
use crate::sys::{
    error::{IoContext, Result},
    files,
    parallel::InParallel,
    paths::Paths,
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
        let (mut committed, index) = (TreeReader::with_submodules(self).changes(None, tree)?, self.index()?);
        let is_submodule = |entry: &Entry| entry.kind == EntryKind::Submodule;
        let submodules = committed.extract_if(.., |file| file.after.as_ref().is_some_and(is_submodule));
        let submodules = submodules.filter_map(|file| {
            let tracked = index.binary_search_by(|tracked| tracked.path.cmp(&file.path)).ok();
            let now = tracked.map(|at| index[at].entry).filter(is_submodule).map(|entry| entry.id);
            Some(Submodule { before: file.after?.id, path: file.path, now })
        });
        let submodules = submodules.collect();
        let ignores = Ignores::of(self, paths)?;
        let visible = files_below(&self.top, "", &ignores, ignores.rules_in("")?.unwrap_or_default(), wanted)?;

        #[derive(Default)]
        struct Sides<'a> {
            before: Option<Entry>,
            tracked: Option<&'a IndexEntry>,
            is_visible: bool,
        }
        let mut all = BTreeMap::<&str, Sides>::new();
        for file in committed.iter().filter(|file| wanted(&file.path)) {
            all.entry(&file.path).or_default().before = file.after;
        }
        for tracked in index.iter().filter(|file| file.entry.kind != EntryKind::Submodule && wanted(&file.path)) {
            all.entry(&tracked.path).or_default().tracked = Some(tracked);
        }
        for path in &visible {
            all.entry(path).or_default().is_visible = true;
        }
        let disk = Disk::of(self);
        let compare = |(path, Sides { before, tracked, is_visible }): (&str, Sides)| {
            let now =
                if tracked.is_some() || is_visible { disk.change(path, before, tracked) } else { Some(Now::Gone) };
            Some(WorkingChange { path: path.to_owned(), before, now: now? })
        };
        Ok((all.into_iter().par_flat_map(compare), submodules))
    }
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

/// The `wanted` files below a folder that no rule ignores, outside other repositories. `rules` are those of
/// its parent or, for the top, its own.
fn files_below(top: &Path, folder: &str, ignores: &Ignores, rules: Rules, wanted: Filter) -> Result<Vec<String>> {
    let dir = top.join(folder);
    // As in git, a subfolder that cannot be listed has no untracked files.
    let entries: Vec<_> = match fs::read_dir(&dir) {
        Err(_) if !folder.is_empty() => return Ok(Vec::new()),
        listed => listed.during("list", &dir)?.flatten().collect(),
    };
    if !folder.is_empty() && entries.iter().any(|entry| entry.file_name() == ".git") {
        return Ok(Vec::new());
    }
    let rules = if folder.is_empty() { rules } else { ignores.entering(rules, folder)? };
    let visit = |entry: &fs::DirEntry| {
        let path = format!("{folder}{}", entry.file_name().to_string_lossy());
        let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if entry.file_name() == ".git" || !is_dir && !wanted(&path) || rules.ignore(&path, is_dir) {
            return Ok(Vec::new());
        }
        if !is_dir {
            return Ok(vec![path]);
        }
        files_below(top, &format!("{path}/"), ignores, rules.clone(), wanted)
    };
    Ok(entries.iter().par_map(visit).into_iter().collect::<Result<Vec<_>>>()?.concat())
}
