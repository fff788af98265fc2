//! Agents' own memory that travels with the trunk: which there is, and which folder of this machine each belongs to.
//!
//! The trunk holds a *copy* of each carried folder, under `config/`, where no version of `brain` takes it for notes.
//! Git merges the copies between machines, and a sync keeps each in step with its folder here.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{
    agents::{self, claude},
    store::{Project, Root, RootKind, Store},
    sys::{
        error::{IoContext, Result},
        files,
        hash::Hash,
        state::{Kind, StateFile, Stored},
    },
    text::note::{NoteId, slug},
};

const COPIES: &str = "config/agent-memory";
const ABOUT: &str = "about.json";

/// By trunk.
pub const CARRIED: Stored<Carried> = Stored::new(Kind::CarriedMemory);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Carried {
    /// By the folder on this machine.
    pub ties: BTreeMap<PathBuf, Tie>,
    /// The memory that the person took out of the sync here, wherever its checkout moves to.
    pub stopped: Vec<Owner>,
}

/// One folder's tie to a copy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    /// Whose memory the folder was when it was tied. Another repository may be cloned to the same place later.
    pub owner: Owner,
    /// The name of the copy's folder. It is empty until a sync has seen which copies there are.
    pub copy: String,
    /// For each note, the git blob that folder and copy last both held.
    pub agreed: BTreeMap<String, String>,
    /// When the folder that agreed was made, if the file system tells.
    pub made: Option<SystemTime>,
}

impl Carried {
    pub fn file(store: &Store) -> StateFile<'_, Self> {
        CARRIED.named(&store.paths, &store.trunk().id)
    }

    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self::file(store).load()?.unwrap_or_default())
    }

    pub fn is_stopped(&self, owner: &Owner) -> bool {
        self.stopped.iter().any(|stopped| stopped.is_same(owner))
    }

    /// The folder's tie, if it is still that owner's.
    pub fn tie_of(&self, root: &Root, owner: &Owner) -> Option<&Tie> {
        self.ties.get(&root.dir).filter(|tie| tie.owner.is_same(owner))
    }
}

/// Whose memory a copy is. No path is in it, since paths differ between machines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub agent: String,
    /// `None` for the agent's global instructions.
    pub project: Option<String>,
    pub remote: Option<String>,
    pub first_commit: Option<String>,
}

impl Owner {
    /// `None` if the root is not one that can be carried.
    pub fn of(store: &Store, root: &Root) -> Option<Self> {
        let agent = root.agent.filter(|_| root.read_only.is_none())?.to_owned();
        if root.kind == RootKind::Global {
            return Some(Self { agent, ..Self::default() });
        }
        let project = store
            .projects
            .with_id(root.project.as_deref().filter(|_| root.kind == RootKind::AutoMemory)?)
            .filter(|project| !project.is_gone)?
            .recognised();
        // Memory that is kept in the checkout travels with that.
        project.repository_name().filter(|_| !root.dir.starts_with(&project.path))?;
        Some(Self { agent, project: Some(project.name), remote: project.remote, first_commit: project.first_commit })
    }

    fn as_project(&self) -> Project {
        Project::elsewhere(self.remote.clone(), self.first_commit.clone())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let are_global = self.project.is_none() && other.project.is_none();
        self.agent == other.agent && (are_global || self.as_project().is_same_repository(&other.as_project()))
    }

    /// The same on two machines that each start to carry it.
    pub fn copy_name(&self) -> String {
        match self.as_project().repository_name() {
            Some(repository) => format!("{}-{}", slug(&self.agent), Hash::of(repository).short(12)),
            None => format!("{}-global", slug(&self.agent)),
        }
    }

    pub fn describe(&self) -> String {
        let agent = agents::named(&self.agent).map_or(self.agent.as_str(), |agent| agent.name);
        match &self.project {
            Some(project) => format!("{agent}'s memory of {}", crate::sys::display::one_line(project)),
            None => format!("{agent}'s global instructions"),
        }
    }
}

pub fn about_file(store: &Store, copy: &str) -> NoteId {
    store.trunk().note(format!("{COPIES}/{copy}/{ABOUT}"))
}

pub fn is_copy(path_in_trunk: &str) -> bool {
    Path::new(path_in_trunk).starts_with(COPIES)
}

/// The start of the paths of a copy's notes in the trunk.
pub fn notes_folder(copy: &str) -> String {
    format!("{COPIES}/{copy}/notes/")
}

/// The copies that the trunk holds, by name.
pub fn copies(store: &Store) -> BTreeMap<String, Owner> {
    let read = |name: String| {
        let bytes = store.read(&about_file(store, &name)).ok()??;
        Some((name, serde_json::from_slice(&bytes).ok()?))
    };
    files::names_in(&store.trunk().dir.join(COPIES)).into_iter().filter_map(read).collect()
}

/// Where the trunk holds these notes, for those that are carried.
pub fn copies_of(store: &Store, notes: &BTreeSet<NoteId>) -> Vec<NoteId> {
    let carried = Carried::file(store).peek().unwrap_or_default();
    let copy_of = |note: &NoteId| {
        let tie = carried.ties.get(&store.root(&note.root).ok()?.dir)?;
        Some(store.trunk().note(notes_folder(&tie.copy) + &note.path))
    };
    notes.iter().filter_map(copy_of).collect()
}

/// Makes the memory folder of each checkout here that has a copy and no folder yet. Says whether there was any.
pub fn make_missing_folders(store: &Store) -> Result<bool> {
    let (mut copies, carried) = (copies(store), Carried::load(store)?);
    copies.retain(|_, owner| !carried.is_stopped(owner));
    let is_wanted = |dir: &Path| !dir.exists() && dir.symlink_metadata().is_err();
    let mut has_made = false;
    let projects = store
        .projects
        .open
        .iter()
        .chain([&store.projects.working])
        .filter(|project| !project.is_gone && !copies.is_empty());
    for project in projects.filter(|_| store.discovers).map(Project::recognised) {
        let has_copy = copies
            .values()
            .any(|owner| owner.agent == claude::AGENT.id && owner.as_project().is_same_repository(&project));
        // A folder that a setting names may be on a disk that is not there just now.
        let folder = (claude::AGENT.memory_of)(&store.paths, &project.path).into_iter().next();
        let is_usual = |dir: &PathBuf| dir.starts_with(claude::folders::projects(&store.paths));
        if let Some(dir) = folder.map(|folder| folder.dir).filter(|dir| has_copy && is_usual(dir) && is_wanted(dir)) {
            files::create_private_dir(&dir).during("create", &dir)?;
            has_made = true;
        }
    }
    Ok(has_made)
}
