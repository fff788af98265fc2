//! `roots` and `trust`: which folders of memory are open, and which repositories may import from outside themselves.

use std::path::Path;

use serde::Serialize;

use crate::{
    ops::notes::read::{self, OpenRoot},
    store::{Catalog, Store, UnreadImport},
    sys::error::Result,
};

#[derive(Debug, Serialize)]
pub struct RootList {
    pub roots: Vec<OpenRoot>,
    pub unread_imports: Vec<UnreadImport>,
}

pub fn list(store: &Store) -> RootList {
    RootList { roots: read::roots(store, &Catalog::load(store)), unread_imports: store.unread_imports.clone() }
}

#[derive(Debug, Clone, Copy)]
pub struct TrustRequest<'a> {
    /// Any folder of the repository.
    pub dir: &'a Path,
    pub trusted: bool,
}

#[derive(Debug, Serialize)]
pub struct TrustReport {
    pub repository: String,
    pub trusted: bool,
}

pub fn trust(store: &Store, request: TrustRequest) -> Result<TrustReport> {
    let top = store.set_trust(request.dir, request.trusted)?;
    Ok(TrustReport { repository: top.to_string_lossy().into_owned(), trusted: request.trusted })
}
