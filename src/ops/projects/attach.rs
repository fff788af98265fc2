//! `projects attach`: brings what a stranded project left behind to its new folder, as one operation.
//!
//! Its memory moves to where the agent now looks, and merges with what is there. Changes that waited for review still
//! do, and its notes in the trunk stay where they are and become the new project's.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{commit_choice, existing_folder, find};
use crate::{
    agents,
    store::{
        Project, Root, Store, Transaction, Write,
        history::{OperationId, OperationKind, Version, same_content},
    },
    sys::{
        checkout::Checkout,
        display::count,
        error::{Code, Error, IoContext, Result},
        files,
        paths::real,
    },
    text::note::{MAIN_INDEX, NoteId, RootId, Source, facts::strip_bullet, links::encode_path, slug},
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
            return Err(Error::new(
                Code::Invalid,
                message,
                "Give the id of a stranded project, from `brain projects`.",
            ));
        }
        if store.projects.hidden.contains(&project) {
            let hint = format!("Show it first, with `brain projects add {}`.", project.id);
            return Err(Error::new(Code::Invalid, format!("{} is hidden", project.id), hint));
        }
        let to = Checkout::around(&existing_folder(store, dir)?);
        let (mut moves, mut unmoved) = (Vec::new(), Vec::new());
        for root in store.roots.iter().filter(|root| root.project.as_ref() == Some(&project.id)) {
            let (Some(agent), files @ 1..) = (root.agent.and_then(agents::named), files_of(root).len()) else {
                continue;
            };
            match (agent.memory_of)(&store.paths, &to.top).first().map(|folder| real(&folder.dir)) {
                Some(dir) if dir == root.dir => {}
                Some(dir) => {
                    let merges = !files::names_in(&dir).is_empty();
                    moves.push(MemoryMove { root: root.id.clone(), from: root.dir.clone(), to: dir, files, merges });
                }
                None => unmoved.push(agent.name),
            }
        }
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
            effects.push(format!(
                "{agent} has not run in the new folder, so its memory stays. Start it there, and attach again."
            ));
        }
        effects.push("Changes that waited for review still will. `brain undo` takes it all back.".into());
        effects
    }

    pub fn commit(&self, store: &Store) -> Result<Attached> {
        for step in &self.moves {
            files::create_private_dir(&step.to).during("create", &step.to)?;
        }
        // The new roots need their baselines first, so that what is moved into them keeps its state of review.
        let there = store.in_folder(&self.to.top)?;
        there.snapshot()?;
        let title = format!("Attach {} to {}", self.project.id, store.paths.tilde(&self.to.top));
        let mut mover = Mover {
            store: &there,
            old_name: slug(&self.project.name),
            transaction: Transaction::new(OperationKind::Project, title, Vec::new()),
            renamed: BTreeMap::new(),
        };
        for step in &self.moves {
            let to = there.roots.iter().find(|root| root.dir == step.to).ok_or_else(|| {
                let message = format!("the repository's settings put its memory in {}", store.paths.tilde(&step.to));
                Error::new(Code::Declined, message, "If you mean it to go there, run `brain trust` in the repository.")
            })?;
            mover.move_memory(there.root(&step.root)?, to)?;
        }
        mover.carry_review(&self.project, &self.to)?;
        let Mover { mut transaction, renamed, .. } = mover;
        transaction.intent.relocation = Some((self.project.path.clone(), self.to.top.clone()));
        let operation = commit_choice(&there, transaction, |choices| {
            choices.hidden.remove(&self.to.main);
            choices.added.insert(self.to.main.clone());
            choices.attached.insert(self.project.path.clone(), self.to.main.clone());
        })?;
        for notice in there.take_notices() {
            store.notify(notice);
        }
        let moved = self.moves.iter().map(|step| step.files).sum();
        Ok(Attached { operation, id: there.projects.working.id.clone(), path: self.to.main.clone(), moved, renamed })
    }
}

/// Every regular file of a root, notes or not, the index last.
fn files_of(root: &Root) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(&root.dir);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != ".git");
    let entries = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut paths: Vec<_> =
        entries.filter_map(|entry| Some(entry.path().strip_prefix(&root.dir).ok()?.to_str()?.to_owned())).collect();
    paths.sort_by_key(|path| path == MAIN_INDEX);
    paths
}

struct Mover<'a> {
    store: &'a Store,
    old_name: String,
    transaction: Transaction,
    renamed: BTreeMap<String, String>,
}

