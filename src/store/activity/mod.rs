//! The private records of the memory loop: what hooks and workers did, and what the person consented to.
//!
//! Each file owns one kind of state file and its type. None holds a note, so they are written directly rather than
//! through a transaction, and they sit here because several operations read each of them.

pub mod conversation;
pub mod edits;
pub mod hook_runs;
pub mod missions;
pub mod samples;
pub mod snoozes;
pub mod usage;
pub mod verdicts;
pub mod worker_status;
pub mod workspace;
