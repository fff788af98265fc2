//! Looks at a git remote before the trunk has it, and gives it to the trunk or takes it away again.

use std::{path::Path, time::Duration};

use git2::{BranchType, Repository, Tree};

use super::{
    Store,
    git_program::{self, GitTarget},
};
use crate::{
    checks::secrets::mask,
    sys::{
        error::{Code, Error, IoContext, Result},
        order::OrderBy,
        paths::real,
    },
};

const TIMEOUT: Duration = Duration::from_secs(120);
const NAME: &str = "origin";
/// A trunk has at least one of these.
const TRUNK_SIGNS: [&str; 2] = ["config/ranking.json", "config/agent-memory"];
/// How the files begin that a host offers to start a repository with.
const STARTER_FILES: [&str; 3] = ["README", "LICENSE", ".gitignore"];

/// A remote that answered, and is empty or holds a trunk.
#[derive(Debug)]
pub struct NewRemote {
    /// As git is given it. It may hold a password.
    address: String,
    /// The branch to sync with, if it has any.
    branch: Option<String>,
    pub holds_trunk: bool,
    /// The trunk has this remote already.
    pub is_known: bool,
}

impl NewRemote {
    /// With any password masked.
    pub fn url(&self) -> String {
        mask(&self.address)
    }
}

impl Store {
    /// Changes nothing, here or there.
    pub fn look_at_remote(&self, typed: &str) -> Result<NewRemote> {
        let address = self.remote_address(typed.trim())?;
        let present = self.remote().ok();
        if let Some(present) = &present {
            let known = self.repository()?.config()?.get_string(&format!("remote.{}.url", present.name));
            if known.ok().and_then(|known| self.remote_address(&known).ok()).as_ref() != Some(&address) {
                let trunk = self.paths.tilde(&self.trunk().dir);
                let hint = format!("To leave that one, first run: git -C {trunk} remote remove {}", present.name);
                return Err(Error::new(Code::Exists, format!("the trunk syncs with {} already", present.url), hint));
            }
        }
        let scratch = tempfile::tempdir().during("create", &std::env::temp_dir())?;
        let args = ["clone", "--quiet", "--bare", "--depth=1", "--no-single-branch", "--", &address, "copy"];
        let finished = git_program::run(GitTarget::Checkout(scratch.path()), &args, TIMEOUT)?;
        if !finished.succeeded {
            let message = format!("cannot read {}: {}", mask(&address), git_program::complaint(&finished, 300));
            let hint = "Create an empty private repository there, and check your login with `git ls-remote URL`.";
            return Err(Error::new(Code::Git, message, hint));
        }
        let copy = Repository::open_bare(scratch.path().join("copy"))?;
        let mut remote = NewRemote { address, branch: None, holds_trunk: false, is_known: present.is_some() };
        let mut branches = Vec::new();
        for (branch, _) in copy.branches(Some(BranchType::Local))?.flatten() {
            let name = String::from_utf8_lossy(branch.name_bytes()?).into_owned();
            branches.push((name, branch.is_head(), branch.get().peel_to_tree()?));
        }
        let own = self.own_branch();
        branches.order_by_key(|(name, is_default, _)| (Some(name) != own.as_ref(), !is_default));
        if let Some((name, _, tree)) = branches.first() {
            remote.holds_trunk = TRUNK_SIGNS.iter().any(|sign| tree.get_path(Path::new(sign)).is_ok());
            if !remote.holds_trunk && !remote.is_known && !is_starter(tree) {
                let message = format!("{} holds something other than a trunk", remote.url());
                return Err(Error::new(Code::Invalid, message, "Give an empty private repository, or your trunk's."));
            }
            remote.branch = Some(name.clone());
        }
        Ok(remote)
    }

    /// A folder is given in full, since git would look for it from the trunk.
    fn remote_address(&self, typed: &str) -> Result<String> {
        let hint = "Give one like git@github.com:you/memory.git, or the folder of a bare repository.";
        if typed.is_empty() || typed.starts_with('-') || typed.contains(char::is_control) {
            return Err(Error::new(Code::Invalid, format!("`{}` is no git address", mask(typed)), hint));
        }
        if typed.split('/').next().is_some_and(|start| start.contains(':')) {
            return Ok(typed.to_owned());
        }
        let dir = real(&self.paths.expand(Path::new(typed), &self.paths.cwd));
        if dir.join(".git").exists() {
            return Err(Error::new(Code::Invalid, format!("{typed} is a checkout, which git cannot push to"), hint));
        }
        Ok(dir.to_string_lossy().into_owned())
    }

    fn own_branch(&self) -> Option<String> {
        let repository = self.repository().ok()?;
        Some(String::from_utf8_lossy(repository.head().ok()?.shorthand_bytes()).into_owned())
    }

    /// The trunk's branch takes the name of the remote's, since a sync pairs them by name.
    pub fn add_remote(&self, remote: &NewRemote) -> Result<()> {
        let (_lock, repository) = (self.lock()?, self.repository()?);
        if let Some((own, theirs)) =
            self.own_branch().zip(remote.branch.as_ref()).filter(|(own, theirs)| own != *theirs)
        {
            repository.find_branch(&own, BranchType::Local)?.rename(theirs, false)?;
        }
        repository.remote(NAME, &remote.address)?;
        Ok(())
    }

    /// Takes back [`Self::add_remote`].
    pub fn remove_remote(&self) -> Result<()> {
        let _lock = self.lock()?;
        Ok(self.repository()?.remote_delete(NAME)?)
    }
}

fn is_starter(tree: &Tree) -> bool {
    tree.iter().all(|entry| STARTER_FILES.iter().any(|start| entry.name_bytes().starts_with(start.as_bytes())))
}
