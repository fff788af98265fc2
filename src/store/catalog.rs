//! Every note of the open roots, with what it says about itself and where its links lead.

use std::{
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use rayon::prelude::*;

use super::{
    Revision, Root, Store, corpus,
    corpus::{Exclusion, NoteFile, Stamp},
};
use crate::{
    sys::{error::Result, files, panics},
    text::note::{Link, LinkKind, Meta, Note, NoteId, Relation, Resolver, stem, without_ending},
};

#[derive(Debug)]
pub struct Entry {
    pub id: NoteId,
    pub stamp: Stamp,
    /// Stands for its text among the inputs of a summary.
    pub revision: Revision,
    pub meta: Meta,
    pub links: Vec<Link>,
    /// What its whole text would cost.
    pub tokens: usize,
}

/// Told each note that is read, and how many there are so far.
type Visit<'a> = &'a (dyn Fn(&Entry, &Note, usize) + Sync);

#[derive(Debug, Default)]
pub struct Catalog {
    /// By root, then by path.
    pub notes: Vec<Arc<Entry>>,
    pub left_out: Vec<(NoteId, Exclusion)>,
    pub resolver: Resolver,
    backlinks: OnceLock<Vec<Vec<(usize, usize)>>>,
}

impl Catalog {
    pub fn load(store: &Store) -> Self {
        Self::default().reload(store)
    }

    /// Only the notes that pass a test. The others are not read, and no link leads to them.
    pub fn of_some(store: &Store, is_wanted: impl Fn(&Root, &str) -> bool) -> Self {
        Self::default().reload_some(store, &is_wanted, &|_, _, _| {})
    }

    /// The catalog as the files are now, reading only those that changed since this one.
    pub fn reload(&self, store: &Store) -> Self {
        self.reload_some(store, &|_, _| true, &|_, _, _| {})
    }

    /// Loads it, and shows each note's text to a visitor on the way, which spares reading it again.
    pub fn load_visiting(store: &Store, visit: Visit) -> Self {
        Self::default().reload_some(store, &|_, _| true, visit)
    }

    fn reload_some(&self, store: &Store, is_wanted: &dyn Fn(&Root, &str) -> bool, visit: Visit) -> Self {
        let mut catalog = Self::default();
        for root in &store.roots {
            let mut walk = corpus::walk(root);
            walk.notes.retain(|note| is_wanted(root, &note.path));
            walk.left_out.retain(|(path, _)| is_wanted(root, path));
            walk.notes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            let read_at = SystemTime::now();
            let total = catalog.notes.len() + walk.notes.len();
            let entry = |listed| self.entry(root, listed, read_at, &|entry, note| visit(entry, note, total));
            let entries: Vec<_> = walk.notes.into_par_iter().map(entry).collect();
            for entry in entries {
                match entry {
                    Ok(entry) => catalog.notes.push(entry),
                    Err(left_out) => catalog.left_out.push(left_out),
                }
            }
            catalog.left_out.extend(walk.left_out.into_iter().map(|(path, why)| (root.note(path), why)));
        }
        catalog.left_out.sort_by(|a, b| a.0.cmp(&b.0));
        catalog.resolver = Resolver::new(catalog.notes.iter().map(|note| (note.id.clone(), &note.meta.link_names[..])));
        catalog
    }

    fn entry(
        &self,
        root: &Root,
        listed: NoteFile,
        read_at: SystemTime,
        visit: &dyn Fn(&Entry, &Note),
    ) -> Result<Arc<Entry>, (NoteId, Exclusion)> {
        let (id, stamp) = (root.note(listed.path), listed.stamp);
        let revision = Revision::of_stamp(stamp, read_at);
        if let Some(known) = self.get(&id).filter(|known| known.revision == revision) {
            return Ok(known.clone());
        }
        let note = match files::read(&root.dir.join(&id.path), files::MAX_NOTE) {
            Ok(bytes) => Note::parse(bytes),
            Err(cause) => return Err((id, Exclusion::Unreadable(cause.to_string()))),
        };
        let (meta, links) = match panics::contain(|| (note.meta(&id.path), note.links(root.imports()))) {
            Ok(parsed) => parsed,
            Err(error) => return Err((id, Exclusion::Unreadable(error.message))),
        };
        let tokens = crate::text::note::estimate_tokens(note.text());
        let entry = Entry { id, stamp, revision, meta, links, tokens };
        visit(&entry, &note);
        Ok(Arc::new(entry))
    }

    /// Whether no note changed between the two.
    pub fn is_same(&self, other: &Self) -> bool {
        self.notes.len() == other.notes.len() && self.notes.iter().zip(&other.notes).all(|(a, b)| Arc::ptr_eq(a, b))
    }

    pub fn get(&self, id: &NoteId) -> Option<&Arc<Entry>> {
        self.resolver.position(id).map(|at| &self.notes[at])
    }

    /// The note that a command's argument names.
    pub fn find(&self, store: &Store, typed: &str) -> Result<&Arc<Entry>> {
        Ok(&self.notes[store.select(&self.resolver, typed)?.ok_or_else(|| store.no_such_note(typed))?])
    }

    pub fn target(&self, from: &NoteId, link: &Link) -> Option<&Arc<Entry>> {
        self.resolver.resolve(from, link.kind, &link.target).map(|at| &self.notes[at])
    }

    /// The notes that are retired, or that yield to a successor which exists.
    pub fn superseded(&self) -> foldhash::HashSet<&NoteId> {
        let mut found = foldhash::HashSet::default();
        for entry in &self.notes {
            found.extend(entry.meta.is_retired.then_some(&entry.id));
            for link in &entry.links {
                let other = || self.target(&entry.id, link).filter(|other| other.id != entry.id);
                found.extend(match link.kind {
                    LinkKind::Redirect => other().map(|_| &entry.id),
                    LinkKind::Relation(Relation::Replaces) => {
                        other().map(|old| &old.id).filter(|old| old.root == entry.id.root)
                    }
                    _ => None,
                });
            }
        }
        found
    }

    /// The shortest name by which a link in `from` reaches `to`.
    pub fn link_name<'a>(&self, from: &NoteId, to: &'a NoteId) -> &'a str {
        let short = stem(&to.path);
        let is_enough = self.resolver.resolve(from, LinkKind::Wiki, short) == self.resolver.position(to);
        if is_enough { short } else { without_ending(&to.path) }
    }

    /// The other notes that link here, each with the line of its first link.
    pub fn backlinks(&self, id: &NoteId) -> impl Iterator<Item = (&Arc<Entry>, usize)> {
        let all = self.backlinks.get_or_init(|| {
            let mut all = vec![Vec::<(usize, usize)>::new(); self.notes.len()];
            for (from, note) in self.notes.iter().enumerate() {
                for link in &note.links {
                    if let Some(to) = self.resolver.resolve(&note.id, link.kind, &link.target)
                        && to != from
                        && all[to].last().is_none_or(|(last, _)| *last != from)
                    {
                        all[to].push((from, link.line));
                    }
                }
            }
            all
        });
        self.resolver.position(id).into_iter().flat_map(|at| &all[at]).map(|(from, line)| (&self.notes[*from], *line))
    }
}
