//! Keeps each waiting change with its branch.
//!
//! A commit that `HEAD` leaves is parked, with the reviewed version of each note that it does not hold as reviewed.
//! After a switch, each note that git replaced takes its reviewed version from the nearest commit that is known, so
//! whatever was committed since is still to review. An uncommitted edit that git carries along goes on waiting.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::Path,
};

use jiff::Timestamp;

use crate::{
    store::{
        Root, RootKind, Store,
        baseline::{Baseline, CheckedOut, Parked, Tracked},
        committed::Committed,
        corpus::{self, Stamp},
        git::{Id, Repository, trees::TreeReader},
        history::{Version, same_content},
    },
    sys::{checkout::Checkout, error::Result, files::Durability, hash::Hash, order::OrderBy, paths::real},
};

/// Stands for a detached `HEAD`, and for a branch whose name is gone.
const DETACHED: &str = "HEAD";
/// Stands for a commit that its branch has moved on from.
const PASSED: &str = "";
/// How many commits are remembered. The end of a branch on which something waits is kept for as long as git has it.
const MAX_PARKED: usize = 50;
/// How many of the branches that were there at the first review are remembered.
const MAX_OLD_TIPS: usize = 1_000;
/// Commits that lie further back than this count as equally far.
const MAX_DISTANCE: usize = 2_000;
/// One of these files of the git folder changes whenever `HEAD` moves.
const HEAD_FILES: [&str; 3] = ["HEAD", "logs/HEAD", "reftable/tables.list"];

impl Store {
    /// Brings a baseline to the branch that is checked out. If git cannot say, it stays as it is.
    pub(in crate::store) fn follow_branch(&self, root: &Root, baseline: &mut Baseline, is_first: bool) {
        let Some(git_dir) = Checkout::around(&root.dir).git_dir else { return };
        // A rebase detaches `HEAD` for a while, but the work is still its branch's.
        let is_rebasing = || ["rebase-merge", "rebase-apply"].iter().any(|name| git_dir.join(name).exists());
        let stamps = HEAD_FILES.map(|name| git_dir.join(name).metadata().ok().map(|metadata| Stamp::of(&metadata)));
        let is_unmoved = baseline.checked_out.as_ref().is_some_and(|known| known.stamps == stamps);
        if is_unmoved || root.kind == RootKind::Trunk && self.discovers || is_rebasing() {
            return;
        }
        let mut follow = || {
            let Some(git) = &Repository::around(&root.dir)? else { return Ok(()) };
            let (branch, head) = (git.branch()?.unwrap_or(DETACHED.into()), git.head()?);
            let mut follower =
                Follower { store: self, root, git, baseline: baseline.clone(), at: None, last_read: Cell::default() };
            follower.follow(&branch, head, is_first)?;
            let checked_out = Some(CheckedOut { branch, head: head.map(|id| id.to_string()), stamps });
            *baseline = Baseline { checked_out, is_unsaved: true, ..follower.baseline };
            Ok(())
        };
        self.or_notify_unchecked(root, follow());
    }
}

/// A commit from which notes can take their reviewed versions.
struct Start {
    commit: Id,
    /// The known commit. It may be a later one, which says nothing of the notes that changed between the two.
    known: Id,
    /// The notes that `known` does not hold as reviewed.
    reviewed: BTreeMap<String, Option<Version>>,
}

/// Moves a copy of a baseline from commit to commit.
struct Follower<'a> {
    store: &'a Store,
    root: &'a Root,
    git: &'a Repository,
    baseline: Baseline,
    /// The commit that the baseline belongs to.
    at: Option<Id>,
    last_read: Cell<Option<Committed<'a>>>,
}

