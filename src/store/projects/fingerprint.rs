//! What tells one repository from another. A path, a name or a first commit alone never does: paths are used again,
//! many projects are called `api`, and all that were made from one starter share its first commit.

use std::{os::unix::ffi::OsStrExt, path::Path, time::SystemTime};

use serde::{Deserialize, Serialize};

use crate::sys::hash::Hash;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// It holds no password or query.
    pub remote: Option<String>,
    pub first_commit: Option<String>,
    /// It is a shallow clone, so `first_commit` is only the first that it has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shallow: bool,
    /// Names one clone, through a move or a new remote: see [`clone_mark`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clone: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    /// The evidence is mixed. The two are kept apart until the person says otherwise.
    Unsure,
    Same,
}

impl Fingerprint {
    /// Stands for another machine's project of the same name, where that has not said which repository it is.
    pub const UNKNOWN: Self = Self { remote: None, first_commit: None, shallow: false, clone: Some(0) };

    /// Drops the query of a stored remote, since that may hold a token.
    pub fn drop_query(&mut self) {
        self.remote = self.remote.as_deref().map(|url| without_query(url).to_owned());
    }

    /// Whether another machine could tell anything from it.
    pub fn has_evidence(&self) -> bool {
        self.remote.is_some() || self.first_commit.is_some()
    }

    /// The remote, in a form that is the same by HTTPS and by SSH.
    pub fn address(&self) -> Option<String> {
        self.remote.as_deref().map(address)
    }

    pub fn has_remote_of(&self, other: &Self) -> bool {
        self.remote.is_some() && self.address() == other.address()
    }

    pub fn has_first_commit_of(&self, other: &Self) -> bool {
        self.first_commit.is_some() && self.first_commit == other.first_commit
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let are_whole = [self, other].iter().all(|one| one.first_commit.is_some() && !one.shallow);
        let histories_differ = are_whole && self.first_commit != other.first_commit;
        let is_one_clone = self.clone.is_some() && self.clone == other.clone;
        if !histories_differ && (is_one_clone || self.has_remote_of(other)) {
            Likeness::Same
        } else if self.has_remote_of(other) || self.has_first_commit_of(other) {
            Likeness::Unsure
        } else {
            Likeness::Different
        }
    }

    /// Whether the two stand for one repository, even if there is nothing to recognise it by.
    pub fn matches(&self, other: &Self) -> bool {
        self == other || self.likeness(other) == Likeness::Same
    }

    /// As other machines are told it. With a remote, every clone gives the same.
    pub fn portable(&self) -> Self {
        Self { clone: self.clone.filter(|_| self.remote.is_none()), ..self.clone() }
    }

    pub fn describe(&self) -> String {
        match &self.remote {
            Some(remote) => crate::sys::display::one_line(remote),
            None if *self == Self::UNKNOWN => "the one of its name on another machine".into(),
            None if self.first_commit.is_some() => "a repository with no remote".into(),
            None => "a folder with no remote or commit".into(),
        }
    }
}

pub(super) fn microseconds(time: SystemTime) -> Option<u64> {
    time.duration_since(std::time::UNIX_EPOCH).ok().map(|since| since.as_micros() as u64)
}

/// When a folder was made, if the file system tells that finely enough to tell two folders apart.
pub(super) fn made_at(dir: &Path) -> Option<u64> {
    microseconds(dir.metadata().ok()?.created().ok()?).filter(|time| time % 1_000_000 != 0)
}

/// When a git folder was made, which a rename keeps and a new clone or a copy does not. If that is unknown, its path.
pub(super) fn clone_mark(git_dir: &Path) -> Option<u64> {
    made_at(git_dir).or_else(|| u64::from_str_radix(&Hash::of(git_dir.as_os_str().as_bytes()).short(12), 16).ok())
}

/// The URL of `origin`, or else of the first remote, with no password or query.
pub(super) fn main_remote(remotes: Vec<(String, String)>) -> Option<String> {
    let (_, url) = remotes.into_iter().min_by_key(|(name, _)| name != "origin")?;
    let url = match url.split_once("://") {
        // A user name over HTTP is often a token.
        Some((scheme, rest)) if scheme != "ssh" || rest.split('@').next().is_some_and(|user| user.contains(':')) => {
            format!("{scheme}://{}", without_user(rest))
        }
        _ => url,
    };
    Some(without_query(&url).to_owned())
}

/// A query often holds a token. A path on this machine has none, whatever its characters.
fn without_query(url: &str) -> &str {
    url.find(['?', '#']).filter(|_| !url.starts_with(['/', '.'])).map_or(url, |end| &url[..end])
}

fn without_user(address: &str) -> &str {
    let host_end = address.find('/').unwrap_or(address.len());
    address[..host_end].rfind('@').map_or(address, |at| &address[at + 1..])
}

fn address(url: &str) -> String {
    let url = without_query(url);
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
