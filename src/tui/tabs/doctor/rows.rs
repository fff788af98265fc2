//! The groups that the Doctor tab lists, and the rows in each.

use crate::{
    ops::{
        doctor::{
            CheckResult, Finding, Status,
            coherence::{Pair, PairKind},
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
}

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
        let noticed = [
            Self::Pairs(PairKind::Contradiction),
            Self::Pairs(PairKind::Drift),
            Self::Pairs(PairKind::Duplicate),
            Self::Stale,
            Self::Links,
            Self::Islands,
            Self::Minor,
            Self::Dismissed,
        ];
        let noticed = noticed.into_iter().filter(|group| group.rows(review).len() > 0);
        checks(Status::Fail)
            .chain(checks(Status::Warn))
            .chain(noticed)
            .chain(checks(Status::Skipped))
            .chain(checks(Status::Ok))
            .collect()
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
            Self::Dismissed => Box::new(review.doctor.dismissed.iter().map(DoctorRow::Finding)),
        }
    }

    /// Its title, and why it matters.
    pub fn words(self, review: &Review) -> (&'static str, &'static str) {
        match self {
            Self::Check(_) => self.check(review).map_or(("", ""), |check| (check.title, check.why)),
            Self::Pairs(PairKind::Contradiction) => {
                ("Contradictions", "An agent believes whichever side it happens to recall.")
            }
            Self::Pairs(PairKind::Duplicate) => {
                ("Duplicates", "Each copy costs tokens, and one of them will fall out of date.")
            }
            Self::Pairs(PairKind::Drift) => {
                ("Drift", "Each agent reads its own file, so they work by different rules.")
            }
            Self::Minor => ("Minor", "These are true, and most people let them be."),
            Self::Dismissed => ("Dismissed", "Each comes back when its line changes."),
            Self::Stale => {
                ("Stale notes", "An agent trusts an old note as much as a new one. Confirm, edit or archive it.")
            }
            Self::Links => ("Missing links", "A link lets an agent that found one note find the other."),
            Self::Islands => ("Islands", "These notes link to each other, and to nothing else."),
        }
    }
}
