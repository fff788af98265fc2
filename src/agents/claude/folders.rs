//! Where Claude Code keeps its settings, instructions, memory and transcripts.

use std::path::{Path, PathBuf};

use crate::{
    agents::agent::{AutoMemory, InstructionFiles},
    sys::{
        files,
        paths::{Paths, real},
    },
};

/// The variable that moves its configuration folder.
pub const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
/// How far it follows `@imports`.
pub const IMPORT_HOPS: usize = 4;

pub fn settings_file(paths: &Paths) -> PathBuf {
    paths.claude.join("settings.json")
}

pub fn subagents(paths: &Paths) -> PathBuf {
    paths.claude.join("agents")
}

/// It holds a folder for each project, with that project's transcripts and memory.
pub fn projects(paths: &Paths) -> PathBuf {
    paths.claude.join("projects")
}

/// Each is named by its conversation's id.
pub fn transcripts(paths: &Paths) -> Vec<PathBuf> {
    let mut found = files::grandchildren(&projects(paths));
    found.retain(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    found
}

pub(super) fn global_instructions(paths: &Paths) -> Option<(PathBuf, InstructionFiles)> {
    Some((real(&paths.claude), InstructionFiles { files: vec!["CLAUDE.md"], rules: Some("rules") }))
}

pub(super) fn folder_instructions(paths: &Paths, dir: &Path) -> InstructionFiles {
    let mut instructions = InstructionFiles { files: vec!["CLAUDE.md", "CLAUDE.local.md"], rules: None };
    // In the home folder, `.claude` holds the global instructions.
    if dir.join(".claude") != paths.claude {
        instructions.files.push(".claude/CLAUDE.md");
        instructions.rules = Some(".claude/rules");
    }
    instructions
}

pub(super) fn auto_memory(paths: &Paths) -> Option<AutoMemory> {
    let projects = projects(paths);
    let mut folders: Vec<_> =
        files::names_in(&projects).iter().map(|slug| projects.join(slug).join("memory")).collect();
    folders.extend(moved_auto_memory(paths));
    Some(AutoMemory { folders, parent: real(&projects) })
}

/// Settings that cannot be read name no folder. Doctor reports them.
fn moved_auto_memory(paths: &Paths) -> Option<PathBuf> {
    let settings = files::read_text(&settings_file(paths)).ok()??;
    let settings: serde_json::Value = serde_json::from_str(&settings).ok()?;
    Some(paths.expand(Path::new(settings["autoMemoryDirectory"].as_str()?), &paths.home))
}
