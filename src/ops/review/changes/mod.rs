//! What agents and other programs changed since the last review: list it, keep it, or revert it.
//!
//! The store's snapshot compares each note with its reviewed version. This file loads both versions, asks the gate
//! what was lost, and asks `authors` by whom; `moves` finds the other files that text may have gone to. `settle` commits
//! a decision about whole changes, and `parts` one about a conversation, a loss or what is `routine`.
//! `commands` reads the arguments of both.

mod commands;
pub mod moves;
mod parts;
mod routine;
mod settle;

use std::collections::BTreeMap;

use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

pub use self::{
    commands::{Part, bring_back_named, keep_named, revert_named},
    parts::{Decision, bring_back, keep_routine, settle_group},
    settle::{Reviewed, keep, revert},
};
use crate::{
    checks::gate::{
        Finding,
        losses::{self, Loss, LossKind, Severity},
    },
    ops::{
        inbox::{Assessment, Change, ChangeReport, Timing, losses_of, meaning, text_of},
        review::authors::{Author, Authorship, Events},
    },
    search::Progress,
    store::{
        ReviewState, Store,
        history::{Step, Version},
    },
    sys::{
        error::{Code, Error, Result},
        files::MAX_NOTE,
    },
    text::note::{Resolver, RootId},
};

/// One note, from its reviewed version to its present one.
#[derive(Debug, Clone)]
pub struct Outside {
    pub step: Step,
    pub change: Change,
    pub findings: Vec<Finding>,
    /// The most serious first.
    pub losses: Vec<OutsideLoss>,
    pub authorship: Authorship,
}

#[derive(Debug, Clone, Serialize)]
pub struct OutsideLoss {
    #[serde(flatten)]
    pub loss: Loss,
    pub routine: bool,
    pub by: Option<Author>,
}

impl OutsideLoss {
    /// A rule is gone, or says something else.
    pub fn is_lost_rule(&self) -> bool {
        self.loss.severity == Severity::Rule && self.loss.kind <= LossKind::Changed
    }
}

impl Outside {
    /// The losses that are not routine.
    pub fn to_read(&self) -> impl Iterator<Item = &OutsideLoss> {
        self.losses.iter().filter(|lost| !lost.routine)
    }

