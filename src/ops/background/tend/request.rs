//! One call to the model, prepared so that it can be shown before it is sent.

use std::{cell::LazyCell, time::Instant};

use super::{Mission, distil, distil::DistilJob, mission, mission::NotesJob, report::MissionReport};
use crate::{
    checks::secrets::Outgoing,
    llm::{Client, Request},
    ops::conversations::conversation::queue::Record,
    store::{AgentScope, Catalog, Store, activity::workspace},
    sys::error::Result,
};

/// What is needed to check the model's answer.
enum Job {
    Distil(Box<DistilJob>),
    Notes(NotesJob),
}

pub struct MissionRequest {
    pub mission: Mission,
    pub request: Outgoing<Request>,
    job: Job,
}

impl MissionRequest {
    /// What a mission has cause to do in this workspace.
    pub fn prepare(store: &Store, mission: Mission) -> Result<Vec<Self>> {
        let scope = AgentScope::of(store);
        let mut requests = Vec::new();
        if mission != Mission::Distil {
            if let Some((request, job)) = mission::prepare(store, &scope, mission)? {
                requests.push(Self { mission, request, job: Job::Notes(job) });
            }
            return Ok(requests);
        }
        let top = workspace::top(&store.paths.cwd);
        let catalog = LazyCell::new(|| Catalog::of_some(store, |root, path| scope.sees(root, path)));
        for record in Record::all(&store.paths) {
            if record.is_queued()
                && record.workspace == top
                && let Some(archive) = &record.archive
                && store.is_open(archive)
                && store.file(archive).is_ok_and(|file| file.exists())
            {
                let (request, job) = distil::prepare(store, &catalog, record)?;
                requests.push(Self { mission, request, job: Job::Distil(Box::new(job)) });
            }
        }
        Ok(requests)
    }

    /// How often the model has failed on this conversation. Other missions keep no count.
    pub fn failures(&self) -> u32 {
        match &self.job {
            Job::Distil(job) => job.failures(),
            Job::Notes(_) => 0,
        }
    }

    pub fn run(self, store: &Store, deadline: Option<Instant>) -> Result<MissionReport> {
        let client = Client::new(store)?.until(deadline);
        let report = match self.job {
            Job::Distil(job) => job.run(store, &client, &self.request)?,
            Job::Notes(job) => job.run(store, &client, &self.request, self.mission)?,
        };
        let proposed = report.proposal.is_some();
        tracing::debug!(mission = self.mission.name(), proposed, dropped = report.dropped.len(), "ran a mission");
        Ok(report)
    }
}
