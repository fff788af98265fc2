//! `doctor dismiss` and `doctor restore`: a finding that a person lets be stays away until its line changes.

use itertools::Itertools;
use serde::Serialize;

use super::{checks, examine::examine_afresh, finding::Finding};
use crate::{
    search::Progress,
    store::{Store, activity::verdicts::Verdicts, history::OperationId, past::Patience},
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dismissal {
    Dismiss,
    Restore,
}

/// The findings that pass every test that is given.
#[derive(Debug)]
pub struct Selection {
    pub ids: Vec<String>,
    pub file: Option<String>,
    pub check: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct DismissalReport {
    pub operation: Option<OperationId>,
    /// One for each place.
    pub findings: usize,
    pub message: String,
}

pub fn run(store: &Store, dismissal: Dismissal, selection: &Selection, progress: Progress) -> Result<DismissalReport> {
    store.require_person("dismiss or restore a finding")?;
    let check = selection.check.as_deref().map(checks::named).transpose()?;
    let (catalog, report) = examine_afresh(store, Patience::Full, progress);
    let file = selection.file.as_ref().map(|typed| catalog.find(store, typed)).transpose()?;
    let (candidates, hint): (Vec<_>, _) = match dismissal {
        Dismissal::Dismiss => (report.findings_with_minor().collect(), "See `brain doctor`."),
        Dismissal::Restore => (report.dismissed.iter().collect(), "See `brain doctor --dismissed`."),
    };
    let mut chosen = Vec::new();
    for typed in &selection.ids {
        let Some(finding) = Finding::with_id(candidates.iter().copied(), typed) else {
            return Err(Error::new(Code::NotFound, format!("there is no finding `{typed}`"), hint));
        };
        chosen.extend(finding.each_place());
    }
    if selection.ids.is_empty() {
        chosen.extend(candidates.iter().flat_map(|finding| finding.each_place()));
    }
    chosen.retain(|place| {
        file.is_none_or(|file| place.note().as_ref() == Some(&file.id))
            && check.is_none_or(|check| check.id == place.check)
    });
    if chosen.is_empty() {
        return Err(Error::new(Code::NotFound, "no finding is of that file and check", hint));
    }
    record(store, dismissal, &chosen)
}

pub fn record(store: &Store, dismissal: Dismissal, places: &[&Finding]) -> Result<DismissalReport> {
    store.require_person("dismiss or restore a finding")?;
    let what = match places {
        [only] => format!("the finding at {}", only.place(store)),
        _ => count(places.len(), "finding"),
    };
    let until = if places.len() == 1 { "its line changes" } else { "their lines change" };
    let (title, message) = match dismissal {
        Dismissal::Dismiss => (format!("Dismiss {what}"), format!("Dismissed {what}, until {until}.")),
        Dismissal::Restore => (format!("Restore {what}"), format!("Restored {what}.")),
    };
    let about = places.iter().filter_map(|place| place.note()).sorted().dedup().collect();
    let operation = Verdicts::record(store, title, about, |verdicts| {
        for place in places {
            match dismissal {
                Dismissal::Dismiss => verdicts.dismissed.extend([place.dismissal_key()]),
                Dismissal::Restore => {
                    let own = place.dismissal_keys(verdicts);
                    verdicts.dismissed.retain(|mark| !own.contains(mark));
                }
            }
        }
    })?;
    Ok(DismissalReport { operation, findings: places.len(), message })
}
