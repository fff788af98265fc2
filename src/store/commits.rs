//! Reads what git knows of a file: the commits that changed it, how they reached this checkout, and who wrote each line.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::git::{
    Commit, Entry, EntryKind, Id, Repository,
    trees::{TreeReader, deletions_and_renames},
};
use crate::{
    sys::{error::Result, log::OrLog, order::OrderBy},
    text::{diff, note::is_markdown_or_rule},
};

/// How far back history is followed, in commits and in moves of `HEAD`.
pub(super) const MAX_COMMITS: usize = 20_000;
const MAX_MOVES: usize = 200;
/// One move of `HEAD` is told commit by commit if so few explain it.
const MAX_IN_MOVE: usize = 30;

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
    pub commit: Commit,
    /// Blobs. `None` is a file that is not there.
    pub before: Option<Id>,
    pub after: Option<Id>,
}

/// The commits that changed a file, the newest first.
#[derive(Debug, Default)]
pub struct FileLog {
    pub commits: Vec<FileCommit>,
    /// The file is older than the last of them: a limit was reached, or the clone lacks the rest.
    pub is_cut: bool,
}

/// A move of `HEAD` that changed a file.
#[derive(Debug)]
pub struct HeadMove {
    pub arrival: Arrival,
    pub at: Timestamp,
    /// `None` before the first commit.
    pub from: Option<Id>,
    pub to: Id,
    /// The oldest first.
    pub commits: Vec<FileCommit>,
}

impl Repository {
    pub(super) fn blob_in(&self, commit: &Commit, path: &Path) -> Result<Option<Id>> {
        Ok(self.entry(commit.tree, path)?.and_then(Entry::file))
    }

    fn blob_at(&self, commit: Option<Id>, path: &Path) -> Result<Option<Id>> {
        commit.map_or(Ok(None), |id| self.blob_in(&self.commit(id)?, path))
    }

    /// Follows a file back from `HEAD`, through renames.
    pub fn log(&self, file: &Path, limit: usize) -> Result<FileLog> {
        let (Some(head), Ok(path)) = (self.head()?, file.strip_prefix(&self.top)) else {
            return Ok(FileLog::default());
        };
        Ok(self.walk(head, path, |commits| commits.len() < limit))
    }

    fn walk(&self, start: Id, path: &Path, wants_more: impl Fn(&[FileCommit]) -> bool) -> FileLog {
        let mut commits = Vec::new();
        let is_whole = self.add_commits(start, path.to_owned(), &mut commits, wants_more).or_log("follow a file");
        FileLog { commits, is_cut: is_whole != Some(true) }
    }

    /// At a merge it follows the parent that the file came from, as `git log` does. Says whether it reached the start.
    fn add_commits(
        &self,
        start: Id,
        mut path: PathBuf,
        commits: &mut Vec<FileCommit>,
        wants_more: impl Fn(&[FileCommit]) -> bool,
    ) -> Result<bool> {
        let mut commit = self.commit(start)?;
        let mut after = self.blob_in(&commit, &path)?;
        for _ in 0..MAX_COMMITS {
            let mut parents = Vec::new();
            for id in &commit.parents {
                let parent = self.commit(*id)?;
                let blob = self.blob_in(&parent, &path)?;
                parents.push((blob, parent));
                if blob == after {
                    break;
                }
            }
            let followed = parents.iter().position(|(blob, _)| *blob == after).unwrap_or(0);
            let (mut before, parent) = parents.into_iter().nth(followed).map_or((None, None), |(a, b)| (a, Some(b)));
            if before != after {
                if let (None, Some(parent)) = (before, &parent) {
                    (before, path) = self.renamed_from(parent, &commit, &path)?;
                }
                commits.push(FileCommit { commit: commit.clone(), before, after });
                if !wants_more(commits) {
                    return Ok(before.is_none() && !self.ends_at(commit.id));
                }
            }
            let Some(parent) = parent else { return Ok(after.is_none() || !self.ends_at(commit.id)) };
            (commit, after) = (parent, before);
        }
        Ok(after.is_none())
    }

