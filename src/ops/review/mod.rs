//! What happened to the notes: the [`changes`] that others made, their [`authors`], and the [`history`] of each note.

pub mod authors;
pub mod changes;
pub mod history;
pub mod next;
