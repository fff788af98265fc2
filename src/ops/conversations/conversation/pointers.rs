//! The notes that a prompt is surely about, each at most once in a conversation.

use super::frame::Frame;
use crate::{
    agents::transcript::unwrapped,
    ops::search::recall,
    search::Query,
    store::{
        AgentScope, Store,
        activity::{
            conversation::{Conversation, ConversationEvent},
            usage::{self, Use},
        },
    },
    sys::{error::Result, log::OrLog},
    text::note::{NoteId, is_index},
};

const MAX_POINTERS: usize = 3;
/// In a prompt, this asks for a search whether or not recall is sure.
const FORCE: &str = "?brain";
/// Of a longer prompt, only this much of each end is searched for: the middle is a paste.
const END_BYTES: usize = 1_500;

pub fn point(store: &Store, conversation: &str, prompt: &str) -> Result<Frame> {
    let mut frame = Frame::default();
    let prompt = unwrapped(prompt.to_owned());
    let is_forced = prompt.contains(FORCE);
    let text = without_middle(&prompt).replace(FORCE, " ");
    if !text.contains(char::is_alphanumeric) {
        tracing::debug!("the prompt has no words");
        return Ok(frame);
    }
    let query = Query { text, limit: 30, is_rough: !is_forced, reach: Some(AgentScope::of(store)), ..Query::default() };
    let mut notes = if is_forced {
        recall::rank_quickly(store, &query)?.into_iter().take(query.limit).map(|(note, _)| note).collect()
    } else {
        recall::confident_notes(store, &query)?
    };
    notes.retain(|note| {
        !is_index(&note.path) && store.root(&note.root).is_ok_and(|root| !root.kind.holds_instructions())
    });
    // Cut first, so that once the best have been shown, lesser notes do not move up to take their place.
    notes.truncate(MAX_POINTERS);
    let found = notes.len();
    if !is_forced && found > 0 {
        let shown = Conversation::load(&store.paths, conversation).shown;
        notes.retain(|note| !shown.contains(note));
    }
    tracing::debug!(is_forced, found, not_shown_before = notes.len(), "searched for the prompt");
    if notes.is_empty() {
        if is_forced {
            frame.say("A search of memory for this prompt found no note.");
        }
        return Ok(frame);
    }
    frame.say("These notes seem to bear on this prompt:");
    for id in &notes {
        frame.pointer(store, id, "", &store.open_note(id)?.meta(&id.path).description);
    }
    record_suggested(store, conversation, notes);
    Ok(frame)
}

fn without_middle(prompt: &str) -> String {
    if prompt.len() <= 2 * END_BYTES {
        return prompt.to_owned();
    }
    let start = &prompt[..prompt.floor_char_boundary(END_BYTES)];
    let end = &prompt[prompt.ceil_char_boundary(prompt.len() - END_BYTES)..];
    format!("{start}\n{end}")
}

/// A failure is only logged, since showing the notes matters more than the record of it.
pub(super) fn record_suggested(store: &Store, conversation: &str, notes: Vec<NoteId>) {
    usage::record(&store.paths, &notes, Use::SUGGESTED)
        .and_then(|()| Conversation::record(&store.paths, conversation, ConversationEvent::Shown(notes)))
        .or_log("record the notes that were suggested");
}
