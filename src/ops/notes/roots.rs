//! `roots`, and `trust`, which says which repositories may import from outside themselves.

use std::path::Path;

use serde::Serialize;

use crate::{
    store::{Catalog, RootKind, Store, UnreadImport},
    sys::{display::count, error::Result},
    text::note::RootId,
};

#[derive(Debug, Clone, Serialize)]
pub struct OpenRoot {
    pub id: RootId,
    pub kind: RootKind,
    pub location: String,
    pub project: Option<String>,
    pub online: bool,
    pub trusted: bool,
    /// Why its notes may not be written.
    pub read_only: Option<&'static str>,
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
    let by_root = catalog.notes.chunk_by(|a, b| a.id.root == b.id.root);
    let counts: foldhash::HashMap<_, _> = by_root.map(|notes| (&notes[0].id.root, notes.len())).collect();
    let roots = store.roots.iter().map(|root| OpenRoot {
        id: root.id.clone(),
        kind: root.kind,
        location: root.location().to_string_lossy().into_owned(),
        project: root.project.clone(),
        online: root.is_online(),
        trusted: root.fence.is_none(),
        read_only: root.read_only.map(|why| why.reason),
        notes: counts.get(&root.id).copied().unwrap_or(0),
    });
    roots.collect()
}

#[derive(Debug, Serialize)]
pub struct RootList {
    pub roots: Vec<OpenRoot>,
    pub unread_imports: Vec<UnreadImport>,
}

pub fn list_roots(store: &Store) -> RootList {
    RootList {
        roots: roots(store, &Catalog::for_browsing().reload(store)),
        unread_imports: store.unread_imports.clone(),
    }
}

#[derive(Debug, Serialize)]
pub struct TrustReport {
    pub repository: String,
    pub trusted: bool,
}

/// `dir` is any folder of the repository.
pub fn trust(store: &Store, dir: &Path, trusted: bool) -> Result<TrustReport> {
    Ok(TrustReport { repository: store.set_trust(dir, trusted)?.to_string_lossy().into_owned(), trusted })
}

#[derive(Debug, Serialize)]
pub struct UnwatchedAccount {
    pub unwatched: String,
}

/// `dir` is the account's config folder.
pub fn unwatch(store: &Store, dir: &Path) -> Result<UnwatchedAccount> {
    Ok(UnwatchedAccount { unwatched: store.unwatch(dir)?.to_string_lossy().into_owned() })
}
