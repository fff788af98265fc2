//! Tending: missions that a model carries out on memory, and the background worker. A mission only ever proposes.
//!
//! `request` prepares one call for each cause: `distil` for an archived conversation, `mission` for the rest, with the
//! causes that `material` finds. `run` is the command, which shows the calls before it makes them, and `worker` makes
//! them in the background where `consent` allows. `audit` and `credit` report on the queue and the budget.

pub mod audit;
mod consent;
pub mod credit;
mod distil;
mod material;
mod mission;
mod report;
mod request;
mod run;
pub mod worker;

pub use self::{
    consent::{TendingStatus, disable, enable},
    report::MissionReport,
    run::TendPlan,
};
pub use crate::ops::setup::connect::briefs::Mission;
use crate::store::{Catalog, Store, activity::usage::Utility};

/// `utility`: which notes agents open, pass over, or never meet.
pub fn utility(store: &Store) -> Utility {
    Utility::of(&store.paths, &Catalog::load(store))
}
