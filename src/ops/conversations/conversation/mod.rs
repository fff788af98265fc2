//! What memory does during a conversation: it briefs the agent, points to notes, watches edits, and archives.
//!
//! `briefing` speaks at the start, `pointers` at each prompt and `tools` after each tool call, all through a `frame`
//! that marks note text as data. At the end `archive` writes the conversation as a note, and `queue` holds it until it
//! is distilled.

pub mod archive;
pub mod briefing;
pub mod frame;
pub mod pointers;
pub mod queue;
pub mod tools;
