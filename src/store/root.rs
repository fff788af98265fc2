//! A root: a folder of memory, or a few named files in one.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::text::note::{Imports, NoteId, RootId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RootKind {
    Trunk,
    /// Claude Code's auto memory for one project.
    AutoMemory,
    /// Claude Code's global `CLAUDE.md` and rules.
    Global,
    /// `CLAUDE.md`, `AGENTS.md` and rules, in the working directory or above it.
    Instructions,
    /// A file that an instruction file imports from elsewhere.
    Import,
    /// A repository's `.brain/`.
    Repository,
    /// Listed in the config.
    Configured,
}

impl RootKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Trunk => "trunk",
            Self::AutoMemory => "Claude Code memory",
            Self::Global => "global instructions",
            Self::Instructions => "instructions",
            Self::Import => "imported file",
            Self::Repository => "repository memory",
            Self::Configured => "from the config",
        }
    }

    /// Whether its files are loaded as instructions, where `@path` imports another file.
    pub fn holds_instructions(self) -> bool {
        matches!(self, Self::Global | Self::Instructions | Self::Import)
    }
}

/// Which part of its folder a root covers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Whole,
    Listed { files: Vec<String>, folder: Option<&'static str> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    pub id: RootId,
    pub kind: RootKind,
    /// With links resolved.
    pub dir: PathBuf,
    pub scope: Scope,
    /// The project that the whole root belongs to.
    pub project: Option<String>,
    /// For a repository that is not trusted yet: the folder that nothing may be read outside of.
    pub fence: Option<PathBuf>,
}

impl Root {
    pub fn imports(&self) -> Imports {
        if self.kind.holds_instructions() { Imports::Included } else { Imports::Ignored }
    }

    /// A root that still needs its id from the registry.
    pub(super) fn new(kind: RootKind, dir: PathBuf, scope: Scope) -> Self {
        Self { id: "".into(), kind, dir, scope, project: None, fence: None }
    }

    pub(super) fn of_file(kind: RootKind, file: &Path) -> Option<Self> {
        let files = vec![file.file_name()?.to_str()?.to_owned()];
        Some(Self::new(kind, file.parent()?.to_owned(), Scope::Listed { files, folder: None }))
    }

    /// The folder, or the file if the root is only that.
    pub fn location(&self) -> PathBuf {
        match (&self.scope, self.kind) {
            (Scope::Listed { files, .. }, RootKind::Import | RootKind::Configured) => self.dir.join(&files[0]),
            _ => self.dir.clone(),
        }
    }

    pub fn is_online(&self) -> bool {
        std::fs::read_dir(&self.dir).is_ok()
    }

    pub fn note(&self, path: impl Into<String>) -> NoteId {
        NoteId::new(&self.id, path)
    }

    pub fn covers(&self, path: &str) -> bool {
        match &self.scope {
            Scope::Whole => true,
            Scope::Listed { files, folder } => {
                files.iter().any(|file| file == path)
                    || folder.is_some_and(|folder| Path::new(path).starts_with(folder))
            }
        }
    }

    /// The note at an absolute path, if this root covers it.
    pub fn note_at(&self, file: &Path) -> Option<NoteId> {
        let path = file.strip_prefix(&self.dir).ok()?.to_str()?;
        self.covers(path).then(|| self.note(path))
    }

    /// The project of a note: the root's own, or the one named by `projects/<name>/`.
    pub fn project_of<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        self.project.as_deref().or_else(|| Some(path.strip_prefix("projects/")?.split_once('/')?.0))
    }
}
