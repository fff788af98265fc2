//! Reads what git knows of a file: the commits that changed it, how they reached this checkout, and what changed beside it.

use std::path::{Path, PathBuf};

use git2::{Commit, DiffOptions, Oid, Repository};
use jiff::Timestamp;

use crate::{
    sys::{checkout::Checkout, files, log::OrLog},
    text::note::Source,
};

/// How far back history is followed, in commits and in moves of `HEAD`.
const MAX_COMMITS: usize = 20_000;
const MAX_MOVES: usize = 200;
/// One move of `HEAD` is told commit by commit if so few explain it.
const MAX_IN_MOVE: usize = 30;
const MAX_OTHER_FILES: usize = 300;
const MAX_OTHER_SIZE: u64 = 1 << 20;
pub(super) const LINK_MODE: i32 = 0o120_000;

/// How a commit came to be checked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    Commit,
    /// Or a merge.
    Pull,
    /// Or a reset, a rebase, or any other move of `HEAD`.
    Checkout,
}

/// A commit's change to one file.
#[derive(Debug, Clone)]
pub struct FileCommit {
    pub id: Oid,
    pub at: Timestamp,
    pub author: String,
    pub subject: String,
    /// Blobs. `None` is a file that is not there.
    pub before: Option<Oid>,
    pub after: Option<Oid>,
}

/// A move of `HEAD` that changed a file.
#[derive(Debug)]
pub struct HeadMove {
    pub arrival: Arrival,
    pub at: Timestamp,
    pub from: Oid,
    pub to: Oid,
    /// The oldest first.
    pub commits: Vec<FileCommit>,
}

/// A markdown file that changed, named from the top of its checkout.
#[derive(Debug)]
pub struct OtherFile {
    pub name: String,
    pub before: String,
    pub after: String,
}

pub struct Commits {
    pub top: PathBuf,
    repository: Repository,
}

impl FileCommit {
    fn new(commit: &Commit, before: Option<Oid>, after: Option<Oid>) -> Self {
        Self {
            id: commit.id(),
            at: Timestamp::from_second(commit.time().seconds()).unwrap_or_default(),
            author: String::from_utf8_lossy(commit.author().name_bytes()).into_owned(),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned(),
            before,
            after,
        }
    }
}

impl Commits {
    pub fn of(checkout: &Checkout) -> Option<Self> {
        checkout.git_dir.as_ref()?;
        Some(Self {
            repository: Repository::open(&checkout.top).or_log("open a repository")?,
            top: checkout.top.clone(),
        })
    }

    /// `None` if it is too large, missing from a partial clone, or not the text, as with git-crypt and LFS.
    pub fn bytes(&self, blob: Oid) -> Option<Vec<u8>> {
        let blob = self.repository.find_blob(blob).ok().filter(|blob| blob.size() as u64 <= files::MAX_NOTE)?;
        (!is_filtered(blob.content())).then(|| blob.content().to_vec())
    }

    /// A file that is not there is empty.
    pub fn text(&self, blob: Option<Oid>) -> Option<String> {
        blob.map_or(Some(String::new()), |blob| Some(Source::new(self.bytes(blob)?).into_text()))
    }

    fn blob_in(commit: &Commit, path: &Path) -> Option<Oid> {
        let entry = commit.tree().ok()?.get_path(path).ok()?;
        (entry.filemode() != LINK_MODE).then(|| entry.id())
    }

    /// From the newest. At a merge it follows the parent that the file came from, as `git log` does.
    fn walk<'a>(&'a self, start: Oid, path: &'a Path) -> impl Iterator<Item = FileCommit> + 'a {
        let mut next = self.repository.find_commit(start).ok();
        let (mut after, mut walked) = (self.blob_at(start, path), 0);
        std::iter::from_fn(move || {
            while let Some(commit) = next.take().filter(|_| walked < MAX_COMMITS) {
                walked += 1;
                next = commit.parents().find(|parent| Self::blob_in(parent, path) == after);
                if next.is_some() {
                    continue;
                }
                next = commit.parent(0).ok();
                let before = next.as_ref().and_then(|parent| Self::blob_in(parent, path));
                if before != after {
                    return Some(FileCommit::new(&commit, before, std::mem::replace(&mut after, before)));
                }
            }
            None
        })
    }

    fn head(&self) -> Option<Oid> {
        self.repository.head().ok()?.target()
    }

