//! `doctor`: checks every root and the installation, and proposes repairs.
//!
//! [`checks`] is the registry, with a file for each check, and `check` says what one is made of. `examine` runs them and
//! makes the `report`, in which `grouping` gives each cause one row. A person can `dismiss` a `finding`, or take its
//! `repair`: `fix` turns the chosen repairs into a proposal, and [`ways_out`] has what else can be done, such as a
//! `deletion`. A [`brief`] hands findings to an agent. [`ci`] runs the same checks on one repository.

pub mod brief;
mod check;
mod checkouts;
pub mod checks;
pub mod ci;
mod cited;
pub mod coherence;
mod deletion;
pub mod dismiss;
mod examine;
mod finding;
mod fix;
mod generated;
mod grouping;
mod installed;
mod minor;
mod repair;
mod report;
pub mod ways_out;

use serde::Serialize;

pub use self::{
    check::Check,
    examine::{examine, examine_afresh, examine_with, read_history, stale_lines},
    finding::{Finding, Status, WayOut},
    fix::{Fixed, preview},
    report::{CheckResult, Report},
};
pub use crate::{search::Progress, store::past::Patience};
use crate::{
    store::{Catalog, Project, Store},
    sys::{error::Result, parallel},
};

#[derive(Debug)]
pub struct DoctorRequest<'a> {
    /// Only the findings that concern this project, or no note, are listed and repaired.
    pub project: Option<&'a Project>,
    /// The names of checks or ids of findings to repair. An empty list means all, and `None` only checks.
    pub fix: Option<Vec<String>>,
    pub listing: Listing,
    pub patience: Patience,
}

/// Which findings the report lists under its checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Those that need a decision.
    Usual,
    WithMinor,
    Dismissed,
}

#[derive(Debug, Serialize)]
pub struct DoctorReport {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub fixed: Fixed,
}

/// The findings that a request lists. It repairs nothing.
pub fn list(store: &Store, request: &DoctorRequest, progress: Progress) -> (Catalog, Report) {
    let (catalog, mut report) = examine_afresh(store, request.patience, progress);
    if request.project.is_some() {
        report.retain(|note| store.concerns(note, request.project));
        report.notes = catalog.notes.iter().filter(|entry| store.concerns(&entry.id, request.project)).count();
    }
    let listed = match request.listing {
        Listing::Usual => Vec::new(),
        Listing::WithMinor => std::mem::take(&mut report.minor),
        Listing::Dismissed => {
            let dismissed = std::mem::take(&mut report.dismissed);
            report.retain_findings(|_| false);
            report.dismissed.clone_from(&dismissed);
            dismissed
        }
    };
    report.extend(listed);
    (catalog, report)
}

pub fn run(store: &Store, request: &DoctorRequest, progress: Progress) -> Result<DoctorReport> {
    let examine = || list(store, request, progress);
    let (catalog, mut report) = examine();
    let fixed = match &request.fix {
        Some(only) => fix::fix(store, &catalog, &report, only)?,
        None => Fixed::default(),
    };
    // A repair of the state is made at once, so the first report is out of date.
    if !fixed.repaired.is_empty() {
        (_, report) = examine();
    }
    parallel::drop_later(catalog);
    Ok(DoctorReport { report, fixed })
}
