//! What hooks and MCP may see from one working directory: its project, and the memory that belongs to none.

use std::{collections::BTreeSet, path::PathBuf};

use super::{Project, Root, RootKind, Store, sharing::unconfirmed::Unconfirmed};
use crate::text::note::{MAIN_INDEX, NoteId, stem};

#[derive(Debug, Clone)]
pub struct AgentScope {
    pub project: Project,
    cwd: PathBuf,
    /// The notes in its folders of the trunk that may be another repository's.
    withheld: BTreeSet<String>,
    other_projects: bool,
    life: bool,
    /// Any folder was opened as the trunk, so its layout says nothing.
    is_any_folder: bool,
}

impl AgentScope {
    pub fn of(store: &Store) -> Self {
        let agents = &store.config.agents;
        Self {
            project: store.projects.working.clone(),
            cwd: store.paths.cwd.clone(),
            withheld: Unconfirmed::load(store).withheld_from(&store.projects.working),
            other_projects: agents.other_projects,
            life: agents.life,
            is_any_folder: !store.discovers,
        }
    }

    pub fn is_own(&self, project: &str) -> bool {
        self.project.owns_folder(project)
    }

    pub fn sees(&self, root: &Root, path: &str) -> bool {
        let top = path.split_once('/').map_or("", |(top, _)| top);
        match root.project_of(path).or_else(|| path.strip_prefix("projects/").map(stem)) {
            _ if root.kind == RootKind::Repository && root.fence.is_some() => false,
            _ if top == "life" && !root.kind.holds_instructions() => self.life,
            _ if !root.applies_at(&self.cwd) => self.other_projects,
            Some(id) if root.project.is_some() => self.other_projects || id == self.project.id,
            // One folder holds what that agent learnt in every project.
            _ if root.kind == RootKind::AgentMemory => self.other_projects,
            Some(folder) => self.other_projects || self.is_own(folder) && !self.withheld.contains(path),
            // The trunk's index has a line about every note, those out of reach too.
            None if root.kind == RootKind::Trunk && path == MAIN_INDEX => self.other_projects && self.life,
            None if root.kind == RootKind::Trunk => {
                matches!(top, "lessons" | "meta" | "") || self.other_projects || self.is_any_folder
            }
            None => true,
        }
    }

    pub fn sees_note(&self, store: &Store, note: &NoteId) -> bool {
        store.root(&note.root).is_ok_and(|root| self.sees(root, &note.path))
    }
}
