//! `tend`: runs missions now, after showing what they would send.

use serde::Serialize;

use super::{Mission, consent, report::MissionReport, request::MissionRequest};
use crate::{
    llm::Client,
    store::Store,
    sys::{error::Result, ids::ProposalId},
};

/// The calls that would be made. Nothing has been sent.
pub struct TendPlan {
    requests: Vec<MissionRequest>,
}

#[derive(Debug, Serialize)]
pub struct TendPreview {
    pub requests: Vec<RequestPreview>,
}

#[derive(Debug, Serialize)]
pub struct RequestPreview {
    pub mission: Mission,
    pub system: String,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct TendReport {
    /// The first proposal that was made.
    pub proposal: Option<ProposalId>,
    pub outcomes: Vec<MissionReport>,
}

impl TendPlan {
    /// For one mission, or else every mission that has cause.
    pub fn prepare(store: &Store, only: Option<Mission>) -> Result<Self> {
        let mut requests = Vec::new();
        for &mission in Mission::all() {
            if only.is_none_or(|only| only == mission) {
                requests.extend(MissionRequest::prepare(store, mission)?);
            }
        }
        Ok(Self { requests })
    }

    pub fn preview(&self) -> TendPreview {
        let preview = |call: &MissionRequest| RequestPreview {
            mission: call.mission,
            system: call.request.system.clone(),
            text: call.request.user.clone(),
        };
        TendPreview { requests: self.requests.iter().map(preview).collect() }
    }

    /// What to ask before [`Self::commit`], if anything. It is an error if there is no model, or no person to ask.
    pub fn question(&self, store: &Store) -> Result<Option<String>> {
        let destination = Client::new(store)?.destination();
        if self.requests.is_empty() || !consent::is_needed(store)? {
            return Ok(None);
        }
        Ok(Some(format!("Tending is off or muted here. Send this to {destination} all the same?")))
    }

    pub fn commit(self, store: &Store) -> Result<TendReport> {
        let mut outcomes = Vec::new();
        for request in self.requests {
            outcomes.push(request.run(store, None)?);
        }
        Ok(TendReport { proposal: outcomes.iter().find_map(|outcome| outcome.proposal.clone()), outcomes })
    }
}
