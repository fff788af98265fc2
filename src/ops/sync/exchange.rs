//! Brings each carried folder and its copy in the trunk into step, against what the two last agreed on.
//!
//! A note is deleted on one side only if the other side had agreed on it and no longer has it. A folder that is
//! missing, empty or new has agreed on nothing, so it deletes nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use super::{leaks, merge::merge_file};
use crate::{
    ops::inbox::{Change, Question},
    store::{
        Root, Store, Write, corpus,
        sharing::carried::{self, Carried, Owner, Tie},
    },
    sys::{error::Result, files},
    text::note::{Note, NoteId, Source},
};

/// What one transaction has to do.
#[derive(Default)]
pub struct Exchange {
    pub writes: Vec<Write>,
    /// The notes outside the trunk that change.
    pub arrived: Vec<NoteId>,
    pub questions: Vec<Question>,
    /// The notes that the questions are about, as they will be.
    pub disputed: Vec<Change>,
    pub notices: Vec<String>,
    /// The copies as the writes leave them, since two checkouts of one repository share one.
    pub(super) written: BTreeMap<NoteId, Option<Vec<u8>>>,
}

/// The open roots that are tied to a copy, each with its tie.
fn tied<'a, 'c>(store: &'a Store, carried: &'c mut Carried) -> Vec<(&'a Root, &'c mut Tie)> {
    let root_of = |dir: &Path, tie: &Tie| {
        let is_its = |root: &&Root| Owner::of(store, root).is_some_and(|owner| owner.is_same(&tie.owner));
        store.roots.iter().filter(|root| root.dir == dir && root.is_online()).find(is_its)
    };
    carried
        .ties
        .iter_mut()
        .filter(|(_, tie)| !tie.copy.is_empty())
        .filter_map(|(dir, tie)| Some((root_of(dir, tie)?, tie)))
        .collect()
}

/// The remote decides which paths a copy has, so each must be one where the root takes a note.
fn may_write(store: &Store, root: &Root, path: &str) -> bool {
    let note = root.note(path);
    corpus::exclusion(root, path).is_none() && store.write_target(&note).is_ok_and(|target| target == note)
}

/// Whether a note is gone, and no line that was agreed on stands in any note. That is a folder which was wiped, and
/// written to again.
fn has_started_anew(store: &Store, root: &Root, tie: &Tie, present: &BTreeSet<String>) -> bool {
    if tie.agreed.keys().all(|path| present.contains(path)) {
        return false;
    }
    let lines_of = |bytes: Vec<u8>| {
        let note = Note::parse(bytes);
        let lines = note.body().lines().filter(|line| !line.starts_with('#') && line.contains(char::is_alphanumeric));
        Vec::from_iter(lines.map(str::to_owned))
    };
    let agreed: BTreeSet<_> = tie.agreed.values().filter_map(|blob| store.blob(blob)).flat_map(lines_of).collect();
    let mut now = present.iter().filter_map(|path| store.read(&root.note(path)).ok()?).flat_map(lines_of);
    !now.any(|line| agreed.contains(&line))
}

impl Exchange {
    /// Ties each folder to its copy, if the person added it or it is empty and so has nothing to give away.
    pub fn tie_new(&mut self, store: &Store, carried: &mut Carried) -> Result<()> {
        let mut copies = carried::copies(store);
        if copies.is_empty() && carried.ties.is_empty() {
            return Ok(());
        }
        let here = store.roots.iter().filter(|root| root.is_online());
        let here: Vec<_> = here.filter_map(|root| Some((root, Owner::of(store, root)?))).collect();
        for (root, owner) in &here {
            let tie = carried.tie_of(root, owner);
            if carried.is_stopped(owner) || tie.is_some_and(|tie| copies.contains_key(&tie.copy)) {
                continue;
            }
            // A checkout that has moved is still the one that the person added.
            let has_moved = |(dir, tie): (&PathBuf, &Tie)| {
                tie.owner.is_same(owner) && !here.iter().any(|(other, _)| other.dir == *dir)
            };
            let is_added = tie.is_some() || carried.ties.iter().any(has_moved);
            let copy = match copies.iter().find(|(_, other)| other.is_same(owner)) {
                Some((name, _)) if is_added => name.clone(),
                Some((name, _)) if corpus::walk(root).notes.is_empty() => {
                    self.notices.push(format!("This machine now syncs {} too, both ways.", owner.describe()));
                    name.clone()
                }
                Some(_) => {
                    let command =
                        root.project.as_ref().map_or("--global".into(), |id| shlex::try_quote(id).unwrap_or_default());
                    let what = owner.describe();
                    self.notices.push(format!(
                        "Another machine syncs {what}. To merge this one's with it, run `brain sync add {command}`."
                    ));
                    continue;
                }
                None if is_added => {
                    let about = carried::about_file(store, &owner.copy_name());
                    self.writes.push(Write::new(
                        about.clone(),
                        store.read(&about)?.as_deref(),
                        Some(files::to_json(&owner)?),
                    ));
                    copies.insert(owner.copy_name(), owner.clone());
                    owner.copy_name()
                }
                None => continue,
            };
            carried.ties.insert(root.dir.clone(), Tie { owner: owner.clone(), copy, ..Tie::default() });
        }
        Ok(())
    }

