//! The trunk's own git history. We commit only in a repository that we created or were told to adopt.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use git2::{Index, Repository, RepositoryInitOptions, RepositoryState, Signature, Status, StatusOptions};
use itertools::Itertools;
use serde::Serialize;

use crate::{
    store::Store,
    sys::{
        display::{count, safe},
        error::{Code, Error, Result},
    },
    text::note::is_markdown,
};

/// The repository setting that says we may commit there.
const MANAGED: &str = "brain.managed";
pub const DENYLIST: &str = "config/denylist.txt";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GitHistory {
    On,
    NoRepository,
    /// The trunk is a repository that someone else made.
    NotAdopted,
    InsideAnother,
}

impl GitHistory {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::On => "Git history is on.",
            Self::NoRepository => "Git history is off. Turn it on with `brain init`.",
            Self::NotAdopted => {
                "Git history is off: this repository is not brain's. Allow it with `brain init --adopt`."
            }
            Self::InsideAnother => {
                "Git history is off: the trunk lies inside another repository. Give it its own with `brain init --adopt`."
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Zone {
    Knowledge,
    Configuration,
    Other,
}

impl Zone {
    fn of(path: &Path) -> Self {
        if path.starts_with("config") || [".gitignore", ".brainignore"].map(Path::new).contains(&path) {
            Self::Configuration
        } else if is_markdown(&path.to_string_lossy()) && !path.starts_with("sessions") {
            Self::Knowledge
        } else {
            Self::Other
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub zone: Zone,
    pub id: String,
    pub files: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub history: GitHistory,
    pub commits: Vec<Commit>,
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Self::new(Code::Git, format!("git: {}", cause.message()), "Run `git status` in the trunk to see what is wrong.")
            .with_source(cause)
    }
}

/// What to do with a repository in the trunk that `brain` did not create.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExistingRepository {
    Adopt,
    LeaveAlone,
}

impl Store {
    pub fn git_history(&self) -> GitHistory {
        let dir = &self.trunk().dir;
        let is_managed =
            |repository: &Repository| repository.config()?.open_level(git2::ConfigLevel::Local)?.get_bool(MANAGED);
        // A home folder kept in git for its dotfiles has no claim on our own data folder.
        let is_own = *dir == crate::sys::paths::real(&self.paths.trunk());
        match Repository::open(dir) {
            Ok(repository) if is_managed(&repository).unwrap_or(false) => GitHistory::On,
            Ok(_) => GitHistory::NotAdopted,
            Err(_) if dir.join(".git").exists() => GitHistory::NotAdopted,
            Err(_) if !is_own && dir.ancestors().any(|above| above.join(".git").exists()) => GitHistory::InsideAnother,
            Err(_) => GitHistory::NoRepository,
        }
    }

    /// The person's name as git has it, from their own home alone.
    pub fn git_name(&self) -> Option<String> {
        let xdg = self.paths.config.with_file_name("git").join("config");
        let files = [self.trunk().dir.join(".git/config"), self.paths.home.join(".gitconfig"), xdg];
        let name_in = |file: &PathBuf| git2::Config::open(file).ok()?.get_string("user.name").ok();
        files.iter().filter(|file| file.is_file()).find_map(name_in)
    }

    /// Gives the trunk a repository if it has none. Someone else's is used only with `adopt`.
    pub fn start_git(&self, existing: ExistingRepository) -> Result<()> {
        let adopt = existing == ExistingRepository::Adopt;
        let dir = &self.trunk().dir;
        let repository = match (self.git_history(), adopt) {
            (GitHistory::NotAdopted, true) => Repository::open(dir)?,
            (GitHistory::NoRepository, _) | (GitHistory::InsideAnother, true) => {
                Repository::init_opts(dir, RepositoryInitOptions::new().initial_head("main").external_template(false))?
            }
            _ => return Ok(()),
        };
        Ok(repository.config()?.set_bool(MANAGED, true)?)
    }

    /// Commits everything that changed, one commit for each zone.
    pub fn save(&self) -> Result<Saved> {
        let mut saved = Saved { history: self.git_history(), commits: Vec::new() };
        if saved.history != GitHistory::On {
            return Ok(saved);
        }
        let lock = self.lock()?;
        let repository = self.repository()?;
        if repository.state() != RepositoryState::Clean || repository.index()?.has_conflicts() {
            let hint = "Finish or abort it with git, then save again.";
            return Err(Error::new(Code::Declined, "the trunk is in the middle of a git merge or rebase", hint));
        }
        let unsaved = self.unsaved(&repository)?;
        for zone in [Zone::Knowledge, Zone::Configuration, Zone::Other] {
            let paths: Vec<_> = unsaved.iter().filter(|path| Zone::of(path) == zone).collect();
            if !paths.is_empty() {
                saved.commits.extend(self.write_git(&lock, || self.commit_zone(&repository, zone, &paths))?);
            }
        }
        Ok(saved)
    }

    /// The trunk's files that differ from its last commit.
    pub fn unsaved_files(&self) -> Result<Vec<PathBuf>> {
        self.unsaved(&self.repository()?)
    }

    fn unsaved(&self, repository: &Repository) -> Result<Vec<PathBuf>> {
        let git = &self.config.git;
        let mut options = StatusOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).exclude_submodules(true);
        options.include_ignored(git.sessions || git.denylist).recurse_ignored_dirs(true);
        let statuses = repository.statuses(Some(&mut options))?;
        let wanted = statuses.iter().filter_map(|entry| {
            let path = Path::new(OsStr::from_bytes(entry.path_bytes()));
            let is_wanted = match path {
                _ if path.starts_with("sessions") => git.sessions,
                _ if path == Path::new(DENYLIST) => git.denylist,
                _ => !entry.status().contains(Status::IGNORED),
            };
            // A nested repository is listed as a folder.
            (is_wanted && !entry.path_bytes().ends_with(b"/")).then(|| path.to_owned())
        });
        Ok(wanted.collect())
    }

    /// Builds the commit from `HEAD` and these paths alone, so that nothing else that is staged slips in.
    fn commit_zone(&self, repository: &Repository, zone: Zone, paths: &[&PathBuf]) -> Result<Option<Commit>> {
        let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
        let (mut staged, mut next) = (repository.index()?, Index::new()?);
        if let Some(parent) = &parent {
            next.read_tree(&parent.tree()?)?;
        }
        for path in paths {
            if self.trunk().dir.join(path).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
                staged.add_path(path)?;
                staged.get_path(path, 0).map(|entry| next.add(&entry)).transpose()?;
            } else {
                staged.remove_path(path)?;
                next.remove_path(path)?;
            }
        }
        staged.write()?;
        let tree = repository.find_tree(next.write_tree_to(repository)?)?;
        if parent.as_ref().is_some_and(|parent| parent.tree_id() == tree.id()) {
            return Ok(None);
        }
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        // A message stays in history after its note is renamed.
        let listed = |file: &String| {
            let masker = self.secrets_of([&self.trunk().note(file)]);
            format!("{}\n", safe(&masker.describe_name(file)))
        };
        let listing: String = files.iter().take(50).map(listed).collect();
        let message = format!("{zone}: save {}\n\n{listing}", count(files.len(), "file"));
        let author = author(repository)?;
        let id = repository.commit(Some("HEAD"), &author, &author, &message, &tree, &Vec::from_iter(&parent))?;
        Ok(Some(Commit { zone, id: id.to_string(), files }))
    }
}

impl Saved {
    pub fn sentence(&self) -> String {
        let describe = |commit: &Commit| format!("{} ({})", commit.zone, count(commit.files.len(), "file"));
        let zones = self.commits.iter().map(describe).join(", ");
        match self.history {
            GitHistory::On if zones.is_empty() => "Everything is saved already.".into(),
            GitHistory::On => format!("Committed {zones}."),
            off => off.explanation().into(),
        }
    }
}

pub fn author(repository: &Repository) -> Result<Signature<'static>> {
    Ok(repository.signature().or_else(|_| Signature::now("brain", "brain@localhost"))?)
}
