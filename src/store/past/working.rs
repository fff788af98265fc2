//! A checkout as it is on disk now, which may be ahead of its last commit.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use git2::{DiffFindOptions, DiffOptions, IndexEntryExtendedFlag, Oid, Repository};
use jiff::Timestamp;
use rayon::prelude::*;

use super::{Past, Removal, open, present::Present, removals, scan::MAX_BLOB};
use crate::{
    sys::{files, log::OrLog},
    text::code::{is_code, is_own_code},
};

/// The most that are listed of a folder without git.
const MAX_UNTRACKED: usize = 20_000;
const SUBMODULE_MODE: u32 = 0o160_000;

pub struct WorkingCopy {
    pub top: PathBuf,
    repository: Option<Repository>,
    /// What git tracks or, without git, what is there. Sorted, and named from the top.
    pub files: Vec<String>,
    submodules: Vec<String>,
    /// The tracked files that a sparse checkout leaves out.
    sparse: HashSet<String>,
}

pub struct CommitInfo {
    pub at: Timestamp,
    pub subject: String,
}

impl WorkingCopy {
    pub fn open(top: &Path) -> Self {
        let repository = if top.join(".git").exists() { open(top) } else { None };
        let index = repository.as_ref().and_then(|repository| repository.index().or_log("read git's index"));
        let mut copy = Self {
            top: top.to_owned(),
            repository,
            files: Vec::new(),
            submodules: Vec::new(),
            sparse: HashSet::default(),
        };
        for entry in index.iter().flat_map(git2::Index::iter) {
            let path = String::from_utf8_lossy(&entry.path).into_owned();
            if entry.mode == SUBMODULE_MODE {
                copy.submodules.push(path.clone());
            }
            if IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree() {
                copy.sparse.insert(path.clone());
            }
            copy.files.push(path);
        }
        if copy.files.is_empty() {
            let mut walk = ignore::WalkBuilder::new(top);
            walk.standard_filters(false).git_ignore(true).require_git(false);
            walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
            let entries = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
            let names = entries.filter_map(|entry| Some(entry.path().strip_prefix(top).ok()?.to_str()?.to_owned()));
            copy.files = names.take(MAX_UNTRACKED).collect();
            copy.files.sort();
        }
        copy
    }

    pub(super) fn head(&self) -> Option<(&Repository, Oid)> {
        let repository = self.repository.as_ref()?;
        Some((repository, repository.head().ok()?.target()?))
    }

    /// Whether a file or folder is there, or would be in a whole checkout.
    pub fn has(&self, path: &str) -> bool {
        let is_within = |folder: &String| Path::new(path).starts_with(folder);
        self.top.join(path).symlink_metadata().is_ok()
            || self.submodules.iter().any(is_within)
            || self.sparse.contains(path)
            || self.files_in(path).first().is_some_and(|file| self.sparse.contains(file))
    }

    /// The listed files below a folder.
    pub fn files_in(&self, folder: &str) -> &[String] {
        let start = format!("{folder}/");
        let from = &self.files[self.files.partition_point(|file| *file < start)..];
        &from[..from.partition_point(|file| file.starts_with(&start))]
    }

    /// Whether git would ignore a file or a folder at this path, as it does what a build makes.
    pub fn ignores(&self, path: &str) -> bool {
        let ignores = |path: &str| self.repository.as_ref().is_some_and(|git| git.is_path_ignored(path) == Ok(true));
        ignores(path) || ignores(&format!("{path}/"))
    }

