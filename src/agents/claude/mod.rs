//! Claude Code: how much of an index it loads, and how it writes its transcripts.

pub mod load;
pub mod transcript;