    /// What it lost, in a few words.
    pub fn loss(&self) -> String {
        let Some(OutsideLoss { loss, .. }) = self.to_read().next() else {
            return losses::tally(self.losses.iter().map(|lost| &lost.loss));
        };
        match self.to_read().count() {
            1 => format!("{}: {}", loss.label(), loss.summary),
            all => format!("{}: {} (and {} more)", loss.label(), loss.summary, all - 1),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Changes {
    pub changes: Vec<Outside>,
    pub since: Option<Timestamp>,
    /// Roots whose baseline was set just now.
    pub baselined: Vec<RootId>,
    pub offline: Vec<RootId>,
    /// How many changed sentences the local model has yet to read.
    pub unjudged: usize,
}

#[derive(Debug, Serialize)]
pub struct ChangesReport {
    pub changes: Vec<OutsideReport>,
    pub since: Option<Timestamp>,
    pub baselined: Vec<RootId>,
    pub offline: Vec<RootId>,
}

#[derive(Debug, Serialize)]
pub struct OutsideReport {
    #[serde(flatten)]
    pub change: ChangeReport,
    pub findings: Vec<Finding>,
    pub losses: Vec<OutsideLoss>,
    /// The oldest first. It is empty if nobody is known.
    pub by: Vec<Author>,
    /// Some or all of the change is by nobody known.
    pub by_unknown: bool,
}

/// The change between two stored versions.
pub fn load(store: &Store, step: &Step) -> Result<Change> {
    let text = |version: Version| {
        let bytes = store.objects.get(version.sha256)?;
        let summary = format!("({} MB, which is too large to be a note or to be shown)\n", bytes.len() >> 20);
        Ok::<_, Error>(if bytes.len() as u64 > MAX_NOTE { summary.into_bytes() } else { bytes })
    };
    let bytes = |version: Option<Version>| version.map(text).transpose();
    Ok(Change::new(step.note.clone(), bytes(step.before)?, bytes(step.after)?))
}

impl Changes {
    /// Takes a snapshot. The first one of a root sets its baseline.
    pub fn find(store: &Store) -> Result<Self> {
        Self::of(store, store.snapshot()?)
    }

    pub fn of(store: &Store, snapshot: ReviewState) -> Result<Self> {
        // A lost old version must not hide the fact that the note changed.
        let load = |step: &Step| {
            load(store, step).or_else(|error| {
                store.notify(format!("{}: {}", step.note, error.message));
                store.read(&step.note).map(|now| Change::new(step.note.clone(), step.before.map(|_| Vec::new()), now))
            })
        };
        let loaded = snapshot.changes.iter().map(load).collect::<Result<Vec<_>>>()?;
        tracing::debug!(changes = loaded.len(), "took a snapshot");
        let notes: Vec<_> = loaded.iter().map(|change| &change.note).collect();
        let (assessment, events) =
            rayon::join(|| Assessment::of_changes(&loaded), || Events::since_review(store, &notes));
        let assessment = assessment?.with_meaning(store, &loaded);
        let mut findings = BTreeMap::<_, Vec<_>>::new();
        for found in assessment.findings {
            findings.entry(found.note).or_default().push(found.finding);
        }
        let reviewed_at = snapshot.reviewed_at.unwrap_or_default();
        let outside = |(step, change): (Step, Change)| Outside {
            findings: findings.get(&step.note).cloned().unwrap_or_default(),
            losses: Vec::new(),
            authorship: Authorship::of(
                text_of(&change.base),
                text_of(&change.content),
                events.of(&step.note),
                reviewed_at,
            ),
            step,
            change,
        };
        let mut changes: Vec<_> = snapshot.changes.into_par_iter().zip(loaded).map(outside).collect();
        let mut by_project = BTreeMap::<_, Vec<_>>::new();
        for outside in &mut changes {
            by_project.entry(store.root(&outside.step.note.root)?.project.as_ref()).or_default().push(outside);
        }
        by_project.into_par_iter().for_each(|(_, together)| add_losses(store, together));
        Ok(Self {
            changes,
            since: snapshot.reviewed_at,
            baselined: snapshot.baselined,
            offline: snapshot.offline,
            unjudged: assessment.unjudged,
        })
    }

    /// The changes to the notes or folders that these arguments name, or all of them for no argument.
    fn select(self, store: &Store, typed: &[String]) -> Result<Vec<Outside>> {
        let among = Resolver::of_paths(self.changes.iter().map(|outside| outside.step.note.clone()));
        let missing = |typed: &str| {
            Error::new(Code::NotFound, format!("`{typed}` has no change to review"), "See `brain changes`.")
        };
        let picked = store.select_all(&among, typed, missing)?;
        let wanted = self.changes.into_iter().enumerate().filter(|(at, _)| picked.binary_search(at).is_ok());
        Ok(wanted.map(|(_, outside)| outside).collect())
    }
}

/// For the changes of one project, among which text may have moved.
fn add_losses(store: &Store, together: Vec<&mut Outside>) {
    let suspects = together.iter().filter(|outside| !outside.findings.is_empty()).map(|outside| {
        (&outside.step.note, outside.authorship.stages.iter().find_map(|stage| stage.author.moved_from))
    });
    let notes: Vec<_> = together.iter().map(|outside| &outside.step.note).collect();
    let mut others = moves::other_files(store, suspects, &notes);
    let removed = together.iter().filter(|outside| outside.change.content.is_none()).map(|outside| &outside.step.note);
    others.extend(removed.filter_map(|note| moves::target_of_link(store, note)));
    let files =
        together.iter().map(|outside| (&outside.change, outside.change.content.as_ref(), &outside.findings[..]));
    let losses = losses_of(store, files.collect(), Timing::Made { others: &others });
    for (outside, losses) in together.into_iter().zip(losses) {
        let lines: Vec<_> = text_of(&outside.change.base).lines().collect();
        for loss in losses {
            let own_lines = lines.get(loss.line.saturating_sub(1)..loss.last_line).unwrap_or_default();
            let by = outside.authorship.remover_of(&loss.before, own_lines).cloned();
            outside.losses.push(OutsideLoss { routine: loss.is_routine(), by, loss });
        }
    }
}

/// `changes`. `progress` is told how far the local model has read.
pub fn list(store: &Store, progress: Progress) -> Result<ChangesReport> {
    let mut found = Changes::find(store)?;
    if found.unjudged > 0 {
        match meaning::judge(store, found.changes.iter().map(|outside| &outside.change), progress) {
            Ok(()) => found = Changes { baselined: found.baselined, ..Changes::find(store)? },
            Err(error) => store.notify(error.to_string()),
        }
    }
    let Changes { changes, since, baselined, offline, .. } = found;
    let report = |outside: Outside| OutsideReport {
        change: outside.change.report(),
        findings: outside.findings,
        losses: outside.losses,
        by: outside.authorship.authors(),
        by_unknown: outside.authorship.has_unknown,
    };
    Ok(ChangesReport { changes: changes.into_iter().map(report).collect(), since, baselined, offline })
}
