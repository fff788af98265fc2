//! Knit: shares one project's memory with a teammate.

mod bundle;
mod denylist;
mod gist;
pub mod marks;
mod project;
pub mod provenance;
pub mod pull;
pub mod reconcile;
pub mod records;
pub mod review;
mod screen;
mod select;
pub mod share;

pub use self::{bundle::Bundle, project::Project};
