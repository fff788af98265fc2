//! Traces each line of a file to the commit that wrote it, through every parent of a merge, as `git blame` does.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    commits::MAX_COMMITS,
    git::{Commit, Id, Repository},
};
use crate::{sys::error::Result, text::diff};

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
    /// The commit behind each of these lines of a file's present text. One that is not committed is left out.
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
            parents.sort_by_key(|(_, parent)| parent.blob != blob);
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
            let (mut name, mut blob) = (path.to_owned(), self.blob_in(&parent, path)?);
            if blob.is_none()
                && let Some(old) = self.old_name(&parent, commit, path)?
            {
                (blob, name) = (self.blob_in(&parent, &old)?, old);
            }
            versions.extend(blob.map(|blob| (name, Suspect { commit: parent, blob, lines: Vec::new() })));
        }
        Ok(versions)
    }
}
