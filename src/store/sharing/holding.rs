//! Whether private notes go to a remote, and how the unpushed commits are replaced by one that lacks them.

use std::collections::{BTreeMap, BTreeSet};

use git2::{ConfigLevel, FileMode, Oid, Repository, Tree, build::TreeUpdateBuilder};

use crate::{
    store::{Remote, Store, git::author, remote::SET_APART},
    sys::{
        error::{Code, Error, Result},
        hash::Hash,
    },
};

/// The commits that were replaced stay reachable from here. No push or fetch takes this name.
const UNSENT: &str = "refs/brain/unsent";

/// They are pushed, or stay here while the rest is pushed, or stop the push.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PrivateNotes {
    Send,
    Keep,
    Ask,
}

/// A file that the last commit has otherwise than the remote. `None` is a file that is not there.
pub struct Unpushed {
    pub path: String,
    pub pushed: Option<Vec<u8>>,
    pub now: Option<Vec<u8>>,
}

/// In the trunk's own git settings, and by address, so that the answer holds for no other remote or machine.
fn setting(remote: &Remote, name: &str) -> String {
    format!("brain.{}.{name}", Hash::of(&remote.url).short(16))
}

/// It stands for a path, so that a forgotten note leaves no name behind.
fn digest(path: &str) -> String {
    Hash::of(path).short(10)
}

fn read(repository: &Repository, tree: Option<&Tree>, path: &str) -> Option<Vec<u8>> {
    Some(repository.find_blob(tree?.get_path(path.as_ref()).ok()?.id()).ok()?.content().to_vec())
}

fn pushed_tree<'r>(repository: &'r Repository, remote: &Remote) -> Result<Option<Tree<'r>>> {
    Ok(remote.tip(repository).map(|tip| repository.find_commit(tip)?.tree()).transpose()?)
}

impl Store {
    fn setting_of(&self, remote: &Remote, name: &str) -> Result<Option<String>> {
        Ok(self.repository()?.config()?.open_level(ConfigLevel::Local)?.get_string(&setting(remote, name)).ok())
    }

    /// Tells of a path whether the last push held it back.
    pub fn held_before(&self, remote: &Remote) -> Result<impl Fn(&str) -> bool + use<>> {
        let said = self.setting_of(remote, "held")?.unwrap_or_default();
        let digests = BTreeSet::from_iter(said.split(',').map(str::to_owned));
        Ok(move |path: &str| digests.contains(&digest(path)))
    }

    pub fn record_held(&self, remote: &Remote, paths: &BTreeSet<String>) -> Result<()> {
        let digests = Vec::from_iter(paths.iter().map(|path| digest(path))).join(",");
        if self.setting_of(remote, "held")?.unwrap_or_default() != digests {
            self.repository()?.config()?.set_str(&setting(remote, "held"), &digests)?;
        }
        Ok(())
    }

    pub fn private_notes(&self, remote: &Remote) -> Result<PrivateNotes> {
        let said = self.setting_of(remote, "private")?;
        let is_said = |choice: &PrivateNotes| said.as_deref() == Some(<&str>::from(*choice));
        Ok([PrivateNotes::Send, PrivateNotes::Keep].into_iter().find(is_said).unwrap_or(PrivateNotes::Ask))
    }

    pub fn set_private_notes(&self, choice: PrivateNotes) -> Result<()> {
        self.require_person("decide whether private notes are synced")?;
        let key = setting(&self.remote()?, "private");
        Ok(self.repository()?.config()?.set_str(&key, choice.into())?)
    }

    /// A file as the remote has it.
    pub fn pushed_version(&self, remote: &Remote, path: &str) -> Result<Option<Vec<u8>>> {
        let repository = self.repository()?;
        Ok(read(&repository, pushed_tree(&repository, remote)?.as_ref(), path))
    }

    pub fn unpushed_files(&self, remote: &Remote, head: &str) -> Result<Vec<Unpushed>> {
        let repository = self.repository()?;
        let (old, new) = (pushed_tree(&repository, remote)?, repository.find_commit(Oid::from_str(head)?)?.tree()?);
        let mut files = Vec::new();
        for delta in repository.diff_tree_to_tree(old.as_ref(), Some(&new), None)?.deltas() {
            let path = String::from_utf8_lossy(delta.new_file().path_bytes().unwrap_or_default()).into_owned();
            let [pushed, now] = [old.as_ref(), Some(&new)].map(|tree| read(&repository, tree, &path));
            if pushed.is_none() && now.is_none() && delta.new_file().mode() != FileMode::Commit {
                let message = format!("cannot tell whether {path} is private");
                return Err(Error::new(Code::Declined, message, "Give it a name in UTF-8. Nothing was pushed."));
            }
            files.push(Unpushed { path, pushed, now });
        }
        Ok(files)
    }

    /// Replaces the unpushed commits by two: one in which these files have another content, and one that puts them as
    /// they are. Returns the first, which is the one to push. With `keeps_history`, the second has the replaced commits
    /// as a parent too. Touches no note.
    pub fn set_apart(
        &self,
        remote: &Remote,
        head: &str,
        instead: &BTreeMap<&str, Option<Vec<u8>>>,
        keeps_history: bool,
    ) -> Result<String> {
        let (lock, repository) = (self.lock()?, self.repository()?);
        let last = repository.head()?.peel_to_commit()?;
        let tip = remote.tip(&repository).map(|tip| repository.find_commit(tip)).transpose()?;
        let is_merged = |tip: &git2::Commit| repository.graph_descendant_of(last.id(), tip.id()).unwrap_or(false);
        if last.id() != Oid::from_str(head)? || !tip.as_ref().is_none_or(is_merged) {
            return Err(Error::new(Code::Stale, "the trunk or its remote has newer commits", "Run `brain sync`."));
        }
        let (mut update, whole) = (TreeUpdateBuilder::new(), last.tree()?);
        for (path, content) in instead {
            match content {
                Some(bytes) => update.upsert(*path, repository.blob(bytes)?, FileMode::Blob),
                None => update.remove(*path),
            };
        }
        let public = repository.find_tree(update.create_updated(&repository, &whole)?)?;
        if let Some(tip) = tip.as_ref().filter(|tip| tip.tree_id() == public.id()) {
            return Ok(tip.id().to_string());
        }
        self.write_git(&lock, || {
            let author = author(&repository)?;
            let commit = |message, tree, parents: Vec<&git2::Commit>| {
                repository.commit(None, &author, &author, message, tree, &parents)
            };
            let earlier = repository.find_reference(UNSENT).and_then(|it| it.peel_to_commit()).ok();
            let kept = commit("Keep unsent history\n", &whole, earlier.iter().chain([&last]).collect())?;
            repository.reference(UNSENT, kept, true, "brain sync")?;
            let outgoing = commit("Save notes\n", &public, tip.iter().collect())?;
            repository.head()?.set_target(outgoing, SET_APART)?;
            if public.id() != whole.id() {
                let parent = repository.find_commit(outgoing)?;
                let parents = [&parent].into_iter().chain(keeps_history.then_some(&last)).collect();
                repository.head()?.set_target(commit("Keep private notes here\n", &whole, parents)?, SET_APART)?;
            }
            Ok(outgoing.to_string())
        })
    }
}
