//! The private records of the memory loop: what hooks and workers did, and what the person consented to.

pub mod conversation;
pub mod hook_runs;
pub mod missions;
pub mod samples;
pub mod snoozes;
pub mod usage;
pub mod verdicts;
pub mod worker_status;
pub mod workspace;
