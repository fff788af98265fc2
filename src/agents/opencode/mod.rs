//! OpenCode, which loads `AGENTS.md` or else Claude Code's files. Its records are in a database, which is not read.

mod list;

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::{Agent, agent::OwnFolder, loader::Loader};
use crate::sys::{files, paths::Paths};

/// It loads the files of the first name that the project has at all.
const FILE_NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

pub const AGENT: Agent = Agent {
    id: "opencode",
    name: "OpenCode",
    variables: &["OPENCODE"],
    own_folders: |paths| vec![OwnFolder::instructions("opencode", home(paths), &["AGENTS.md"], &[])],
    records: |paths| vec![paths.home.join(".local/share/opencode")],
    traces_in_project: &["opencode.json", "opencode.jsonc", ".opencode"],
    load,
    list: list::list,
    home,
    shelves: super::steering::OPENCODE,
    ..Agent::BLANK
};

fn home(paths: &Paths) -> PathBuf {
    paths.movable("XDG_CONFIG_HOME", ".config").join("opencode")
}

fn load(loader: &mut Loader) {
    let place = loader.place;
    let (own, claudes) = (home(place.paths).join("AGENTS.md"), place.paths.home.join(".claude/CLAUDE.md"));
    if loader.has(&own) {
        loader.add_at_start(&own, "your instructions for every project");
        loader.add_never(&claudes, &format!("hidden by {}", loader.place.name(&own)));
    } else {
        loader.add_at_start(&claudes, "your instructions for Claude Code, since it has none of its own");
    }

    let top = if place.checkout.git_dir.is_some() { &place.checkout.top } else { Path::new("/") };
    let folders = loader.folders_from(top);
    let used = FILE_NAMES.into_iter().find(|name| folders.iter().any(|dir| loader.has(&dir.join(name))));
    for name in FILE_NAMES {
        for file in folders.iter().rev().map(|dir| dir.join(name)) {
            if used == Some(name) {
                loader.add_at_start(&file, "the project's instructions");
            } else {
                loader.add_never(&file, &format!("hidden by {}", used.unwrap_or_default()));
            }
        }
    }

    for dir in [home(place.paths).as_path()].into_iter().chain(folders.iter().copied()) {
        for config in ["opencode.json", "opencode.jsonc"].map(|name| dir.join(name)) {
            for pattern in files::strings_in(&files::read_settings(&config)["instructions"]) {
                add_matches(loader, &pattern, &config, &folders);
            }
        }
    }
    for below in &place.folders_below {
        if let Some(file) = FILE_NAMES.iter().map(|name| below.join(name)).find(|file| loader.has(file)) {
            loader.add_for_folder(&file, below, &format!("when a file in {}/ is read", place.name(below)));
        }
    }
}

/// A relative pattern is tried in each folder from the working one up.
fn add_matches(loader: &mut Loader, pattern: &str, config: &Path, folders: &[&Path]) {
    let fixed = match pattern.find(['*', '?', '[', '{']) {
        Some(wildcard) => pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1),
        None => pattern.len(),
    };
    let Ok(glob) = GlobBuilder::new(&pattern[fixed..]).literal_separator(true).build() else { return };
    let (glob, reason) = (glob.compile_matcher(), format!("listed in {}", loader.place.name(config)));
    for dir in folders.iter().rev() {
        let base = loader.place.paths.expand(Path::new(&pattern[..fixed]), dir);
        let mut paths = if fixed == pattern.len() { vec![base.clone()] } else { loader.files_below(&base, "") };
        paths.retain(|path| path.strip_prefix(&base).is_ok_and(|within| glob.is_match(within)));
        for path in paths {
            if let Some(file) = loader.open_named_in(&path, config) {
                loader.add(file.at_start(&reason));
            }
        }
    }
}
