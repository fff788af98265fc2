//! What hooks and MCP may see from one working directory: its project, and the memory that belongs to none.

use super::{Project, Root, RootKind, Store};
use crate::text::note::{NoteId, slug, stem};

#[derive(Debug, Clone)]
pub struct AgentScope {
    pub project: Project,
    key: String,
    other_projects: bool,
    life: bool,
    /// Any folder was opened as the trunk, so its layout says nothing.
    is_any_folder: bool,
}

impl AgentScope {
    pub fn of(store: &Store) -> Self {
        let (project, agents) = (Project::of(&store.paths.cwd), &store.config.agents);
        Self {
            key: slug(&project.name),
            project,
            other_projects: agents.other_projects,
            life: agents.life,
            is_any_folder: !store.discovers,
        }
    }

    pub fn is_own(&self, project: &str) -> bool {
        project == self.project.name || !self.key.is_empty() && slug(project) == self.key
    }

    /// The project's folder in the trunk.
    pub fn folder(&self, store: &Store) -> String {
        let known =
            crate::sys::files::names_in(&store.trunk().dir.join("projects")).into_iter().find(|name| self.is_own(name));
        format!(
            "projects/{}",
            known.unwrap_or_else(|| if self.key.is_empty() { "unnamed".into() } else { self.key.clone() })
        )
    }

    pub fn sees(&self, root: &Root, path: &str) -> bool {
        let top = path.split_once('/').map_or("", |(top, _)| top);
        match root.project_of(path).or_else(|| path.strip_prefix("projects/").map(stem)) {
            _ if root.kind == RootKind::Repository && root.fence.is_some() => false,
            _ if top == "life" => self.life,
            Some(project) => self.other_projects || self.is_own(project),
            // The trunk's index has a line about every note, those out of reach too.
            None if root.kind == RootKind::Trunk && path == crate::text::note::MAIN_INDEX => {
                self.other_projects && self.life
            }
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