impl Follower<'_> {
    fn follow(&mut self, branch: &str, head: Option<Id>, is_first: bool) -> Result<()> {
        let Some(left) = self.baseline.checked_out.clone() else { return self.begin(head, is_first) };
        self.at = left.head.map(|id| self.git.resolve(&id)).transpose()?.flatten();
        if left.branch == branch && (branch != DETACHED || self.at == head) {
            self.advance(head)?;
        } else {
            // What was committed to the old branch since it was last seen waits there.
            let tip = if left.branch == DETACHED { None } else { self.git.resolve(&left.branch)? };
            self.advance(tip)?;
            self.park(&left.branch)?;
            if let Some(head) = head {
                self.arrive(branch, head)?;
            }
        }
        self.tidy()
    }

    /// Records which history is older than the review. A baseline that is not new may be from any branch.
    fn begin(&mut self, head: Option<Id>, is_first: bool) -> Result<()> {
        let tips: Vec<_> = head.into_iter().chain(self.git.branch_tips()?).take(MAX_OLD_TIPS).collect();
        let old =
            if is_first { tips.iter().copied().collect() } else { self.before(&tips, self.baseline.reviewed_at)? };
        self.baseline.old_tips = old.iter().map(Id::to_string).collect();
        // A change that waits belongs to each branch that holds the text which was last seen.
        let waiting = self.waiting();
        for tip in tips.into_iter().filter(|tip| Some(*tip) != head) {
            let mut reviewed = BTreeMap::new();
            for (path, text) in self.texts(tip, waiting.clone())? {
                let note = self.baseline.notes.get(&path).copied().unwrap_or_default();
                if text.ok().is_none_or(|text| text.map(Hash::of) == note.seen.map(|seen| seen.sha256)) {
                    reviewed.insert(path, note.reviewed);
                }
            }
            if !reviewed.is_empty() {
                self.baseline.parked.push(Parked { branch: DETACHED.into(), tip: tip.to_string(), reviewed });
            }
        }
        head.map_or(Ok(()), |head| self.settle(head, self.baseline.notes.keys().cloned().collect()))
    }

    /// Where each of these branches stood before some time.
    fn before(&self, tips: &[Id], time: Timestamp) -> Result<BTreeSet<Id>> {
        let (mut found, mut visited) = (BTreeSet::new(), HashSet::new());
        for tip in tips {
            let mut next = Some(*tip);
            while let Some(id) = next.take().filter(|id| visited.insert(*id)) {
                let commit = self.git.commit(id)?;
                if commit.at.as_second() < time.as_second() {
                    found.insert(id);
                } else {
                    next = commit.parents.first().copied();
                }
            }
        }
        Ok(found)
    }

    /// Follows a branch to another commit. No reviewed version changes.
    fn advance(&mut self, to: Option<Id>) -> Result<()> {
        let Some(to) = to.filter(|to| Some(*to) != self.at) else { return Ok(()) };
        let changed = self.differing(self.at, to)?;
        if !changed.is_empty() {
            self.park(PASSED)?;
        }
        self.settle(to, changed)
    }

    /// Makes `commit` the baseline's own, and records which of these notes it does not hold as reviewed.
    fn settle(&mut self, commit: Id, paths: BTreeSet<String>) -> Result<()> {
        for (path, text) in self.texts(commit, paths)? {
            let committed = text.ok().map(|text| text.map(Hash::of));
            if committed == Some(self.reviewed(&path).map(|version| version.sha256)) {
                self.baseline.unreviewed_in_head.remove(&path);
            } else {
                self.baseline.unreviewed_in_head.insert(path, committed.flatten());
            }
        }
        self.at = Some(commit);
        Ok(())
    }

    fn park(&mut self, branch: &str) -> Result<()> {
        let Some(commit) = self.at else { return Ok(()) };
        let mut paths: BTreeSet<_> = self.baseline.unreviewed_in_head.keys().cloned().collect();
        for (path, text) in self.texts(commit, self.waiting())? {
            let reviewed = self.reviewed(&path).map(|version| version.sha256);
            // A file that git does not track is the same on every branch, and so is its change.
            if text.ok().is_none_or(|text| text.is_some_and(|text| Some(Hash::of(text)) != reviewed)) {
                paths.insert(path);
            }
        }
        let reviewed = paths.into_iter().map(|path| (path.clone(), self.reviewed(&path))).collect();
        let (tip, parked) = (commit.to_string(), &mut self.baseline.parked);
        parked.retain(|other| other.tip != tip || ![PASSED, branch].contains(&other.branch.as_str()));
        parked.insert(0, Parked { branch: branch.into(), tip, reviewed });
        Ok(())
    }

    /// Gives the notes their reviewed versions on another branch. One that no start speaks for keeps its own.
    fn arrive(&mut self, branch: &str, head: Id) -> Result<()> {
        let mut changed = self.differing(self.at, head)?;
        changed.extend(self.baseline.unreviewed_in_head.keys().cloned());
        // `None` is every note.
        let mut undecided: Option<BTreeSet<String>> = None;
        // Without the commit that was left, what waits could not be parked, and must stay.
        let starts = if self.at.is_some() { self.starts(branch, head)? } else { Vec::new() };
        for start in starts {
            let mut unknown = self.differing(Some(start.commit), start.known)?;
            let is_open = |path: &String| undecided.as_ref().is_none_or(|paths| paths.contains(path));
            unknown.retain(is_open);
            let mut paths = self.differing(self.at, start.commit)?;
            paths.extend(self.baseline.unreviewed_in_head.keys().chain(start.reviewed.keys()).cloned());
            paths.retain(|path| is_open(path) && !unknown.contains(path));
            for (path, text) in self.texts(start.commit, paths)? {
                let version = match start.reviewed.get(&path) {
                    Some(version) => Ok(*version),
                    None => text.and_then(|text| text.map(|text| self.version_of(&text)).transpose()),
                };
                if let Some(version) = self.store.or_notify_unchecked(self.root, version) {
                    let note = self.baseline.notes.entry(path.clone()).or_default();
                    // Whether it was a link on this branch is not known, but a link that is gone here is still missed.
                    let links = note.links.filter(|_| note.is_other_name && !self.root.dir.join(&path).exists());
                    *note = Tracked { reviewed: version, links, stamp: None, ..*note };
                }
                changed.insert(path);
            }
            if undecided.insert(unknown).is_empty() {
                break;
            }
        }
        for parked in self.baseline.parked.iter_mut().filter(|parked| parked.branch == branch && branch != DETACHED) {
            parked.branch = PASSED.into();
        }
        self.settle(head, changed)
    }

    /// Where the history of `head` meets each commit that is known, the nearest first.
    fn starts(&self, branch: &str, head: Id) -> Result<Vec<Start>> {
        let (mut starts, mut own) = (Vec::new(), None);
        for parked in &self.baseline.parked {
            let Some(known) = self.git.resolve(&parked.tip)? else { continue };
            let start = |commit| Start { commit, known, reviewed: parked.reviewed.clone() };
            if parked.branch == branch && branch != DETACHED {
                own = Some(start(known));
            }
            starts.extend(self.git.merge_base(head, &[known])?.map(start));
        }
        if let Some(own) = own.take_if(|own| own.known == head || !own.reviewed.is_empty()) {
            return Ok(vec![own]);
        }
        starts.order_by_key(|start| start.commit != start.known);
        let is_there = |id: &Id| self.git.commit(*id).is_ok();
        let old_tips: Vec<_> = self.baseline.old_tips.iter().filter_map(|id| Id::parse(id)).filter(is_there).collect();
        let old = self.git.merge_base(head, &old_tips)?;
        starts.extend(old.map(|commit| Start { commit, known: commit, reviewed: BTreeMap::new() }));
        let mut distances = HashMap::new();
        for commit in starts.iter().map(|start| start.commit).collect::<HashSet<_>>() {
            distances.insert(commit, self.git.commits(Some(head), Some(commit), MAX_DISTANCE)?.len());
        }
        starts.order_by_key(|start| distances.get(&start.commit).copied());
        // A branch keeps its own review, unless nothing waited there and it was moved up to later work that is known.
        if let Some(own) = own {
            let later = starts.first().map(|start| start.commit).filter(|nearest| *nearest != own.known);
            if self.git.merge_base(own.known, later.as_slice())? != Some(own.known) {
                return Ok(vec![own]);
            }
        }
        Ok(starts)
    }

    /// Forgets the names that are gone, and the oldest commits.
    fn tidy(&mut self) -> Result<()> {
        let mut kept = Vec::new();
        for mut parked in std::mem::take(&mut self.baseline.parked) {
            if ![PASSED, DETACHED].contains(&parked.branch.as_str()) && self.git.resolve(&parked.branch)?.is_none() {
                parked.branch = DETACHED.into();
            }
            let waits = parked.branch != PASSED && !parked.reviewed.is_empty();
            if kept.len() < MAX_PARKED || waits && self.git.has_commit(&parked.tip)? {
                kept.push(parked);
            }
        }
        self.baseline.parked = kept;
        Ok(())
    }

    fn reviewed(&self, path: &str) -> Option<Version> {
        self.baseline.notes.get(path)?.reviewed
    }

    fn waiting(&self) -> BTreeSet<String> {
        let waiting = self.baseline.notes.iter().filter(|(_, note)| !same_content(note.reviewed, note.seen));
        let in_repository = |path: &String| real(&self.root.dir.join(path)).starts_with(&self.git.top);
        waiting.map(|(path, _)| path.clone()).filter(in_repository).collect()
    }

    fn version_of(&self, text: &[u8]) -> Result<Version> {
        Ok(Version { sha256: self.store.objects.put(text, Durability::Synced)?, mode: 0o644, link: false })
    }

    /// What a commit holds of each of these notes.
    fn texts(&self, commit: Id, paths: BTreeSet<String>) -> Result<Vec<(String, CommittedText)>> {
        // Most moves change no note, and git's index need not be read.
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let last = self.last_read.take();
        let committed = last.map_or_else(|| Committed::at(self.git, commit), |last| last.moved_to(commit))?;
        let texts = paths.into_iter().map(|path| (path.clone(), committed.text(&self.root.dir.join(path)))).collect();
        self.last_read.set(Some(committed));
        Ok(texts)
    }

    /// The root's notes that differ between two commits.
    fn differing(&self, from: Option<Id>, to: Id) -> Result<BTreeSet<String>> {
        let Self { root, git, baseline, .. } = self;
        let from = from.map(|id| git.commit(id)).transpose()?.map(|commit| commit.tree);
        let mut paths = BTreeSet::new();
        for change in TreeReader::new(git).changes(from, Some(git.commit(to)?.tree))? {
            let file = git.top.join(&change.path);
            let own = file.strip_prefix(&root.dir).ok().and_then(Path::to_str);
            let is_note = |path: &&str| baseline.notes.contains_key(*path) || corpus::exclusion(root, path).is_none();
            paths.extend(own.filter(is_note).map(str::to_owned));
            paths.extend(root.link_targets.get(&file).cloned());
        }
        Ok(paths)
    }
}

/// `None` is a file that the commit lacks.
type CommittedText = Result<Option<Vec<u8>>>;
