//! What came of one call to the model.

use serde::Serialize;

use crate::ops::{connect::briefs::Mission, inbox::Refused};

#[derive(Debug, Serialize)]
pub struct MissionReport {
    pub mission: Mission,
    pub proposal: Option<String>,
    /// What the model gave that did not pass our checks.
    pub dropped: Vec<String>,
    pub refused: Vec<Refused>,
}
