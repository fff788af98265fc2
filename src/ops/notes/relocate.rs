//! Moves a note, keeping every link pointing where it did; or archives it.

use crate::text::note::{is_markdown_or_rule, without_ending};
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Written, free_name, require_in_corpus};
use crate::{
    store::{Catalog, Entry, Store, Transaction, Write, history::OperationKind},
    sys::error::{Code, Error, Result},
    text::note::{
        Edit, Link, LinkKind, Note, NoteId, Resolver, file_name, folder,
        frontmatter::quote,
        is_markdown,
        links::encode_path,
        resolve::{fold, join, relative},
        stem,
    },
};

#[derive(Debug, Serialize)]
pub struct Relocated {
    #[serde(flatten)]
    pub written: Written,
    pub from: NoteId,
    /// For a move, the notes whose links were rewritten; for an archived note, those that still link to it.
    pub linked_from: Vec<NoteId>,
}

/// `mv`, for a note given as a name, a path or `ROOT:path`.
pub fn rename_named(store: &Store, typed: &str, to: &str) -> Result<Relocated> {
    let catalog = Catalog::load(store);
    rename(store, &catalog, &catalog.find(store, typed)?.id, to)
}

/// `archive`, for a note given as a name, a path or `ROOT:path`.
pub fn archive_named(store: &Store, typed: &str) -> Result<Relocated> {
    let catalog = Catalog::load(store);
    archive(store, &catalog, &catalog.find(store, typed)?.id)
}

/// `to` is a new name, a folder, or a path in the same root.
pub fn rename(store: &Store, catalog: &Catalog, from: &NoteId, to: &str) -> Result<Relocated> {
    let to = destination(store, from, to)?;
    if store.file(from)?.is_symlink() {
        let hint = "Move the link with your shell, or rename the note that it points at.";
        return Err(Error::new(Code::Invalid, format!("{} is a symbolic link", store.label(from)), hint));
    }
    store.require_as_private(from, &to)?;
    if !store.secrets_of([from]).find_in_name(&to.path).is_empty() {
        return Err(Error::new(Code::Invalid, "the new name holds a secret", "Give a name without it."));
    }
    let moves = BTreeMap::from([(from.clone(), to.clone())]);
    let renaming = Renaming::new(store, catalog, &moves);
    let mut writes = Vec::new();
    let mut linked_from = Vec::new();
    for id in renaming.affected() {
        let note = store.open_note(id)?;
        let content = renaming.rewrite(id, &note)?;
        if id == from {
            writes.extend(move_writes(from, &to, &note, content));
        } else {
            writes.push(Write::new(id.clone(), Some(note.source.bytes()), Some(content)));
            linked_from.push(id.clone());
        }
    }
    let title = format!("Move {} to {}", store.label(from), to.path);
    let operation = store.commit(Transaction::new(OperationKind::Move, title, writes))?;
    Ok(Relocated { written: Written { operation, note: to }, from: from.clone(), linked_from })
}

/// Moves a note to its root's `.archive/`, where it is no longer listed or recalled.
pub fn archive(store: &Store, catalog: &Catalog, from: &NoteId) -> Result<Relocated> {
    let note = store.open_note(from)?;
    let to = free_name(store, &NoteId::new(&from.root, format!(".archive/{}", from.path)));
    store.write_target(from)?;
    store.require_as_private(from, &to)?;
    let writes = move_writes(from, &to, &note, note.source.bytes().to_vec()).into();
    let operation =
        store.commit(Transaction::new(OperationKind::Archive, format!("Archive {}", store.label(from)), writes))?;
    let linked_from = catalog.backlinks(from).map(|(entry, _)| entry.id.clone()).collect();
    Ok(Relocated { written: Written { operation, note: to }, from: from.clone(), linked_from })
}

fn move_writes(from: &NoteId, to: &NoteId, note: &Note, content: Vec<u8>) -> [Write; 2] {
    let creation = Write { moved_from: Some(from.clone()), ..Write::create(to.clone(), content) };
    [creation, Write::new(from.clone(), Some(note.source.bytes()), None)]
}

fn destination(store: &Store, from: &NoteId, typed: &str) -> Result<NoteId> {
    let (root, typed) = store.split_root(typed.trim());
    let invalid = |cause: String, hint: &str| Err(Error::new(Code::Invalid, cause, hint));
    if root.is_some_and(|root| root.id != from.root) {
        return invalid(
            "a note can only move within its root".into(),
            "Create it in the other root, and archive this one.",
        );
    }
    if typed.is_empty() || typed.contains(['[', ']', '|', '#']) || typed.contains(char::is_control) {
        return invalid(format!("a link could not name `{typed}`"), "Give a name without [ ] | or #.");
    }
    let is_folder = typed.ends_with('/') || (!is_markdown(typed) && store.root(&from.root)?.dir.join(typed).is_dir());
    let ending = if from.path.ends_with(".mdc") { "mdc" } else { "md" };
    let file = if is_markdown_or_rule(typed) { typed.to_owned() } else { format!("{typed}.{ending}") };
    let path = match folder(&from.path) {
        _ if is_folder => format!("{}/{}", typed.trim_end_matches('/'), file_name(&from.path)),
        beside if !beside.is_empty() && root.is_none() && !typed.contains('/') => format!("{beside}/{file}"),
        _ => file,
    };
    let to = NoteId::new(&from.root, path.trim_start_matches("./"));
    require_in_corpus(store, &to)?;
    if store.root(&to.root)?.kind.holds_instructions() && to.path.contains(char::is_whitespace) {
        return invalid(format!("an @import could not name `{}`", to.path), "Give a name without spaces.");
    }
    if to == *from {
        return invalid(format!("the note is at {} already", to.path), "Give another name or folder.");
    }
    Ok(to)
}

/// What moving some notes does to their own text, and to the links that lead to them.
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
        let by_path = |path: &str| {
            let way = relative(folder(&new_holder.path), path);
            if link.kind == LinkKind::Import { way } else { encode_path(&way) }
        };
        let is_path = matches!(link.kind, LinkKind::Path | LinkKind::Import);
        let Some(at) = self.catalog.resolver.resolve(holder, link.kind, &link.target) else {
            // An attachment, seen from the note's new folder.
            let has_moved =
                is_path && folder(&holder.path) != folder(&new_holder.path) && !link.target.starts_with('/');
            if !has_moved {
                return None;
            }
            let file = join(folder(&holder.path), &link.target)?;
            return self.store.root(&holder.root).ok()?.dir.join(&file).exists().then(|| by_path(&file));
        };
        let target = &self.after.ids()[at];
        let leads_there = |text: &str| self.after.resolve(new_holder, link.kind, text) == Some(at);
        if is_path {
            let is_involved = self.moves.contains_key(&self.catalog.notes[at].id)
                || new_holder != holder
                || !leads_there(&link.target);
            let is_exact = join(folder(&new_holder.path), &link.target).as_ref() == Some(&target.path);
            return (is_involved && !is_exact).then(|| by_path(&target.path));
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
