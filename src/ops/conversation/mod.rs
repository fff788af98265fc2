//! What memory does during a conversation: it briefs the agent, points to notes, watches edits, and archives.

pub mod archive;
pub mod briefing;
pub mod frame;
pub mod pointers;
pub mod queue;
pub mod tools;
