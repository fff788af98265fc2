//! What the checks found, check by check.

use serde::{Serialize, Serializer};

use super::{Finding, Status, Topic};
use crate::{sys::display::count, text::note::NoteId};

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    #[serde(skip)]
    pub topic: Topic,
    pub name: &'static str,
    pub title: &'static str,
    pub status: Status,
    pub why: &'static str,
    /// Why some or all of it was skipped, or what it saw that is no fault.
    pub detail: Option<String>,
    pub findings: Vec<Finding>,
    /// Its status without any finding.
    #[serde(skip)]
    pub(super) status_when_empty: Status,
}

impl Check {
    pub fn needs_history(&self) -> bool {
        matches!(self.topic, Topic::CitedPaths | Topic::CitedSymbols)
    }

    /// In whole, or for some notes.
    pub fn was_skipped(&self) -> bool {
        self.status_when_empty == Status::Skipped
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Report {
    pub notes: usize,
    /// These hold only the findings that need a decision.
    pub checks: Vec<Check>,
    #[serde(serialize_with = "as_count")]
    pub minor: Vec<Finding>,
    #[serde(serialize_with = "as_count")]
    pub dismissed: Vec<Finding>,
    /// The caller could not wait for some repository's history.
    #[serde(skip)]
    pub has_unread_history: bool,
}

fn as_count<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    findings.len().serialize(serializer)
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().flat_map(|check| &check.findings)
    }

    pub fn findings_with_minor(&self) -> impl Iterator<Item = &Finding> {
        self.findings().chain(&self.minor)
    }

    /// Puts each finding under its check.
    pub(super) fn extend(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            if let Some(check) = self.checks.iter_mut().find(|check| check.topic == finding.topic) {
                check.status = check.status.min(finding.status);
                check.findings.push(finding);
            }
        }
    }

    /// Keeps only the findings about the notes that pass a test, or about no note.
    pub fn retain(&mut self, is_wanted: impl Fn(&NoteId) -> bool) {
        self.retain_findings(|finding| finding.note().is_none_or(|note| is_wanted(&note)));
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

    pub fn repairable(&self) -> usize {
        self.findings().filter(|finding| finding.repair.is_some()).count()
    }

    /// `2 faults, 1 warning`
    pub fn summary(&self) -> String {
        let parts = [(self.count(Status::Fail), "fault"), (self.count(Status::Warn), "warning")];
        let parts: Vec<_> =
            parts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
        if parts.is_empty() { "no findings".into() } else { parts.join(", ") }
    }
}
