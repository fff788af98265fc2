//! What is remembered about one running conversation. Hooks run side by side, so it is a log that they append to.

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
                    (conversation.added, conversation.removed) =
                        (conversation.added.saturating_add(added), conversation.removed.saturating_add(removed))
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
