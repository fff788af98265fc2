//! Which notes the first release knew of. The others must neither take over a name that a script uses, nor show as
//! added after an update.

use super::{Root, RootKind};
use crate::agents::claude;

const INSTRUCTION_FILES: [&str; 5] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", ".claude/CLAUDE.md"];

pub fn knew_root(root: &Root) -> bool {
    match root.kind {
        RootKind::AgentMemory => false,
        RootKind::Global => root.agent == Some(claude::AGENT.id) && root.read_only.is_none(),
        RootKind::Repository => root.dir.ends_with(".brain"),
        _ => true,
    }
}

pub fn knew_note(root: &Root, path: &str) -> bool {
    match root.kind {
        RootKind::Instructions => INSTRUCTION_FILES.contains(&path) || path.starts_with(".claude/rules/"),
        RootKind::Global => knew_root(root) && (path == "CLAUDE.md" || !root.dir.join("rules").is_symlink()),
        _ => knew_root(root),
    }
}
