//! Keeps each waiting change with its branch.
//!
//! When a checkout changes branch, the files that git replaced take the new branch's version as reviewed, and what
//! waited on the old branch is parked until that is checked out again. An uncommitted edit that git carries along
//! goes on waiting.

use std::{collections::BTreeMap, path::Path};

use crate::{
    store::{
        Root, RootKind, Store,
        baseline::{Baseline, CheckedOut, Parked},
        commits::MAX_MOVES,
        committed::Committed,
        corpus::{self, Stamp},
        git::{Id, Repository, trees::TreeReader},
        history::{Version, same_content},
    },
    sys::{checkout::Checkout, error::Result, files, files::Durability, paths::real},
};

/// Stands for the branch of a detached `HEAD`.
const DETACHED: &str = "HEAD";
/// How many branches are remembered. One on which something waits is never dropped.
const MAX_PARKED: usize = 50;
/// One of these files of the git folder changes whenever `HEAD` moves.
const HEAD_FILES: [&str; 3] = ["HEAD", "logs/HEAD", "reftable/tables.list"];

impl Store {
    /// Brings a baseline to the branch that is checked out. If git cannot say, it stays as it is.
    pub(in crate::store) fn follow_branch(&self, root: &Root, baseline: &mut Baseline) {
        let Some(git_dir) = Checkout::around(&root.dir).git_dir else { return };
        // A rebase detaches `HEAD` for a while, but the work is still its branch's.
        let is_rebasing = || ["rebase-merge", "rebase-apply"].iter().any(|name| git_dir.join(name).exists());
        let stamps = HEAD_FILES.map(|name| git_dir.join(name).metadata().ok().map(|metadata| Stamp::of(&metadata)));
        let is_unmoved = baseline.checked_out.as_ref().is_some_and(|known| known.stamps == stamps);
        if is_unmoved || root.kind == RootKind::Trunk && self.discovers || is_rebasing() {
            return;
        }
        let mut follow = || {
            let Some(git) = Repository::around(&root.dir)? else { return Ok(()) };
            let (branch, head) = (git.branch()?.unwrap_or(DETACHED.into()), git.head()?);
            let now = CheckedOut { branch, head: head.map(|id| id.to_string()), stamps };
            if let Some(left) = baseline.checked_out.clone().filter(|left| left.branch != now.branch) {
                let mut switched = baseline.clone();
                self.switch_branch(root, &mut switched, git, &left, &now.branch)?;
                *baseline = switched;
            }
            (baseline.checked_out, baseline.is_unsaved) = (Some(now), true);
            Ok(())
        };
        self.or_unchecked(root, follow());
    }

    fn switch_branch(
        &self,
        root: &Root,
        baseline: &mut Baseline,
        git: Repository,
        left: &CheckedOut,
        branch: &str,
    ) -> Result<()> {
        let last_seen = left.head.as_deref().and_then(|id| known_commit(&git, id));
        let tip = if left.branch == DETACHED { None } else { git.resolve(&left.branch)? };
        let returned = baseline.parked.extract_if(.., |parked| parked.branch == branch).next();
        if let Some(tip) = tip {
            park(root, baseline, &git, &left.branch, last_seen, tip)?;
        }
        // What was committed to the branch since we left it, or else since it was checked out, is still to review.
        let start = match returned.as_ref().and_then(|parked| known_commit(&git, &parked.tip)) {
            Some(tip) => Some(tip),
            None if tip.is_some() => arrival(&git, branch)?.or(git.head()?),
            // Without an arrival, the old branch was only renamed.
            None => arrival(&git, branch)?,
        };
        if let Some(start) = start {
            let replaced = differing_notes(root, baseline, &git, tip.or(last_seen), start)?;
            let committed = Committed::at(git, start)?;
            for path in replaced {
                let version = self.committed_version(&committed, &root.dir.join(&path))?;
                baseline.notes.entry(path).or_default().start_from(version);
            }
        }
        for (path, version) in returned.into_iter().flat_map(|parked| parked.reviewed) {
            baseline.notes.entry(path).or_default().start_from(version);
        }
        Ok(())
    }

