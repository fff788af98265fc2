//! Tending: missions that a model carries out on memory. They only propose.

pub mod audit;

pub mod credit;
mod distil;
mod material;
mod mission;
pub mod worker;

use std::time::Instant;

use serde::Serialize;

pub use crate::ops::connect::briefs::Mission;
use crate::{
    checks::secrets::Outgoing,
    llm::{Client, Request},
    ops::{conversation::queue::Record, inbox::Refused},
    store::{
        AgentScope, Catalog, Store,
        activity::{workspace, workspace::Workspace},
    },
    sys::error::{Code, Error, Result},
};

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub mission: Mission,
    pub proposal: Option<String>,
    /// What the model gave that did not pass our checks.
    pub dropped: Vec<String>,
    pub refused: Vec<Refused>,
}

enum Work {
    Distil(Box<distil::Job>),
    Other(mission::Job),
}

/// One call to the model, ready to be shown and sent.
pub struct MissionRequest {
    pub mission: Mission,
    pub request: Outgoing<Request>,
    work: Work,
}

impl MissionRequest {
    /// What a mission has cause to do in this workspace.
    pub fn prepare(store: &Store, mission: Mission) -> Result<Vec<Self>> {
        let reach = AgentScope::of(store);
        if mission != Mission::Distil {
            return Ok(Vec::from_iter(mission::prepare(store, &reach, mission)?));
        }
        let (top, catalog) = (
            workspace::top(&store.paths.cwd),
            std::cell::LazyCell::new(|| Catalog::of_some(store, |root, path| reach.sees(root, path))),
        );
        let is_here = |record: &Record| {
            record.workspace == top
                && record
                    .archive
                    .as_ref()
                    .is_some_and(|note| store.is_open(note) && store.file(note).is_ok_and(|file| file.exists()))
        };
        Record::all(&store.paths)
            .into_iter()
            .filter(|record| record.is_queued() && is_here(record))
            .map(|record| distil::prepare(store, &catalog, record))
            .collect()
    }

    pub fn run(self, store: &Store, end: Option<Instant>) -> Result<Outcome> {
        let client = Client::new(store)?.until(end);
        match self.work {
            Work::Distil(job) => job.run(store, &client, &self.request),
            Work::Other(job) => job.run(store, &client, &self.request, self.mission),
        }
    }
}

/// Allows or stops background tending in this workspace. Anyone may stop it.
pub fn set_consent(store: &Store, is_enabled: bool) -> Result<Workspace> {
    if is_enabled {
        store.require_person("consent to sending conversations")?;
    }
    Workspace::update(&store.paths, |workspace| {
        workspace.tend = is_enabled;
        Ok(())
    })
}

/// Whether a run needs the person's yes. An agent cannot give it.
pub fn needs_consent(store: &Store) -> Result<bool> {
    if Workspace::at(&store.paths, &store.paths.cwd).may_tend() {
        return Ok(false);
    }
    store.require_person("send memory to a model where tending is off").map(|()| true).map_err(|error| Error {
        code: Code::NeedsPerson,
        hint: "Ask the user to run `brain tend enable` here.".into(),
        ..error
    })
}
