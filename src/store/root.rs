//! A root: a folder of memory, or a few named files in one.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    agents::{ReadOnly, claude, steering},
    sys::checkout::folder_name,
    text::note::{Imports, MAIN_INDEX, NoteId, RootId, file_name, slug, stem},
};

pub const TRUNK_ID: &str = "trunk";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RootKind {
    Trunk,
    /// Claude Code's auto memory for one project.
    AutoMemory,
    /// What any other agent or subagent remembers by itself.
    AgentMemory,
    /// One agent's instructions for every project.
    Global,
    /// Every agent's instruction files and rules in one checkout, or in a folder above it.
    Instructions,
    /// A file that an instruction file imports from elsewhere.
    Import,
    /// A folder of notes in a repository, such as `.brain/` or `memory-bank/`.
    Repository,
    /// The skills, subagents and commands of one agent's plugins. They are only browsed and searched.
    Plugins,
    /// Listed in the config.
    #[default]
    Configured,
}

impl RootKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Trunk => "trunk",
            Self::AutoMemory => "Claude Code memory",
            Self::AgentMemory => "an agent's memory",
            Self::Global => "global instructions",
            Self::Instructions => "instructions",
            Self::Import => "imported file",
            Self::Repository => "repository memory",
            Self::Plugins => "plugins",
            Self::Configured => "from the config",
        }
    }

    /// Whether its files are loaded as instructions, where `@path` imports another file.
    pub fn holds_instructions(self) -> bool {
        matches!(self, Self::Global | Self::Instructions | Self::Import | Self::Plugins)
    }
}

