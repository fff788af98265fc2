//! `sync add`, `sync remove` and `sync list`: which of the agents' own memory this machine syncs.

use itertools::Itertools;
use serde::Serialize;

use super::{
    leaks,
    marks::{Files, private_among},
};
use crate::{
    store::{
        Root, RootKind, Store, Transaction,
        history::{OperationId, OperationKind},
        sharing::carried::{self, Carried, OwnMemory, Owner, Tie, notes_in},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
    text::note::RootId,
};

#[derive(Debug, Clone)]
pub enum Memory {
    /// Claude Code's auto memory of a project, by its name; by default, of the working one.
    OfProject(Option<String>),
    /// Every agent's global instructions.
    Global,
}

/// What would leave this machine from now on.
#[derive(Debug, Default, Serialize)]
pub struct AddPlan {
    pub remote: String,
    pub roots: Vec<RootId>,
    pub files: Vec<String>,
    /// The files that hold a secret, and stay until it is gone.
    pub held_back: Vec<String>,
    pub operation: Option<OperationId>,
    /// Whose memory it is, in words.
    #[serde(skip)]
    pub name: String,
    /// `files`, as they are named to a person.
    #[serde(skip)]
    pub labels: Vec<String>,
    /// Those of `labels` that are private.
    #[serde(skip)]
    pub private: Vec<String>,
    /// This machine syncs all of it already.
    #[serde(skip)]
    pub is_synced: bool,
}

#[derive(Debug, Serialize)]
pub struct Removed {
    #[serde(skip)]
    name: String,
    pub roots: Vec<RootId>,
    pub operation: Option<OperationId>,
}

fn roots_of<'a>(store: &'a Store, memory: &Memory) -> Result<Vec<&'a Root>> {
    let project = match memory {
        Memory::Global => None,
        Memory::OfProject(None) => Some(&store.projects.working),
        Memory::OfProject(Some(typed)) => Some(store.projects.named(typed)?.ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no project called `{typed}`"), "See `brain projects`.")
        })?),
    };
    let is_its = |root: &&Root| match project {
        Some(project) => root.kind == RootKind::AutoMemory && root.project.as_ref() == Some(&project.id),
        None => root.kind == RootKind::Global && root.read_only.is_none(),
    };
    let own: Vec<_> = store.roots_of_account().filter(is_its).collect();
    let carriable: Vec<_> = own.iter().copied().filter(|root| OwnMemory::of(store, root).is_some()).collect();
    let (message, hint) = match project {
        _ if !carriable.is_empty() => return Ok(carriable),
        None => ("no agent has global instructions here".into(), "Write some first, such as ~/.claude/CLAUDE.md."),
        Some(project) if own.is_empty() => {
            (format!("Claude Code has no memory of {} here", project.name), "See `brain roots`.")
        }
        Some(project) => (
            format!("{} has no remote or commit to be known by, or keeps its memory in its checkout", project.name),
            "Commit to it first. Memory in a checkout travels with that.",
        ),
    };
    Err(Error::new(Code::NotFound, message, hint))
}

fn describe(store: &Store, roots: &[&Root]) -> String {
    roots.iter().filter_map(|root| OwnMemory::of(store, root)).map(|memory| memory.owner.describe()).unique().join(", ")
}

pub(super) fn record(store: &Store, title: String, change: impl FnOnce(&mut Carried)) -> Result<Option<OperationId>> {
    let lock = store.lock()?;
    let mut carried = Carried::load(store)?;
    change(&mut carried);
    let records = vec![Carried::file(store).record(Some(&carried))?];
    store.commit_under(&lock, Transaction { records, ..Transaction::new(OperationKind::Project, title, Vec::new()) })
}

impl AddPlan {
    pub fn prepare(store: &Store, memory: &Memory) -> Result<Self> {
        store.require_person("add memory to the sync")?;
        Self::to_remote(store, memory, store.remote()?.url)
    }

    /// For a remote that the trunk need not have yet.
    pub(super) fn to_remote(store: &Store, memory: &Memory, remote: String) -> Result<Self> {
        let roots = roots_of(store, memory)?;
        let mut plan = Self { remote, name: describe(store, &roots), is_synced: true, ..Self::default() };
        let known = leaks::known_secrets(store, roots.iter().copied());
        let carried = Carried::load(store)?;
        for root in roots {
            if let Some(rival) = carried.rival_of(store, root).filter(|_| !carried.ties.contains_key(&root.dir)) {
                let message = format!(
                    "{} is synced, and {} is another account's",
                    store.paths.tilde(&rival.dir),
                    store.paths.tilde(&root.dir)
                );
                let hint = "Only one account of an agent can be synced. Run `brain sync remove` under the other first.";
                return Err(Error::new(Code::Declined, message, hint));
            }
            plan.roots.push(root.id.clone());
            let tie = OwnMemory::of(store, root).and_then(|memory| carried.tie_of(&memory));
            plan.is_synced &= tie.is_some_and(|tie| tie.with_steering);
            let mut contents = Files::new();
            for note in carried::files_of(root).into_iter().map(|path| root.note(path)) {
                if carried::is_linked_in(root, &note.path) {
                    continue;
                }
                let bytes = store.read(&note)?.unwrap_or_default();
                if let Some(leak) = leaks::first_in(&known, &note, &bytes) {
                    plan.held_back.push(leak.describe(store));
                } else if store.write_target(&note).is_ok_and(|target| target == note) {
                    plan.files.push(note.to_string());
                    plan.labels.push(store.label(&note));
                    contents.insert(note.path, bytes);
                }
            }
            plan.private.extend(private_among(contents).into_iter().map(|path| store.label(&root.note(path))));
        }
        plan.files.sort();
        plan.labels.sort();
        Ok(plan)
    }

