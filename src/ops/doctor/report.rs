//! What the checks found, check by check.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::{
    check::{Check, Need},
    finding::{Finding, Status, serialize_public},
    grouping,
};
use crate::{
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
    text::note::NoteId,
};

#[derive(Debug, Clone, Serialize)]
pub struct CheckResult {
    #[serde(skip)]
    check: &'static Check,
    pub name: &'static str,
    pub title: &'static str,
    pub status: Status,
    pub why: &'static str,
    /// Why some or all of it was skipped, or what it saw that is no fault.
    pub detail: Option<String>,
    #[serde(serialize_with = "serialize_public")]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    status_when_empty: Status,
}

impl CheckResult {
    pub(super) fn new(check: &'static Check, status: Status, detail: Option<String>) -> Self {
        let Check { id: name, title, why, .. } = check;
        Self { check, name, title, why, status, detail, findings: Vec::new(), status_when_empty: status }
    }

    pub fn needs_history(&self) -> bool {
        self.check.needs == Some(Need::History)
    }

    /// Whether the check was skipped, wholly or for some notes.
    pub fn was_skipped(&self) -> bool {
        self.status_when_empty == Status::Skipped
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Report {
    pub notes: usize,
    /// Each check, with its findings that are neither minor nor dismissed.
    pub checks: Vec<CheckResult>,
    #[serde(serialize_with = "as_count")]
    pub minor: Vec<Finding>,
    #[serde(serialize_with = "as_count")]
    pub dismissed: Vec<Finding>,
    /// The caller could not wait for some repository's history.
    #[serde(skip)]
    pub has_unread_history: bool,
}

fn as_count<S: Serializer>(findings: &[Finding], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    findings.len().serialize(serializer)
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().flat_map(|check| &check.findings)
    }

    pub fn findings_with_minor(&self) -> impl Iterator<Item = &Finding> {
        self.findings().chain(&self.minor)
    }

    /// The findings that have these ids, or of the checks that have these names; with none, all. A minor finding is
    /// chosen only by its id or its check.
    pub fn choose(&self, only: &[String]) -> Result<Vec<&Finding>> {
        let mut chosen = Vec::from_iter(self.findings().filter(|_| only.is_empty()));
        for typed in only {
            if self.checks.iter().any(|check| check.name == typed) {
                chosen.extend(self.findings_with_minor().filter(|finding| finding.check == *typed));
            } else if let Some(finding) = Finding::with_id(self.findings_with_minor(), typed) {
                chosen.push(finding);
            } else {
                let message = format!("there is no check or finding `{typed}`");
                return Err(Error::new(Code::NotFound, message, "See `brain doctor`."));
            }
        }
        Ok(chosen.into_iter().unique_by(|finding| std::ptr::from_ref(*finding)).collect())
    }

    pub fn with_id(&self, id: &str) -> Result<&Finding> {
        Finding::with_id(self.findings_with_minor(), id)
            .ok_or_else(|| Error::new(Code::NotFound, format!("there is no finding `{id}`"), "See `brain doctor`."))
    }

    /// As [`Self::choose`], where a whole check may not be named.
    pub fn with_ids(&self, ids: &[String]) -> Result<Vec<&Finding>> {
        ids.iter().map(|id| self.with_id(id)).collect()
    }

    /// The places that have no repair, and that a model may be asked to mend.
    pub fn places_to_tend(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().flat_map(|result| {
            let is_tended = |place: &&Finding| place.repair.is_none() && Some(place.status) <= result.check.tended_from;
            result.findings.iter().flat_map(Finding::each_place).filter(is_tended)
        })
    }

    /// Puts each finding under its check.
    pub(super) fn extend(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            if let Some(check) = self.checks.iter_mut().find(|check| check.name == finding.check) {
                check.status = check.status.min(finding.status);
                check.findings.push(finding);
            }
        }
    }

    /// Keeps only the findings about the notes that pass a test, or about no note.
    pub fn retain(&mut self, is_wanted: impl Fn(&NoteId) -> bool) {
        let is_wanted = |place: &Finding| place.note().is_none_or(|note| is_wanted(&note));
        let lists = self.checks.iter_mut().map(|check| &mut check.findings);
        // One cause, such as a secret, can have places in several projects.
        for finding in lists.chain([&mut self.minor, &mut self.dismissed]).flatten() {
            if finding.places.iter().any(is_wanted) && !finding.places.iter().all(is_wanted) {
                *finding = grouping::joined(finding.places.iter().filter(|it| is_wanted(it)).cloned().collect());
            }
        }
        self.retain_findings(is_wanted);
    }

    pub fn retain_findings(&mut self, is_wanted: impl Fn(&Finding) -> bool) {
        for check in &mut self.checks {
            check.findings.retain(&is_wanted);
            check.status = check.findings.iter().map(|finding| finding.status).min().unwrap_or(check.status_when_empty);
        }
        self.minor.retain(&is_wanted);
        self.dismissed.retain(&is_wanted);
    }

    pub fn count(&self, status: Status) -> usize {
        self.findings().filter(|finding| finding.status == status).count()
    }

    /// Whether `brain`'s own files are damaged, or open to others.
    pub fn has_faulty_state(&self) -> bool {
        self.findings().any(|finding| finding.check == super::checks::state::CHECK.id)
    }

    /// How many findings have a repair that is sure.
    pub fn repairable(&self) -> usize {
        self.findings().filter(|finding| finding.has_sure_repair()).count()
    }

    /// `2 faults, 1 warning`
    pub fn summary(&self) -> String {
        let parts = [(self.count(Status::Fail), "fault"), (self.count(Status::Warn), "warning")].into_iter();
        let text = parts.filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).join(", ");
        if text.is_empty() { "no findings".into() } else { text }
    }
}