    fn committed_version(&self, committed: &Committed, file: &Path) -> Result<Option<Version>> {
        if !committed.has(file)? {
            return Ok(None);
        }
        let Some(bytes) = committed.version_before_edit(file)?.or_else(|| files::read(file, files::MAX_FILE).ok())
        else {
            return Ok(None);
        };
        Ok(Some(Version { sha256: self.objects.put(&bytes, Durability::Synced)?, mode: 0o644, link: false }))
    }
}

fn known_commit(git: &Repository, id: &str) -> Option<Id> {
    Id::parse(id).filter(|id| git.commit(*id).is_ok())
}

/// Where a branch stood when it was last checked out.
fn arrival(git: &Repository, branch: &str) -> Result<Option<Id>> {
    let name = branch.strip_prefix("refs/heads/").unwrap_or(branch);
    let leads_here = |message: &str| {
        let is_checkout = message.starts_with("checkout: moving from ");
        is_checkout && (branch == DETACHED || message.ends_with(&format!(" to {name}")))
            || message.ends_with(&format!("returning to {branch}"))
    };
    Ok(git.head_log(MAX_MOVES)?.iter().find(|entry| leads_here(&entry.message)).map(|entry| entry.to))
}

/// Remembers the reviewed version of each committed note that waits, or that a commit has changed unseen.
fn park(
    root: &Root,
    baseline: &mut Baseline,
    git: &Repository,
    branch: &str,
    last_seen: Option<Id>,
    tip: Id,
) -> Result<()> {
    let mut paths = differing_notes(root, baseline, git, last_seen, tip)?;
    let trees = [last_seen.unwrap_or(tip), tip].map(|id| git.commit(id).map(|commit| commit.tree));
    for (path, _) in baseline.notes.iter().filter(|(_, note)| !same_content(note.reviewed, note.seen)) {
        let file = real(&root.dir.join(path));
        let Ok(within) = file.strip_prefix(&git.top) else { continue };
        // A file that git does not track is the same on every branch, and so is its change.
        for tree in trees.clone() {
            paths.extend(git.entry(tree?, within)?.map(|_| path.clone()));
        }
    }
    let reviewed = |path: String| {
        let version = baseline.notes.get(&path).and_then(|note| note.reviewed);
        (path, version)
    };
    let reviewed: BTreeMap<_, _> = paths.into_iter().map(reviewed).collect();
    baseline.parked.insert(0, Parked { branch: branch.into(), tip: tip.to_string(), reviewed });
    let mut position = 0;
    baseline.parked.retain(|parked| {
        position += 1;
        (position <= MAX_PARKED || !parked.reviewed.is_empty()) && !matches!(git.resolve(&parked.branch), Ok(None))
    });
    Ok(())
}

/// The root's notes that differ between two commits.
fn differing_notes(
    root: &Root,
    baseline: &Baseline,
    git: &Repository,
    from: Option<Id>,
    to: Id,
) -> Result<Vec<String>> {
    let from = from.map(|id| git.commit(id)).transpose()?.map(|commit| commit.tree);
    let mut paths = Vec::new();
    for change in TreeReader::new(git).changes(from, Some(git.commit(to)?.tree))? {
        let file = git.top.join(&change.path);
        let own = file.strip_prefix(&root.dir).ok().and_then(Path::to_str);
        let is_note = |path: &&str| baseline.notes.contains_key(*path) || corpus::exclusion(root, path).is_none();
        paths.extend(own.filter(is_note).map(str::to_owned));
        paths.extend(root.link_targets.iter().filter(|(target, _)| *target == file).map(|(_, path)| path.clone()));
    }
    Ok(paths)
}
