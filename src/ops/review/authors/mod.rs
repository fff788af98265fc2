//! Who changed a note: an agent's conversation, a git commit, or nobody known.
//!
//! `events` gathers every recorded change to the notes in question, from hooks, our own history and git, and from the
//! agents' transcripts. `replay` applies those to the old text, and credits an [`Author`] only with lines that really
//! differ now, so an edit that failed, was undone or came earlier is nobody's.

mod author;
mod events;
mod replay;
#[cfg(test)]
mod tests;

pub use self::{
    author::Author,
    events::Events,
    replay::{Authorship, with_unix_endings},
};
