//! The trunk's git remote. Talking to it goes through the person's own `git`, which has their credentials.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::Path,
    time::Duration,
};

use git2::{Index, IndexEntry, IndexTime, ObjectType, Oid, Repository, Sort, Tree, TreeWalkMode, TreeWalkResult};
use serde::{Deserialize, Serialize};

use super::{
    GitHistory, Store,
    git::author,
    git_program,
    git_program::GitTarget,
    history::{Operation, OperationId, OperationKind, RecordStep},
};
use crate::{
    checks::secrets::{Outgoing, mask},
    sys::{
        error::{Code, Error, Result},
        order::OrderBy,
        state::{Kind, Lock, StateFile, Stored},
    },
};

const TIMEOUT: Duration = Duration::from_secs(120);
pub(super) const MERGE_MESSAGE: &str = "Merge another machine's notes\n";
/// The reflog's words for taking the remote's last commit as it is.
const FAST_FORWARD: &str = "brain sync";
/// Its words for the commits that part private files from the rest. `writers` knows this machine's by their start.
pub(super) const SET_APART: &str = "commit: brain sync, without private notes";

/// Whether a line of the reflog is a sync's. Such a move changes no file: it records what operations have done.
pub(super) fn is_move_of_a_sync(message: &str) -> bool {
    [FAST_FORWARD, SET_APART].contains(&message.trim_end()) || message.trim_end().ends_with(MERGE_MESSAGE.trim_end())
}

#[derive(Clone, Copy)]
pub enum Commits<'a> {
    All,
    /// Those that this remote lacks, up to the one with this id.
    Unpushed(&'a Remote, &'a str),
}

#[derive(Debug, Clone)]
pub struct Remote {
    pub name: String,
    pub branch: String,
    /// With any password masked.
    pub url: String,
}

/// A file that the remote changed since the merge base.
pub struct Incoming {
    pub path: String,
    pub base: Option<Vec<u8>>,
    pub ours: Option<Vec<u8>>,
    pub theirs: Option<Vec<u8>>,
}

/// A sync that was undone here. Git takes its changes for merged, and would push their absence as this machine's edit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UndoneSync {
    operation: OperationId,
    merge_base: Option<String>,
}

/// By trunk: the oldest sync that is undone. The next one merges from its base again, and deletes this.
pub const UNDONE_SYNCS: Stored<UndoneSync> = Stored::new(Kind::UndoneSync);

/// What the remote has that we lack.
pub struct Divergence {
    pub base: Option<Oid>,
    /// Our last commit and theirs. `None` if we have all of their changes.
    pub tips: Option<(Oid, Oid)>,
    pub files: Vec<Incoming>,
}

impl Remote {
    pub(super) fn tip(&self, repository: &Repository) -> Option<Oid> {
        repository.refname_to_id(&format!("refs/remotes/{}/{}", self.name, self.branch)).ok()
    }
}

impl Store {
    pub(super) fn repository(&self) -> Result<Repository> {
        Ok(Repository::open(&self.trunk().dir)?)
    }

    pub fn remote(&self) -> Result<Remote> {
        let history = self.git_history();
        if history != GitHistory::On {
            return Err(Error::new(Code::Declined, "the trunk has no git history of brain's", history.explanation()));
        }
        let repository = self.repository()?;
        let head = repository.find_reference("HEAD")?;
        let target = head.symbolic_target_bytes().and_then(|target| std::str::from_utf8(target).ok());
        let Some(branch) = target.and_then(|target| target.strip_prefix("refs/heads/")) else {
            return Err(Error::new(Code::Declined, "the trunk is on no git branch", "Check one out, then try again."));
        };
        let (config, remotes) = (repository.config()?, repository.remotes()?);
        let mut names: Vec<_> = remotes.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        names.order_by_key(|name| name != "origin");
        let Some(name) = config.get_string(&format!("branch.{branch}.remote")).ok().or(names.into_iter().next()) else {
            let hint = "Give it a private one with `brain sync setup URL`.";
            return Err(Error::new(Code::Config, "the trunk has no git remote", hint));
        };
        let url = mask(&config.get_string(&format!("remote.{name}.url")).unwrap_or_default());
        Ok(Remote { name, branch: branch.to_owned(), url })
    }

