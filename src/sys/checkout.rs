//! Which git checkout a folder is in. This reads git's own small files, since opening a repository is too slow for a hook.

use std::path::{Path, PathBuf};

use super::{files, paths::real};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checkout {
    /// The top of the checkout or, outside a repository, the folder itself.
    pub top: PathBuf,
    /// What all the worktrees of a repository have in common: its main checkout or, if it is bare, its git folder.
    pub main: PathBuf,
    /// Where this checkout's `HEAD` and index are.
    pub git_dir: Option<PathBuf>,
}

impl Checkout {
    pub fn around(dir: &Path) -> Self {
        let Some(top) = dir.ancestors().find(|above| above.join(".git").exists()) else {
            return Self { top: dir.to_owned(), main: dir.to_owned(), git_dir: None };
        };
        let git_dir = linked_git_dir(top).unwrap_or_else(|| top.join(".git"));
        let main = match path_in(&git_dir.join("commondir"), &git_dir) {
            Some(common) if common.ends_with(".git") => common.parent().unwrap_or(&common).to_owned(),
            Some(bare) => bare,
            None => top.to_owned(),
        };
        Self { top: top.to_owned(), main, git_dir: Some(git_dir) }
    }

    /// The name that a person knows the repository by.
    pub fn name(&self) -> String {
        let own = folder_name(&self.main);
        if !is_bare(&self.main) {
            return own;
        }
        match self.main.parent() {
            Some(parent) if own.starts_with('.') => folder_name(parent),
            _ => own.strip_suffix(".git").unwrap_or(&own).to_owned(),
        }
    }
}

pub fn folder_name(dir: &Path) -> String {
    dir.file_name().map_or_else(|| "root".into(), |name| name.to_string_lossy().into_owned())
}

pub fn is_bare(main: &Path) -> bool {
    main.join("HEAD").is_file() && main.join("objects").is_dir()
}

/// Where the `HEAD` and index of the checkout or bare repository at `top` are. An empty `.git` folder makes none.
pub fn git_dir(top: &Path) -> Option<PathBuf> {
    let own = top.join(".git");
    match own.symlink_metadata() {
        Err(_) => is_bare(top).then(|| top.to_owned()),
        Ok(_) if own.read_dir().is_ok_and(|mut entries| entries.next().is_none()) => None,
        Ok(_) => linked_git_dir(top).or(Some(own)),
    }
}

/// Given a worktree's git folder, the one that all of the repository's worktrees share.
pub fn shared_dir(git_dir: &Path) -> PathBuf {
    path_in(&git_dir.join("commondir"), git_dir).unwrap_or_else(|| git_dir.to_owned())
}

/// The folder with the repository's objects and config.
pub fn common_dir(main: &Path) -> PathBuf {
    if is_bare(main) { main.to_owned() } else { linked_git_dir(main).unwrap_or_else(|| main.join(".git")) }
}

/// The tops of a repository's linked worktrees that still exist.
pub fn worktrees(main: &Path) -> Vec<PathBuf> {
    let records = files::paths_in(&common_dir(main).join("worktrees"));
    let dot_gits = records.iter().filter_map(|record| path_in(&record.join("gitdir"), record));
    dot_gits.filter(|file| file.exists()).filter_map(|file| Some(file.parent()?.to_owned())).collect()
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
fn linked_git_dir(top: &Path) -> Option<PathBuf> {
    let pointer = files::read_text(&top.join(".git")).ok()??;
    Some(real(&top.join(pointer.strip_prefix("gitdir:")?.trim())))
}

fn path_in(file: &Path, base: &Path) -> Option<PathBuf> {
    Some(real(&base.join(files::read_text(file).ok()??.trim())))
}