    /// The commits that changed a file, the newest first.
    pub fn log(&self, file: &Path, limit: usize) -> Vec<FileCommit> {
        let (Some(head), Ok(path)) = (self.head(), file.strip_prefix(&self.top)) else { return Vec::new() };
        if self.repository.is_path_ignored(path) == Ok(true) && self.blob_at(head, path).is_none() {
            return Vec::new();
        }
        self.walk(head, path).take(limit).collect()
    }

    fn blob_at(&self, commit: Oid, path: &Path) -> Option<Oid> {
        Self::blob_in(&self.repository.find_commit(commit).ok()?, path)
    }

    /// The moves of `HEAD` that changed a file after some time, the oldest first.
    pub fn moves(&self, file: &Path, since: Timestamp) -> Vec<HeadMove> {
        let (Ok(reflog), Ok(path)) = (self.repository.reflog("HEAD"), file.strip_prefix(&self.top)) else {
            return Vec::new();
        };
        let mut moves = Vec::new();
        for entry in reflog.iter().take(MAX_MOVES) {
            let (from, to, second) = (entry.id_old(), entry.id_new(), entry.committer().when().seconds());
            if second < since.as_second() {
                break;
            }
            if self.blob_at(from, path) == self.blob_at(to, path) {
                continue;
            }
            let arrival = match entry.message_bytes().unwrap_or_default() {
                words if words.starts_with(b"pull") || words.starts_with(b"merge") => Arrival::Pull,
                words if words.starts_with(b"commit") => Arrival::Commit,
                _ => Arrival::Checkout,
            };
            // The reflog counts whole seconds. Within one, a commit follows the edits, and any other move precedes them.
            let at =
                Timestamp::new(second, if arrival == Arrival::Commit { 999_999_999 } else { 0 }).unwrap_or_default();
            moves.push(HeadMove { arrival, at, from, to, commits: self.between(path, from, to) });
        }
        moves.reverse();
        moves
    }

    /// The commits that lead from one version to the other or, if none do, the whole way as the work of the last.
    fn between(&self, path: &Path, from: Oid, to: Oid) -> Vec<FileCommit> {
        let (before, after) = (self.blob_at(from, path), self.blob_at(to, path));
        let mut commits = Vec::new();
        if self.repository.graph_descendant_of(to, from) == Ok(true) {
            for commit in self.walk(to, path).take(MAX_IN_MOVE) {
                commits.insert(0, commit);
                if commits[0].before == before {
                    return commits;
                }
            }
        }
        Vec::from_iter(self.repository.find_commit(to).map(|commit| FileCommit::new(&commit, before, after)))
    }

    /// The last commit that `HEAD` shares with a revision, which is where a branch left it.
    pub fn fork_point(&self, revision: &str) -> Result<Oid, git2::Error> {
        let base = self.repository.revparse_single(revision)?.peel_to_commit()?.id();
        // A shallow clone may hold both ends, and nothing that joins them.
        Ok(self.head().and_then(|head| self.repository.merge_base(base, head).ok()).unwrap_or(base))
    }

    /// The markdown files on disk that differ from a commit, or from `HEAD`. Those that git ignores are left out,
    /// and one that was deleted is empty.
    pub fn changed_markdown(&self, since: Option<Oid>) -> Vec<OtherFile> {
        let tree = since.or(self.head()).and_then(|commit| self.repository.find_commit(commit).ok()?.tree().ok());
        let mut options = DiffOptions::new();
        options.pathspec("*.md").pathspec("*.mdc").pathspec("*.mdx").ignore_submodules(true);
        options.include_untracked(true).recurse_untracked_dirs(true);
        let diff = self.repository.diff_tree_to_workdir_with_index(tree.as_ref(), Some(&mut options));
        let Some(diff) = diff.or_log("list the changed markdown") else { return Vec::new() };
        let read = |delta: git2::DiffDelta| {
            let (path, old) = (delta.new_file().path()?, delta.old_file().id());
            let file = Some(self.top.join(path)).filter(|file| !file.is_symlink())?;
            Some(OtherFile {
                name: path.to_str()?.to_owned(),
                before: self.text((!old.is_zero()).then_some(old))?,
                after: Source::new(files::optional(files::read(&file, MAX_OTHER_SIZE)).ok()?.unwrap_or_default())
                    .into_text(),
            })
        };
        diff.deltas().filter_map(read).take(MAX_OTHER_FILES).collect()
    }
}

/// What a filter such as git-crypt or LFS stores is not the text.
pub(super) fn is_filtered(committed: &[u8]) -> bool {
    committed.starts_with(b"\0GITCRYPT") || committed.starts_with(b"version https://git-lfs")
}