    fn run_git(&self, args: &[&str]) -> Result<()> {
        let finished = git_program::run(GitTarget::Checkout(&self.trunk().dir), args, TIMEOUT)?;
        if finished.succeeded {
            return Ok(());
        }
        if finished.stderr.contains("[rejected]") {
            return Err(Error::new(Code::Stale, "the remote has commits that this machine lacks", "Run `brain sync`."));
        }
        let message = format!("git {} failed: {}", args[0], git_program::complaint(&finished, 400));
        Err(Error::new(Code::Git, message, "Check the remote and your login by running it yourself in the trunk."))
    }

    pub fn fetch(&self, remote: &Remote) -> Result<()> {
        self.run_git(&["fetch", "--quiet", "--prune", "--", &remote.name])
    }

    /// Pushes exactly the commit that was checked, even if the branch has moved on since.
    pub fn push(&self, remote: &Remote, commit: &Outgoing<String>) -> Result<()> {
        let refspec = format!("{}:refs/heads/{}", **commit, remote.branch);
        self.run_git(&["push", "--quiet", "--no-follow-tags", "--", &remote.name, &refspec])
    }

    pub fn head(&self) -> Result<String> {
        Ok(self.repository()?.head()?.peel_to_commit()?.id().to_string())
    }

    /// Puts bytes in the trunk's git objects, and returns their id there.
    pub fn keep_blob(&self, bytes: &[u8]) -> Result<String> {
        Ok(self.repository()?.blob(bytes)?.to_string())
    }

    pub fn blob(&self, id: &str) -> Option<Vec<u8>> {
        Some(self.repository().ok()?.find_blob(Oid::from_str(id).ok()?).ok()?.content().to_vec())
    }

    /// The last commit that this machine and the remote have in common.
    pub fn merge_base(&self, remote: &Remote) -> Option<String> {
        let repository = self.repository().ok()?;
        Some(repository.merge_base(repository.head().ok()?.target()?, remote.tip(&repository)?).ok()?.to_string())
    }

    /// The remote's last commit, as of the last fetch or push.
    pub fn tip(&self, remote: &Remote) -> Result<Option<Oid>> {
        Ok(remote.tip(&self.repository()?))
    }

    /// Visits each commit's message and authors, with no path, and each file that it is the first to have by that name.
    pub fn each_committed(&self, commits: Commits, mut visit: impl FnMut(&str, &str, &[u8])) -> Result<()> {
        let repository = self.repository()?;
        let mut walk = repository.revwalk()?;
        let mut seen = HashSet::new();
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        match commits {
            Commits::All => {
                // A new repository has no commit to start from.
                drop(walk.push_head());
                walk.push_glob("*")?;
            }
            Commits::Unpushed(remote, head) => {
                walk.push(Oid::from_str(head)?)?;
                if let Some(tip) = remote.tip(&repository) {
                    walk.hide(tip)?;
                    blobs(&repository.find_commit(tip)?.tree()?, &mut seen)?;
                }
            }
        }
        let ids = walk.collect::<Result<Vec<_>, _>>()?;
        let walked: HashSet<_> = ids.iter().collect();
        for id in &ids {
            let commit = repository.find_commit(*id)?;
            // The remote has these files in its history, even if it has changed them since.
            for pushed in commit.parents().filter(|parent| !walked.contains(&parent.id())) {
                blobs(&pushed.tree()?, &mut seen)?;
            }
            let name = commit.id().to_string();
            let people = format!("\n{}\n{}", commit.author(), commit.committer());
            visit(&name, "", &[commit.message_bytes(), people.as_bytes()].concat());
            for (path, blob) in blobs(&commit.tree()?, &mut seen)? {
                visit(&name, &path, repository.find_blob(blob)?.content());
            }
        }
        Ok(())
    }

