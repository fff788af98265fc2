//! The daily review: what waits, what others changed, what disagrees or has aged, and where to pick up.

pub mod agenda;
pub mod changes;
pub mod coherence;
pub mod kinship;
pub mod log;
pub mod metrics;
pub mod next;
pub mod review;
pub mod settle;
pub mod stale;
mod verdicts;
