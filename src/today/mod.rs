//! The daily review: what others changed, and what was done.

pub mod changes;
pub mod log;