    pub fn undone_sync(&self) -> StateFile<'_, UndoneSync> {
        UNDONE_SYNCS.named(&self.paths, &self.trunk().id)
    }

    /// Adds to the undo of a sync the record that tells the next sync where to merge from.
    pub(super) fn record_undone_sync(&self, target: &Operation, inverse: &mut Operation) -> Result<()> {
        let file = self.undone_sync();
        // A sync that redid an undone one gets the older record back by being undone itself.
        if target.kind != OperationKind::Sync || inverse.records.iter().any(|record| record.path == file.name) {
            return Ok(());
        }
        if file.load()?.is_none_or(|undone| undone.operation > target.id) {
            let undone = UndoneSync { operation: target.id, merge_base: target.merge_base.clone() };
            let after = Some(self.version_of(&crate::sys::files::to_json(&undone)?, 0o600)?);
            inverse.records.push(RecordStep { before: self.preserve(&file.path())?, after, path: file.name });
        }
        Ok(())
    }

    pub fn divergence(&self, remote: &Remote) -> Result<Divergence> {
        let repository = self.repository()?;
        let ours = repository.head()?.peel_to_commit()?.id();
        let undone = self.undone_sync().load()?;
        let up_to_date = Divergence { base: remote.tip(&repository), tips: None, files: Vec::new() };
        let Some(theirs) = up_to_date.base.or(undone.as_ref().map(|_| ours)) else { return Ok(up_to_date) };
        // Two machines that each ran `init` have no common commit, and merge from nothing.
        let base_id = match &undone {
            Some(undone) => {
                undone.merge_base.as_ref().and_then(|id| repository.revparse_single(id).ok()).map(|base| base.id())
            }
            None => repository.merge_base(ours, theirs).ok(),
        };
        if base_id == Some(theirs) && undone.is_none() {
            return Ok(up_to_date);
        }
        let tree = |id| repository.find_commit(id).and_then(|commit| commit.tree());
        let (base, our_tree, their_tree) = (base_id.map(tree).transpose()?, tree(ours)?, tree(theirs)?);
        let diff = repository.diff_tree_to_tree(base.as_ref(), Some(&their_tree), None)?;
        let paths: BTreeSet<_> =
            diff.deltas().filter_map(|delta| delta.new_file().path().map(Path::to_owned)).collect();
        let mut files = Vec::new();
        for path in paths {
            let unusual = || {
                let message = format!("the remote changes {}, which is no ordinary file", path.display());
                Error::new(Code::Declined, message, "Merge it with git yourself, then sync again.")
            };
            let read = |tree: Option<&Tree>| match tree.and_then(|tree| tree.get_path(&path).ok()) {
                Some(entry) if entry.filemode() & 0o170_000 == 0o100_000 => {
                    Ok(Some(repository.find_blob(entry.id())?.content().to_vec()))
                }
                Some(_) => Err(unusual()),
                None => Ok(None),
            };
            let is_outside_git = |name: &&str| name.split('/').all(|part| !part.eq_ignore_ascii_case(".git"));
            let name = path.to_str().filter(is_outside_git).ok_or_else(unusual)?;
            let (base, ours, theirs) = (read(base.as_ref())?, read(Some(&our_tree))?, read(Some(&their_tree))?);
            files.push(Incoming { path: name.into(), base, ours, theirs });
        }
        Ok(Divergence { base: base_id, tips: Some((ours, theirs)), files })
    }

    /// The wanted files of a commit, by their paths.
    pub fn files_in(&self, commit: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<BTreeMap<String, Vec<u8>>> {
        let repository = self.repository()?;
        let found = blobs(&repository.find_commit(Oid::from_str(commit)?)?.tree()?, &mut HashSet::new())?;
        let read = |(path, id)| Ok((path, repository.find_blob(id)?.content().to_vec()));
        found.into_iter().filter(|(path, _)| is_wanted(path)).map(read).collect()
    }

    /// The files below a folder in a commit, by their paths in the trunk.
    pub fn files_at(&self, commit: Option<Oid>, folder: &str) -> Result<BTreeMap<String, Vec<u8>>> {
        let (repository, folder) = (self.repository()?, folder.trim_end_matches('/'));
        let top = commit.map(|id| repository.find_commit(id)?.tree()).transpose()?;
        let tree = top.and_then(|top| repository.find_tree(top.get_path(Path::new(folder)).ok()?.id()).ok());
        let found = tree.map(|tree| blobs(&tree, &mut HashSet::new())).transpose()?.unwrap_or_default();
        let read = |(path, id)| Ok((format!("{folder}/{path}"), repository.find_blob(id)?.content().to_vec()));
        found.into_iter().map(read).collect()
    }

    /// Records that the remote's commits are merged, with these files changed from ours. Touches no note.
    pub fn record_merge(&self, lock: &Lock, tips: (Oid, Oid), merged: &[(String, Option<Vec<u8>>)]) -> Result<()> {
        self.write_git(lock, || self.commit_merge(tips, merged))
    }

    fn commit_merge(&self, (ours, theirs): (Oid, Oid), merged: &[(String, Option<Vec<u8>>)]) -> Result<()> {
        let repository = self.repository()?;
        let (ours, theirs) = (repository.find_commit(ours)?, repository.find_commit(theirs)?);
        let (mut next, mut staged) = (Index::new()?, repository.index()?);
        next.read_tree(&ours.tree()?)?;
        for (path, content) in merged {
            let entry = content.as_ref().map(|bytes| repository.blob(bytes)).transpose()?.map(|id| {
                let (time, mode) =
                    (IndexTime::new(0, 0), next.get_path(Path::new(path), 0).map_or(0o100_644, |entry| entry.mode));
                IndexEntry {
                    ctime: time,
                    mtime: time,
                    dev: 0,
                    ino: 0,
                    mode,
                    uid: 0,
                    gid: 0,
                    file_size: 0,
                    id,
                    flags: 0,
                    flags_extended: 0,
                    path: path.clone().into(),
                }
            });
            for index in [&mut next, &mut staged] {
                match &entry {
                    Some(entry) => index.add(entry)?,
                    None => index.remove_path(Path::new(path))?,
                }
            }
        }
        let (tree, author) = (repository.find_tree(next.write_tree_to(&repository)?)?, author(&repository)?);
        if tree.id() == theirs.tree_id() && repository.graph_descendant_of(theirs.id(), ours.id())? {
            repository.head()?.set_target(theirs.id(), FAST_FORWARD)?;
        } else {
            let is_merged = ours.id() == theirs.id() || repository.graph_descendant_of(ours.id(), theirs.id())?;
            let parents = if is_merged { vec![&ours] } else { vec![&ours, &theirs] };
            repository.commit(Some("HEAD"), &author, &author, MERGE_MESSAGE, &tree, &parents)?;
        }
        Ok(staged.write()?)
    }
}

/// The files of a tree that are not in `seen` yet. A file that was only renamed is new, since its name travels too.
fn blobs(tree: &Tree, seen: &mut HashSet<(String, Oid)>) -> Result<Vec<(String, Oid)>> {
    let mut found = Vec::new();
    tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
        let file = (format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())), entry.id());
        if !seen.insert(file.clone()) {
            return TreeWalkResult::Skip;
        }
        if entry.kind() == Some(ObjectType::Blob) {
            found.push(file);
        }
        TreeWalkResult::Ok
    })?;
    Ok(found)
}
