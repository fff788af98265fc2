//! The `inbox` commands that report on proposals: list, show, edit and refresh.

use serde::Serialize;

use super::{
    assess::{Assessed, ProposalReport, Summary},
    meaning,
    proposal::Proposal,
    settle::{self, Overlaps, ProposalAnswer},
};
use crate::{
    search::Progress,
    store::Store,
    sys::{error::Result, ids::ProposalId, parallel::InParallel},
    text::note::Resolver,
};

/// The proposals for the open roots, and how many more wait for others.
pub fn waiting(store: &Store) -> Result<(Vec<Assessed>, usize)> {
    let (here, elsewhere): (Vec<_>, Vec<_>) = Proposal::all(store).into_iter().partition(|one| one.is_open(store));
    let assessed =
        here.into_iter().par_map(|proposal| Assessed::new(store, proposal)).into_iter().collect::<Result<_>>()?;
    Ok((assessed, elsewhere.len()))
}

#[derive(Debug, Serialize)]
pub struct ProposalList {
    pub proposals: Vec<Summary>,
    /// How many more wait for roots that are not open.
    pub elsewhere: usize,
}

pub fn list(store: &Store) -> Result<ProposalList> {
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        Proposal::all(store).into_iter().partition(|one| one.is_open(store) && one.is_readable(store));
    Ok(ProposalList { proposals: Summary::of_all(store, &here)?, elsewhere: elsewhere.len() })
}

/// `progress` is told how far the local model has read.
pub fn show(store: &Store, id: &str, progress: Progress) -> Result<Assessed> {
    let proposal = settle::open(store, id)?;
    meaning::judge(store, &proposal.changes, progress).unwrap_or_else(|error| store.notify(error.to_string()));
    Assessed::new(store, proposal)
}

/// Replaces what a proposal would write to one note, which is given as a name, a path or `ROOT:path`.
pub fn edit(store: &Store, id: &str, typed: &str, content: Vec<u8>) -> Result<ProposalReport> {
    let notes = Resolver::of_paths(settle::open(store, id)?.notes());
    let position = store.select(&notes, typed)?.ok_or_else(|| store.no_such_note(typed))?;
    let answer = ProposalAnswer::Edit { note: notes.ids()[position].clone(), content };
    Ok(settle::answer(store, id, vec![answer])?.report(store))
}

/// Both fields are `None` if nothing was left to do, and the proposal was withdrawn.
#[derive(Debug, Serialize)]
pub struct RefreshReport {
    #[serde(flatten)]
    pub report: Option<ProposalReport>,
    pub proposal: Option<ProposalId>,
}

pub fn refresh_and_show(store: &Store, id: &str, overlaps: Overlaps) -> Result<RefreshReport> {
    let report = settle::refresh(store, id, overlaps)?.map(|assessed| assessed.report(store));
    Ok(RefreshReport { proposal: report.as_ref().map(|report| report.summary.id.clone()), report })
}
