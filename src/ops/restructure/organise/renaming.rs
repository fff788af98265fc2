//! What moving some notes does to their own text, and to the links that lead to them.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use crate::{
    ops::restructure::placing::links::{plain, way},
    store::{Catalog, Entry, Store},
    sys::{error::Result, paths::real},
    text::{
        document::frontmatter::quote,
        note::{
            Edit, Link, LinkKind, Note, NoteId, Resolver, file_name, folder, is_markdown,
            links::{encode_import, encode_path},
            privacy::is_own_note,
            resolve::{fold, join},
            stem, without_ending,
        },
    },
};

pub struct Renaming<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    /// It lists the notes in the catalog's order, so a position means the same note before and after.
    after: Resolver,
    moves: &'a BTreeMap<NoteId, NoteId>,
    /// The same moves, by file.
    files: HashMap<PathBuf, PathBuf>,
}

impl<'a> Renaming<'a> {
    pub fn new(store: &'a Store, catalog: &'a Catalog, moves: &'a BTreeMap<NoteId, NoteId>) -> Self {
        let new_id = |id: &NoteId| moves.get(id).unwrap_or(id).clone();
        let notes = catalog.notes.iter().map(|entry| (new_id(&entry.id), &entry.meta.link_names[..]));
        let files =
            moves.iter().filter_map(|(from, to)| Some((store.file(from).ok()?, store.file(to).ok()?))).collect();
        Self { store, catalog, after: Resolver::new(notes), moves, files }
    }

    /// The notes that move, and those with a link that must change. A symlinked note is rewritten at its target.
    pub fn affected(&self) -> impl Iterator<Item = &'a NoteId> {
        let is_relinked = |entry: &Entry| {
            entry.links.iter().any(|link| self.retarget(&entry.id, link).is_some())
                && self.store.linked_note(&entry.id).is_ok_and(|note| note == entry.id)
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
            // `me.local.md` is private by its name alone.
            if is_own_note(&id.path, note)
                && !is_own_note(&to.path, note)
                && !self.store.root(&to.root)?.kind.holds_instructions()
            {
                edits.push(note.set_field("private", "true"));
            }
        }
        note.source.splice(edits)
    }

    /// An import names a file, and starts beside the real file that holds it. One from `~` or `/` stays so.
    fn retarget_import(&self, holder: &NoteId, written: &str) -> Option<String> {
        let own = real(&self.store.file(holder).ok()?);
        let target = real(&self.store.paths.expand(Path::new(written), own.parent()?));
        let (new_own, new_target) = (self.files.get(&own), self.files.get(&target));
        let path = match written.chars().next()? {
            '~' => self.store.paths.tilde(new_target?),
            '/' => new_target?.display().to_string(),
            _ if new_target.is_some()
                || new_own.is_some_and(|new| new.parent() != own.parent() && target.is_file()) =>
            {
                let way = way(new_own.unwrap_or(&own), new_target.unwrap_or(&target));
                // Claude Code and Gemini CLI take only some characters for the start of a path.
                if way.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.') { way } else { format!("./{way}") }
            }
            _ => return None,
        };
        (path != written).then(|| encode_import(&path))
    }

    /// What a link must say after the move, if what it says now would lead elsewhere.
    fn retarget(&self, holder: &NoteId, link: &Link) -> Option<String> {
        if link.kind == LinkKind::Import {
            return self.retarget_import(holder, &link.target);
        }
        let new_holder = self.moves.get(holder).unwrap_or(holder);
        let by_path = |file: &Path| Some(encode_path(&way(&self.store.file(new_holder).ok()?, file)));
        let is_path = link.kind == LinkKind::Path;
        let Some(at) = self.catalog.resolver.resolve(holder, link.kind, &link.target) else {
            // An attachment or a note of another root, seen from the note's new folder.
            let has_moved = holder.root != new_holder.root || folder(&holder.path) != folder(&new_holder.path);
            let file = plain(&self.store.file(holder).ok().filter(|_| is_path)?.with_file_name(&link.target));
            return match self.files.get(&file) {
                Some(moved) => by_path(moved),
                None => by_path(&file).filter(|_| has_moved && !link.target.starts_with('/') && file.exists()),
            };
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
