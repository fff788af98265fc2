//! Knit: shares one project's memory with a teammate.
//!
//! To `share`, `select` takes the facts of a project that pass the `screen`, are not marked personal, and are
//! my own by their provenance. The person's `choices` untick more, and `cautions` what they would likely want to.
//! They are sealed in a `bundle`, which goes as a `gist` or a file. To `pull`, `reconcile` sorts a bundle's facts against
//! mine and what [`crate::store::knit`] says we both had, and the result is one proposal, whose conflicts `review` lists and answers.

mod bundle;
mod candidate;
mod cautions;
mod choices;
mod compose;
mod denylist;
pub mod erase;
mod gist;
pub mod pull;
mod questions;
pub mod reconcile;
pub mod review;
mod screen;
mod select;
pub mod share;

pub use self::{
    bundle::Bundle,
    candidate::{Candidate, Verdict},
};