impl Mover<'_> {
    fn move_memory(&mut self, from: &Root, to: &Root) -> Result<()> {
        let paths = files_of(from);
        let (old_review, new_review) = (self.store.tracked_in(&from.id)?, self.store.tracked_in(&to.id)?);
        for path in &paths {
            let (old, new) = (from.note(path), to.note(path));
            let Some(bytes) = self.store.read(&old)? else { continue };
            self.transaction.writes.push(Write::new(old.clone(), Some(&bytes), None));
            let write = match self.store.read(&new)? {
                None => Write { moved_from: Some(old), ..Write::create(new, bytes) },
                Some(there)
                    if there == bytes
                        && old_review.get(path).is_none_or(|note| same_content(note.reviewed, note.seen)) =>
                {
                    continue;
                }
                // A sync may have brought the same note here already. Its unreviewed change moves with it.
                Some(there) if there == bytes && new_review.get(path).is_none_or(|note| note.reviewed.is_none()) => {
                    self.transaction.reviewed.push((new, old_review.get(path).and_then(|note| note.reviewed)));
                    continue;
                }
                Some(there) if path == MAIN_INDEX => {
                    let [theirs, ours] =
                        [&new_review, &old_review].map(|review| review.get(path).and_then(|note| note.reviewed));
                    let reviewed = self.merged_index(self.content(theirs)?, self.content(ours)?)?;
                    let mode = theirs.or(ours).map_or(0o600, |version| version.mode);
                    self.transaction.reviewed.push((new.clone(), Some(self.store.version_of(&reviewed, mode)?)));
                    Write::new(new, Some(&there), Some(self.merged_index(there.clone(), bytes)?))
                }
                Some(_) => {
                    let new = self.free_name(&new, &paths);
                    self.renamed.insert(path.clone(), new.path.clone());
                    Write { moved_from: Some(old), ..Write::create(new, bytes) }
                }
            };
            self.transaction.writes.push(write);
        }
        // A deletion that nobody has reviewed goes along too.
        for (path, note) in
            old_review.iter().filter(|(path, note)| note.seen.is_none() && !new_review.contains_key(*path))
        {
            self.transaction.reviewed.extend([(from.note(path), None), (to.note(path), note.reviewed)]);
        }
        Ok(())
    }

    fn content(&self, version: Option<Version>) -> Result<Vec<u8>> {
        version.map_or(Ok(Vec::new()), |version| self.store.objects.get(version.sha256))
    }

    /// `notes.md` becomes `notes-from-shop.md`.
    fn free_name(&self, taken: &NoteId, moving: &[String]) -> NoteId {
        let ending = Path::new(&taken.path).extension().map_or(0, |ending| ending.len() + 1);
        let (stem, ending) = taken.path.split_at(taken.path.len() - ending);
        let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
        let mut names =
            suffixes.map(|suffix| NoteId::new(&taken.root, format!("{stem}-from-{}{suffix}{ending}", self.old_name)));
        let is_free =
            |note: &NoteId| !moving.contains(&note.path) && !self.store.file(note).is_ok_and(|file| file.exists());
        names.find(is_free).unwrap_or_else(|| taken.clone())
    }

    /// The index that is there, then the old one, less its title and the items that the first has too.
    fn merged_index(&self, there: Vec<u8>, old: Vec<u8>) -> Result<Vec<u8>> {
        let (there, mut old) = (Source::new(there), Source::new(old).into_text());
        for (from, to) in &self.renamed {
            old = old.replace(&format!("]({})", encode_path(from)), &format!("]({})", encode_path(to)));
        }
        let present: HashSet<_> = there.text().lines().map(str::trim_end).collect();
        let is_repeat = |line: &str| {
            present.contains(line.trim_end())
                && (line.starts_with("# ") || line.starts_with(['-', '*']) && strip_bullet(line) != line)
        };
        let added = old.lines().filter(|line| !is_repeat(line)).collect::<Vec<_>>().join("\n");
        let parts = [there.text().trim_end(), added.trim_matches('\n')];
        let continues_list =
            parts[1].starts_with("- ") && parts[0].lines().last().is_some_and(|last| last.starts_with("- "));
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
        there.rewrite(&(parts.join(if continues_list { "\n" } else { "\n\n" }) + "\n"))
    }

    /// The instruction files moved with the folder. Each gets back the version that was last reviewed in the old place.
    fn carry_review(&mut self, project: &Project, to: &Checkout) -> Result<()> {
        let is_same_repository = project.is_same_repository(&self.store.projects.working);
        for (dir, root) in self.store.instruction_roots_by_folder() {
            let Ok(within) = dir.strip_prefix(&project.path) else { continue };
            for (path, old) in self.store.tracked_in(&root)? {
                let Some(note) = self.store.note_at(&to.top.join(within).join(path)) else { continue };
                let now = self.store.tracked_in(&note.root)?.remove(&note.path).unwrap_or_default();
                if is_same_repository || same_content(now.seen, old.seen) {
                    self.transaction.reviewed.push((note, old.reviewed));
                }
            }
        }
        Ok(())
    }
}
