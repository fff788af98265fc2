//! Where Gemini CLI keeps its settings, instructions and memory.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{
    agents::{
        agent::{MemoryFolder, OwnFolder},
        visits::{Visit, VisitCache},
    },
    sys::{files, paths::Paths},
};

/// It stands in for the home folder.
pub const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
pub const FILE_NAME: &str = "GEMINI.md";

pub fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, "").join(".gemini")
}

pub fn settings(paths: &Paths) -> Value {
    files::read_settings(&home(paths).join("settings.json"))
}

/// The names that it looks for, given its `context.fileName` setting.
pub fn file_names(setting: &Value) -> Vec<String> {
    let mut names = files::strings_in(setting);
    if !names.iter().any(|name| name == FILE_NAME) {
        names.push(FILE_NAME.into());
    }
    names
}

pub fn configured_names(paths: &Paths) -> Vec<String> {
    file_names(&settings(paths)["context"]["fileName"])
}

pub fn own_folders(paths: &Paths) -> Vec<OwnFolder> {
    let names = configured_names(paths);
    vec![OwnFolder::instructions("gemini", home(paths), &Vec::from_iter(names.iter().map(String::as_str)), &[])]
}

/// Each folder that it has started in, with its own folder for that one.
pub fn projects(paths: &Paths) -> Vec<(PathBuf, PathBuf)> {
    let listed = files::read_settings(&home(paths).join("projects.json"));
    let mut projects = Vec::new();
    for (folder, name) in listed["projects"].as_object().into_iter().flatten() {
        if let Some(name) = name.as_str().filter(|name| !name.contains('/') && Path::new(folder).is_absolute()) {
            projects.push((folder.into(), home(paths).join("tmp").join(name)));
        }
    }
    projects
}

pub fn visits(paths: &Paths, _: &mut VisitCache) -> Vec<Visit> {
    projects(paths).into_iter().map(|(folder, own)| Visit { folder, memory: Some(own.join("memory")) }).collect()
}

pub fn memory_of(paths: &Paths, dir: &Path) -> Vec<MemoryFolder> {
    let own = projects(paths).into_iter().filter(|(folder, _)| folder == dir);
    own.map(|(_, own)| own.join("memory").into()).collect()
}
