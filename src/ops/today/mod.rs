//! The daily review: what waits, what others changed, what disagrees or has aged, and where to pick up.
//!
//! `review` gathers doctor's findings, coherence's pairs, `stale` notes, `link_suggestions` and `metrics`. The `agenda`
//! ranks those, with the inbox and outside changes, as a few rows, which `status` and the console's first tab show.

pub mod agenda;
pub mod link_suggestions;
pub mod metrics;
pub mod review;
pub mod stale;
pub mod status;