    /// A listed file's bytes. A link is not followed, since it may leave the repository.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        read_in(&self.top, path)
    }

    pub fn commit(&self, id: &str) -> Option<CommitInfo> {
        let commit = self.repository.as_ref()?.find_commit(Oid::from_str(id).ok()?).ok()?;
        Some(CommitInfo {
            at: Timestamp::from_second(commit.time().seconds()).ok()?,
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned(),
        })
    }

    /// A file as it was just before a commit, or before the last one.
    pub fn file_before(&self, commit: Option<&str>, path: &Path) -> Option<Vec<u8>> {
        let (repository, head) = self.head()?;
        let commit = repository.find_commit(commit.map_or(Some(head), |id| Oid::from_str(id).ok())?).ok()?;
        let entry = commit.parent(0).ok()?.tree().ok()?.get_path(path).ok()?;
        Some(repository.find_blob(entry.id()).ok()?.content().to_vec())
    }

    /// Brings a past, and the list of files, up to what is on disk. Of the names, only the `cited` are looked at.
    pub fn add_uncommitted(&mut self, past: &mut Past, cited: &HashSet<&str>) {
        let Some(changes) = self.uncommitted().or_log("compare the checkout with HEAD") else { return };
        self.files.extend(changes.iter().filter_map(|change| change.new_path.clone()));
        let deleted = changes.iter().map(|change| &change.old_path).filter(|path| !self.has(path));
        let deleted: HashSet<_> = deleted.collect();
        self.files.retain(|file| !deleted.contains(file));
        self.files.sort();
        self.files.dedup();

        let removal = |file: Option<&str>, became| Removal {
            commit: None,
            at: i64::MAX,
            file: file.map(str::to_owned),
            became,
            definition: None,
        };
        let cited: foldhash::HashMap<_, _> = cited.iter().map(|name| (Present::key(name), *name)).collect();
        let mut taken_out = Vec::new();
        let mut written = Present::default();
        for Uncommitted { old_path, new_path, before } in changes {
            let after = new_path.as_ref().and_then(|path| self.read(path)).unwrap_or_default();
            if new_path.as_ref() != Some(&old_path) && !self.has(&old_path) {
                past.files.insert(old_path.clone(), removal(None, new_path.clone()));
            }
            for removed in removals::targets(&old_path, &before, &after) {
                past.targets.insert(removed.key, removal(Some(&old_path), removed.became));
            }
            if new_path.as_deref().is_some_and(is_code) {
                written.add(&after);
            }
            if is_own_code(&old_path) {
                let found = removals::symbols(&before, &after, &Present::default(), &mut HashSet::default());
                for removals::Removed { key, became, definition } in found {
                    let removal = Removal { definition, ..removal(Some(&old_path), became) };
                    taken_out.extend(cited.get(&key).map(|name| (*name, removal)));
                }
            }
        }
        let (top, code): (_, Vec<_>) = (&self.top, self.files.iter().filter(|path| is_code(path)).collect());
        for (name, removal) in taken_out {
            if !code.par_iter().any(|path| read_in(top, path).is_some_and(|text| removals::mentions(&text, name))) {
                past.symbols.insert(Present::key(name), removal);
            }
        }
        past.symbols.retain(|key, _| !written.has_key(*key));
    }

    fn uncommitted(&self) -> Result<Vec<Uncommitted>, git2::Error> {
        let Some((repository, head)) = self.head() else { return Ok(Vec::new()) };
        let tree = repository.find_commit(head)?.tree()?;
        let mut options = DiffOptions::new();
        options.ignore_submodules(true).include_untracked(true).recurse_untracked_dirs(true);
        let mut diff = repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?;
        if diff.deltas().any(|delta| delta.status() == git2::Delta::Deleted) {
            // Without the renames, the deletions still stand.
            diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true))).or_log("find renames");
        }
        let read = |delta: git2::DiffDelta| {
            let path = |file: git2::DiffFile| Some(file.path()?.to_str()?.to_owned());
            let blob = repository.find_blob(delta.old_file().id()).ok().filter(|blob| blob.size() <= MAX_BLOB);
            Some(Uncommitted {
                old_path: path(delta.old_file())?,
                new_path: path(delta.new_file()).filter(|_| delta.status() != git2::Delta::Deleted),
                before: blob.map(|blob| blob.content().to_vec()).unwrap_or_default(),
            })
        };
        Ok(diff.deltas().filter_map(read).take(MAX_UNTRACKED).collect())
    }
}

/// A file that differs from `HEAD`. One that is new has the same path twice, and no text before.
struct Uncommitted {
    old_path: String,
    new_path: Option<String>,
    before: Vec<u8>,
}

fn read_in(top: &Path, path: &str) -> Option<Vec<u8>> {
    let file = Some(top.join(path)).filter(|file| crate::sys::paths::real(file) == *file)?;
    files::read(&file, MAX_BLOB as u64).ok()
}
