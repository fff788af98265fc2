//! Tending: missions that a model carries out on memory, and the background worker. A mission only ever proposes.
//!
//! `distil` prepares a call for an archived conversation, and `mission` one for any other cause. The `tend` command, in
//! this file, shows the calls before it makes them, and [`worker`] makes them where the person has consented. [`audit`]
//! and [`credit`] report on the queue and the budget.

pub mod audit;
pub mod credit;
mod distil;
mod mission;
pub mod worker;

use std::{cell::LazyCell, time::Instant};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use self::distil::DistilJob;
pub use crate::ops::setup::connect::briefs::Mission;
use crate::{
    checks::secrets::Outgoing,
    llm::{Client, Request},
    ops::{
        conversations::archive::Record,
        inbox::{self, Change, Proposal, ProposalKind, Refused, Submitted},
    },
    store::{
        AgentScope, Catalog, Store,
        activity::workspace::{self, Workspace},
    },
    sys::{
        error::{Error, Result},
        ids::ProposalId,
    },
};

/// What came of one call to the model.
#[derive(Debug, Serialize)]
pub struct MissionReport {
    pub mission: Mission,
    pub proposal: Option<ProposalId>,
    /// What the model gave that did not pass our checks.
    pub dropped: Vec<String>,
    pub refused: Vec<Refused>,
}

fn propose(store: &Store, mission: Mission, title: String, changes: Vec<Change>) -> Result<MissionReport> {
    let draft =
        Proposal { origin: mission.name().into(), ..Proposal::draft(store, ProposalKind::Tend, title, changes) };
    let Submitted { proposal, refused, .. } = inbox::submit(store, draft)?;
    Ok(MissionReport { mission, proposal, dropped: Vec::new(), refused })
}

/// The calls that would be made. Nothing has been sent.
#[derive(Serialize)]
pub struct TendPlan {
    pub requests: Vec<MissionRequest>,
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
        let missions = Mission::all().iter().filter(|mission| only.is_none_or(|only| only == **mission));
        let requests = missions.map(|mission| MissionRequest::prepare(store, *mission)).flatten_ok().try_collect()?;
        Ok(Self { requests })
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
    Notes(mission::Sent),
}

/// One call to the model, prepared so that it can be shown before it is sent.
#[derive(Serialize)]
pub struct MissionRequest {
    pub mission: Mission,
    #[serde(flatten, serialize_with = "system_and_text")]
    pub request: Outgoing<Request>,
    #[serde(skip)]
    job: Job,
}

fn system_and_text<S: Serializer>(request: &Outgoing<Request>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("system", &request.system), ("text", &request.user)])
}

impl MissionRequest {
    /// What a mission has cause to do in this workspace.
    pub fn prepare(store: &Store, mission: Mission) -> Result<Vec<Self>> {
        let scope = AgentScope::of(store);
        if mission != Mission::Distil {
            return mission::prepare(store, &scope, mission).map(Vec::from_iter);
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
                requests.push(distil::prepare(store, &catalog, record)?);
            }
        }
        Ok(requests)
    }

    pub fn run(self, store: &Store, deadline: Option<Instant>) -> Result<MissionReport> {
        let client = Client::new(store)?.until(deadline);
        let report = match self.job {
            Job::Distil(job) => job.run(store, &client, &self.request)?,
            Job::Notes(notes) => mission::propose_changes(store, self.mission, &notes, client.ask(&self.request)?)?,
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

/// Anyone may stop tending, but only a person can allow it. If no model is set up yet, the sentence says so.
pub fn set_tending(store: &Store, enabled: bool) -> Result<TendingStatus> {
    if enabled {
        store.require_person("consent to sending conversations")?;
    }
    let consequence = match enabled.then(|| Client::new(store).map(|client| client.destination())) {
        Some(Ok(model)) => format!("is on. Excerpts of its conversations, and its notes, will go to {model}."),
        Some(Err(error)) => format!("is on, but {error}"),
        None => "is off. Conversations are still archived, and nothing is sent.".into(),
    };
    Workspace::update(&store.paths, |here| here.tend = enabled)?;
    let top = workspace::top(&store.paths.cwd);
    let sentence = format!("Tending in {} {consequence}", store.paths.tilde(&top));
    Ok(TendingStatus { workspace: top.to_string_lossy().into_owned(), enabled, sentence })
}