/// Which part of its folder a root covers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    Whole,
    Listed {
        files: Vec<String>,
        folders: Vec<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Root {
    pub id: RootId,
    pub kind: RootKind,
    /// With links resolved.
    pub dir: PathBuf,
    pub scope: Scope,
    /// The id of the project that the whole root belongs to.
    pub project: Option<String>,
    /// The checkout, or the folder above one, that an agent has to work in to be given these files.
    pub applies_in: Option<PathBuf>,
    /// The id of the agent whose own folder this is.
    pub agent: Option<&'static str>,
    /// It belongs to another account of that agent than the one that this process runs under.
    pub is_of_other_account: bool,
    pub read_only: Option<ReadOnly>,
    /// The real file behind each of its notes that is a link, or lies behind one.
    pub link_targets: BTreeMap<PathBuf, String>,
    /// Its paths that are only another name of some note.
    pub other_names: BTreeSet<String>,
    /// The files that its instructions import, of whichever root.
    pub imported: Vec<PathBuf>,
    /// Its notes that no agent loads, but that instructions send one to.
    pub pointed_to: Vec<String>,
    /// For a repository that is not trusted yet: the folder that nothing may be read outside of.
    pub fence: Option<PathBuf>,
}

impl Root {
    pub fn imports(&self) -> Imports {
        if self.kind.holds_instructions() { Imports::Included } else { Imports::Ignored }
    }

    /// `wanted_id` is what it asks the registry for.
    pub(super) fn new(wanted_id: &str, kind: RootKind, dir: PathBuf, scope: Scope) -> Self {
        let id = Some(slug(wanted_id)).filter(|id| !id.is_empty()).unwrap_or("notes".into());
        Self { id: id.into(), kind, dir, scope, ..Self::default() }
    }

    pub(super) fn named_after_folder(kind: RootKind, dir: PathBuf) -> Self {
        let own = folder_name(&dir);
        let id = match dir.parent() {
            Some(parent) if slug(&own) == TRUNK_ID => format!("{}-trunk", folder_name(parent)),
            _ => stem(&own).to_owned(),
        };
        Self::new(&id, kind, dir, Scope::Whole)
    }

    pub(super) fn of_file(kind: RootKind, file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        let id = if kind == RootKind::Import { format!("{}-import", stem(name)) } else { stem(name).to_owned() };
        let scope = Scope::Listed { files: vec![name.to_owned()], folders: Vec::new() };
        Some(Self::new(&id, kind, file.parent()?.to_owned(), scope))
    }

    /// The folder, or the file if the root is only that.
    pub fn location(&self) -> PathBuf {
        match (&self.scope, self.kind) {
            (Scope::Listed { files, .. }, RootKind::Import | RootKind::Configured) => self.dir.join(&files[0]),
            _ => self.dir.clone(),
        }
    }

    /// A folder that is missing from a checkout which is there was deleted, and is not just out of reach.
    pub fn is_online(&self) -> bool {
        std::fs::read_dir(&self.dir).is_ok()
            || self.kind == RootKind::Repository
                && self.applies_in.as_ref().is_some_and(|top| top.is_dir())
                && !self.dir.exists()
    }

    /// Whether an agent that works in this folder could be given its files.
    pub fn applies_at(&self, dir: &Path) -> bool {
        self.applies_in.as_ref().is_none_or(|top| dir.starts_with(top))
    }

    /// Why the note at this path may not be written.
    pub fn read_only_at(&self, path: &str) -> Option<ReadOnly> {
        self.read_only.filter(|read_only| read_only.except.is_none_or(|folder| !Path::new(path).starts_with(folder)))
    }

    /// Whether Claude Code's limit on an index applies to this note. It is taken to in a folder that is no agent's.
    pub fn is_limited_index(&self, path: &str) -> bool {
        file_name(path) == MAIN_INDEX
            && !self.kind.holds_instructions()
            && self.agent.is_none_or(|id| id == claude::AGENT.id)
    }

    /// Whether it is the person's own or Claude Code's, as opposed to a folder that another agent or tool keeps.
    pub fn is_primary(&self) -> bool {
        match self.kind {
            RootKind::AgentMemory | RootKind::Plugins => false,
            RootKind::Global => self.agent == Some(claude::AGENT.id) && self.read_only.is_none(),
            RootKind::Repository => self.dir.ends_with(".brain"),
            _ => true,
        }
    }

    /// As [`Self::is_primary`], for one note. Of a checkout's files, the top `AGENTS.md` counts along with Claude Code's.
    pub fn is_primary_note(&self, path: &str) -> bool {
        const AT_TOP: [&str; 5] =
            ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", ".claude/CLAUDE.md"];
        match self.kind {
            RootKind::Instructions => AT_TOP.contains(&path) || path.starts_with(".claude/rules/"),
            RootKind::Global => self.is_primary() && (path == "CLAUDE.md" || !self.dir.join("rules").is_symlink()),
            _ => self.is_primary(),
        }
    }

    /// Whether the note at a path is part of a skill, or is a subagent, a command or an output style.
    pub fn steering_kind(&self, path: &str) -> Option<steering::Kind> {
        match self.kind {
            RootKind::Global => steering::kind_in_own_folder(path),
            RootKind::Instructions => steering::kind_in_project(path),
            RootKind::Plugins => steering::kind_in_plugins(crate::agents::named(self.agent?)?.shelves, path),
            _ => None,
        }
    }

    pub fn is_other_name(&self, path: &str) -> bool {
        self.other_names.contains(path)
    }

    pub fn note(&self, path: impl Into<String>) -> NoteId {
        NoteId::new(&self.id, path)
    }

    pub fn covers(&self, path: &str) -> bool {
        match &self.scope {
            Scope::Whole => true,
            Scope::Listed { files, folders } => {
                files.iter().any(|file| file == path)
                    || folders.iter().any(|folder| Path::new(path).starts_with(folder))
            }
        }
    }

    /// The note at an absolute path, if this root covers it.
    pub fn note_at(&self, file: &Path) -> Option<NoteId> {
        if let Some(path) = self.link_targets.get(file) {
            return Some(self.note(path));
        }
        let path = file.strip_prefix(&self.dir).ok()?.to_str()?;
        (self.covers(path) && !self.is_other_name(path)).then(|| self.note(path))
    }

    /// The project of a note: the root's own, or the one named by `projects/<name>/`.
    pub fn project_of<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        self.project.as_deref().or_else(|| Some(path.strip_prefix("projects/")?.split_once('/')?.0))
    }
}
