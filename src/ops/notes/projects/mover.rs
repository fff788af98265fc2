//! Moves one folder of an agent's memory into another, which may have notes of the same names.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use ignore::DirEntry;

use super::index::{self, Overflow};
use crate::{
    agents::claude::load::Load,
    store::{
        Catalog, Root, Store, Transaction, Write,
        history::{Version, same_content},
    },
    sys::{
        error::{IoContext, Result},
        paths::real,
    },
    text::note::{
        Edit, Imports, Link, LinkKind, MAIN_INDEX, Note, NoteId, Resolver, Source, folder, is_markdown,
        links::encode_path,
        resolve::{join, relative},
        without_ending,
    },
};

/// Every file and link of a root, notes or not.
pub fn files_of(root: &Root) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(&root.dir);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != ".git");
    let is_file_or_link = |entry: &DirEntry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink());
    let entries = walk.build().flatten().filter(is_file_or_link);
    entries.filter_map(|entry| Some(entry.path().strip_prefix(&root.dir).ok()?.to_str()?.to_owned())).collect()
}

pub struct Mover<'a> {
    store: &'a Store,
    from: &'a Root,
    to: &'a Root,
    paths: Vec<String>,
    /// The notes of each of the two folders alone, as their links were meant.
    catalogs: [Catalog; 2],
    /// The notes of both, once they are in one folder.
    after: Resolver,
    /// The files that get another name, because a different one has theirs.
    pub renamed: BTreeMap<String, String>,
}

impl<'a> Mover<'a> {
    /// `old_name` goes into the new name of a file whose own is taken.
    pub fn new(store: &'a Store, from: &'a Root, to: &'a Root, old_name: &str) -> Result<Self> {
        let catalogs = [from, to].map(|own| Catalog::of_some(store, |root, _| root.id == own.id));
        let (paths, after, renamed) = (files_of(from), Resolver::default(), BTreeMap::new());
        let mut mover = Self { store, from, to, paths, catalogs, after, renamed };
        // Two notes with the same text differ after all if they link to two that do.
        loop {
            let notes = mover.catalogs.iter().flat_map(|catalog| &catalog.notes);
            mover.after = Resolver::new(notes.map(|entry| (mover.place_of(&entry.id), &entry.meta.link_names[..])));
            let mut clashing = Vec::new();
            for path in mover.paths.iter().filter(|path| !mover.renamed.contains_key(*path)) {
                clashing.extend(mover.clashes(path)?.then(|| path.clone()));
            }
            if clashing.is_empty() {
                return Ok(mover);
            }
            for path in clashing {
                let name = mover.free_name(&path, &format!("from-{old_name}"));
                mover.renamed.insert(path, name);
            }
        }
    }

    fn place_of(&self, note: &NoteId) -> NoteId {
        let renamed = self.renamed.get(&note.path).filter(|_| note.root == self.from.id);
        self.to.note(renamed.unwrap_or(&note.path))
    }

    fn clashes(&self, path: &str) -> Result<bool> {
        let [old, new] = [self.from, self.to].map(|root| root.dir.join(path));
        if new.symlink_metadata().is_err() || path == MAIN_INDEX {
            return Ok(false);
        }
        if old.is_symlink() || !new.is_file() {
            return Ok(real(&old) != real(&new));
        }
        let old = self.from.note(path);
        let relinked = self.store.read(&old)?.map(|bytes| self.relink(&old, bytes)).transpose()?;
        Ok(relinked != self.store.read(&self.to.note(path))?)
    }

    /// `notes.md` becomes `notes-from-shop.md`, and `me.local.md` becomes `me-from-shop.local.md`, which is as private.
    fn free_name(&self, path: &str, label: &str) -> String {
        let name = crate::text::note::file_name(path);
        let ending = name.find(".local.").or(name.rfind('.').filter(|at| *at > 0)).map_or(0, |at| name.len() - at);
        let (stem, ending) = path.split_at(path.len() - ending);
        let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
        let is_free = |path: &String| {
            !self.paths.contains(path)
                && !self.renamed.values().any(|taken| taken == path)
                && self.to.dir.join(path).symlink_metadata().is_err()
        };
        suffixes.map(|suffix| format!("{stem}-{label}{suffix}{ending}")).find(is_free).unwrap_or_default()
    }

    /// A note of either folder, with each link leading where it did.
    fn relink(&self, id: &NoteId, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if !is_markdown(&id.path) {
            return Ok(bytes);
        }
        let (note, holder, is_moving) = (Note::parse(bytes), self.place_of(id), id.root == self.from.id);
        let by_path = |path: &str| encode_path(&relative(folder(&holder.path), path));
        let retarget = |link: &Link| {
            let Some(target) = self.catalogs[usize::from(!is_moving)].target(id, link) else {
                let attachment =
                    join(folder(&id.path), &link.target).filter(|_| is_moving && link.kind == LinkKind::Path);
                return self.renamed.get(&attachment?).map(|path| by_path(path));
            };
            let target = self.place_of(&target.id);
            let leads_there = |text: &str| {
                self.after.resolve(&holder, link.kind, text).is_some_and(|at| self.after.ids()[at] == target)
            };
            match without_ending(&target.path) {
                _ if leads_there(&link.target) => None,
                _ if link.kind == LinkKind::Path => Some(by_path(&target.path)),
                name if leads_there(name) => Some(name.to_owned()),
                name => Some(format!("/{name}")),
            }
        };
        let links = note.links(Imports::Ignored);
        note.source
            .splice(links.iter().filter_map(|link| Some(Edit::new(link.span.clone(), retarget(link)?))).collect())
    }

