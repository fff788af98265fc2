//! The daily review: what waits, what others changed, what disagrees or has aged, and where to pick up.
//!
//! `review` gathers doctor's findings, coherence's pairs, `stale` notes, `link_suggestions` and `metrics`. The `agenda`
//! ranks those, with the inbox and outside changes, as a few rows. `status` and the console's first tab show these, and
//! then the `projects` with their `loads`.

pub mod agenda;
pub mod link_suggestions;
pub mod loads;
pub mod metrics;
pub mod projects;
pub mod review;
pub mod stale;
pub mod status;
