//! `embed`: puts the model in place if need be, and embeds the notes that are new or changed.

use std::path::Path;

use serde::Serialize;

use crate::{
    search::{
        Progress,
        semantic::{self, Embedding, model},
    },
    store::Store,
    sys::error::Result,
};

#[derive(Debug, Serialize)]
pub struct EmbedReport {
    #[serde(flatten)]
    pub embedding: Embedding,
    pub downloaded: bool,
}

/// `model_folder` holds a model to use in place of the one that would be downloaded.
pub fn embed(
    store: &Store,
    model_folder: Option<&Path>,
    downloading: Progress,
    embedding: Progress,
) -> Result<EmbedReport> {
    let mut downloaded = false;
    if let Some(folder) = model_folder {
        model::adopt(&store.paths, &store.paths.expand(folder, &store.paths.cwd))?;
    } else if model::installed(&store.paths).is_err() {
        model::download(&store.paths, downloading)?;
        downloaded = true;
    }
    Ok(EmbedReport { embedding: semantic::embed(store, embedding)?, downloaded })
}
