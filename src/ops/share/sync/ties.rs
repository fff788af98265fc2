//! Ties each carried folder of this machine to its copy in the trunk. A folder joins a copy only if the two are surely of
//! one repository, or the person has said so.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use crate::{
    agents,
    store::{
        Remote, Root, Store, Write, corpus,
        sharing::carried::{self, Carried, OwnMemory, Owner, Tie, notes_in},
    },
    sys::{display::shell_word, error::Result, files},
};

/// Goes into each copy, whose files keep their names: many a global gitignore names `CLAUDE.md`.
const GITIGNORE: &str =
    "# These files are synced even if a global gitignore names them.\n!*/\n!*.md\n!*.mdc\n!*.json\n!*.toml\n";

/// The open roots that are tied to a copy, each with its tie.
pub fn tied<'a, 'c>(store: &'a Store, carried: &'c mut Carried) -> Vec<(&'a Root, &'c mut Tie)> {
    let ties = carried.ties.iter_mut().filter(|(_, tie)| !tie.copy.is_empty());
    let with_root = ties.filter_map(|(dir, tie)| {
        let is_its = |root: &&Root| OwnMemory::of(store, root).is_some_and(|memory| memory.was(&tie.owner));
        Some((store.roots.iter().filter(|root| root.dir == *dir && root.is_online()).find(is_its)?, tie))
    });
    with_root.collect()
}

/// Changes ties, and gathers what that writes in the trunk.
pub struct Tying<'a> {
    store: &'a Store,
    here: Vec<(&'a Root, OwnMemory)>,
    stored: BTreeMap<String, Owner>,
    /// The copies as the writes leave them.
    pub copies: BTreeMap<String, Owner>,
    /// The writes that take back what this machine put in a copy that has become another repository's.
    withdrawals: Vec<Write>,
    pub notices: Vec<String>,
}

impl<'a> Tying<'a> {
    pub fn new(store: &'a Store, carried: &mut Carried) -> Self {
        let stored = carried::copies(store);
        let mut copies = stored.clone();
        let recorded = carried.ties.values_mut().map(|tie| &mut tie.owner).chain(&mut carried.stopped);
        recorded.chain(copies.values_mut()).for_each(|owner| owner.repository.drop_query());
        let is_in_use = !copies.is_empty() || !carried.ties.is_empty();
        let roots = store.roots.iter().filter(|root| is_in_use && root.is_online());
        let here = roots.filter_map(|root| Some((root, OwnMemory::of(store, root)?))).collect();
        Self { store, here, stored, copies, withdrawals: Vec::new(), notices: Vec::new() }
    }

    /// Unties a checkout whose remote has changed, if another clone with the same copy has not gone the same way: the
    /// two may have been made from one starter. This comes after the fetch, and before any note is exchanged.
    pub fn untie_parted(&mut self, carried: &mut Carried, remote: &Remote) -> Result<()> {
        let tied = self.here.iter().filter_map(|(_, memory)| Some((memory, carried.tie_of(memory)?.clone())));
        let tied: Vec<_> = tied.filter(|(_, tie)| self.copies.contains_key(&tie.copy)).collect();
        if tied.is_empty() {
            return Ok(());
        }
        let divergence = self.store.divergence(remote)?;
        let mut lost = BTreeSet::new();
        for (memory, tie) in &tied {
            let owner_in = |bytes: &Option<Vec<u8>>| serde_json::from_slice::<Owner>(bytes.as_ref()?).ok();
            let (about, ours) = (carried::about_file(self.store, &tie.copy).path, &self.stored[&tie.copy]);
            let incoming = divergence.files.iter().find(|file| file.path == about);
            let owner = incoming.and_then(|file| owner_in(&file.theirs)).unwrap_or_else(|| ours.clone());
            let is_renamed = memory.owner.repository.address() != tie.owner.repository.address();
            // This machine has told the copy its new remote already, and another was first to push.
            let is_overtaken = incoming.is_some_and(|file| owner_in(&file.base).as_ref() != Some(ours));
            let has_parted = |(other, its): &(&OwnMemory, Tie)| its.copy == tie.copy && !memory.is(&other.owner);
            if (is_renamed || is_overtaken) && !memory.was(&owner) || is_renamed && tied.iter().any(has_parted) {
                carried.ties.remove(&memory.dir);
                lost.extend(incoming.map(|_| &tie.copy));
                let why = "its remote is no longer that of the other clones";
                self.notices.push(format!("{} is not synced any more, since {why}.", memory.owner.describe()));
            }
        }
        for copy in lost.into_iter().filter(|copy| carried.ties.values().all(|tie| tie.copy != **copy)) {
            let folder = carried::notes_folder(copy);
            let pushed = self.store.files_at(divergence.base, &folder)?;
            let now = notes_in(self.store, &folder).into_iter().map(|path| folder.clone() + &path);
            for path in BTreeSet::from_iter(now.chain(pushed.keys().cloned())) {
                let (content, note) = (pushed.get(&path).cloned(), self.store.trunk().note(path));
                self.withdrawals.push(Write::new(note.clone(), self.store.read(&note)?.as_deref(), content));
            }
        }
        Ok(())
    }

