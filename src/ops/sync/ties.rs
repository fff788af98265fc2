//! Ties each carried folder of this machine to its copy in the trunk. A folder joins a copy only if the two are surely of
//! one repository, or the person has said so.

use std::collections::BTreeMap;

use super::leaks;
use crate::{
    checks::secrets::Masker,
    store::{
        Root, Store, Write, corpus,
        sharing::carried::{self, Carried, OwnMemory, Owner, Tie},
    },
    sys::{display::shell_word, error::Result, files},
    text::note::NoteId,
};

/// A copy has the names of its notes, and many a global gitignore names `CLAUDE.md`.
const GITIGNORE: &str =
    "# These files are synced even if a global gitignore names them.\n!*/\n!*.md\n!*.mdc\n!*.json\n";

/// The open roots that are tied to a copy, each with its tie.
pub fn tied<'a, 'c>(store: &'a Store, carried: &'c mut Carried) -> Vec<(&'a Root, &'c mut Tie)> {
    let ties = carried.ties.iter_mut().filter(|(_, tie)| !tie.copy.is_empty());
    let with_root = ties.filter_map(|(dir, tie)| {
        let is_its = |root: &&Root| OwnMemory::of(store, root).is_some_and(|memory| memory.was(&tie.owner));
        Some((store.roots.iter().filter(|root| root.dir == *dir && root.is_online()).find(is_its)?, tie))
    });
    with_root.collect()
}

/// The secrets in all notes that are to be synced, including those that are held back for one.
pub fn known_secrets(store: &Store) -> Masker {
    let carried = Carried::file(store).peek().unwrap_or_default();
    leaks::known_secrets(store, store.roots.iter().filter(|root| carried.ties.contains_key(&root.dir)))
}

/// Changes ties, and gathers what that writes in the trunk.
pub struct Tying<'a> {
    store: &'a Store,
    here: Vec<(&'a Root, OwnMemory)>,
    stored: BTreeMap<String, Owner>,
    /// The copies as the writes leave them.
    pub copies: BTreeMap<String, Owner>,
    pub notices: Vec<String>,
}

impl<'a> Tying<'a> {
    pub fn new(store: &'a Store, carried: &Carried) -> Self {
        let copies = carried::copies(store);
        let is_in_use = !copies.is_empty() || !carried.ties.is_empty();
        let roots = store.roots.iter().filter(|root| is_in_use && root.is_online());
        let here = roots.filter_map(|root| Some((root, OwnMemory::of(store, root)?))).collect();
        Self { store, here, stored: copies.clone(), copies, notices: Vec::new() }
    }

    /// Keeps the tie of a checkout whose remote has changed, and tells other machines the new one.
    pub fn follow_remotes(&mut self, carried: &mut Carried) {
        let tied: Vec<_> =
            self.here.iter().filter_map(|(_, memory)| Some((memory, carried.tie_of(memory)?.clone()))).collect();
        for (memory, tie) in tied.iter().filter(|(memory, tie)| memory.owner != tie.owner) {
            let is_renamed = memory.owner.repository.address() != tie.owner.repository.address();
            // Two clones shared the copy, and now have different remotes: they may have been made from one starter.
            let has_parted = |(other, its): &(&OwnMemory, Tie)| {
                !tie.copy.is_empty() && its.copy == tie.copy && !memory.is(&other.owner)
            };
            if is_renamed && tied.iter().any(has_parted) {
                carried.ties.remove(&memory.dir);
                continue;
            }
            carried.ties.insert(memory.dir.clone(), Tie { owner: memory.owner.clone(), ..tie.clone() });
            if let Some(owner) = self.copies.get_mut(&tie.copy)
                && is_renamed
                && memory.owner.repository.remote.is_some()
            {
                owner.clone_from(&memory.owner);
            }
        }
    }

    /// Ties each folder to its copy, if the person added it or it is empty and so has nothing to give away.
    pub fn tie_new(&mut self, carried: &mut Carried) {
        for (root, memory) in self.here.iter() {
            if carried.is_stopped(memory) {
                continue;
            }
            let tie = carried.tie_of(memory);
            let chosen =
                self.copies.iter().find(|(_, owner)| memory.is_said_to_be(owner)).map(|(name, _)| name.clone());
            if let Some((copy, owner)) = tie.and_then(|tie| self.copies.get_key_value(&tie.copy)) {
                if chosen.is_none() || memory.is_said_to_be(owner) {
                    continue;
                }
                // Its own copy gives way to the one that the person chose. The notes in it stay, so nothing is deleted.
                if carried.ties.values().filter(|other| other.copy == *copy).count() == 1 {
                    self.copies.remove(&copy.clone());
                }
            }
            // A checkout that has moved is still the one that the person added.
            let moved = carried
                .ties
                .iter()
                .find(|(dir, old)| memory.is(&old.owner) && !self.here.iter().any(|(_, other)| other.dir == **dir));
            let is_added = tie.is_some() || moved.is_some();
            let before = moved.map(|(_, old)| old.copy.clone()).filter(|copy| self.copies.contains_key(copy));
            let same = || self.copies.iter().find(|(_, owner)| memory.is(owner)).map(|(name, _)| name.clone());
            let what = memory.owner.describe();
            let copy = match chosen.or(before).or_else(same) {
                Some(name) if is_added => name,
                Some(name) if corpus::walk(root).notes.is_empty() => {
                    self.notices.push(format!("This machine now syncs {what} too, both ways."));
                    name
                }
                Some(_) => {
                    let command = root.project.as_ref().map_or("--global".into(), |id| shell_word(id));
                    self.notices.push(format!(
                        "Another machine syncs {what}. To merge this one's with it, run `brain sync add {command}`."
                    ));
                    continue;
                }
                None if is_added => {
                    let name = memory.owner.copy_name(&self.copies);
                    self.copies.insert(name.clone(), memory.owner.clone());
                    name
                }
                None => continue,
            };
            carried.ties.insert(memory.dir.clone(), Tie { owner: memory.owner.clone(), copy, ..Tie::default() });
        }
    }

    pub fn writes(&self) -> Result<Vec<Write>> {
        let write = |note: NoteId, content| Ok(Write::new(note.clone(), self.store.read(&note)?.as_deref(), content));
        let gone = self.stored.keys().filter(|name| !self.copies.contains_key(*name));
        let mut writes: Vec<_> =
            gone.map(|name| write(carried::about_file(self.store, name), None)).collect::<Result<_>>()?;
        for (name, owner) in self.copies.iter().filter(|(name, owner)| self.stored.get(*name) != Some(owner)) {
            writes.push(write(carried::about_file(self.store, name), Some(files::to_json(owner)?))?);
        }
        for name in self.copies.keys() {
            let gitignore = self.store.trunk().note(format!("{}/{name}/.gitignore", carried::COPIES));
            writes.extend(self.store.read(&gitignore)?.is_none().then(|| Write::create(gitignore, GITIGNORE)));
        }
        Ok(writes)
    }
}
