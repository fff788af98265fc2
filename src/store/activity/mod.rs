//! The private records of the memory loop: what hooks and workers did, and what the person consented to.
//!
//! Each file owns some state files and their types. None holds a note, so they are written directly rather than
//! through a transaction, and they sit here because several operations read each of them.

pub mod background;
pub mod conversation;
pub mod learning;
pub mod today;
pub mod usage;
pub mod verdicts;
pub mod workspace;
