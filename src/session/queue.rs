//! The queue of ended conversations: one record each, from the hook that saw it end until it is distilled.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    activity::conversation::key,
    error::Result,
    files,
    hash::Hash,
    note::NoteId,
    paths::Paths,
    store::state::{self, Lock},
};

const FOLDER: &str = "queue";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: String,
    pub transcript: PathBuf,
    pub workspace: PathBuf,
    /// The folder that was open in place of the trunk.
    pub trunk: Option<PathBuf>,
    pub ended: Timestamp,
    /// The transcript has grown since it was archived.
    pub is_behind: bool,
    pub archive: Option<NoteId>,
    /// Of the archived excerpt, and of the last one that was distilled.
    pub excerpt: Option<Hash>,
    pub distilled: Option<Hash>,
    pub proposal: Option<String>,
    /// Why the last attempt failed, and how many did.
    pub error: Option<String>,
    pub failures: u32,
}

fn file(paths: &Paths, id: &str) -> PathBuf {
    paths.state.join(format!("{FOLDER}/{}.json", key(id)))
}

impl Record {
    /// Oldest first.
    pub fn all(paths: &Paths) -> Vec<Self> {
        let dir = paths.state.join(FOLDER);
        let mut all: Vec<Self> =
            files::names_in(&dir).into_iter().filter_map(|name| files::read_json(&dir.join(name)).ok()?).collect();
        all.sort_by_key(|record| record.ended);
        all
    }

    pub fn update(paths: &Paths, id: &str, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let _lock = Lock::named(paths, "queue.lock", state::PATIENCE)?;
        let mut record =
            files::read_json(&file(paths, id)).ok().flatten().unwrap_or(Self { id: id.into(), ..Self::default() });
        change(&mut record);
        files::write_json(&file(paths, id), &record).map(|()| record)
    }

    pub fn remove(&self, paths: &Paths) {
        drop(std::fs::remove_file(file(paths, &self.id)));
    }

    pub fn is_queued(&self) -> bool {
        self.excerpt.is_some() && self.excerpt != self.distilled
    }
}