    /// The blob and name of the file that a commit renamed to `path`, or else none and `path`. It may have left a link
    /// in the old place.
    fn renamed_from(&self, parent: &Commit, commit: &Commit, path: &Path) -> Result<(Option<Id>, PathBuf)> {
        let mut changes = TreeReader::new(self).changes(Some(parent.tree), Some(commit.tree))?;
        for side in changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]) {
            side.take_if(|entry| entry.kind != EntryKind::File);
        }
        changes.retain(|change| change.after.is_none() || Path::new(&change.path) == path);
        let read =
            |name: &str, id| self.text_blob(id).ok().filter(|_| is_markdown_or_rule(name) || !name.contains('/'));
        let renamed = deletions_and_renames(&changes, &read).into_iter().filter(|(_, became)| became.is_some());
        let is_same = |old: &str| self.blob_in(parent, old.as_ref()).ok() == self.blob_in(commit, path).ok();
        let Some((old, _)) = renamed.max_by_key(|(old, _)| is_same(old)) else { return Ok((None, path.to_owned())) };
        Ok((self.blob_in(parent, old.as_ref())?, old.into()))
    }

    /// The moves of `HEAD` that changed a file after some time, the oldest first. Before it took the place of a link,
    /// they are those of the link's target. A sync's own moves are left out.
    pub fn moves(&self, file: &Path, since: Timestamp) -> Result<Vec<HeadMove>> {
        let Ok(mut path) = file.strip_prefix(&self.top).map(Path::to_owned) else { return Ok(Vec::new()) };
        let mut moves = Vec::new();
        for entry in self.head_log(MAX_MOVES)?.iter().take_while(|entry| entry.second >= since.as_second()) {
            let (from, to) = (entry.from, entry.to);
            // The reflog outlives the commits that it names.
            let (Ok(before), Ok(after)) = (self.blob_at(from, &path), self.blob_at(Some(to), &path)) else { continue };
            if before == after || super::remote::is_move_of_a_sync(&entry.message) {
                continue;
            }
            let arrival = match &entry.message {
                words if words.starts_with("pull") || words.starts_with("merge") => Arrival::Pull,
                words if words.starts_with("commit") => Arrival::Commit,
                _ => Arrival::Checkout,
            };
            // The reflog counts whole seconds. Within one, a commit follows the edits, and any other move precedes them.
            let nanoseconds = if arrival == Arrival::Commit { 999_999_999 } else { 0 };
            let at = Timestamp::new(entry.second, nanoseconds).unwrap_or_default();
            let whole = FileCommit { commit: self.commit(to)?, before, after };
            let mut commits = self.steps_of(whole, from, &path);
            if let Some((target, before)) = from.filter(|_| before.is_none()).and_then(|it| self.linked_blob(it, &path))
            {
                commits = self.with_steps_of_target(commits, from, &target, before);
                path = target;
            }
            moves.push(HeadMove { arrival, at, from, to, commits });
        }
        moves.reverse();
        Ok(moves)
    }

    /// The file that a link leads to in a commit.
    fn linked_blob(&self, commit: Id, link: &Path) -> Option<(PathBuf, Id)> {
        let (target, entry) = self.follow(self.commit(commit).ok()?.tree, link).ok()??;
        Some((target, entry.file()?))
    }

    /// Starts the commits of a file that took the place of a link from `start`, the text of the link's target.
    fn with_steps_of_target(
        &self,
        mut own: Vec<FileCommit>,
        from: Option<Id>,
        target: &Path,
        start: Id,
    ) -> Vec<FileCommit> {
        let Some(first) = own.first_mut() else { return own };
        let parent = first.commit.parents.first().and_then(|parent| self.commit(*parent).ok());
        let edited = parent.and_then(|commit| {
            let after = self.blob_in(&commit, target).ok()?.filter(|after| *after != start)?;
            Some(FileCommit { commit, before: Some(start), after: Some(after) })
        });
        first.before = edited.as_ref().map_or(Some(start), |edited| edited.after);
        edited.into_iter().flat_map(|whole| self.steps_of(whole, from, target)).chain(own).collect()
    }

    /// The commits that lead from one version to the other or, if none do, the whole way as the work of the last.
    fn steps_of(&self, whole: FileCommit, from: Option<Id>, path: &Path) -> Vec<FileCommit> {
        let is_back = |commits: &[FileCommit]| commits.last().is_some_and(|last| last.before == whole.before);
        let follows = |from| {
            whole.commit.parents == [from]
                || self.merge_base(from, &[whole.commit.id]).is_ok_and(|base| base == Some(from))
        };
        if from.is_some_and(follows) {
            let log = self.walk(whole.commit.id, path, |commits| commits.len() < MAX_IN_MOVE && !is_back(commits));
            if is_back(&log.commits) {
                return log.commits.into_iter().rev().collect();
            }
        }
        vec![whole]
    }

    /// The last commit that `HEAD` shares with a revision, which is where a branch left it. `None` if there is no
    /// such revision.
    pub fn fork_point(&self, revision: &str) -> Result<Option<Id>> {
        let Some(base) = self.resolve(revision)? else { return Ok(None) };
        let Some(head) = self.head()? else { return Ok(Some(base)) };
        // A shallow clone may hold both ends, and nothing that joins them.
        Ok(self.merge_base(base, &[head])?.or(Some(base)))
    }
}