    /// Carries the changes of each side to the other.
    pub fn both_ways(&mut self, store: &Store, carried: &mut Carried) -> Result<()> {
        let copies = carried::copies(store);
        let is_being_made = |exchange: &Self, copy: &str| {
            exchange.writes.iter().any(|write| write.note == carried::about_file(store, copy))
        };
        for (root, tie) in tied(store, carried) {
            // A trunk that was made anew has lost its copies, which says nothing about the notes.
            if !copies.contains_key(&tie.copy) && !is_being_made(self, &tie.copy) {
                continue;
            }
            let folder = carried::notes_folder(&tie.copy);
            let mut paths: BTreeSet<_> = corpus::walk(root).notes.into_iter().map(|note| note.path).collect();
            let in_copy = notes_in(store, &folder);
            let made = root.dir.metadata().and_then(|metadata| metadata.created()).ok();
            let is_new = made != tie.made || has_started_anew(store, root, tie, &paths);
            if is_new && !tie.agreed.is_empty() {
                let what = tie.owner.describe();
                self.notices.push(format!("{what} was wiped or made anew here, so its notes are brought back."));
            }
            if is_new || in_copy.is_empty() {
                tie.agreed.clear();
            }
            tie.made = made;
            paths.extend(in_copy.into_iter().chain(tie.agreed.keys().cloned()));
            for path in paths.iter().filter(|path| may_write(store, root, path)) {
                self.one_note(store, root.note(path), store.trunk().note(format!("{folder}{path}")), tie)?;
            }
        }
        for (note, content) in std::mem::take(&mut self.written) {
            self.writes.push(Write::new(note.clone(), store.read(&note)?.as_deref(), content));
        }
        Ok(())
    }

    fn one_note(&mut self, store: &Store, note: NoteId, copy: NoteId, tie: &mut Tie) -> Result<()> {
        let (own, base) = (store.read(&note)?, tie.agreed.get(&note.path).and_then(|id| store.blob(id)));
        let theirs = self.written.get(&copy).cloned().map_or_else(|| store.read(&copy), Ok)?;
        if own != theirs
            && own != base
            && let Some(leak) = own.as_ref().and_then(|bytes| leaks::first_in(&note, bytes))
        {
            self.notices.push(format!("{} is not synced until its secret is gone.", leak.describe(store)));
            return Ok(());
        }
        let content = match (&own, &theirs) {
            _ if own == base || own == theirs => theirs.clone(),
            _ if theirs == base => own.clone(),
            (Some(own), Some(theirs)) => {
                let versions = [base.clone().unwrap_or_default(), own.clone(), theirs.clone()].map(Source::new);
                let (bytes, asked) = merge_file(&note, versions.each_ref(), &mut self.notices)?;
                if !asked.is_empty() {
                    self.disputed.push(Change::new(note.clone(), Some(bytes.clone()), Some(bytes.clone())));
                }
                self.questions.extend(asked);
                Some(bytes)
            }
            _ => {
                self.notices.push(format!(
                    "{} was deleted on one machine and edited on another, so it stays.",
                    store.label(&note)
                ));
                own.clone().or(theirs.clone())
            }
        };
        if content != base {
            agree(store, tie, &note.path, content.as_deref())?;
        }
        if content != theirs {
            self.written.insert(copy, content.clone());
        }
        self.arrive(note, own, content);
        Ok(())
    }

    /// Passes on what a merge is about to make of a file of the trunk, if that is a copy of a note which is in step.
    /// Returns that note.
    pub fn pass_on(
        &mut self,
        store: &Store,
        carried: &mut Carried,
        path: &str,
        [before, after]: [Option<&[u8]>; 2],
    ) -> Result<Option<NoteId>> {
        let mut first = None;
        if !carried.ties.values().any(|tie| path.starts_with(&carried::notes_folder(&tie.copy))) {
            return Ok(None);
        }
        for (root, tie) in tied(store, carried) {
            let within =
                path.strip_prefix(&carried::notes_folder(&tie.copy)).filter(|within| may_write(store, root, within));
            let Some(note) = within.map(|within| root.note(within)) else { continue };
            if store.read(&note)?.as_deref() == before {
                agree(store, tie, &note.path, after)?;
                self.arrive(note.clone(), before.map(Vec::from), after.map(Vec::from));
                first.get_or_insert(note);
            }
        }
        Ok(first)
    }

    fn arrive(&mut self, note: NoteId, before: Option<Vec<u8>>, after: Option<Vec<u8>>) {
        if before != after {
            self.writes.push(Write::new(note.clone(), before.as_deref(), after));
            self.arrived.push(note);
        }
    }
}

fn agree(store: &Store, tie: &mut Tie, path: &str, content: Option<&[u8]>) -> Result<()> {
    match content {
        Some(bytes) => tie.agreed.insert(path.to_owned(), store.keep_blob(bytes)?),
        None => tie.agreed.remove(path),
    };
    Ok(())
}

/// The paths of the files in a folder of the trunk, from there.
pub fn notes_in(store: &Store, folder: &str) -> Vec<String> {
    let dir = store.trunk().dir.join(folder);
    let entries = ignore::WalkBuilder::new(&dir).standard_filters(false).hidden(true).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.filter_map(|entry| Some(entry.path().strip_prefix(&dir).ok()?.to_str()?.to_owned())).collect()
}