    pub fn question(&self) -> String {
        let files = count(self.files.len(), "file");
        let remote = &self.remote;
        format!("Sync these {files}, and whatever is written beside them later, to {remote}? They go unencrypted.")
    }

    pub fn commit(self, store: &Store) -> Result<Self> {
        let roots = self.roots.iter().map(|id| store.root(id)).collect::<Result<Vec<_>>>()?;
        let operation = record(store, format!("Sync {}", self.name), |carried| {
            for memory in roots.into_iter().filter_map(|root| OwnMemory::of(store, root)) {
                carried.stopped.retain(|stopped| !memory.was(stopped));
                if carried.tie_of(&memory).is_none() {
                    carried.ties.insert(memory.dir.clone(), Tie { owner: memory.owner, ..Tie::default() });
                }
                carried.ties.entry(memory.dir).and_modify(|tie| tie.with_steering = true);
            }
        })?;
        Ok(Self { operation, ..self })
    }

    pub fn sentence(&self) -> String {
        format!("The next `brain sync` carries {}.", self.name)
    }
}

/// Stops on this machine. No note is deleted, here or in the trunk's copy.
pub fn remove(store: &Store, memory: &Memory) -> Result<Removed> {
    store.require_person("take memory out of the sync")?;
    let own = roots_of(store, memory)?;
    let roots: Vec<_> = own.iter().map(|root| root.id.clone()).collect();
    let name = describe(store, &own);
    let operation = record(store, format!("Stop syncing {name}"), |carried| {
        for memory in own.into_iter().filter_map(|root| OwnMemory::of(store, root)) {
            carried.ties.retain(|dir, tie| *dir != memory.dir && !memory.is(&tie.owner));
            carried.stopped.push(memory.owner);
        }
    })?;
    Ok(Removed { name, roots, operation })
}

impl Removed {
    pub fn sentence(&self) -> String {
        format!("This machine no longer syncs {}. What has left stays on the remote.", self.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Synced,
    /// Its repository, or its agent, is not on this machine.
    Waiting,
    /// This machine has memory of its own for it, and the person has not added that.
    NotAdded,
}

#[derive(Debug, Serialize)]
pub struct CarriedMemory {
    pub name: String,
    #[serde(flatten)]
    pub owner: Owner,
    pub root: Option<RootId>,
    pub standing: Standing,
    /// In the trunk's copy.
    pub notes: usize,
}

#[derive(Debug, Serialize)]
pub struct CarriedList {
    pub memory: Vec<CarriedMemory>,
}

pub fn list(store: &Store) -> Result<CarriedList> {
    store.require_person("list what is synced")?;
    let (carried, mut copies) = (Carried::load(store)?, carried::copies(store));
    let here: Vec<_> = store.roots.iter().filter_map(|root| Some((root, OwnMemory::of(store, root)?))).collect();
    for (_, memory) in &here {
        let is_new = carried.tie_of(memory).is_some_and(|tie| !copies.contains_key(&tie.copy));
        if is_new && !copies.values().any(|owner| memory.is(owner)) {
            copies.insert(memory.owner.copy_name(&copies), memory.owner.clone());
        }
    }
    let describe = |(copy, owner): (String, Owner)| {
        let is_synced =
            |memory: &OwnMemory| carried.tie_of(memory).is_some_and(|tie| tie.copy == copy || memory.is(&owner));
        let synced = here.iter().find(|(_, memory)| is_synced(memory));
        let (root, standing) = match (synced, here.iter().find(|(_, memory)| memory.is(&owner))) {
            (Some((root, _)), _) => (Some(root), Standing::Synced),
            (None, Some((root, _))) => (Some(root), Standing::NotAdded),
            (None, None) => (None, Standing::Waiting),
        };
        let notes = notes_in(store, &carried::notes_folder(&copy)).len();
        CarriedMemory { name: owner.describe(), root: root.map(|root| root.id.clone()), owner, standing, notes }
    };
    Ok(CarriedList { memory: copies.into_iter().map(describe).collect() })
}
