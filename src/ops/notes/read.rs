//! `list` and `show`.

use std::{borrow::Cow, slice};

use serde::Serialize;

use crate::{
    checks::secrets::{Masked, Masker},
    store::{
        Catalog, Store,
        activity::usage::{self, Use},
        history::Actor,
        knit::provenance::{self, Origin},
    },
    sys::{error::Result, hash::Hash, log::OrLog},
    text::{
        document::Frontmatter,
        note::{LinkKind, Meta, NoteId, NoteType, RootId},
    },
};

#[derive(Debug, Serialize)]
pub struct NoteSummary<'a> {
    #[serde(flatten)]
    pub note: &'a NoteId,
    #[serde(flatten)]
    pub meta: Cow<'a, Meta>,
    pub project: Option<&'a str>,
    pub modified: jiff::Timestamp,
}

#[derive(Debug, Serialize)]
pub struct NoteList<'a> {
    pub notes: Vec<NoteSummary<'a>>,
}

/// The notes of a project and a type, where those are given. The report borrows, since it may list 100,000 notes.
pub fn list<'a>(store: &'a Store, catalog: &'a Catalog, project: Option<&str>, kind: Option<NoteType>) -> NoteList<'a> {
    let wanted = project.map(|typed| store.projects.ids_matching(typed));
    let mut notes = Vec::new();
    for entry in &catalog.notes {
        let project = store.project_of(&entry.id);
        let is_in_project =
            wanted.as_ref().is_none_or(|ids| project.is_some_and(|own| ids.contains(&own.to_lowercase())));
        let is_of_kind = kind.is_none_or(|wanted| entry.meta.kind == Some(wanted));
        if is_in_project && is_of_kind {
            let mut meta = Cow::Borrowed(&entry.meta);
            if store.actor == Actor::Agent {
                meta.to_mut().description = store.secrets_of([&entry.id]).mask(&entry.meta.description);
            }
            notes.push(NoteSummary { note: &entry.id, meta, project, modified: entry.stamp.modified() });
        }
    }
    NoteList { notes }
}

#[derive(Debug, Serialize)]
pub struct NoteView {
    #[serde(flatten)]
    pub note: NoteId,
    #[serde(flatten)]
    pub meta: Meta,
    /// As written, with its fences.
    pub frontmatter: String,
    pub body: String,
    pub sha256: Hash,
    /// Why it may not be written.
    pub read_only: Option<&'static str>,
    pub links: Vec<LinkReport>,
    pub backlinks: Vec<Backlink>,
}

impl NoteView {
    /// The whole note.
    pub fn text(&self) -> String {
        format!("{}{}", self.frontmatter, self.body)
    }
}

#[derive(Debug, Serialize)]
pub struct LinkReport {
    pub kind: LinkKind,
    pub target: String,
    pub line: usize,
    /// Both `None` if it leads to no note.
    pub root: Option<RootId>,
    pub path: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Backlink {
    #[serde(flatten)]
    pub note: NoteId,
    pub name: String,
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct ShowReport {
    #[serde(flatten)]
    pub view: NoteView,
    /// The facts that came from a teammate.
    pub origins: Vec<Origin>,
}

/// `typed` is a name, a path or `ROOT:path`.
pub fn show(store: &Store, typed: &str) -> Result<ShowReport> {
    let view = open(store, &Catalog::of_caller(store), typed)?;
    let origins = provenance::origins(store, &view.note, &view.text());
    Ok(ShowReport { view, origins })
}

/// Reads one of the catalog's notes. An agent gets it with secrets masked, and its reading counts as a use.
pub fn open(store: &Store, catalog: &Catalog, typed: &str) -> Result<NoteView> {
    let id = &catalog.find(store, typed)?.id;
    let note = store.open_note(id)?;
    if store.actor == Actor::Agent {
        usage::record(&store.paths, slice::from_ref(id), Use::OPENED).or_log("record that a note was opened");
    }
    let links = note.links(store.root(&id.root)?.imports()).into_iter().map(|link| {
        let (root, path) =
            catalog.target(id, &link).map(|entry| (entry.id.root.clone(), entry.id.path.clone())).unzip();
        LinkReport { kind: link.kind, target: link.target, line: link.line, root, path }
    });
    let backlinks = catalog.backlinks(id).map(|(from, line)| Backlink {
        note: from.id.clone(),
        name: from.meta.name.clone(),
        line,
    });
    let (mut text, mut meta) = (note.text().to_owned(), note.meta(&id.path));
    if store.actor == Actor::Agent {
        meta.description = Masker::knowing(&text).mask(&meta.description);
        // Masked as one text, so that `with_secrets_back` finds them by their numbers.
        text = Masked::new(&text).text;
    }
    let (frontmatter, body) = text.split_at(Frontmatter::parse(&text).end);
    Ok(NoteView {
        note: id.clone(),
        meta,
        frontmatter: frontmatter.to_owned(),
        body: body.to_owned(),
        sha256: Hash::of(note.source.bytes()),
        read_only: store.root(&id.root)?.read_only_at(&id.path).map(|why| why.reason),
        links: links.collect(),
        backlinks: backlinks.collect(),
    })
}