    /// Adds the move to a transaction. Changes that waited for review still do.
    pub fn plan(&self, transaction: &mut Transaction) -> Result<()> {
        let (old_review, new_review) = (self.store.tracked_in(&self.from.id)?, self.store.tracked_in(&self.to.id)?);
        let mut written = BTreeSet::new();
        for path in &self.paths {
            let (old, tracked) = (self.from.note(path), old_review.get(path));
            let (new, reviewed) = (self.place_of(&old), tracked.and_then(|note| note.reviewed));
            let is_taken = self.to.dir.join(&new.path).symlink_metadata().is_ok();
            let link = self.link_target(path)?;
            if let Some((before, after)) = &link {
                transaction.writes.push(Write::symlink(old.clone(), Some(before), None));
                if !is_taken {
                    let moved = Write::symlink(new.clone(), None, Some(after.clone()));
                    transaction.writes.push(Write { moved_from: Some(old.clone()), ..moved });
                    transaction.reviewed.extend([(old.clone(), None), (new.clone(), reviewed)]);
                }
                if !is_taken || path != MAIN_INDEX {
                    continue;
                }
            }
            let Some(bytes) = self.store.read(&old)? else { continue };
            transaction.writes.extend(link.is_none().then(|| Write::new(old.clone(), Some(&bytes), None)));
            let relinked = self.relink(&old, bytes)?;
            // Where it is there already, nothing is written, and the check of effects must still find its text.
            transaction.about.extend(is_taken.then(|| new.clone()));
            match self.store.read(&new)? {
                None => transaction.writes.push(Write { moved_from: Some(old), ..Write::create(new, relinked) }),
                Some(there) if there != relinked => {
                    written.insert(new.clone());
                    let reviewed = [new_review.get(path).and_then(|note| note.reviewed), reviewed];
                    self.join_indexes(transaction, there, relinked, reviewed)?;
                }
                Some(_) if tracked.is_none_or(|note| same_content(note.reviewed, note.seen)) => {}
                // A sync may have brought the same note here already. Its unreviewed change moves with it.
                Some(_) => transaction.reviewed.push((new, reviewed)),
            }
        }
        for id in self.catalogs[1].notes.iter().map(|entry| &entry.id).filter(|id| !written.contains(*id)) {
            let Some(bytes) = self.store.read(id)? else { continue };
            let relinked = self.relink(id, bytes.clone())?;
            if relinked != bytes && !self.to.dir.join(&id.path).is_symlink() {
                transaction.writes.push(Write::new(id.clone(), Some(&bytes), Some(relinked)));
            }
        }
        // A deletion that nobody has reviewed goes along too.
        for (path, note) in
            old_review.iter().filter(|(path, note)| note.seen.is_none() && !new_review.contains_key(*path))
        {
            transaction.reviewed.extend([(self.from.note(path), None), (self.to.note(path), note.reviewed)]);
        }
        Ok(())
    }

    /// For a file that is a symlink: what it says, and what it must say in the new folder.
    fn link_target(&self, path: &str) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let link = self.from.dir.join(path);
        if !link.is_symlink() {
            return Ok(None);
        }
        let before = link.read_link().during("read", &link)?;
        let target = real(&link.with_file_name(&before));
        let after = match target.strip_prefix(&self.from.dir).ok().and_then(Path::to_str) {
            Some(inside) => relative(folder(path), &self.place_of(&self.from.note(inside)).path).into(),
            None if before.is_absolute() => before.clone(),
            None => target,
        };
        let bytes = |path: PathBuf| path.into_os_string().into_vec();
        Ok(Some((bytes(before), bytes(after))))
    }

    /// `reviewed` has the versions of the two that were last reviewed, which are joined in the same way.
    fn join_indexes(
        &self,
        transaction: &mut Transaction,
        there: Vec<u8>,
        old: Vec<u8>,
        reviewed: [Option<Version>; 2],
    ) -> Result<()> {
        let [own, other] = [self.to, self.from].map(|root| root.note(MAIN_INDEX));
        let content = |id: &NoteId, version: Option<Version>| {
            self.relink(id, version.map_or(Ok(Vec::new()), |version| self.store.objects.get(version.sha256))?)
        };
        let mut joined = index::join(self.relink(&own, there.clone())?, old)?;
        let mut as_reviewed = index::join(content(&own, reviewed[0])?, content(&other, reviewed[1])?)?;
        let name = self.free_name("index.md", "continued");
        if let Some(overflow) = Overflow::of(&joined, name.clone()).filter(|_| self.to.is_limited_index(MAIN_INDEX)) {
            (joined, as_reviewed) = (overflow.take_from(&joined)?, overflow.take_from(&as_reviewed)?);
            self.store.notify(format!("The joined index was too long to load, so its end is now {name}."));
            transaction.writes.push(Write::create(self.to.note(name), overflow.note));
        }
        if let Some(line) = Load::of(joined.text()).first_unloaded.filter(|_| self.to.is_limited_index(MAIN_INDEX)) {
            self.store.notify(format!("The joined index has too many rules to load, and is cut at line {line}."));
        }
        let mode = reviewed[0].or(reviewed[1]).map_or(0o600, |version| version.mode);
        transaction.reviewed.push((own.clone(), Some(self.store.version_of(as_reviewed.bytes(), mode)?)));
        transaction.writes.push(Write::new(own, Some(&there), Some(Source::bytes(&joined).to_vec())));
        Ok(())
    }
}
