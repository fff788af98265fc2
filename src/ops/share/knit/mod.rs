//! Knit: shares one project's memory with a teammate.
//!
//! To [`share`], `select` takes the facts of a project that pass the [`screen`], are not marked personal, and are my
//! own. The person's `choices` untick more. The rest is sealed in a `bundle`, which goes as a `gist` or a file. To
//! [`pull`], [`reconcile`] sorts a bundle's facts against mine and what [`crate::store::knit`] says we both had. The
//! result is one proposal, whose conflicts [`review`] lists and answers.

mod bundle;
mod choices;
mod denylist;
mod gist;
pub mod pull;
pub mod reconcile;
pub mod review;
pub mod screen;
mod select;
pub mod share;

pub use self::{
    bundle::Bundle,
    choices::{Candidate, Verdict},
};
