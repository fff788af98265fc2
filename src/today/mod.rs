//! The daily review: what waits, what others changed, what disagrees or has aged, and where to pick up.

pub mod agenda;
pub mod coherence;
pub mod kinship;
pub mod metrics;
pub mod review;
pub mod settle;
pub mod stale;
