//! Where each agent keeps its skills, subagents, commands and output styles, and which of them a path is.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::{
    Base::{Home, Own, Plugins, Project},
    Kind::{Command, Skill, Style, Subagent},
};
use crate::sys::files;

/// The file that makes a folder a skill.
pub const SKILL_FILE: &str = "SKILL.md";
/// The folder in the home folder whose skills several agents share.
pub const SHARED_FOLDER: &str = ".agents";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Skill,
    Subagent,
    Command,
    Style,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Skill => "skill",
            Subagent => "subagent",
            Command => "command",
            Style => "output style",
        }
    }

    /// Whether an agent that finds one is given its description at the start.
    pub fn is_described_to(self, agent: &str) -> bool {
        match self {
            Skill => agent != "codex",
            Subagent => true,
            Command => ["claude", "copilot"].contains(&agent),
            Style => false,
        }
    }
}

/// What a shelf's folder is relative to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// The agent's own folder, which its variable may move.
    Own,
    Home,
    /// A folder of a project.
    Project,
    /// Each plugin that is installed at this pattern in the agent's own folder. A `*` is any one folder.
    Plugins(&'static str),
}

/// A folder in which an agent looks for one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shelf {
    pub kind: Kind,
    pub base: Base,
    pub folder: &'static str,
    /// How the name of an entry's file ends.
    pub ending: &'static str,
}

const fn md(kind: Kind, base: Base, folder: &'static str) -> Shelf {
    Shelf { kind, base, folder, ending: ".md" }
}

const fn toml(kind: Kind, base: Base, folder: &'static str) -> Shelf {
    Shelf { kind, base, folder, ending: ".toml" }
}

const CACHED: Base = Plugins("plugins/cache/*/*/*");
const EXTENSIONS: Base = Plugins("extensions/*");
const INSTALLED: Base = Plugins("installed-plugins/*/*");

// Of an agent's folders for a project's skills, the one that most agents share comes last.
pub(super) const CLAUDE: &[Shelf] = &[
    md(Skill, Own, "skills"),
    md(Skill, Project, ".claude/skills"),
    md(Skill, CACHED, "skills"),
    md(Subagent, Own, "agents"),
    md(Subagent, Project, ".claude/agents"),
    md(Subagent, CACHED, "agents"),
    md(Command, Own, "commands"),
    md(Command, Project, ".claude/commands"),
    md(Command, CACHED, "commands"),
    md(Style, Own, "output-styles"),
    md(Style, Project, ".claude/output-styles"),
    md(Style, CACHED, "output-styles"),
];

pub(super) const CODEX: &[Shelf] = &[
    md(Skill, Own, "skills"),
    md(Skill, Home, ".agents/skills"),
    md(Skill, Project, ".codex/skills"),
    md(Skill, Project, ".agents/skills"),
    md(Skill, CACHED, "skills"),
    toml(Subagent, Own, "agents"),
    toml(Subagent, Project, ".codex/agents"),
    md(Command, Own, "prompts"),
];

pub(super) const GEMINI: &[Shelf] = &[
    md(Skill, Own, "skills"),
    md(Skill, Home, ".agents/skills"),
    md(Skill, Project, ".gemini/skills"),
    md(Skill, Project, ".agents/skills"),
    md(Skill, EXTENSIONS, "skills"),
    md(Subagent, Own, "agents"),
    md(Subagent, Project, ".gemini/agents"),
    md(Subagent, EXTENSIONS, "agents"),
    toml(Command, Own, "commands"),
    toml(Command, Project, ".gemini/commands"),
    toml(Command, EXTENSIONS, "commands"),
];

pub(super) const COPILOT: &[Shelf] = &[
    md(Skill, Own, "skills"),
    md(Skill, Home, ".agents/skills"),
    md(Skill, Project, ".github/skills"),
    md(Skill, Project, ".claude/skills"),
    md(Skill, Project, ".agents/skills"),
    md(Skill, INSTALLED, "skills"),
    md(Subagent, Own, "agents"),
    md(Subagent, Project, ".github/agents"),
    md(Subagent, Project, ".claude/agents"),
    md(Subagent, INSTALLED, "agents"),
    md(Command, Project, ".claude/commands"),
];

