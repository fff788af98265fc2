//! What is remembered about a conversation. Hooks run side by side, so it is in logs that they append to.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    sys::{
        error::Result,
        files,
        hash::Hash,
        log::OrLog,
        paths::Paths,
        state::{Kind, StateLog},
    },
    text::note::NoteId,
};

const LOG: StateLog<ConversationEvent> = StateLog::new(Kind::Conversation);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConversationEvent {
    /// The agent was pointed to these notes, or opened them.
    Shown(Vec<NoteId>),
    Lines {
        added: usize,
        removed: usize,
    },
}

#[derive(Debug, Default)]
pub struct Conversation {
    pub shown: Vec<NoteId>,
    pub added: usize,
    pub removed: usize,
}

/// A file name for a conversation, whose id comes from outside.
pub fn key(id: &str) -> String {
    Hash::of(id).short(16)
}

impl Conversation {
    pub fn load(paths: &Paths, id: &str) -> Self {
        let mut conversation = Self::default();
        for entry in LOG.read(paths, &key(id)) {
            match entry {
                ConversationEvent::Shown(notes) => conversation.shown.extend(notes),
                ConversationEvent::Lines { added, removed } => {
                    conversation.added = conversation.added.saturating_add(added);
                    conversation.removed = conversation.removed.saturating_add(removed);
                }
            }
        }
        conversation
    }

    pub fn record(paths: &Paths, id: &str, entry: ConversationEvent) -> Result<()> {
        if id.is_empty() { Ok(()) } else { LOG.append(paths, &key(id), &[entry]) }
    }

    pub fn forget(paths: &Paths, id: &str) {
        files::optional(std::fs::remove_file(LOG.kind.path(paths, &key(id)))).or_log("remove a conversation's log");
    }

    /// A conversation can be resumed, so its log outlives its end for a while.
    pub fn sweep(paths: &Paths) {
        files::sweep(&LOG.kind.folder(paths), 7);
    }
}

const EDITS: StateLog<HookedEdit> = StateLog::new(Kind::HookedEdits);

/// Which conversation made which version of a note, as hooks saw it. It holds hashes, and no text.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookedEdit {
    pub agent: String,
    pub conversation: String,
    pub transcript: PathBuf,
    pub folder: PathBuf,
    pub at: Timestamp,
    pub note: NoteId,
    /// `None` is a file that is not there.
    pub before: Option<Hash>,
    pub after: Option<Hash>,
    /// `before` is only the version that was last seen, and the call does not show that nobody edited it since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
}

impl HookedEdit {
    pub fn record(self, paths: &Paths) -> Result<()> {
        EDITS.append(paths, &key(&self.conversation), &[self])
    }

    pub fn all(paths: &Paths) -> Vec<Self> {
        EDITS.kind.keys(paths).iter().flat_map(|key| EDITS.read(paths, key)).collect()
    }

    pub fn sweep(paths: &Paths, days: u32) {
        files::sweep(&EDITS.kind.folder(paths), days.into());
    }
}
