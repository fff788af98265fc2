//! Maps a working directory, its repository and Claude Code's slug to one project.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    RootKind, Store,
    project_slug::{self, folder_name},
    registry::Registry,
};
use crate::{
    agents::claude::folders,
    sys::{files, paths::real},
    text::note::NoteId,
};

#[derive(Debug, Clone)]
pub struct Project {
    pub name: String,
    /// The top of the checkout, or the directory itself outside a repository.
    pub top: PathBuf,
}

impl Project {
    pub fn of(dir: &Path) -> Self {
        let top = dir.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(dir);
        let main = main_checkout(top).unwrap_or_else(|| top.to_owned());
        Self { name: folder_name(&main), top: top.to_owned() }
    }
}

/// A worktree belongs to the project of the repository that it was made from.
fn main_checkout(top: &Path) -> Option<PathBuf> {
    let pointer = files::read_text(&top.join(".git")).ok()??;
    let git_dir = top.join(pointer.strip_prefix("gitdir:")?.trim());
    let common = files::read_text(&git_dir.join("commondir")).ok()??;
    real(&git_dir.join(common.trim())).parent().map(Path::to_owned)
}

impl Store {
    /// The checkouts that are known on this machine, by project name in lower case.
    pub fn checkouts(&self) -> BTreeMap<String, PathBuf> {
        let of_memory = self
            .roots
            .iter()
            .filter(|root| root.kind == RootKind::AutoMemory)
            .filter_map(|root| project_slug::folder(&folder_name(root.dir.parent()?)));
        let registered =
            Registry::load(&self.paths).roots.into_iter().filter(|known| known.listed).map(|known| known.location);
        let projects = registered.chain(of_memory).chain([self.paths.cwd.clone()]).map(|dir| Project::of(&dir));
        let is_checkout =
            |project: &Project| project.top.join(".git").exists() && !self.paths.home.starts_with(&project.top);
        projects.filter(is_checkout).map(|project| (project.name.to_lowercase(), project.top)).collect()
    }

    /// The transcript of the conversation that was last active in the working directory.
    pub fn latest_transcript(&self) -> Option<PathBuf> {
        let dir = folders::projects(&self.paths).join(project_slug::slug(&self.paths.cwd.to_string_lossy()));
        let transcripts = files::names_in(&dir).into_iter().filter(|name| name.ends_with(".jsonl"));
        transcripts.map(|name| dir.join(name)).min_by_key(|file| files::age(file))
    }

    /// The project that a note belongs to.
    pub fn project_of<'a>(&'a self, note: &'a NoteId) -> Option<&'a str> {
        self.root(&note.root).ok()?.project_of(&note.path)
    }
}
