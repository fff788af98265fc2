//! What `brain` knows of each coding agent, one folder each.

pub mod claude;
