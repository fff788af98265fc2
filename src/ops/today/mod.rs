//! The daily review: what waits, what others changed, what disagrees or has aged, and where to pick up.

pub mod agenda;
pub mod link_suggestions;
pub mod metrics;
pub mod review;
pub mod stale;
