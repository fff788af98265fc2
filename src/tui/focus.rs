//! The one project that the console is narrowed to, and how much waits in each of the others.

use std::{collections::BTreeMap, path::PathBuf};

use crate::{
    ops::{inbox::Assessed, review::changes::Changes},
    store::{Project, Store},
    text::note::NoteId,
};

#[derive(Debug, Clone, PartialEq)]
pub enum Focus {
    /// The console has just started: the working directory's project if it is one, and otherwise all.
    Undecided,
    All,
    /// The store is opened in `dir`, so that whatever is about "this project" follows.
    One {
        project: Box<Project>,
        dir: PathBuf,
    },
}

impl Focus {
    pub fn on(project: &Project, store: &Store) -> Self {
        Self::One { project: Box::new(project.clone()), dir: store.folder_of(project) }
    }

    /// Resolves the focus against the projects that are open now. If its project is gone, all are shown.
    pub fn settled(&self, store: &Store) -> Self {
        let projects = &store.projects;
        let wanted = match self {
            Self::All => None,
            Self::Undecided if store.paths.home.starts_with(&projects.working.path) || !store.discovers => None,
            Self::Undecided => Some(&projects.working.path),
            Self::One { project, .. } => Some(&project.path),
        };
        let project = projects.open.iter().find(|project| Some(&project.path) == wanted);
        project.map_or(Self::All, |project| Self::on(project, store))
    }

    pub fn project(&self) -> Option<&Project> {
        if let Self::One { project, .. } = self { Some(project) } else { None }
    }

    pub fn shows(&self, store: &Store, note: &NoteId) -> bool {
        self.project().is_none_or(|project| store.root(&note.root).is_ok_and(|root| root.concerns(&note.path, project)))
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Waiting {
    /// The number of proposals and outside changes.
    pub items: usize,
    pub lost_rules: usize,
}

/// What waits in each project, by its id.
pub fn waiting_by_project(store: &Store, proposals: &[Assessed], changes: &Changes) -> BTreeMap<String, Waiting> {
    let proposed = proposals.iter().filter_map(|assessed| Some((&assessed.proposal.changes.first()?.note, 0)));
    let changed = changes
        .changes
        .iter()
        .map(|outside| (&outside.step.note, outside.losses.iter().filter(|lost| lost.is_lost_rule()).count()));
    let mut waiting = BTreeMap::<_, Waiting>::new();
    for (note, lost_rules) in proposed.chain(changed) {
        if let Some(project) = store.projects.open.iter().find(|project| store.belongs_to(note, project)) {
            let own = waiting.entry(project.id.clone()).or_default();
            own.items += 1;
            own.lost_rules += lost_rules;
        }
    }
    waiting
}
