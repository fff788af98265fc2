//! Where Claude Code keeps its settings, instructions, memory and transcripts.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use super::slug::{self, slug};
use crate::{
    agents::{
        agent::{MemoryFolder, OwnContent, OwnFolder, ReadOnly, Visit, VisitCache, first_folder_in},
        edits::transcripts_in,
    },
    sys::{checkout::Checkout, files, paths::Paths},
};

/// The variable that moves its configuration folder.
pub(super) const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// The setting that moves its memory.
const MEMORY_SETTING: &str = "autoMemoryDirectory";

/// Where subagents keep their memory of a project, and the endings of those roots' ids.
pub(super) const SUBAGENT_MEMORY: &[(&str, &str)] =
    &[(".claude/agent-memory", "agent-memory"), (".claude/agent-memory-local", "agent-memory-local")];

/// The subagent that alone reads the note at `path`, if `dir` is where subagents keep their memory.
pub fn subagent_of<'a>(dir: &Path, path: &'a str) -> Option<&'a str> {
    let is_theirs = SUBAGENT_MEMORY.iter().any(|(_, name)| dir.ends_with(name));
    path.split_once('/').filter(|_| is_theirs).map(|(subagent, _)| subagent)
}

pub fn config(paths: &Paths) -> PathBuf {
    paths.movable(CONFIG_VARIABLE, ".claude")
}

pub fn settings_file(paths: &Paths) -> PathBuf {
    config(paths).join("settings.json")
}

/// What it remembers between runs, such as its projects and MCP servers.
pub fn state_file(paths: &Paths) -> PathBuf {
    paths.movable(CONFIG_VARIABLE, "").join(".claude.json")
}

pub fn subagents(paths: &Paths) -> PathBuf {
    config(paths).join("agents")
}

/// It holds a folder for each project, with that project's transcripts and memory.
pub fn projects(paths: &Paths) -> PathBuf {
    config(paths).join("projects")
}

/// Where an organisation puts what applies to everyone on the machine.
pub(super) fn managed(paths: &Paths) -> PathBuf {
    let folder = if cfg!(target_os = "macos") { "Library/Application Support/ClaudeCode" } else { "etc/claude-code" };
    paths.system.join(folder)
}

/// Each is named by its conversation's id.
pub fn transcripts(paths: &Paths) -> Vec<PathBuf> {
    let mut found = files::grandchildren(&projects(paths));
    found.retain(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    found
}

/// The transcript of the conversation that was last active in the working directory.
pub fn latest_transcript(paths: &Paths) -> Option<PathBuf> {
    transcripts_in(&projects(paths).join(slug(&paths.cwd))).into_iter().min_by_key(|file| files::age(file))
}

/// The settings that apply in a folder, each with its file. A later one overrides an earlier one.
pub(super) fn settings_in(paths: &Paths, dir: &Path) -> Vec<(PathBuf, Value)> {
    let layers = [
        settings_file(paths),
        dir.join(".claude/settings.json"),
        Checkout::around(dir).main.join(".claude/settings.local.json"),
        dir.join(".claude/settings.local.json"),
        managed(paths).join("managed-settings.json"),
    ];
    layers.into_iter().dedup().map(|file| (file.clone(), files::read_settings(&file))).collect()
}

fn moved_memory(paths: &Paths, settings: &Value) -> Option<PathBuf> {
    let typed = Path::new(settings[MEMORY_SETTING].as_str()?);
    (typed.is_absolute() || typed.starts_with("~")).then(|| paths.expand(typed, &paths.home))
}

pub(super) fn own_folders(paths: &Paths) -> Vec<OwnFolder> {
    let policy = ReadOnly {
        reason: "it is your organisation's managed policy",
        hint: "Ask whoever manages this machine.",
        except: None,
    };
    let memory = |id, dir, content| OwnFolder { id, dir, content, read_only: None };
    let mut folders = vec![
        OwnFolder::instructions("claude", config(paths), &["CLAUDE.md"], &["rules"]),
        OwnFolder {
            read_only: Some(policy),
            ..OwnFolder::instructions("claude-policy", managed(paths), &["CLAUDE.md"], &[".claude/rules"])
        },
        memory("claude-agent-memory", config(paths).join("agent-memory"), OwnContent::PrivateMemory),
    ];
    if let Some(dir) = moved_memory(paths, &files::read_settings(&settings_file(paths))) {
        folders.push(memory("claude-memory", dir, OwnContent::SharedMemory));
    }
    folders
}

pub(super) fn memory_of(paths: &Paths, dir: &Path) -> Vec<MemoryFolder> {
    let checkout = Checkout::around(dir);
    let moved = settings_in(paths, dir).into_iter().rev().find_map(|(file, settings)| {
        let is_the_projects = file != settings_file(paths) && !file.starts_with(managed(paths));
        Some(MemoryFolder { dir: moved_memory(paths, &settings)?, named_in: is_the_projects.then_some(file) })
    });
    // Earlier versions of Claude Code kept memory for each worktree and subfolder.
    let named_after = [checkout.main.as_path(), &checkout.top, dir].into_iter().dedup();
    let usual = |dir| MemoryFolder { dir: projects(paths).join(slug(dir)).join("memory"), named_in: None };
    moved.into_iter().chain(named_after.map(usual)).collect()
}

pub(super) fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let state = files::read_settings(&state_file(paths));
    let listed = state["projects"].as_object().into_iter().flat_map(|projects| projects.keys());
    let listed: Vec<_> =
        listed.map(PathBuf::from).filter(|dir| dir.is_absolute()).map(|dir| (slug(&dir), dir)).collect();
    let mut visits: Vec<Visit> = listed.iter().map(|(_, dir)| dir.clone().into()).collect();
    let projects = projects(paths);
    for name in files::names_in(&projects) {
        let record = projects.join(&name);
        let folders = cache.folders(&record, || {
            let mut folders = slug::folders(&name);
            folders.extend(listed.iter().filter(|(own, _)| *own == name).map(|(_, dir)| dir.clone()));
            if folders.is_empty() {
                let recorded = transcripts_in(&record).into_iter().filter_map(|file| first_folder_in(&file, "/cwd"));
                folders.extend(recorded.take(3).filter(|dir| slug(dir) == name));
            }
            if folders.is_empty() {
                folders.push(slug::likely_folder(&name, &paths.home));
            }
            folders.into_iter().sorted().dedup().collect()
        });
        visits.extend(folders.into_iter().map(|folder| Visit { folder, memory: Some(record.join("memory")) }));
    }
    visits
}
