//! Brings each carried folder and its copy in the trunk into step, against what the two last agreed on.
//!
//! A note is deleted on one side only if the other side had agreed on it and no longer has it. A folder that is
//! missing, empty or new has agreed on nothing, so it deletes nothing.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use super::{leaks, merge::merge_file, ties};
use crate::{
    checks::secrets::Masker,
    ops::inbox::{Change, Question},
    store::{
        Root, RootKind, Store, Write,
        corpus::{self, Exclusion},
        history::{Actor, OperationKind},
        sharing::carried::{self, Carried, Owner, Tie, notes_in},
    },
    sys::error::Result,
    text::note::{Note, NoteId, file_name},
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

/// Whether a sync may write this path of a root. The remote decides which paths a copy has, so each must be a note's,
/// or that of a skill's script or the like.
///
/// A file that global instructions point to is listed only once they and it are here. So it may also be one that a
/// note of the copy names, or that was synced before.
fn may_write(store: &Store, root: &Root, path: &str, tie: &Tie) -> bool {
    let is_agreed_to = tie.with_steering || !carried::is_steering(root, path) || tie.agreed.contains_key(path);
    if !is_agreed_to || carried::is_linked_in(root, path) {
        return false;
    }
    let note = root.note(path);
    let is_pointed_to = || {
        let folder = carried::notes_folder(&tie.copy);
        let others = notes_in(store, &folder).into_iter().filter(|other| other != path);
        let mut texts = others.filter_map(|other| store.open_note(&store.trunk().note(folder.clone() + &other)).ok());
        texts.any(|other| other.text().contains(file_name(path)))
    };
    let is_taken = match corpus::exclusion(root, path) {
        None => true,
        Some(Exclusion::NotCovered) => {
            let file = root.dir.join(path);
            root.kind == RootKind::Global
                && store.note_at(&file).is_none()
                && (tie.agreed.contains_key(path) || file.symlink_metadata().is_err() && is_pointed_to())
        }
        Some(Exclusion::NotMarkdown) => carried::goes_with_skill(root, path),
        Some(_) => false,
    };
    is_taken && store.write_target(&note).is_ok_and(|target| target == note)
}

/// What the last operation on a note means for a sync.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LastChange {
    /// The person took it away, as with `archive`.
    Removed,
    /// An attach, or the undo of one, took it or some of its lines to another folder.
    Displaced,
    Other,
}

fn last_changes(store: &Store) -> BTreeMap<NoteId, LastChange> {
    let mut last = BTreeMap::new();
    // An undo means nothing by itself: what counts is whether the operation before it stands.
    let operations = store.history.newest_first().flatten();
    for (operation, is_undone) in operations.filter(|(operation, _)| operation.kind != OperationKind::Undo) {
        let is_persons =
            operation.actor == Actor::Person || operation.actor == Actor::Agent && store.config.agents.trusted;
        for step in operation.files {
            let change = match (operation.kind, is_undone, step.after) {
                (OperationKind::Project, true, _) | (OperationKind::Project, _, None) => LastChange::Displaced,
                (_, false, None) if is_persons => LastChange::Removed,
                _ => LastChange::Other,
            };
            last.entry(step.note).or_insert(change);
        }
    }
    last
}

/// Why a note cannot be written, if it is one of several hard links.
fn hard_link_notice(store: &Store, note: &NoteId) -> Option<String> {
    let error = store.require_one_name(&store.file(note).ok()?).err()?;
    Some(format!("{} is not synced: {}. {}", store.label(note), error.message, error.hint))
}

