//! The notes that a prompt is surely about, each at most once in a conversation.

use super::frame::Frame;
use crate::{
    agents::claude::transcript::unwrapped,
    search::{Index, Query, Ranking, Search},
    store::{
        AgentScope, Store,
        activity::{
            conversation::{Conversation, Entry},
            usage,
            usage::Use,
        },
    },
    sys::error::Result,
    text::note::NoteId,
};

const POINTERS: usize = 3;
/// In a prompt, this asks for a search whether or not recall is sure.
const FORCE: &str = "?brain";
/// Of a longer prompt, only this much of each end is searched for: the middle is a paste.
const REACH: usize = 1_500;

pub fn point(store: &Store, conversation: &str, prompt: &str) -> Result<Frame> {
    let (prompt, mut frame) = (unwrapped(prompt.to_owned()), Frame::default());
    let (start, is_forced) = (prompt.floor_char_boundary(REACH), prompt.contains(FORCE));
    let ends = [&prompt[..start], &prompt[prompt.ceil_char_boundary(prompt.len().saturating_sub(REACH)).max(start)..]];
    let text = ends.join(if prompt.len() > 2 * REACH { "\n" } else { "" }).replace(FORCE, " ");
    if !text.contains(char::is_alphanumeric) {
        return Ok(frame);
    }
    let query = Query { text, limit: 30, is_rough: !is_forced, reach: Some(AgentScope::of(store)), ..Query::default() };
    let (index, ranking, shown) =
        (Index::open_quickly(store)?, Ranking::load(store), Conversation::load(&store.paths, conversation).shown);
    let search = Search::run(store, &index, &ranking, &query)?;
    let is_memory = |note: &NoteId| store.root(&note.root).is_ok_and(|root| !root.kind.holds_instructions());
    let found: Vec<_> =
        if is_forced { search.scored().take(query.limit).map(|(note, _)| note).collect() } else { search.confident() };
    // Once the best are known, lesser notes do not move up to take their place.
    let notes: Vec<_> =
        found.into_iter().filter(is_memory).take(POINTERS).filter(|note| is_forced || !shown.contains(note)).collect();
    match (notes.is_empty(), is_forced) {
        (true, true) => frame.say("A search of memory for this prompt found no note."),
        (true, false) => {}
        (false, _) => {
            frame.say("These notes seem to bear on this prompt:");
            for id in &notes {
                frame.pointer(store, id, "", &store.open_note(id)?.meta(&id.path).description);
            }
            drop(
                usage::record(&store.paths, &notes, Use::SUGGESTED)
                    .and_then(|()| Conversation::record(&store.paths, conversation, Entry::Shown(notes))),
            );
        }
    }
    Ok(frame)
}
