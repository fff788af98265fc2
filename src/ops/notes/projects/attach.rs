//! `projects attach`: brings what a stranded project left behind to its new folder, as one operation.
//!
//! Its memory moves to where the agent now looks, and merges with what is there. Changes that waited for review still
//! do, and its notes in the trunk stay where they are and become the new project's.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    commit_choice, existing_folder, find,
    mover::{Mover, files_of},
};
use crate::{
    agents,
    store::{
        Likeness, Project, Store, Transaction,
        activity::verdicts::Verdicts,
        corpus,
        history::{OperationId, OperationKind, same_content},
    },
    sys::{
        checkout::Checkout,
        display::{count, shell_word},
        error::{Code, Error, IoContext, Result},
        files,
        paths::real,
    },
    text::note::{NoteId, RootId, slug},
};

#[derive(Debug, Clone)]
pub struct AttachPlan {
    project: Project,
    to: Checkout,
    pub moves: Vec<MemoryMove>,
    /// The names of agents that have no memory folder for the new place yet, so that theirs has to stay.
    pub unmoved: Vec<&'static str>,
}

#[derive(Debug, Clone)]
pub struct MemoryMove {
    root: RootId,
    pub from: PathBuf,
    pub to: PathBuf,
    pub files: usize,
    /// There are notes there already.
    pub merges: bool,
}

#[derive(Debug, Serialize)]
pub struct Attached {
    pub operation: Option<OperationId>,
    /// The id of the project in the new folder.
    pub id: String,
    pub path: PathBuf,
    pub moved: usize,
    /// The files that got another name, because a different one had theirs.
    pub renamed: BTreeMap<String, String>,
}

impl Attached {
    pub fn sentence(&self) -> String {
        let mut sentence = format!("Attached to {}, and moved {}.", self.id, count(self.moved, "file"));
        for (old, new) in &self.renamed {
            sentence += &format!(" {old} was taken, so the old project's is now {new}.");
        }
        sentence
    }
}

impl AttachPlan {
    pub fn new(store: &Store, typed: &str, dir: &Path) -> Result<Self> {
        store.require_person("attach a project's memory")?;
        let project = find(store, typed)?.clone();
        if !project.is_gone {
            let message =
                format!("{} is not stranded: {} is still there", project.id, store.paths.tilde(&project.path));
            let hint = "Give the id of a stranded project, from `brain projects`.";
            return Err(Error::new(Code::Invalid, message, hint));
        }
        if store.projects.hidden.contains(&project) {
            let hint = format!("Show it first, with `brain projects add {}`.", shell_word(&project.id));
            return Err(Error::new(Code::Invalid, format!("{} is hidden", project.id), hint));
        }
        let to = Checkout::around(&existing_folder(store, dir)?);
        let (moves, unmoved) = moves_to(store, &project, &to.top);
        Ok(Self { project, to, moves, unmoved })
    }

    pub fn question(&self, store: &Store) -> String {
        format!("Attach {} to {}?", self.project.id, store.paths.tilde(&self.to.top))
    }

    /// What will happen, a sentence each.
    pub fn effects(&self, store: &Store) -> Vec<String> {
        let mut effects = Vec::new();
        for MemoryMove { from, to, files, merges, .. } in &self.moves {
            let (from, to) = (store.paths.tilde(from), store.paths.tilde(to));
            let merging = if *merges { ", and merge with the notes there" } else { "" };
            effects.push(format!("{} will move from {from} to {to}{merging}.", count(*files, "file")));
        }
        for agent in &self.unmoved {
            let hint = "Start it there, and attach again.";
            effects.push(format!("{agent} has not run in the new folder, so its memory stays. {hint}"));
        }
        effects.push("Changes that waited for review still will. `brain undo` takes it all back.".into());
        effects
    }

    pub fn commit(&self, store: &Store) -> Result<Attached> {
        let there = open_with_folders(store, &self.moves, &self.to.top)?;
        let title = format!("Attach {} to {}", self.project.id, store.paths.tilde(&self.to.top));
        let mut transaction = Transaction::new(OperationKind::Project, title, Vec::new());
        let renamed = move_memory(&there, &self.project, &self.moves, &mut transaction)?;
        carry_review(&there, &self.project, &self.to, &mut transaction)?;
        transaction.intent.relocation = Some((self.project.path.clone(), self.to.top.clone()));
        let operation = commit_choice(&there, transaction, |choices| {
            choices.hidden.remove(&self.to.main);
            choices.added.insert(self.to.main.clone());
            choices.successors.insert(self.project.stored_id.clone(), there.projects.working.stored_id.clone());
        })?;
        for notice in there.take_notices() {
            store.notify(notice);
        }
        let moved = self.moves.iter().map(|step| step.files).sum();
        Ok(Attached { operation, id: there.projects.working.id.clone(), path: self.to.main.clone(), moved, renamed })
    }
}

