//! A project: one repository with all its worktrees or, where there is no git, one folder.

use std::path::PathBuf;

use git2::{Oid, Repository};
use serde::{Deserialize, Serialize};

use crate::{
    sys::checkout::{self, Checkout},
    text::note::slug,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    /// Its name, unless another project has that too. Its notes in the trunk are in `projects/<id>/`.
    pub id: String,
    pub name: String,
    /// Its identity: the main checkout, the git folder of a bare repository, or the folder.
    pub path: PathBuf,
    /// With `first_commit`, this recognises it after a move. It holds no password.
    pub remote: Option<String>,
    pub first_commit: Option<String>,
    /// When its git config was last changed, as of reading the remote.
    pub(super) config_changed: Option<u64>,
    /// The ids of other projects whose notes in the trunk are its too: another clone's, or its own before a move.
    pub also_owns: Vec<String>,
    /// Its folder is not there.
    #[serde(skip)]
    pub is_gone: bool,
}

/// How ids and names compare.
pub(super) fn key(name: &str) -> String {
    Some(slug(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| name.to_owned())
}

impl Project {
    /// One that has no id of its own yet.
    pub(super) fn of(checkout: &Checkout) -> Self {
        let name = checkout.name();
        Self { id: name.clone(), name, path: checkout.main.clone(), ..Self::default() }
    }

    /// Whether the notes in `projects/<name>/` are this project's.
    pub fn owns_folder(&self, name: &str) -> bool {
        name == self.id || self.folder_keys().any(|own| own == key(name))
    }

    /// The form in which ids and the names of folders compare.
    pub fn key(name: &str) -> String {
        key(name)
    }

    /// The names that its folders in the trunk may have, its own first.
    pub fn folder_keys(&self) -> impl Iterator<Item = String> {
        [&self.id].into_iter().chain(&self.also_owns).map(|id| key(id))
    }

    /// Where an agent would work on it: its main checkout or, if it has none, a worktree.
    pub fn working_folder(&self) -> PathBuf {
        let worktrees = if checkout::is_bare(&self.path) { checkout::worktrees(&self.path) } else { Vec::new() };
        worktrees.into_iter().next().unwrap_or_else(|| self.path.clone())
    }

    /// Two projects made from one template share a first commit, so a remote counts for more.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        match (&self.remote, &other.remote) {
            (Some(own), Some(theirs)) => address(own) == address(theirs),
            _ => self.first_commit.is_some() && self.first_commit == other.first_commit,
        }
    }

    /// How many of its remote and its first commit the repository in a folder has. No history is walked.
    pub fn likeness_to(&self, main: &std::path::Path) -> usize {
        let Ok(repository) = Repository::open_bare(checkout::common_dir(main)) else { return 0 };
        let remotes = self.remote.as_deref().zip(remote_of(&repository));
        let first = self.first_commit.as_deref().and_then(|id| Oid::from_str(id).ok());
        usize::from(remotes.is_some_and(|(own, theirs)| address(own) == address(&theirs)))
            + usize::from(first.is_some_and(|id| repository.find_commit(id).is_ok()))
    }

    /// It with its remote and first commit, which a project that was only just seen lacks.
    pub fn recognised(&self) -> Self {
        let mut project = self.clone();
        project.recognise();
        project
    }

    /// What names its repository on every machine, if anything does.
    pub fn repository_name(&self) -> Option<String> {
        self.remote.as_deref().map(address).or_else(|| self.first_commit.clone())
    }

    /// A project that is known only by these, for comparing.
    pub fn elsewhere(remote: Option<String>, first_commit: Option<String>) -> Self {
        Self { remote, first_commit, ..Self::default() }
    }

    /// Reads its remote and first commit, unless they are known and cannot have changed.
    pub(super) fn recognise(&mut self) {
        let common = checkout::common_dir(&self.path);
        let Ok(modified) = common.join("config").metadata().and_then(|metadata| metadata.modified()) else { return };
        let changed = modified.duration_since(std::time::UNIX_EPOCH).ok().map(|since| since.as_micros() as u64);
        if self.first_commit.is_some() && changed == self.config_changed {
            return;
        }
        let Ok(repository) = Repository::open_bare(common) else { return };
        self.remote = remote_of(&repository);
        self.config_changed = changed;
        let known = self.first_commit.as_deref().and_then(|id| Oid::from_str(id).ok());
        if known.is_none_or(|id| repository.find_commit(id).is_err()) {
            self.first_commit = first_commit(&repository).map(|id| id.to_string());
        }
    }
}

fn first_commit(repository: &Repository) -> Option<Oid> {
    let mut commit = repository.head().ok()?.peel_to_commit().ok()?;
    while let Ok(parent) = commit.parent(0) {
        commit = parent;
    }
    Some(commit.id())
}

/// `origin`, or else the first.
fn remote_of(repository: &Repository) -> Option<String> {
    let config = repository.config().ok()?.open_level(git2::ConfigLevel::Local).ok()?;
    let url = config.get_string("remote.origin.url").ok().or_else(|| {
        let mut others = config.entries(Some(r"^remote\..*\.url$")).ok()?;
        Some(String::from_utf8_lossy(others.next()?.ok()?.value_bytes()).into_owned())
    })?;
    Some(match url.split_once("://") {
        // A user name over HTTP is often a token.
        Some((scheme, rest)) if scheme != "ssh" || rest.split('@').next().is_some_and(|user| user.contains(':')) => {
            format!("{scheme}://{}", without_user(rest))
        }
        _ => url,
    })
}

fn without_user(address: &str) -> &str {
    let host_end = address.find('/').unwrap_or(address.len());
    address[..host_end].rfind('@').map_or(address, |at| &address[at + 1..])
}

/// What is the same whether a repository is reached by HTTPS or by SSH.
fn address(url: &str) -> String {
    let place = without_user(url.split_once("://").map_or(url, |(_, rest)| rest)).trim_end_matches('/');
    place.strip_suffix(".git").unwrap_or(place).replacen(':', "/", 1).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_the_same_by_any_protocol() {
        for url in
            ["git@example.test:Acme/api.git", "https://me:pw@example.test/acme/api/", "ssh://git@example.test/acme/api"]
        {
            assert_eq!(address(url), "example.test/acme/api");
        }
    }
}