/// Whether a folder was wiped and written to again, which shows in that no line that was agreed on is left in it.
fn was_wiped(store: &Store, root: &Root, tie: &Tie, present: &BTreeSet<String>) -> bool {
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
    /// Carries the changes of each side to the other.
    pub fn both_ways(&mut self, store: &Store, carried: &mut Carried, copies: &BTreeMap<String, Owner>) -> Result<()> {
        let last = LazyCell::new(|| last_changes(store));
        let was = |note: NoteId, change| last.get(&note) == Some(&change);
        let known = LazyCell::new(|| leaks::secrets_to_sync(store));
        for (root, tie) in ties::tied(store, carried) {
            // A trunk that was made anew has lost its copies, which says nothing about the notes.
            if !copies.contains_key(&tie.copy) {
                continue;
            }
            // What becomes of such a note, or of its link, is no deletion.
            tie.agreed.retain(|path, _| !carried::is_linked_in(root, path));
            let folder = carried::notes_folder(&tie.copy);
            let mut paths = carried::files_of(root);
            let in_copy = notes_in(store, &folder);
            let made = root.dir.metadata().and_then(|metadata| metadata.created()).ok();
            let copy_of = |path: &str| store.trunk().note(format!("{folder}{path}"));
            let has_vanished = |path: &String| !paths.contains(path) && !was(root.note(path), LastChange::Removed);
            let is_displaced = |(path, blob): (&String, &String)| {
                store.read(&root.note(path)).is_ok_and(|now| now != store.blob(blob))
                    && was(root.note(path), LastChange::Displaced)
            };
            let is_new = made != tie.made
                || tie.agreed.iter().any(is_displaced)
                || tie.agreed.keys().any(has_vanished) && was_wiped(store, root, tie, &paths);
            if is_new && !tie.agreed.is_empty() {
                let what = tie.owner.describe();
                self.notices.push(format!("{what} was wiped or made anew here, so its notes are brought back."));
            }
            if is_new || in_copy.is_empty() {
                tie.agreed.retain(|path, _| !is_new && was(copy_of(path), LastChange::Removed));
            }
            tie.made = made;
            paths.extend(in_copy.into_iter().chain(tie.agreed.keys().cloned()));
            paths.retain(|path| may_write(store, root, path, tie));
            for path in &paths {
                self.exchange_note(store, [root.note(path), copy_of(path)], tie, &|| &known)?;
            }
        }
        for (note, content) in std::mem::take(&mut self.written) {
            self.writes.push(Write::new(note.clone(), store.read(&note)?.as_deref(), content));
        }
        Ok(())
    }

    fn exchange_note<'k>(
        &mut self,
        store: &Store,
        [note, copy]: [NoteId; 2],
        tie: &mut Tie,
        known: &dyn Fn() -> &'k Masker,
    ) -> Result<()> {
        let (own, base) = (store.read(&note)?, tie.agreed.get(&note.path).and_then(|id| store.blob(id)));
        let theirs = self.written.get(&copy).cloned().map_or_else(|| store.read(&copy), Ok)?;
        if own != theirs
            && own != base
            && let Some(leak) = own.as_ref().and_then(|bytes| leaks::first_in(known(), &note, bytes))
        {
            self.notices.push(format!("{} is not synced until its secret is gone.", leak.describe(store)));
            return Ok(());
        }
        // A hard link is in the way only on a side that would be written: one whose other side has changed.
        let obstacle = |side, other| (own != theirs && other != &base).then(|| hard_link_notice(store, side)).flatten();
        if let Some(notice) = obstacle(&note, &theirs).or_else(|| obstacle(&copy, &own)) {
            self.notices.push(notice);
            return Ok(());
        }
        let content = match (&own, &theirs) {
            _ if own == base || own == theirs => theirs.clone(),
            _ if theirs == base => own.clone(),
            (Some(own), Some(theirs)) => {
                let base = base.as_deref().unwrap_or_default();
                let (bytes, asked) = merge_file(&note, [base, own, theirs], &mut self.notices)?;
                if !asked.is_empty() {
                    self.disputed.push(Change::new(note.clone(), Some(bytes.clone()), Some(bytes.clone())));
                }
                self.questions.extend(asked);
                Some(bytes)
            }
            _ => {
                let label = store.label(&note);
                self.notices.push(format!("{label} was deleted on one machine and edited on another, so it stays."));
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
        for (root, tie) in ties::tied(store, carried) {
            let within = path.strip_prefix(&carried::notes_folder(&tie.copy));
            let Some(within) = within.filter(|within| may_write(store, root, within, tie)) else { continue };
            let note = root.note(within);
            if store.read(&note)?.as_deref() == before && hard_link_notice(store, &note).is_none() {
                agree(store, tie, &note.path, after)?;
                self.arrive(note.clone(), before.map(Vec::from), after.map(Vec::from));
                first.get_or_insert(note);
            }
        }
        Ok(first)
    }

    fn arrive(&mut self, note: NoteId, before: Option<Vec<u8>>, after: Option<Vec<u8>>) {
        if before != after {
            // A copy has no mode of its own, so a script is known by its first line.
            let is_new_script = before.is_none() && after.as_ref().is_some_and(|bytes| bytes.starts_with(b"#!"));
            let mode = is_new_script.then_some(0o700);
            self.writes.push(Write { mode, ..Write::new(note.clone(), before.as_deref(), after) });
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
