//! Which notes are a project's, and which of them an agent that works in one folder may see, or loads.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use super::{
    Project, Root, RootKind, Store,
    history::Actor,
    projects::{InstructionFolders, InstructionNames},
    registry::Registry,
    sharing::unconfirmed::Unconfirmed,
};
use crate::{
    agents::{StartingPlace, Wanted},
    checks::secrets::Masked,
    sys::{checkout::Checkout, error::Result, files},
    text::note::{MAIN_INDEX, NoteId, RootId, stem},
};

#[derive(Debug, Clone)]
pub struct AgentScope {
    pub project: Project,
    cwd: PathBuf,
    /// The notes in its folders of the trunk that may be another repository's.
    withheld: BTreeSet<String>,
    /// Those that another account's agent wrote there.
    of_other_accounts: BTreeSet<String>,
    other_projects: bool,
    life: bool,
    /// Any folder was opened as the trunk, so its layout says nothing.
    is_any_folder: bool,
}

impl Store {
    /// Whether the caller is an agent that may not read a note. A person may read all.
    pub fn withholds(&self, note: &NoteId) -> bool {
        let scope = self.callers_scope.get_or_init(|| AgentScope::of_caller(self));
        scope.as_ref().is_some_and(|scope| !scope.sees_note(self, note))
    }

    /// Whether a note is in `life/`, and the settings give that to no agent.
    pub fn keeps_from_agents(&self, note: &NoteId) -> bool {
        !self.config.agents.life && self.root(&note.root).is_ok_and(|root| root.is_in_life(&note.path))
    }

    /// The caller's new text for a note. An agent was shown the old one masked, so its stand-ins become secrets again.
    pub fn with_secrets_back(&self, old: &str, new: String) -> Result<String> {
        if self.actor == Actor::Agent { Masked::new(old).unmask(&new) } else { Ok(new) }
    }
}

impl AgentScope {
    pub fn of(store: &Store) -> Self {
        let agents = &store.config.agents;
        Self {
            project: store.projects.working.clone(),
            cwd: store.paths.cwd.clone(),
            withheld: Unconfirmed::load(store).withheld_from(&store.projects.working),
            of_other_accounts: store.accounts.withheld.clone(),
            other_projects: agents.other_projects,
            life: agents.life,
            is_any_folder: !store.discovers,
        }
    }

    /// The limits on a command that an agent runs. One that is trusted is kept only from other accounts' notes.
    pub fn of_caller(store: &Store) -> Option<Self> {
        let (scope, is_trusted) =
            ((store.actor == Actor::Agent).then(|| Self::of(store))?, store.config.agents.trusted);
        Some(Self { other_projects: scope.other_projects || is_trusted, life: scope.life || is_trusted, ..scope })
    }

    pub fn is_own(&self, project: &str) -> bool {
        self.project.owns_folder(project)
    }