/// A line's position in the present text, and in the version that is being looked at.
type Line = (usize, usize);

/// A version of the file that some lines have been traced back to.
struct Suspect {
    commit: Commit,
    blob: Id,
    lines: Vec<Line>,
}

/// Takes out the lines of `newer` that `older` has too, with their positions there.
fn take_unchanged(lines: &mut Vec<Line>, older: &str, newer: &str) -> Vec<Line> {
    let [older, newer] = [older, newer].map(|text| text.lines().collect::<Vec<_>>());
    let mut positions: Vec<_> = (0..older.len()).map(Some).collect();
    for (from, to) in diff::changed_runs(&older, &newer).into_iter().rev() {
        positions.splice(from, to.map(|_| None));
    }
    let mut unchanged = Vec::new();
    lines.retain(|&(present, here)| {
        let there = positions.get(here).copied().flatten();
        unchanged.extend(there.map(|there| (present, there)));
        there.is_none()
    });
    unchanged
}

impl Repository {
    /// The commit behind each of these lines of a file's present text, traced through every parent of a merge as
    /// `git blame` does. One that is not committed is left out.
    pub fn origins(&self, file: &Path, text: &str, lines: &[usize]) -> Result<BTreeMap<usize, Commit>> {
        let mut origins = BTreeMap::new();
        let (Some(head), Ok(path)) = (self.head()?, file.strip_prefix(&self.top)) else { return Ok(origins) };
        let commit = self.commit(head)?;
        let Some(blob) = self.blob_in(&commit, path)? else { return Ok(origins) };
        let mut lines = lines.iter().map(|at| (*at, *at)).collect();
        let lines = take_unchanged(&mut lines, &self.text(Some(blob))?, text);
        // The newest is taken first, so that lines which parted at a merge go on together from the fork.
        let mut suspects = BTreeMap::from([((commit.at, head, path.to_owned()), Suspect { commit, blob, lines })]);
        for _ in 0..MAX_COMMITS {
            let Some(((.., path), Suspect { commit, blob, mut lines })) = suspects.pop_last() else { break };
            let mut parents = self.versions_before(&commit, &path)?;
            parents.order_by_key(|(_, parent)| parent.blob != blob);
            for (path, parent) in parents {
                let passed = if parent.blob == blob || lines.is_empty() {
                    std::mem::take(&mut lines)
                } else {
                    take_unchanged(&mut lines, &self.text(Some(parent.blob))?, &self.text(Some(blob))?)
                };
                if !passed.is_empty() {
                    suspects.entry((parent.commit.at, parent.commit.id, path)).or_insert(parent).lines.extend(passed);
                }
            }
            origins.extend(lines.into_iter().map(|(present, _)| (present, commit.clone())));
        }
        Ok(origins)
    }

    /// The file in each parent that has it, with its name there.
    fn versions_before(&self, commit: &Commit, path: &Path) -> Result<Vec<(PathBuf, Suspect)>> {
        let mut versions = Vec::new();
        for id in &commit.parents {
            let parent = self.commit(*id)?;
            let (blob, name) = match self.blob_in(&parent, path)? {
                None => self.renamed_from(&parent, commit, path)?,
                blob => (blob, path.to_owned()),
            };
            versions.extend(blob.map(|blob| (name, Suspect { commit: parent, blob, lines: Vec::new() })));
        }
        Ok(versions)
    }
}
