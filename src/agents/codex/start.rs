//! What Codex loads when it starts in a folder.

use std::path::Path;

use serde_json::Value;

use super::FILE_NAMES;
use crate::{
    agents::loader::{Loader, project_root},
    sys::{display::grouped, files},
};

/// What the project's files share, unless `project_doc_max_bytes` says otherwise.
const PROJECT_BYTES: u64 = 32 << 10;
/// A longer summary keeps half of this from each end.
const SUMMARY_BYTES: usize = 10_000;

pub fn load(loader: &mut Loader) {
    let home = super::home(loader.place.paths);
    let config = super::config_in(&home);
    add_memory(loader, &home.join("memories"), &config);

    let [overriding, usual] = FILE_NAMES.map(|name| home.join(name));
    match loader.open(&overriding).filter(|file| !file.text.trim().is_empty()) {
        Some(file) => {
            loader.add(file.at_start("your instructions for every project"));
            loader.add_never(&usual, &format!("hidden by {}", loader.place.name(&overriding)));
        }
        None => loader.add_at_start(&usual, "your instructions for every project"),
    }
    add_project_files(loader, &config);
}

fn add_memory(loader: &mut Loader, folder: &Path, config: &Value) {
    let (summary, handbook) = (folder.join("memory_summary.md"), folder.join("MEMORY.md"));
    if config["features"]["memories"] != true || config["memories"]["use_memories"] == false {
        for file in [summary, handbook] {
            loader.add_never(&file, "memory is switched off; `memories = true` under [features] turns it on");
        }
        return;
    }
    if let Some(mut file) = loader.open(&summary) {
        let (start, end) = (file.text.len() - file.text.trim_start().len(), file.text.trim_end().len());
        if end > start + SUMMARY_BYTES {
            let middle = file.text.floor_char_boundary(start + SUMMARY_BYTES / 2)
                ..file.text.ceil_char_boundary(end - SUMMARY_BYTES / 2);
            file.cut(middle, format!("Codex drops the middle of a summary over {} bytes", grouped(SUMMARY_BYTES)));
        }
        loader.add(file.at_start("the summary of its memory of every project"));
    }
    loader.add_on_demand(&handbook, "searched when it seems useful");
}

fn add_project_files(loader: &mut Loader, config: &Value) {
    let dir = loader.place.dir;
    let root = project_root(dir, config.get("project_root_markers"));
    let folders = loader.folders_from(root);

    let mut layers = vec![config.clone()];
    let trust = &config["projects"][&*loader.place.checkout.main.to_string_lossy()]["trust_level"];
    if trust == "trusted" {
        layers.extend(folders.iter().map(|folder| super::config_in(&folder.join(".codex"))));
    }
    let setting = |key: &str| layers.iter().rev().find_map(|layer| layer.get(key)).unwrap_or(&Value::Null);
    let budget = setting("project_doc_max_bytes").as_u64().unwrap_or(PROJECT_BYTES) as usize;
    let mut names = FILE_NAMES.map(String::from).to_vec();
    names.extend(files::strings_in(setting("project_doc_fallback_filenames")));

    let limit = format!("Codex loads {} bytes of a project's files in all", grouped(budget));
    let mut left = budget;
    for folder in folders {
        let present: Vec<_> = names.iter().map(|name| folder.join(name)).filter(|file| loader.has(file)).collect();
        let [first, others @ ..] = &present[..] else { continue };
        for other in others {
            loader.add_never(other, &format!("hidden by {}", loader.place.name(first)));
        }
        let Some(mut file) = loader.open(first) else { continue };
        if trust == "untrusted" {
            loader.add(file.never("the project is marked as untrusted in Codex's config.toml"));
            continue;
        }
        if left == 0 {
            loader.add(file.never(format!("{limit}, and the files above it use them up")));
            continue;
        }
        let size = file.unread_bytes.map_or(file.text.len(), |bytes| bytes as usize);
        if file.text.len() > left {
            file.cut(file.text.floor_char_boundary(left)..file.text.len(), limit.clone());
        }
        left = left.saturating_sub(size);
        loader.add(file.at_start("the project's instructions"));
    }
    for above in root.ancestors().skip(1) {
        loader.add_never(&above.join("AGENTS.md"), "above the project's root");
    }
    for below in &loader.place.folders_below {
        for name in &names {
            loader.add_never(&below.join(name), "below the folder that Codex starts in");
        }
    }
}
