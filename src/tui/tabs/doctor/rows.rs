//! The groups that the Doctor tab lists, and the rows in each.

use crate::{
    ops::{
        doctor::{
            CheckResult, Finding, Status,
            coherence::{
                Pair,
                PairKind::{self, Contradiction, Drift, Duplicate},
            },
        },
        today::{
            link_suggestions::Suggestion,
            review::{Island, Review},
            stale::Stale,
        },
    },
    text::note::NoteId,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowGroup {
    Check(&'static str),
    Pairs(PairKind),
    Stale,
    Links,
    Islands,
    Minor,
    Dismissed,
    /// All the checks that could not run.
    Skipped,
    /// All the checks that found nothing.
    Passed,
}

/// The groups that are no check, in the order of the list. Each has its title, and why it matters.
const NOTICED: [(RowGroup, &str, &str); 8] = [
    (RowGroup::Pairs(Contradiction), "Contradictions", "An agent believes whichever side it happens to recall."),
    (RowGroup::Pairs(Drift), "Drift", "Each agent reads its own file, so they work by different rules."),
    (RowGroup::Pairs(Duplicate), "Duplicates", "Each copy costs tokens, and one of them will fall out of date."),
    (RowGroup::Stale, "Stale notes", "An agent trusts an old note as much as a new one. Confirm, edit or archive it."),
    (RowGroup::Links, "Missing links", "A link lets an agent that found one note find the other."),
    (RowGroup::Islands, "Islands", "These notes link to each other, and to nothing else."),
    (RowGroup::Minor, "Minor", "These are true, and most people let them be."),
    (RowGroup::Dismissed, "Dismissed", "Each comes back when its line changes."),
];

#[derive(Clone, Copy)]
pub enum DoctorRow<'a> {
    Finding(&'a Finding),
    Pair(&'a Pair),
    Stale(&'a Stale),
    Link(&'a Suggestion),
    Island(&'a Island),
}

impl DoctorRow<'_> {
    /// The note and line that it is about.
    pub fn place(self) -> Option<(NoteId, usize)> {
        match self {
            Self::Finding(finding) => finding.note().zip(Some(finding.line)),
            Self::Pair(pair) => Some((pair.first.note.clone(), pair.first.line)),
            Self::Stale(stale) => Some((stale.note.clone(), 1)),
            Self::Link(link) => Some((link.from.clone(), 1)),
            Self::Island(island) => Some((island.notes.first()?.clone(), 1)),
        }
    }
}

impl RowGroup {
    /// Faults, warnings, what the review noticed, and last the checks that found nothing.
    pub fn all(review: &Review) -> Vec<Self> {
        let checks = |status| {
            review.doctor.checks.iter().filter(move |check| check.status == status).map(|check| Self::Check(check.name))
        };
        let noticed = NOTICED.into_iter().map(|(group, ..)| group).filter(|group| group.rows(review).len() > 0);
        checks(Status::Fail)
            .chain(checks(Status::Warn))
            .chain(noticed)
            .chain(checks(Status::Skipped).next().map(|_| Self::Skipped))
            .chain(checks(Status::Ok).next().map(|_| Self::Passed))
            .collect()
    }

    /// The checks that it folds into one row, if it does.
    pub fn folded(self, review: &Review) -> impl Iterator<Item = &CheckResult> {
        let is_folded = move |check: &&CheckResult| {
            matches!((self, check.status), (Self::Skipped, Status::Skipped) | (Self::Passed, Status::Ok))
        };
        review.doctor.checks.iter().filter(is_folded)
    }

    pub fn check(self, review: &Review) -> Option<&CheckResult> {
        review.doctor.checks.iter().find(|check| Self::Check(check.name) == self)
    }

    fn pairs(kind: PairKind, review: &Review) -> &[Pair] {
        let pairs = &review.pairs;
        &pairs[pairs.partition_point(|pair| pair.kind < kind)..pairs.partition_point(|pair| pair.kind <= kind)]
    }

    pub fn rows(self, review: &Review) -> Box<dyn ExactSizeIterator<Item = DoctorRow<'_>> + '_> {
        match self {
            Self::Check(_) => {
                Box::new(self.check(review).map_or(&[][..], |check| &check.findings).iter().map(DoctorRow::Finding))
            }
            Self::Pairs(kind) => Box::new(Self::pairs(kind, review).iter().map(DoctorRow::Pair)),
            Self::Stale => Box::new(review.stale.iter().map(DoctorRow::Stale)),
            Self::Links => Box::new(review.missing_links.iter().map(DoctorRow::Link)),
            Self::Islands => Box::new(review.islands.iter().map(DoctorRow::Island)),
            Self::Minor => Box::new(review.doctor.minor.iter().map(DoctorRow::Finding)),
            Self::Skipped | Self::Passed => Box::new(std::iter::empty()),
            Self::Dismissed => Box::new(review.doctor.dismissed.iter().map(DoctorRow::Finding)),
        }
    }

    /// Its title, and why it matters.
    pub fn words(self, review: &Review) -> (&'static str, &'static str) {
        let noticed = NOTICED.into_iter().find(|(group, ..)| *group == self).map(|(_, title, why)| (title, why));
        noticed.or_else(|| self.check(review).map(|check| (check.title, check.why))).unwrap_or_default()
    }
}