pub(super) const OPENCODE: &[Shelf] = &[
    md(Skill, Own, "skill"),
    md(Skill, Own, "skills"),
    md(Skill, Home, ".claude/skills"),
    md(Skill, Home, ".agents/skills"),
    md(Skill, Project, ".opencode/skill"),
    md(Skill, Project, ".opencode/skills"),
    md(Skill, Project, ".claude/skills"),
    md(Skill, Project, ".agents/skills"),
    md(Subagent, Own, "agent"),
    md(Subagent, Own, "agents"),
    md(Subagent, Project, ".opencode/agent"),
    md(Subagent, Project, ".opencode/agents"),
    md(Command, Own, "command"),
    md(Command, Own, "commands"),
    md(Command, Project, ".opencode/command"),
    md(Command, Project, ".opencode/commands"),
];

/// From its documentation.
pub(super) const CURSOR: &[Shelf] = &[
    md(Skill, Own, "skills"),
    md(Skill, Home, ".agents/skills"),
    md(Skill, Project, ".cursor/skills"),
    md(Skill, Project, ".claude/skills"),
    md(Skill, Project, ".agents/skills"),
    md(Subagent, Own, "agents"),
    md(Subagent, Project, ".cursor/agents"),
    md(Command, Own, "commands"),
    md(Command, Project, ".cursor/commands"),
];

const ALL: [&[Shelf]; 6] = [CLAUDE, CODEX, GEMINI, COPILOT, OPENCODE, CURSOR];

impl Shelf {
    /// Where it is outside any project, given the agent's own folder. A plugin's counts whether or not that is switched on.
    pub fn outside_projects(&self, own: &Path, home: &Path) -> Vec<PathBuf> {
        let step = |dirs: Vec<PathBuf>, name: &str| -> Vec<PathBuf> {
            dirs.iter().flat_map(|dir| if name == "*" { files::paths_in(dir) } else { vec![dir.join(name)] }).collect()
        };
        let bases = match self.base {
            Own => vec![own.to_owned()],
            Home => vec![home.to_owned()],
            Project => Vec::new(),
            Plugins(pattern) => pattern.split('/').fold(vec![own.to_owned()], step),
        };
        step(bases, self.folder)
    }

    /// Whether a file is on it, by its path from the shelf's base. A project's may be in any subfolder.
    pub fn holds(&self, path: &str) -> bool {
        let is_start = |at: usize| at == 0 || self.base == Project && path[..at].ends_with('/');
        let is_below = |(at, _): (usize, &str)| is_start(at) && path[at + self.folder.len()..].starts_with('/');
        path.ends_with(self.ending) && path.match_indices(self.folder).any(is_below)
    }
}

/// Every agent's shelves.
pub fn shelves() -> impl Iterator<Item = &'static Shelf> {
    ALL.into_iter().flatten()
}

/// What a file is, by its path from a folder of a project or from the home folder. All of a skill's markdown is `Skill`.
pub fn kind_in_project(path: &str) -> Option<Kind> {
    if !path.starts_with('.') && !path.contains("/.") {
        return None;
    }
    shelves().find(|shelf| shelf.base == Project && shelf.holds(path)).map(|shelf| shelf.kind)
}

/// The same, by its path from an agent's own folder.
pub fn kind_in_own_folder(path: &str) -> Option<Kind> {
    shelves().find(|shelf| shelf.base == Own && shelf.holds(path)).map(|shelf| shelf.kind)
}

/// Where an agent with these shelves installs plugins, from its own folder, and how many folders down each one is.
pub fn plugins_folder(shelves: &[Shelf]) -> Option<(&'static str, usize)> {
    shelves.iter().find_map(|shelf| match shelf.base {
        Plugins(pattern) => Some((pattern.trim_end_matches(['/', '*']), pattern.matches('*').count())),
        _ => None,
    })
}

/// What a file is, by its path from that folder.
pub fn kind_in_plugins(shelves: &[Shelf], path: &str) -> Option<Kind> {
    let (_, depth) = plugins_folder(shelves)?;
    let within = path.splitn(depth + 1, '/').nth(depth)?;
    shelves.iter().find(|shelf| matches!(shelf.base, Plugins(_)) && shelf.holds(within)).map(|shelf| shelf.kind)
}

/// The folders of those shelves that have this base, each once.
pub fn folders_in(shelves: impl IntoIterator<Item = &'static Shelf>, base: Base) -> Vec<String> {
    let folders = shelves.into_iter().filter(|shelf| shelf.base == base).map(|shelf| shelf.folder);
    std::collections::BTreeSet::from_iter(folders).into_iter().map(str::to_owned).collect()
}

/// Whether a file may be a note by its ending. Some agents' subagents and commands are TOML.
pub fn may_be_note(path: &str) -> bool {
    crate::text::note::is_markdown_or_rule(path) || path.ends_with(".toml")
}
