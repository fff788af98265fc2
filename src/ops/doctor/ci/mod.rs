//! `check`: doctor's checks of notes, on one repository, for CI and pre-commit. It has no trunk and no state.
//!
//! A `baseline` file stands in for dismissals. [`sarif`] is the report as code scanning services take it.

mod baseline;
pub mod sarif;

use std::path::PathBuf;

use serde::Serialize;

use self::baseline::Baseline;
use super::{
    Finding, Patience, Progress, Report, check::Need, examine::Examination, finding::serialize_public, minor::Minor,
};
use crate::{
    checks::secrets::mask,
    store::{Catalog, Store, git::Repository},
    sys::error::Result,
};

#[derive(Debug)]
pub struct CheckRequest {
    /// The findings that this file lists do not count.
    pub baseline: Option<PathBuf>,
    /// Makes the baseline list just what is found now.
    pub writes_baseline: bool,
    /// The revision that the branch will be merged into.
    pub base: Option<String>,
    pub shows_minor: bool,
}

#[derive(Debug, Serialize)]
pub struct CheckReport {
    /// Each finding's `path` is from the top of the repository, and it has no `root`.
    #[serde(flatten)]
    pub report: Report,
    /// What git could not answer, and why. The check does not pass with any of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_checked: Vec<String>,
    /// With a base, the rules that were reworded and may or may not still hold. They do not fail the check.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "serialize_public")]
    pub to_compare: Vec<Finding>,
    /// The file that was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<PathBuf>,
}

/// The store is [`Store::of_repository`].
pub fn run(store: &Store, request: &CheckRequest, progress: Progress) -> Result<CheckReport> {
    let known = match &request.baseline {
        Some(file) if !request.writes_baseline => Baseline::read(file)?,
        _ => Baseline::default(),
    };
    let catalog = Catalog::whole(store);
    let mut found = Examination::of_notes(store, &catalog, Patience::Full, progress);
    if let Some(base) = &request.base {
        found.check_branch(store, base)?;
    }
    let mut not_checked = std::mem::take(&mut found.unanswered);
    // Without the index, not even the list of files is sure.
    if let Err(cause) =
        Repository::open(&store.projects.checkout.top).and_then(|git| git.map(|git| git.index()).transpose())
    {
        not_checked = vec![cause.to_string().trim_end_matches('.').to_owned()];
        found.skip(Need::History, &not_checked[0]);
    }
    let is_known = |finding: &Finding| request.writes_baseline || known.has(&file_of(store, finding), finding);
    let mut report = found.into_report(store, &catalog, is_known);
    let mut to_compare: Vec<_> =
        report.minor.extract_if(.., |finding| finding.minor == Some(Minor::ToCompare)).collect();
    if request.shows_minor {
        let minor = std::mem::take(&mut report.minor);
        report.extend(minor);
    }
    for finding in report
        .checks
        .iter_mut()
        .flat_map(|check| &mut check.findings)
        .chain(&mut report.dismissed)
        .chain(&mut to_compare)
    {
        name_from_top(store, finding);
    }

    let written = request.baseline.clone().filter(|_| request.writes_baseline);
    if let Some(file) = &written {
        report.dismissed.retain(|finding| request.shows_minor || finding.minor.is_none());
        Baseline::of(&report.dismissed).write(file)?;
    }
    Ok(CheckReport {
        report,
        to_compare,
        not_checked: not_checked.iter().map(|why| mask(why)).collect(),
        baseline: written,
    })
}

/// A finding's path, relative to the top of the repository.
fn file_of(store: &Store, finding: &Finding) -> String {
    let Some(root) = finding.root.as_ref().and_then(|id| store.root(id).ok()) else { return finding.path.clone() };
    let file = root.dir.join(&finding.path);
    file.strip_prefix(&store.projects.checkout.top).unwrap_or(&file).to_string_lossy().into_owned()
}

fn name_from_top(store: &Store, finding: &mut Finding) {
    for place in &mut finding.places {
        name_from_top(store, place);
    }
    (finding.path, finding.root) = (finding.masked(&file_of(store, finding)), None);
    finding.assign_id();
}
