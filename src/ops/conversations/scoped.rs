//! The operations as an agent gets them over MCP.
//!
//! Each limits its request to the [`AgentScope`], which is the current project and the shared folders, and then calls
//! the ordinary operation. Nothing here accepts or approves anything.

use serde::Serialize;

use crate::{
    ops::{
        inbox::{self, ProposalRequest, Submitted},
        notes::{
            read::{self, NoteView},
            remember::{self, Memory, Remembered},
        },
        review::next::{self, PointList},
        search::recall,
    },
    search::{Hit, Query},
    store::{
        AgentScope, Catalog, Store,
        activity::{
            background::WorkerStatus,
            usage::{self, Use},
        },
    },
    sys::{
        error::{Code, Error, Result},
        log::OrLog,
    },
    text::note::{NoteType, slug},
};

const MAX_POINTS: usize = 10;
/// How many of the best results count as suggested to the agent.
const SUGGESTED_RESULTS: usize = 3;

fn catalog_in_scope(store: &Store) -> Catalog {
    let scope = AgentScope::of(store);
    Catalog::for_browsing().reload_some(store, |root, path| scope.sees(root, path))
}

fn out_of_scope(what: &str) -> Error {
    let hint = "Use this project, lessons/ or meta/. The user can allow more with `agents.other_projects`.";
    Error::new(Code::OutsideRoot, format!("{what} is outside this project's memory"), hint)
}

#[derive(Debug, Serialize)]
pub struct RecallResults {
    pub results: Vec<Hit>,
}

/// The best notes, with the secrets in their snippets masked. A blank query finds nothing.
pub fn recall(store: &Store, query: Query) -> Result<RecallResults> {
    if query.text.trim().is_empty() {
        return Ok(RecallResults { results: Vec::new() });
    }
    let query = Query { reach: Some(AgentScope::of(store)), ..query };
    let results = recall::recall(store, recall::Request { query, ..Default::default() }, &|_, _| {})?.results;
    let best: Vec<_> = results.iter().take(SUGGESTED_RESULTS).map(|hit| hit.note.clone()).collect();
    usage::record(&store.paths, &best, Use::SUGGESTED).or_log("record which notes were suggested");
    Ok(RecallResults { results })
}

/// A note with its secrets masked.
pub fn show(store: &Store, typed: &str) -> Result<NoteView> {
    read::open(store, &catalog_in_scope(store), typed)
}

/// A note for the current project goes to that project's folder, however the agent spells its name.
pub fn remember(store: &Store, memory: Memory) -> Result<Remembered> {
    let scope = AgentScope::of(store);
    let project = match memory.project {
        Some(other) if !scope.is_own(&other) && slug(&other) != slug(&scope.project.name) => {
            if !store.config.agents.other_projects {
                return Err(out_of_scope("that project"));
            }
            Some(other)
        }
        None if memory.kind != Some(NoteType::Project) => None,
        _ => Some(store.trunk_folder_of(&scope.project)),
    };
    remember::remember(store, &Memory { project, ..memory })
}

pub fn propose(store: &Store, request: ProposalRequest) -> Result<Submitted> {
    let scope = AgentScope::of(store);
    for change in &request.changes {
        let note = change.note(store)?;
        if !scope.sees_note(store, &note) || !scope.sees_note(store, &store.write_target(&note)?) {
            return Err(out_of_scope(&note.path));
        }
    }
    inbox::submit_request(store, request)
}

pub fn resume_points(store: &Store) -> PointList {
    let mut points = next::points(store, &catalog_in_scope(store), &|_| true);
    points.truncate(MAX_POINTS);
    PointList { points }
}

#[derive(Debug, Serialize)]
pub struct ScopeStatus {
    pub project: String,
    /// How many notes the agent can see.
    pub notes: usize,
    pub proposals: usize,
    pub changes: usize,
    /// What the worker is doing.
    pub activity: String,
}

pub fn status(store: &Store) -> Result<ScopeStatus> {
    let worker = WorkerStatus::read(&store.paths);
    let changes = store.snapshot()?.changes.len();
    Ok(ScopeStatus {
        project: store.projects.working.id.clone(),
        notes: catalog_in_scope(store).notes.len(),
        proposals: worker.inbox,
        changes,
        activity: worker.activity,
    })
}
