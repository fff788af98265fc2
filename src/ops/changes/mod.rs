//! What agents and other programs changed since the last review: list it, keep it, or revert it.
//!
//! The store's snapshot compares each note with its reviewed version. This folder loads both versions, asks the gate
//! what was lost, and commits the person's decision. `log` reads past operations as the same kind of change.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    checks::gate::{Class, Finding},
    ops::inbox::{Assessment, Change, ChangeReport},
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind, Step, Version},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files::MAX_NOTE,
        ids::HunkId,
    },
    text::note::{NoteId, Resolver, RootId, Source},
};

/// One note, from its reviewed version to its present one.
#[derive(Debug, Clone)]
pub struct Outside {
    pub step: Step,
    pub change: Change,
    pub findings: Vec<Finding>,
}

impl Outside {
    /// The change with some hunks taken back, and what the gate makes of that.
    pub fn assess(&self, skipped: BTreeSet<HunkId>) -> Result<(Vec<Change>, Assessment)> {
        let changes = vec![Change { skipped, ..self.change.clone() }];
        let mut assessment = Assessment::of_changes(&changes)?;
        // Alone, this note would seem to lose what only moved to another.
        assessment.findings.retain(|found| {
            !changes[0].skipped.is_empty() || self.findings.iter().any(|known| known.id == found.finding.id)
        });
        Ok((changes, assessment))
    }

    /// What it lost, in a few words.
    pub fn loss(&self) -> String {
        match &self.findings[..] {
            [] => String::new(),
            // The row says "deleted" already.
            [only] if only.class == Class::Deleted => String::new(),
            [only] => only.message.clone(),
            [first, rest @ ..] => format!("{} (and {} more)", first.message, rest.len()),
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
}

#[derive(Debug)]
pub struct KeepRequest {
    /// Notes or folders; none means all.
    pub paths: Vec<String>,
    /// The ids of hunks to revert instead.
    pub skip: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Reviewed {
    /// `None` if there was nothing to review.
    pub operation: Option<OperationId>,
    pub kept: Vec<NoteId>,
    pub reverted: Vec<NoteId>,
}

impl Reviewed {
    pub fn sentence(&self, store: &Store) -> String {
        match (&self.kept[..], &self.reverted[..]) {
            ([], []) => "There is nothing to review.".into(),
            ([only], _) => format!("Marked {} as reviewed.", store.label(only)),
            (_, [only]) if store.read(only).is_ok_and(|now| now.is_none()) => {
                format!("Removed {}, which was new since your last review.", store.label(only))
            }
            (_, [only]) => format!("Put {} back as it was.", store.label(only)),
            (kept, []) => format!("Marked {} as reviewed.", count(kept.len(), "note")),
            (_, reverted) => format!("Put {} back as they were.", count(reverted.len(), "note")),
        }
    }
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
        let snapshot = store.snapshot()?;
        // A lost old version must not hide the fact that the note changed.
        let load = |step: &Step| {
            load(store, step).or_else(|error| {
                store.notify(format!("{}: {}", step.note, error.message));
                store.read(&step.note).map(|now| Change::new(step.note.clone(), step.before.map(|_| Vec::new()), now))
            })
        };
        let loaded = snapshot.changes.iter().map(load).collect::<Result<Vec<_>>>()?;
        tracing::debug!(changes = loaded.len(), "took a snapshot");
        let mut findings = BTreeMap::<_, Vec<_>>::new();
        for found in Assessment::of_changes(&loaded)?.findings {
            findings.entry(found.note).or_default().push(found.finding);
        }
        let outside = |(step, change): (Step, Change)| Outside {
            findings: findings.remove(&step.note).unwrap_or_default(),
            step,
            change,
        };
        Ok(Self {
            changes: snapshot.changes.into_iter().zip(loaded).map(outside).collect(),
            since: snapshot.reviewed_at,
            baselined: snapshot.baselined,
            offline: store.roots[1..].iter().filter(|root| !root.is_online()).map(|root| root.id.clone()).collect(),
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

/// `changes`.
pub fn list(store: &Store) -> Result<ChangesReport> {
    let Changes { changes, since, baselined, offline } = Changes::find(store)?;
    let report = |outside: Outside| OutsideReport { change: outside.change.report(), findings: outside.findings };
    Ok(ChangesReport { changes: changes.into_iter().map(report).collect(), since, baselined, offline })
}

/// `changes keep`.
pub fn keep_named(store: &Store, request: KeepRequest) -> Result<Reviewed> {
    let mut selected = Changes::find(store)?.select(store, &request.paths)?;
    for id in request.skip {
        let Some(owner) = selected.iter_mut().find(|outside| outside.change.has_hunk(&id)) else {
            return Err(Error::new(Code::NotFound, format!("there is no hunk `{id}`"), "See `brain changes --diff`."));
        };
        owner.change.skipped.insert(id.into());
    }
    keep(store, &selected)
}

/// `changes revert`.
pub fn revert_named(store: &Store, paths: &[String]) -> Result<Reviewed> {
    revert(store, &Changes::find(store)?.select(store, paths)?)
}

/// Marks these versions as reviewed, after taking back any skipped hunks. A later edit stays to be reviewed.
pub fn keep(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    store.require_person("mark changes as reviewed")?;
    let mut transaction = Transaction::new(OperationKind::Keep, title(store, "Keep", changes), Vec::new());
    for Outside { step, change, .. } in changes {
        let result = change.result()?;
        let mut version = step.after;
        if result != change.content {
            let mode = step.after.or(step.before).map_or(0o600, |version| version.mode);
            version = result.as_ref().map(|result| store.version_of(result.bytes(), mode)).transpose()?;
            transaction.writes.push(restore(step, result.as_ref().map(Source::bytes).map(Vec::from), Some(mode)));
        }
        transaction.reviewed.push((step.note.clone(), version));
    }
    Ok(Reviewed { operation: store.commit(transaction)?, kept: notes(changes), reverted: Vec::new() })
}

/// Puts back the reviewed version of each note, with its mode.
pub fn revert(store: &Store, changes: &[Outside]) -> Result<Reviewed> {
    // Reverting takes a change off the list as surely as keeping it does.
    store.require_person("revert changes that wait for review")?;
    let mut transaction = Transaction::new(OperationKind::Revert, title(store, "Revert", changes), Vec::new());
    for Outside { step, .. } in changes {
        let content = step.before.map(|version| store.objects.get(version.sha256)).transpose()?;
        transaction.writes.push(restore(step, content, step.before.map(|version| version.mode)));
        transaction.reviewed.push((step.note.clone(), step.before));
    }
    Ok(Reviewed { operation: store.commit(transaction)?, kept: Vec::new(), reverted: notes(changes) })
}

fn restore(step: &Step, content: Option<Vec<u8>>, mode: Option<u32>) -> Write {
    Write { note: step.note.clone(), expect: step.after.map(|version| version.sha256), content, mode, moved_from: None }
}

fn notes(changes: &[Outside]) -> Vec<NoteId> {
    changes.iter().map(|outside| outside.step.note.clone()).collect()
}

fn title(store: &Store, verb: &str, changes: &[Outside]) -> String {
    match changes {
        [only] => format!("{verb} {} {}", only.step.kind().label(), store.label(&only.step.note)),
        several => format!("{verb} {}", count(several.len(), "change")),
    }
}