    /// Keeps the tie of a checkout whose remote has changed, and tells other machines the new one.
    pub fn follow_remotes(&mut self, carried: &mut Carried) {
        for (_, memory) in &self.here {
            let Some(tie) = carried.ties.get_mut(&memory.dir).filter(|tie| memory.was(&tie.owner)) else { continue };
            let before = std::mem::replace(&mut tie.owner, memory.owner.clone()).repository;
            if let Some(owner) = self.copies.get_mut(&tie.copy)
                && memory.owner.repository.address().is_some_and(|address| Some(address) != before.address())
            {
                owner.clone_from(&memory.owner);
            }
        }
    }

    /// Ties each folder to its copy, if the person added it or it is empty and so has nothing to give away. Of several
    /// accounts, only the person knows which one a copy belongs to.
    pub fn tie_new(&mut self, carried: &mut Carried) {
        for (root, memory) in self.here.iter() {
            if carried.is_stopped(memory) {
                continue;
            }
            let tie = carried.tie_of(memory);
            if tie.is_none() && (root.is_of_other_account || carried.rival_of(self.store, root).is_some()) {
                continue;
            }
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
            let account = root.agent.and_then(agents::named).and_then(|agent| self.store.account_among_several(agent));
            // A checkout that has moved is still the one that the person added. Another account's may only be closed.
            let is_vacated = |dir: &PathBuf| {
                account.as_ref().is_none_or(|home| dir.starts_with(home))
                    && self.here.iter().all(|(_, other)| &other.dir != dir)
            };
            let moved = carried.ties.iter().find(|(dir, old)| memory.is(&old.owner) && is_vacated(dir));
            let is_added = tie.is_some() || moved.is_some();
            let with_steering = tie.or(moved.map(|(_, old)| old)).is_none_or(|tie| tie.with_steering);
            let before = moved.map(|(_, old)| old.copy.clone()).filter(|copy| self.copies.contains_key(copy));
            let same = || self.copies.iter().find(|(_, owner)| memory.is(owner)).map(|(name, _)| name.clone());
            let what = memory.owner.describe();
            let copy = match chosen.or(before).or_else(same) {
                Some(name) if is_added => name,
                Some(name) if account.is_none() && corpus::walk(root).notes.is_empty() => {
                    self.notices.push(format!("This machine now syncs {what} too, both ways."));
                    name
                }
                Some(_) => {
                    let command = root.project.as_ref().map_or("--global".into(), |id| shell_word(id));
                    let own = account
                        .map_or("this one's".into(), |home| format!("that of the account in {}", home.display()));
                    let hint = format!("To merge {own} with it, run `brain sync add {command}`.");
                    self.notices.push(format!("Another machine syncs {what}. {hint}"));
                    continue;
                }
                None if is_added => {
                    let name = memory.owner.copy_name(&self.copies);
                    self.copies.insert(name.clone(), memory.owner.clone());
                    name
                }
                None => continue,
            };
            carried
                .ties
                .insert(memory.dir.clone(), Tie { owner: memory.owner.clone(), copy, with_steering, ..Tie::default() });
        }
    }

    pub fn writes(&self) -> Result<Vec<Write>> {
        let names = BTreeSet::from_iter(self.stored.keys().chain(self.copies.keys()));
        let mut writes = self.withdrawals.clone();
        for name in names.into_iter().filter(|name| self.stored.get(*name) != self.copies.get(*name)) {
            let note = carried::about_file(self.store, name);
            let content = self.copies.get(name).map(files::to_json).transpose()?;
            writes.push(Write::new(note.clone(), self.store.read(&note)?.as_deref(), content));
        }
        for name in self.copies.keys() {
            let gitignore = self.store.trunk().note(format!("{}/{name}/.gitignore", carried::COPIES));
            writes.extend(self.store.read(&gitignore)?.is_none().then(|| Write::create(gitignore, GITIGNORE)));
        }
        Ok(writes)
    }
}
