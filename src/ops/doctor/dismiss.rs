//! `doctor dismiss` and `doctor restore`: a finding that a person lets be stays away until its line changes.

use serde::Serialize;

use super::{Finding, examine_afresh, topic::TOPICS};
use crate::{
    search::Progress,
    store::{Store, activity::verdicts::Verdicts, history::OperationId, past::Patience},
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
    text::note::NoteId,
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
    if let Some(typed) = selection.check.as_ref().filter(|typed| TOPICS.iter().all(|topic| topic.1 != *typed)) {
        let error = Error::new(Code::NotFound, format!("there is no check `{typed}`"), "Use one of these.");
        return Err(error.with_choices(TOPICS.iter().map(|topic| topic.1.to_owned()).collect()));
    }
    let (catalog, report) = examine_afresh(store, Patience::Full, progress);
    let file = selection.file.as_ref().map(|typed| catalog.find(store, typed)).transpose()?;
    let (candidates, hint): (Vec<_>, _) = match dismissal {
        Dismissal::Dismiss => (report.findings_with_minor().collect(), "See `brain doctor`."),
        Dismissal::Restore => (report.dismissed.iter().collect(), "See `brain doctor --dismissed`."),
    };
    let mut chosen = Vec::new();
    for typed in &selection.ids {
        let Some(finding) = with_id(candidates.iter().copied(), typed) else {
            return Err(Error::new(Code::NotFound, format!("there is no finding `{typed}`"), hint));
        };
        chosen.extend(finding.each_place());
    }
    if selection.ids.is_empty() {
        chosen.extend(candidates.iter().flat_map(|finding| finding.each_place()));
    }
    chosen.retain(|place| {
        file.is_none_or(|file| place.note().as_ref() == Some(&file.id))
            && selection.check.as_ref().is_none_or(|name| name == place.topic.name())
    });
    if chosen.is_empty() {
        return Err(Error::new(Code::NotFound, "no finding is of that file and check", hint));
    }
    record(store, dismissal, &chosen)
}

/// A finding's mark in its note, and in each that the note was before.
fn marks(verdicts: &Verdicts, finding: &Finding) -> Vec<String> {
    let note = finding.note();
    let earlier = note.iter().flat_map(|note| verdicts.names_of(note).skip(1));
    let there =
        |old: &NoteId| Finding { root: Some(old.root.clone()), path: old.path.clone(), ..finding.clone() }.mark();
    earlier.map(there).chain([finding.mark()]).collect()
}

pub(super) fn is_dismissed(verdicts: &Verdicts, finding: &Finding) -> bool {
    !verdicts.dismissed.is_empty() && marks(verdicts, finding).iter().any(|mark| verdicts.dismissed.contains(mark))
}

/// The finding with this id, or the single place of one.
pub(super) fn with_id<'a>(findings: impl Iterator<Item = &'a Finding>, id: &str) -> Option<&'a Finding> {
    findings.flat_map(|finding| [finding].into_iter().chain(&finding.places)).find(|finding| finding.id == id)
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
    let mut about: Vec<_> = places.iter().filter_map(|place| place.note()).collect();
    about.sort();
    about.dedup();
    let operation = Verdicts::record(store, title, about, |verdicts| {
        for place in places {
            match dismissal {
                Dismissal::Dismiss => verdicts.dismissed.extend([place.mark()]),
                Dismissal::Restore => {
                    let own = marks(verdicts, place);
                    verdicts.dismissed.retain(|mark| !own.contains(mark));
                }
            }
        }
    })?;
    Ok(DismissalReport { operation, findings: places.len(), message })
}
