//! Lists roots and notes, and shows one note with its links.

use serde::Serialize;

use crate::{
    store::{Catalog, RootKind, Store},
    sys::{display::count, error::Result, hash::Hash},
    text::note::{LinkKind, Meta, NoteId, NoteType, RootId},
};

#[derive(Debug, Serialize)]
pub struct Listed<'a> {
    #[serde(flatten)]
    pub note: &'a NoteId,
    #[serde(flatten)]
    pub meta: &'a Meta,
    pub project: Option<&'a str>,
    pub modified: jiff::Timestamp,
}

pub fn list<'a>(
    store: &'a Store,
    catalog: &'a Catalog,
    project: Option<&str>,
    kind: Option<NoteType>,
) -> Vec<Listed<'a>> {
    let all = catalog.notes.iter().map(|entry| Listed {
        note: &entry.id,
        meta: &entry.meta,
        project: store.project_of(&entry.id),
        modified: entry.stamp.modified(),
    });
    let in_project = |listed: &Listed| {
        project.is_none_or(|wanted| listed.project.is_some_and(|own| own.eq_ignore_ascii_case(wanted)))
    };
    all.filter(|listed| in_project(listed) && kind.is_none_or(|kind| listed.meta.kind == Some(kind))).collect()
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub note: NoteId,
    #[serde(flatten)]
    pub meta: Meta,
    /// As written, with its fences.
    pub frontmatter: String,
    pub body: String,
    pub sha256: Hash,
    pub links: Vec<Outgoing>,
    pub backlinks: Vec<Incoming>,
}

#[derive(Debug, Serialize)]
pub struct Outgoing {
    pub kind: LinkKind,
    pub target: String,
    pub line: usize,
    /// Both `None` if it leads to no note.
    pub root: Option<RootId>,
    pub path: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Incoming {
    #[serde(flatten)]
    pub note: NoteId,
    pub name: String,
    pub line: usize,
}

pub fn show(store: &Store, catalog: &Catalog, id: &NoteId) -> Result<Shown> {
    let note = store.open_note(id)?;
    let links = note.links(store.root(&id.root)?.kind.holds_instructions()).into_iter().map(|link| {
        let (root, path) =
            catalog.target(id, &link).map(|entry| (entry.id.root.clone(), entry.id.path.clone())).unzip();
        Outgoing { kind: link.kind, target: link.target, line: link.line, root, path }
    });
    let backlinks = catalog.backlinks(id).map(|(from, line)| Incoming {
        note: from.id.clone(),
        name: from.meta.name.clone(),
        line,
    });
    Ok(Shown {
        note: id.clone(),
        meta: note.meta(&id.path),
        frontmatter: note.text()[..note.frontmatter.end].to_owned(),
        body: note.body().to_owned(),
        sha256: Hash::of(note.source.bytes()),
        links: links.collect(),
        backlinks: backlinks.collect(),
    })
}

#[derive(Debug, Clone, Serialize)]
pub struct OpenRoot {
    pub id: RootId,
    pub kind: RootKind,
    pub location: String,
    pub project: Option<String>,
    pub online: bool,
    pub trusted: bool,
    pub notes: usize,
}

impl OpenRoot {
    pub fn status(&self) -> String {
        match (self.online, self.kind) {
            (true, _) => count(self.notes, "note"),
            (false, RootKind::Trunk) => "not made yet".into(),
            (false, _) => "offline".into(),
        }
    }
}

pub fn roots(store: &Store, catalog: &Catalog) -> Vec<OpenRoot> {
    let roots = store.roots.iter().map(|root| OpenRoot {
        id: root.id.clone(),
        kind: root.kind,
        location: root.location().to_string_lossy().into_owned(),
        project: root.project.clone(),
        online: root.is_online(),
        trusted: root.fence.is_none(),
        notes: catalog.notes.iter().filter(|entry| entry.id.root == root.id).count(),
    });
    roots.collect()
}
