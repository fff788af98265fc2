//! Where Codex keeps its settings, instructions, memory and transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{
    agents::{
        agent::{OwnContent, OwnFolder, ReadOnly},
        visits::{MAX_RECORDS, Visit, VisitCache, first_folder_in},
    },
    sys::{files, paths::Paths},
};

pub const HOME_VARIABLE: &str = "CODEX_HOME";
/// Of those in one folder, it loads the first that exists.
pub const FILE_NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

pub fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, ".codex")
}

/// The settings in a folder's `config.toml`. A file that cannot be read sets nothing.
pub fn config_in(folder: &Path) -> Value {
    let text = files::read_text(&folder.join("config.toml")).ok().flatten();
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

pub fn fallback_names(paths: &Paths) -> Vec<String> {
    files::strings_in(&config_in(&home(paths))["project_doc_fallback_filenames"])
}

pub fn own_folders(paths: &Paths) -> Vec<OwnFolder> {
    let regenerated = ReadOnly {
        reason: "Codex regenerates it",
        hint: "Ask Codex to change its memory, or add a note in extensions/ad_hoc/notes/, which it works in.",
        except: Some("extensions/ad_hoc/notes"),
    };
    vec![
        OwnFolder::instructions("codex", home(paths), &FILE_NAMES, &[]),
        OwnFolder {
            id: "codex-memory",
            dir: home(paths).join("memories"),
            content: OwnContent::PrivateMemory,
            read_only: Some(regenerated),
        },
    ]
}

/// The newest first. They lie in a folder for each year, month and day.
pub fn transcripts(paths: &Paths) -> impl Iterator<Item = PathBuf> {
    let newest_in = |dir: PathBuf| files::names_in(&dir).into_iter().rev().map(move |name| dir.join(name));
    let days = newest_in(home(paths).join("sessions")).flat_map(newest_in).flat_map(newest_in);
    days.flat_map(newest_in).filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"))
}

pub fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let config = config_in(&home(paths));
    let listed = config["projects"].as_object().into_iter().flat_map(|projects| projects.keys());
    let mut folders: Vec<_> = listed.map(PathBuf::from).filter(|dir| dir.is_absolute()).collect();
    for file in transcripts(paths).take(MAX_RECORDS) {
        folders.extend(cache.folders(&file, || Vec::from_iter(first_folder_in(&file, "/payload/cwd"))));
    }
    folders.into_iter().map(Visit::from).collect()
}
