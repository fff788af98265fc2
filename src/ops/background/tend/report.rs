//! What came of one call to the model.

use serde::Serialize;

use crate::{
    ops::{inbox::Refused, setup::connect::briefs::Mission},
    sys::ids::ProposalId,
};

#[derive(Debug, Serialize)]
pub struct MissionReport {
    pub mission: Mission,
    pub proposal: Option<ProposalId>,
    /// What the model gave that did not pass our checks.
    pub dropped: Vec<String>,
    pub refused: Vec<Refused>,
}
