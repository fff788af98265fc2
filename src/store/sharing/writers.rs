//! Which machine wrote the notes in a folder of the trunk's `projects/`. A commit does not name its machine, but the
//! reflog tells those that were made here from those that were fetched.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::Path,
};

use git2::{Commit, Delta, Oid, Repository, Sort, Tree};

use crate::{
    store::{Claim, Remote, Store, remote::MERGE_MESSAGE},
    sys::error::Result,
};

/// Paths are from the top of the trunk, and times are in seconds.
#[derive(Debug, Default)]
pub struct Writers {
    pub created_here: BTreeMap<String, i64>,
    /// Changed here since the last push.
    pub unpushed: BTreeSet<String>,
    pub changed_elsewhere: BTreeSet<String>,
    /// When the folder was first claimed on the remote.
    pub claimed_at: Option<i64>,
    /// The files that this machine and the remote both had before that.
    pub shared_before_claim: BTreeSet<String>,
}

impl Writers {
    /// A note that no commit has yet is this machine's too.
    pub fn is_own(&self, path: &str) -> bool {
        self.created_here.contains_key(path) || !self.changed_elsewhere.contains(path)
    }
}

/// One commit's writing of a file.
struct Change {
    commit: Oid,
    is_here: bool,
    /// The time, if the commit created the file.
    created: Option<i64>,
}

fn subtree<'r>(repository: &'r Repository, commit: &Commit, folder: &str) -> Result<Option<Tree<'r>>> {
    let entry = commit.tree()?.get_path(Path::new(folder)).ok();
    Ok(entry.and_then(|entry| repository.find_tree(entry.id()).ok()))
}

impl Store {
    pub fn writers(&self, remote: &Remote, folder: &str) -> Result<Writers> {
        let (repository, dir) = (self.repository()?, format!("projects/{folder}"));
        let (mut writers, tip) = (Writers::default(), remote.tip(&repository));
        let walk = |from: &[Option<Oid>]| -> Result<Vec<Oid>> {
            let mut walk = repository.revwalk()?;
            walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
            from.iter().flatten().try_for_each(|id| walk.push(*id))?;
            Ok(walk.collect::<Result<_, _>>()?)
        };
        let reflog = repository.reflog("HEAD")?;
        let commits = reflog.iter().filter(|entry| entry.message_bytes().is_some_and(|it| it.starts_with(b"commit")));
        let made_here: HashSet<_> = commits.map(|entry| entry.id_new()).collect();
        let pushed = HashSet::<_>::from_iter(walk(&[tip])?);
        let (mut claiming, mut changes) = (None, BTreeMap::<_, Vec<Change>>::new());
        for id in walk(&[repository.refname_to_id("HEAD").ok(), tip])? {
            let (commit, is_pushed) = (repository.find_commit(id)?, pushed.contains(&id));
            if claiming.is_none() && is_pushed && commit.tree()?.get_path(Path::new(&Claim::path(folder))).is_ok() {
                (claiming, writers.claimed_at) = (Some(id), Some(commit.time().seconds()));
            }
            if commit.parent_count() > 1 || commit.message_bytes() == MERGE_MESSAGE.as_bytes() {
                continue;
            }
            let before = commit.parents().next().map(|parent| subtree(&repository, &parent, &dir)).transpose()?;
            let (before, after) = (before.flatten(), subtree(&repository, &commit, &dir)?);
            if before.as_ref().map(Tree::id) == after.as_ref().map(Tree::id) {
                continue;
            }
            for delta in repository.diff_tree_to_tree(before.as_ref(), after.as_ref(), None)?.deltas() {
                let Some(within) = delta.new_file().path().and_then(Path::to_str) else { continue };
                let path = format!("{dir}/{within}");
                writers.unpushed.extend((!is_pushed).then(|| path.clone()));
                let (is_here, earlier) = (!is_pushed || made_here.contains(&id), changes.entry(path).or_default());
                let follows = |old: &Change| repository.graph_descendant_of(id, old.commit).unwrap_or(false);
                // A name may be used again, and two machines may use one at the same time.
                match delta.status() {
                    Delta::Added => earlier.retain(|old| !follows(old)),
                    Delta::Deleted => {
                        earlier.retain(|old| old.is_here != is_here || !follows(old));
                        continue;
                    }
                    _ => {}
                }
                let created = (delta.status() == Delta::Added).then(|| commit.time().seconds());
                earlier.push(Change { commit: id, is_here, created });
            }
        }
        for (path, changes) in changes {
            let created = changes.iter().filter(|change| change.is_here).find_map(|change| change.created);
            writers.created_here.extend(created.map(|time| (path.clone(), time)));
            writers.changed_elsewhere.extend(changes.iter().any(|change| !change.is_here).then_some(path));
        }
        let earlier = HashSet::<_>::from_iter(walk(&[claiming])?);
        let last_had =
            reflog.iter().map(|entry| entry.id_new()).find(|id| earlier.contains(id) && Some(*id) != claiming);
        writers.shared_before_claim = self.files_at(last_had, &dir)?.into_keys().collect();
        Ok(writers)
    }
}
