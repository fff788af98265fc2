//! The `tend` commands: running missions now, after showing what they would send, and allowing them in the background.

use std::{cell::LazyCell, time::Instant};

use itertools::Itertools;
use serde::Serialize;

use super::{
    Mission, MissionReport,
    distil::{self, DistilJob},
    mission::{self, NotesJob},
};
use crate::{
    checks::secrets::Outgoing,
    llm::{Client, Request},
    ops::conversations::archive::Record,
    store::{
        AgentScope, Catalog, Store,
        activity::workspace::{self, Workspace},
    },
    sys::{
        error::{Error, Result},
        ids::ProposalId,
    },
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
        for &mission in Mission::all().iter().filter(|mission| only.is_none_or(|only| only == **mission)) {
            requests.extend(MissionRequest::prepare(store, mission)?);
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
        if self.requests.is_empty() || Workspace::at(&store.paths, &store.paths.cwd).may_tend() {
            return Ok(None);
        }
        let hint = "Ask the user to run `brain tend enable` here.".into();
        store.require_person("send memory to a model where tending is off").map_err(|error| Error { hint, ..error })?;
        Ok(Some(format!("Tending is off or muted here. Send this to {destination} all the same?")))
    }

    pub fn commit(self, store: &Store) -> Result<TendReport> {
        let outcomes: Vec<_> = self.requests.into_iter().map(|request| request.run(store, None)).try_collect()?;
        Ok(TendReport { proposal: outcomes.iter().find_map(|outcome| outcome.proposal.clone()), outcomes })
    }
}

/// What is needed to check the model's answer.
enum Job {
    Distil(Box<DistilJob>),
    Notes(NotesJob),
}

/// One call to the model, prepared so that it can be shown before it is sent.
pub struct MissionRequest {
    pub mission: Mission,
    pub request: Outgoing<Request>,
    job: Job,
}

impl MissionRequest {
    /// What a mission has cause to do in this workspace.
    pub fn prepare(store: &Store, mission: Mission) -> Result<Vec<Self>> {
        let scope = AgentScope::of(store);
        if mission != Mission::Distil {
            let prepared = mission::prepare(store, &scope, mission)?;
            return Ok(Vec::from_iter(prepared.map(|(request, job)| Self { mission, request, job: Job::Notes(job) })));
        }
        let mut requests = Vec::new();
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
            Job::Distil(job) => job.record.failures,
            Job::Notes(_) => 0,
        }
    }

    pub fn run(self, store: &Store, deadline: Option<Instant>) -> Result<MissionReport> {
        let client = Client::new(store)?.until(deadline);
        let report = match self.job {
            Job::Distil(job) => job.run(store, &client, &self.request)?,
            Job::Notes(job) => job.run(store, &client, &self.request)?,
        };
        let proposed = report.proposal.is_some();
        tracing::debug!(mission = self.mission.name(), proposed, dropped = report.dropped.len(), "ran a mission");
        Ok(report)
    }
}

#[derive(Debug, Serialize)]
pub struct TendingStatus {
    pub workspace: String,
    pub enabled: bool,
    /// What that means, and where anything will go.
    #[serde(skip)]
    pub sentence: String,
}

/// Only a person can allow tending. It can be allowed before a model is set up; the sentence then says what is missing.
pub fn enable(store: &Store) -> Result<TendingStatus> {
    store.require_person("consent to sending conversations")?;
    let consequence = match Client::new(store) {
        Ok(client) => {
            format!("is on. Excerpts of its conversations, and its notes, will go to {}.", client.destination())
        }
        Err(error) => format!("is on, but {error}"),
    };
    set_tending(store, true, &consequence)
}

/// Anyone may stop tending.
pub fn disable(store: &Store) -> Result<TendingStatus> {
    set_tending(store, false, "is off. Conversations are still archived, and nothing is sent.")
}

fn set_tending(store: &Store, enabled: bool, consequence: &str) -> Result<TendingStatus> {
    Workspace::update(&store.paths, |here| here.tend = enabled)?;
    let top = workspace::top(&store.paths.cwd);
    let sentence = format!("Tending in {} {consequence}", store.paths.tilde(&top));
    Ok(TendingStatus { workspace: top.to_string_lossy().into_owned(), enabled, sentence })
}