/// Moves the memory of a project whose path another has taken, so that no agent which works there loads it any more.
/// It stays stranded, and can be attached. Returns the operation, and what to tell the person.
pub(super) fn leave_behind(store: &Store, old: &Project, newcomer: &str) -> Result<(Option<OperationId>, String)> {
    let (moves, unmoved) = moves_to(store, old, &old.path);
    let store = &open_with_folders(store, &moves, &store.paths.cwd)?;
    let place = store.paths.tilde(old.place());
    let title = format!("Keep {} apart from {place}", old.id);
    let mut transaction = Transaction::new(OperationKind::Project, title, Vec::new());
    move_memory(store, old, &moves, &mut transaction)?;
    let operation = commit_choice(store, transaction, |choices| {
        choices.left.insert(old.stored_id.clone());
        choices.apart.entry(newcomer.to_owned()).or_default().push(old.repository.portable());
    })?;
    let mut message = format!("{place} is a project of its own. {} is stranded: see `brain projects`.", old.id);
    for agent in unmoved {
        message += &format!(" {agent}'s memory cannot be moved, and it still loads that there.");
    }
    Ok((operation, message))
}

/// Where each agent's memory of a project goes if that is in another folder, and the agents that have no place for it.
fn moves_to(store: &Store, project: &Project, top: &Path) -> (Vec<MemoryMove>, Vec<&'static str>) {
    let (mut moves, mut unmoved) = (Vec::new(), Vec::new());
    for root in store.roots.iter().filter(|root| root.project.as_ref() == Some(&project.id)) {
        let (Some(agent), files @ 1..) = (root.agent.and_then(agents::named), files_of(root).len()) else {
            continue;
        };
        match (agent.memory_of)(&store.paths, top).first().map(|folder| real(&folder.dir)) {
            Some(dir) if dir == root.dir => {}
            Some(dir) => {
                let merges = !files::names_in(&dir).is_empty();
                moves.push(MemoryMove { root: root.id.clone(), from: root.dir.clone(), to: dir, files, merges });
            }
            None => unmoved.push(agent.name),
        }
    }
    (moves, unmoved)
}

/// Makes the new folders, and opens the store with them. They need their baselines first,
/// so that what is moved into them keeps its state of review.
fn open_with_folders(store: &Store, moves: &[MemoryMove], dir: &Path) -> Result<Store> {
    for step in moves {
        files::create_private_dir(&step.to).during("create", &step.to)?;
    }
    let there = store.in_folder(dir)?;
    there.snapshot()?;
    Ok(there)
}

/// Returns the files that get another name.
fn move_memory(
    store: &Store,
    project: &Project,
    moves: &[MemoryMove],
    transaction: &mut Transaction,
) -> Result<BTreeMap<String, String>> {
    let mut renamed = BTreeMap::new();
    for step in moves {
        let to = store.roots.iter().find(|root| root.dir == step.to).ok_or_else(|| {
            let message = format!("the repository's settings put its memory in {}", store.paths.tilde(&step.to));
            Error::new(Code::Declined, message, "If you mean it to go there, run `brain trust` in the repository.")
        })?;
        let mover = Mover::new(store, store.root(&step.root)?, to, &slug(&project.name))?;
        mover.plan(transaction)?;
        renamed.extend(mover.renamed);
    }
    Ok(renamed)
}

/// The instruction files moved with the folder. Each gets back the version that was last reviewed in the old place, and
/// what was dismissed about it.
fn carry_review(store: &Store, project: &Project, to: &Checkout, transaction: &mut Transaction) -> Result<()> {
    let is_related = store.projects.working.likeness(&project.repository) != Likeness::Different;
    for (dir, root) in store.instruction_roots_by_folder() {
        let Ok(within) = dir.strip_prefix(&project.path) else { continue };
        for (path, old) in store.tracked_in(&root)? {
            let Some(note) = store.note_at(&to.top.join(within).join(path)) else { continue };
            let now = store.tracked_in(&note.root)?.remove(&note.path).unwrap_or_default();
            if is_related || same_content(now.seen, old.seen) {
                transaction.reviewed.push((note, old.reviewed));
            }
        }
    }
    let mut moves = Vec::new();
    for (old, root) in store.roots_moved(&project.path, &to.top) {
        let notes = corpus::walk(root).notes;
        moves.extend(notes.iter().map(|note| (NoteId::new(&old, &note.path), root.note(&note.path))));
    }
    Verdicts::follow(store, transaction, &moves)
}
