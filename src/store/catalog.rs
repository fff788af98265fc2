//! Every note of the open roots, with what it says about itself and where its links lead.

use std::{
    ops::Range,
    sync::{Arc, LazyLock, OnceLock},
};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Revision, Root, RootKind, Store, Summaries,
    corpus::{Exclusion, Listing, NoteFile, Stamp, Walk},
    history::Actor,
};
use crate::{
    sys::{error::Result, files, order::OrderBy, panics, parallel::InParallel},
    text::note::{
        Link, LinkKind, Meta, Note, NoteId, NoteType, Relation, Resolver, estimate_tokens, stem, without_ending,
    },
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

/// What the cache keeps of an entry.
#[derive(Serialize, Deserialize)]
struct Summary {
    #[serde(with = "WholeMeta")]
    meta: Meta,
    links: Vec<LinkSummary>,
    tokens: usize,
}

#[derive(Serialize, Deserialize)]
struct LinkSummary(#[serde(with = "TaggedLinkKind")] LinkKind, String, Range<usize>, usize);

/// [`Meta`] with the fields that its JSON leaves out.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Meta")]
struct WholeMeta {
    name: String,
    description: String,
    kind: Option<NoteType>,
    tags: Vec<String>,
    aliases: Vec<String>,
    link_names: Vec<String>,
    wants_pointer: bool,
    continues_index: bool,
    is_retired: bool,
    validated: Option<Timestamp>,
    stale_after: Option<Timestamp>,
}

/// [`LinkKind`], whose JSON leaves a relation untagged.
#[derive(Serialize, Deserialize)]
#[serde(remote = "LinkKind")]
enum TaggedLinkKind {
    Wiki,
    Path,
    Import,
    Redirect,
    Relation(Relation),
}

impl Summary {
    fn read(root: &Root, path: &str) -> Result<Self, String> {
        let note = Note::parse(files::read(&root.dir.join(path), files::MAX_NOTE).map_err(|cause| cause.to_string())?);
        let (meta, links) =
            panics::contain(|| (note.meta(path), note.links(root.imports()))).map_err(|error| error.message)?;
        let links = links.into_iter().map(|link| LinkSummary(link.kind, link.target, link.span, link.line)).collect();
        Ok(Self { meta, links, tokens: estimate_tokens(note.text()) })
    }
}

#[derive(Debug, Default)]
pub struct Catalog {
    /// By root, then by path.
    pub notes: Vec<Arc<Entry>>,
    pub left_out: Vec<(NoteId, Exclusion)>,
    pub resolver: Resolver,
    backlinks: OnceLock<Vec<Vec<(usize, usize)>>>,
    /// Only a catalog for browsing has plugins' notes, so that nothing checks, counts or rewrites them.
    has_plugins: bool,
    /// It has the notes that are withheld from the caller too.
    is_whole: bool,
}

impl Catalog {
    /// The notes that the caller may read.
    pub fn load(store: &Store) -> Self {
        Self::default().reload(store)
    }

    /// With the notes that an agent may not read, for judging and mending links. Its user must show none of those.
    pub fn whole(store: &Store) -> Self {
        Self { is_whole: true, ..Self::default() }.reload(store)
    }

    /// An empty catalog that takes in plugins' notes too when it is reloaded.
    pub fn for_browsing() -> Self {
        Self { has_plugins: true, ..Self::default() }
    }

    /// As [`Self::load`], with plugins' notes.
    pub fn of_caller(store: &Store) -> Self {
        Self::for_browsing().reload(store)
    }

    /// This catalog, less plugins' notes.
    pub fn without_plugins(self: &Arc<Self>, store: &Store) -> Arc<Self> {
        let is_own = |id: &NoteId| store.root(&id.root).is_ok_and(|root| root.kind != RootKind::Plugins);
        if store.roots.iter().all(|root| root.kind != RootKind::Plugins) {
            return Arc::clone(self);
        }
        let notes = self.notes.iter().filter(|entry| is_own(&entry.id)).cloned().collect();
        Arc::new(Self::of_entries(notes, self.left_out.iter().filter(|(id, _)| is_own(id)).cloned().collect()))
    }

    fn of_entries(notes: Vec<Arc<Entry>>, left_out: Vec<(NoteId, Exclusion)>) -> Self {
        let resolver = Resolver::new(notes.iter().map(|note| (note.id.clone(), &note.meta.link_names[..])));
        Self { notes, left_out, resolver, ..Self::default() }
    }

    /// Only the notes that pass a test. The others are not read, and no link leads to them.
    pub fn of_some(store: &Store, is_wanted: impl Fn(&Root, &str) -> bool) -> Self {
        Self::default().reload_some(store, is_wanted)
    }

    /// As [`Self::reload`], with only the notes that pass a test.
    pub fn reload_some(&self, store: &Store, is_wanted: impl Fn(&Root, &str) -> bool) -> Self {
        let mut listing = Listing::of(store);
        for (root, walk) in store.roots.iter().zip(&mut listing.walks) {
            walk.notes.retain(|note| is_wanted(root, &note.path));
            walk.left_out.retain(|(path, _)| is_wanted(root, path));
        }
        self.reload_from(store, &listing)
    }

    /// The catalog as the files are now. It shares with this one the entries of the notes that have not changed.
    pub fn reload(&self, store: &Store) -> Self {
        self.reload_from(store, &Listing::of(store))
    }

    /// As [`Self::reload`], for a caller that has just walked the roots.
    pub fn reload_from(&self, store: &Store, listing: &Listing) -> Self {
        let of_root = |(root, walk): (&Root, &Walk)| -> Vec<_> {
            let summaries = LazyLock::new(|| Summaries::of(&store.paths, "catalog", &root.dir));
            let entry = |NoteFile { path, stamp, .. }: &NoteFile| {
                let (id, revision) = (root.note(path), Revision::of_stamp(*stamp, listing.started));
                if let Some(known) = self.get(&id).filter(|known| known.revision == revision) {
                    return Ok(known.clone());
                }
                let key = (path, root.kind.holds_instructions());
                let Summary { meta, links, tokens } = summaries
                    .try_get_or(key, revision, || Summary::read(root, path))
                    .map_err(|cause| (id.clone(), Exclusion::Unreadable(cause)))?;
                let link = |LinkSummary(kind, target, span, line)| Link { kind, target, span, line };
                let links = links.into_iter().map(link).collect();
                Ok(Arc::new(Entry { id, stamp: *stamp, revision, meta, links, tokens }))
            };
            // Another account's notes are not even in a whole catalog.
            let is_given = |path: &String| {
                store.actor != Actor::Agent
                    || self.is_whole && !store.accounts.withheld.contains(path)
                    || !store.withholds(&root.note(path))
            };
            let left_out = walk.left_out.iter().filter(|(path, _)| is_given(path));
            let left_out = left_out.map(|(path, why)| Err((root.note(path), why.clone())));
            walk.notes.iter().filter(|note| is_given(&note.path)).par_map(entry).into_iter().chain(left_out).collect()
        };
        let entries = store
            .roots
            .iter()
            .zip(&listing.walks)
            .filter(|(root, _)| self.has_plugins || root.kind != RootKind::Plugins)
            .par_flat_map(of_root);
        let (notes, mut left_out): (Vec<Arc<Entry>>, Vec<(NoteId, Exclusion)>) = entries.into_iter().partition_result();
        left_out.order_by(|a, b| a.0.cmp(&b.0));
        Self { has_plugins: self.has_plugins, is_whole: self.is_whole, ..Self::of_entries(notes, left_out) }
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
