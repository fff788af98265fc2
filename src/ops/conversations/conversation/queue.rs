//! The queue of ended conversations: one record each, from the hook that saw it end until it is distilled.

use crate::sys::ids::ConversationId;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    store::activity::conversation::key,
    sys::{
        error::Result,
        hash::Hash,
        ids::ProposalId,
        log::OrLog,
        paths::Paths,
        state,
        state::{Kind, Lock, Stored},
    },
    text::note::NoteId,
};

pub const QUEUE: Stored<Record> = Stored::new(Kind::Queue);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: ConversationId,
    /// The id of the agent whose transcript it is; without one, Claude Code.
    pub agent: Option<String>,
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
    pub proposal: Option<ProposalId>,
    /// Why the last attempt failed, and how many did.
    pub error: Option<String>,
    pub failures: u32,
}

impl Record {
    /// Oldest first.
    pub fn all(paths: &Paths) -> Vec<Self> {
        let mut all: Vec<Self> = QUEUE.all(paths).iter().filter_map(|file| file.peek()).collect();
        all.sort_by_key(|record| record.ended);
        all
    }

    pub fn update(paths: &Paths, id: &str, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let _lock = Lock::named(paths, "queue.lock", state::LOCK_TIMEOUT)?;
        let file = QUEUE.named(paths, &key(id));
        let mut record = file.load()?.unwrap_or(Self { id: id.into(), ..Self::default() });
        change(&mut record);
        file.save(&record)?;
        Ok(record)
    }

    pub fn remove(&self, paths: &Paths) {
        QUEUE.named(paths, &key(&self.id)).remove().or_log("remove a conversation from the queue");
    }

    pub fn is_queued(&self) -> bool {
        self.excerpt.is_some() && self.excerpt != self.distilled
    }
}
