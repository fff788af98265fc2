//! Where Copilot CLI keeps its files and conversations.

use std::path::{Path, PathBuf};

use crate::{
    agents::visits::{MAX_RECORDS, Visit, VisitCache},
    sys::{files, paths::Paths},
    text::document::Frontmatter,
};

pub const HOME_VARIABLE: &str = "COPILOT_HOME";

pub fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, ".copilot")
}

/// A folder for each conversation, the newest first.
pub fn conversations(paths: &Paths) -> Vec<PathBuf> {
    let parent = home(paths).join("session-state");
    let mut folders: Vec<_> = files::names_in(&parent).into_iter().map(|name| parent.join(name)).collect();
    folders.sort_by_cached_key(|folder| files::age(folder));
    folders
}

fn working_folder(conversation: &Path) -> Option<PathBuf> {
    let record = files::read_text(&conversation.join("workspace.yaml")).ok()??;
    let fields = Frontmatter::parse(&format!("---\n{record}\n---\n"));
    Some(PathBuf::from(fields.text("cwd")?)).filter(|folder| folder.is_absolute())
}

pub fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let mut folders = Vec::new();
    for conversation in conversations(paths).iter().take(MAX_RECORDS) {
        folders.extend(cache.folders(conversation, || Vec::from_iter(working_folder(conversation))));
    }
    folders.into_iter().map(Visit::from).collect()
}
