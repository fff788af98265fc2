//! Tending: missions that a model carries out on memory, and the background worker. A mission only ever proposes.
//!
//! `run` prepares one call for each cause: with `distil` for an archived conversation, and with `mission` for the
//! causes that `material` finds. The command shows the calls before it makes them, and [`worker`] makes them where the
//! person has consented. [`audit`] and [`credit`] report on the queue and the budget.

pub mod audit;
pub mod credit;
mod distil;
mod material;
mod mission;
mod run;
pub mod worker;

pub use self::run::{TendPlan, disable, enable};
pub use crate::ops::setup::connect::briefs::Mission;
use serde::Serialize;

use crate::{
    ops::inbox::{self, Change, Proposal, ProposalKind, Refused, Submitted},
    store::{Catalog, Store, activity::usage::Utility},
    sys::{error::Result, ids::ProposalId},
};

/// `utility`: which notes agents open, pass over, or never meet.
pub fn utility(store: &Store) -> Utility {
    Utility::of(&store.paths, &Catalog::load(store))
}

/// What came of one call to the model.
#[derive(Debug, Serialize)]
pub struct MissionReport {
    pub mission: Mission,
    pub proposal: Option<ProposalId>,
    /// What the model gave that did not pass our checks.
    pub dropped: Vec<String>,
    pub refused: Vec<Refused>,
}

fn propose(
    store: &Store,
    mission: Mission,
    title: String,
    changes: Vec<Change>,
    dropped: Vec<String>,
) -> Result<MissionReport> {
    let draft =
        Proposal { origin: mission.name().into(), ..Proposal::draft(store, ProposalKind::Tend, title, changes) };
    let Submitted { proposal, refused, .. } = inbox::submit(store, draft)?;
    Ok(MissionReport { mission, proposal, dropped, refused })
}