    pub fn sees(&self, root: &Root, path: &str) -> bool {
        let top = path.split_once('/').map_or("", |(top, _)| top);
        match root.project_of(path).or_else(|| path.strip_prefix("projects/").map(stem)) {
            _ if root.is_of_other_account => false,
            _ if root.kind == RootKind::Trunk && self.of_other_accounts.contains(path) => false,
            _ if root.kind == RootKind::Repository && root.fence.is_some() => false,
            _ if root.is_in_life(path) => self.life,
            _ if !root.applies_at(&self.cwd) => self.other_projects,
            Some(id) if root.project.is_some() => self.other_projects || id == self.project.id,
            // One folder holds what that agent learnt in every project.
            _ if root.kind == RootKind::AgentMemory => self.other_projects,
            Some(folder) => self.other_projects || self.is_own(folder) && !self.withheld.contains(path),
            // The trunk's index has a line about every note, those out of reach too.
            None if root.kind == RootKind::Trunk && path == MAIN_INDEX => {
                self.other_projects && self.life && self.of_other_accounts.is_empty()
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

static NO_DRAFTS: BTreeMap<PathBuf, Option<&str>> = BTreeMap::new();

impl Root {
    fn is_in_life(&self, path: &str) -> bool {
        path.starts_with("life/") && !self.kind.holds_instructions()
    }

    fn belongs_to(&self, path: &str, project: &Project) -> bool {
        match &self.project {
            Some(id) => *id == project.id,
            None => self.project_of(path).is_some_and(|folder| project.owns_folder(folder)),
        }
    }

    /// Whether the note at a path is this project's, or is shared by all that are where it is.
    pub fn concerns(&self, path: &str, project: &Project) -> bool {
        self.belongs_to(path, project) || self.project_of(path).is_none() && self.applies_at(&project.path)
    }
}

impl Store {
    /// The roots, less those of the agents' other accounts.
    pub fn roots_of_account(&self) -> impl Iterator<Item = &Root> {
        self.roots.iter().filter(|root| !root.is_of_other_account)
    }

    /// The id of the project that a note belongs to, or the name of its folder in the trunk's `projects/`.
    pub fn project_of<'a>(&'a self, note: &'a NoteId) -> Option<&'a str> {
        self.root(&note.root).ok()?.project_of(&note.path)
    }

    /// Whether a note is among those that a view of one project shows. With no project, every note is
    /// that the caller may know of.
    pub fn concerns(&self, note: &NoteId, project: Option<&Project>) -> bool {
        !self.withholds(note)
            && project.is_none_or(|project| self.root(&note.root).is_ok_and(|root| root.concerns(&note.path, project)))
    }

    pub fn belongs_to(&self, note: &NoteId, project: &Project) -> bool {
        self.root(&note.root).is_ok_and(|root| root.belongs_to(&note.path, project))
    }

    /// The name of a project's folder in the trunk's `projects/`, which may not exist yet.
    pub fn trunk_folder_of(&self, project: &Project) -> String {
        let existing = files::names_in(&self.trunk().dir.join("projects"));
        let own = existing.into_iter().filter(|name| project.owns_folder(name)).min_by_key(|name| *name != project.id);
        own.or_else(|| project.folder_keys().next()).unwrap_or_default()
    }

    /// Where an agent works on a project: the working directory if that is in it, or else its checkout.
    pub fn folder_of(&self, project: &Project) -> PathBuf {
        if project.path == self.projects.working.path { self.paths.cwd.clone() } else { project.working_folder() }
    }

    /// Each folder whose instruction files have ever been a root, with that root's id.
    pub fn instruction_roots_by_folder(&self) -> Vec<(PathBuf, RootId)> {
        let known = Registry::load(&self.paths).roots.into_iter();
        known.filter(|root| root.listed).map(|root| (root.location, root.id)).collect()
    }

    /// What [`crate::agents::context`] needs to know of a folder.
    pub fn starting_place<'a>(&'a self, dir: &'a Path, wanted: Wanted) -> StartingPlace<'a> {
        let checkout = Checkout::around(dir);
        let mut folders_below = Vec::new();
        if wanted != Wanted::Start && !self.paths.home.starts_with(&checkout.top) {
            let tracked =
                InstructionFolders::in_checkout(&self.paths, &checkout, &InstructionNames::of_all_agents(&self.paths));
            folders_below.extend(tracked.folders.iter().map(|folder| checkout.top.join(folder)));
            folders_below.retain(|folder| folder.starts_with(dir) && folder != dir);
        }
        let trusted = &self.trusted;
        let untrusted = checkout.top.ancestors().take_while(|above| !trusted.iter().any(|known| known == above));
        let fences = untrusted.filter(|above| !self.paths.home.starts_with(above)).map(Path::to_owned).collect();
        let project = self.projects.around(dir).map(|project| &project.id);
        let memory = self
            .roots_of_account()
            .filter(|root| root.kind == RootKind::AutoMemory && root.project.as_ref() == project);
        let memory_folders = memory.map(|root| root.dir.clone()).collect();
        let (drafts, only_within) = (&NO_DRAFTS, None);
        StartingPlace { paths: &self.paths, dir, checkout, folders_below, fences, memory_folders, drafts, only_within }
    }
}
