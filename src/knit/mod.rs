//! Knit: shares one project's memory with a teammate, and keeps one trunk on several machines.

mod bundle;
mod denylist;
mod gist;
mod headings;
pub mod leaks;
pub mod marks;
mod merge;
mod project;
pub mod provenance;
pub mod pull;
mod reconcile;
pub mod records;
mod screen;
mod select;
pub mod share;
pub mod sync;

pub use self::project::Project;
