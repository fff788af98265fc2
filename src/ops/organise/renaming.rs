//! What moving some notes does to their own text, and to the links that lead to them.

use std::collections::BTreeMap;

use crate::{
    ops::placing::links::{plain, way},
    store::{Catalog, Entry, Store},
    sys::error::Result,
    text::note::{
        Edit, Link, LinkKind, Note, NoteId, Resolver, file_name, folder,
        frontmatter::quote,
        is_markdown,
        links::encode_path,
        resolve::{fold, join},
        stem, without_ending,
    },
};

pub struct Renaming<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    /// It lists the notes in the catalog's order, so a position means the same note before and after.
    after: Resolver,
    moves: &'a BTreeMap<NoteId, NoteId>,
}

impl<'a> Renaming<'a> {
    pub fn new(store: &'a Store, catalog: &'a Catalog, moves: &'a BTreeMap<NoteId, NoteId>) -> Self {
        let notes = catalog
            .notes
            .iter()
            .map(|entry| (moves.get(&entry.id).unwrap_or(&entry.id).clone(), &entry.meta.link_names[..]));
        Self { store, catalog, after: Resolver::new(notes), moves }
    }

    /// The notes that move, and those with a link that must change. A symlinked note is rewritten at its target.
    pub fn affected(&self) -> impl Iterator<Item = &'a NoteId> {
        let is_relinked = |entry: &Entry| {
            entry.links.iter().any(|link| self.retarget(&entry.id, link).is_some())
                && !self.store.file(&entry.id).is_ok_and(|file| file.is_symlink())
        };
        let affected =
            self.catalog.notes.iter().filter(move |entry| self.moves.contains_key(&entry.id) || is_relinked(entry));
        affected.map(|entry| &entry.id)
    }

    /// A note's bytes after the move.
    pub fn rewrite(&self, id: &NoteId, note: &Note) -> Result<Vec<u8>> {
        let links = note.links(self.store.root(&id.root)?.imports());
        let mut edits: Vec<_> =
            links.iter().filter_map(|link| Some(Edit::new(link.span.clone(), self.retarget(id, link)?))).collect();
        if let Some(to) = self.moves.get(id) {
            let (old_stem, new_stem) = (stem(&id.path), stem(&to.path));
            let name = note.frontmatter.get("name").and_then(|name| name.values.first());
            let name = name.filter(|name| fold(&name.text) == fold(old_stem) && old_stem != new_stem);
            edits.extend(name.map(|name| Edit::new(name.span.clone(), quote(new_stem))));
        }
        note.source.splice(edits)
    }

    /// What a link must say after the move, if what it says now would lead elsewhere.
    fn retarget(&self, holder: &NoteId, link: &Link) -> Option<String> {
        let new_holder = self.moves.get(holder).unwrap_or(holder);
        let by_path = |file: &std::path::Path| {
            let way = way(&self.store.file(new_holder).ok()?, file);
            Some(if link.kind == LinkKind::Import { way } else { encode_path(&way) })
        };
        let is_path = matches!(link.kind, LinkKind::Path | LinkKind::Import);
        let Some(at) = self.catalog.resolver.resolve(holder, link.kind, &link.target) else {
            // An attachment, seen from the note's new folder.
            let has_moved = holder.root != new_holder.root || folder(&holder.path) != folder(&new_holder.path);
            if !is_path || !has_moved || link.target.starts_with('/') {
                return None;
            }
            let file = plain(&self.store.file(holder).ok()?.with_file_name(&link.target));
            return by_path(&file).filter(|_| file.exists());
        };
        let target = &self.after.ids()[at];
        let leads_there = |text: &str| self.after.resolve(new_holder, link.kind, text) == Some(at);
        if is_path {
            let is_involved = self.moves.contains_key(&self.catalog.notes[at].id)
                || new_holder != holder
                || !leads_there(&link.target);
            let is_exact = new_holder.root == target.root
                && join(folder(&new_holder.path), &link.target).as_ref() == Some(&target.path);
            return by_path(&self.store.file(target).ok()?).filter(|_| is_involved && !is_exact);
        }
        if leads_there(&link.target) {
            return None;
        }
        let full = if is_markdown(&link.target) { &target.path } else { without_ending(&target.path) };
        let short = file_name(full);
        if !link.target.contains('/') && leads_there(short) {
            Some(short.to_owned())
        } else if leads_there(full) {
            Some(full.to_owned())
        } else {
            Some(format!("/{full}"))
        }
    }
}
