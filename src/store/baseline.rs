//! The baseline of a root: for each note, the version that was last reviewed and the one last seen.
//!
//! A transaction never writes this file. It records how the baseline moves, and loading replays that, so the two
//! cannot disagree after a crash.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Revision, Store, Summaries,
    corpus::{NoteFile, Stamp},
    history::{Actor, Operation, OperationId, OperationKind, Step, Version, same_content},
};
use crate::{
    sys::{
        error::Result,
        hash::Hash,
        log::OrLog,
        parallel::InParallel,
        state::{Kind, Stored},
    },
    text::note::{NoteId, RootId, Source},
};

pub const BASELINES: Stored<Baseline> = Stored::new(Kind::Baseline);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub reviewed: Option<Version>,
    pub seen: Option<Version>,
    /// While the file has this stamp, it still holds `seen`.
    pub stamp: Option<Stamp>,
    /// Kept for instruction files only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub links: Option<Links>,
    /// It is only another name of a note, so it has no changes of its own until it becomes a file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_other_name: bool,
}

/// The stored target of the link that a note was when reviewed, and when last seen. `None` is a plain file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub reviewed: Option<Hash>,
    pub seen: Option<Hash>,
}

/// The branch that the reviewed versions belong to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckedOut {
    pub branch: String,
    pub head: Option<String>,
    /// While these stamps of git's files stay the same, `HEAD` has not moved.
    pub stamps: [Option<Stamp>; 3],
}

/// A commit that is no longer checked out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Parked {
    pub branch: String,
    pub tip: String,
    /// A note that is not listed was reviewed as `tip` has it.
    pub reviewed: BTreeMap<String, Option<Version>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub reviewed_at: Timestamp,
    /// The last operation that has been replayed on it.
    pub through: OperationId,
    pub notes: BTreeMap<String, Tracked>,
    /// False if it lists only the primary notes. The next snapshot migrates it.
    #[serde(default)]
    pub covers_every_agent: bool,
    /// False if it lacks skills, subagents, commands and output styles. The next snapshot migrates it.
    #[serde(default)]
    pub covers_steering: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_out: Option<CheckedOut>,
    /// The notes whose text in that commit has never been the reviewed one, each with the hash of that text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unreviewed_in_head: BTreeMap<String, Option<Hash>>,
    /// The last one left comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parked: Vec<Parked>,
    /// Where the branches stood before the review began. Their history counts as reviewed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub old_tips: Vec<String>,
    /// The notes that are known to be switched off by a setting. `None` until a snapshot has looked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excluded: Option<BTreeSet<String>>,
    /// Whether it differs from its file.
    #[serde(skip)]
    pub is_unsaved: bool,
}

/// What an operation lets go of when the person accepts that a setting switches a note off.
pub fn exclusion_key(note: &NoteId) -> Hash {
    Hash::of_parts(&["excluded", &note.to_string()])
}

impl Baseline {
    /// Every stored object that it needs.
    pub(super) fn objects(&self) -> impl Iterator<Item = Hash> {
        let parked = self.parked.iter().flat_map(|parked| parked.reviewed.values().copied());
        let versions = self.notes.values().flat_map(|note| [note.reviewed, note.seen]).chain(parked).flatten();
        let links = self.notes.values().filter_map(|note| note.links).flat_map(|links| [links.reviewed, links.seen]);
        versions.map(|version| version.sha256).chain(links.flatten())
    }

    /// Whether the file is known to hold the version that was last seen.
    pub(super) fn has_seen(&self, note: &NoteFile) -> bool {
        self.notes.get(&note.path).is_some_and(|tracked| tracked.stamp == Some(note.stamp))
    }

    fn replay(&mut self, root: &RootId, operation: &Operation) {
        for step in operation.files.iter().filter(|step| step.note.root == *root) {
            let tracked = self.notes.entry(step.note.path.clone()).or_default();
            (tracked.seen, tracked.stamp, self.is_unsaved) = (step.after, None, true);
            if let Some(links) = tracked.links.as_mut().filter(|_| step.link_target.is_none()) {
                links.seen = step.after.filter(|version| version.link).map(|version| version.sha256);
            }
        }
        for mark in operation.marks.iter().filter(|mark| mark.note.root == *root) {
            let tracked = self.notes.entry(mark.note.path.clone()).or_default();
            tracked.reviewed = mark.after;
            if let Some(links) = tracked.links.as_mut().filter(|_| same_content(mark.after, tracked.seen)) {
                links.reviewed = links.seen;
            }
            match &mut self.excluded {
                Some(known) if operation.let_go.contains(&exclusion_key(&mark.note)) => {
                    _ = known.insert(mark.note.path.clone())
                }
                Some(known) if operation.undoes.is_some() && mark.before == mark.after => {
                    _ = known.remove(&mark.note.path)
                }
                _ => {}
            }
            if self.unreviewed_in_head.get(&mark.note.path) == Some(&mark.after.map(|version| version.sha256)) {
                self.unreviewed_in_head.remove(&mark.note.path);
            }
            self.is_unsaved = true;
            if operation.kind == OperationKind::Keep {
                self.reviewed_at = operation.at;
            }
        }
    }
}

impl Store {
    /// The baselines of those roots that have one, up to date with the history.
    pub(super) fn baselines<'a>(
        &self,
        roots: impl IntoIterator<Item = &'a RootId>,
    ) -> Result<HashMap<RootId, Baseline>> {
        let load = |root: &RootId| {
            let loaded = BASELINES.named(&self.paths, root).load();
            loaded.map(|baseline| Some((root.clone(), baseline?))).transpose()
        };
        let mut all: HashMap<_, _> =
            BTreeSet::from_iter(roots).into_iter().par_flat_map(load).into_iter().collect::<Result<_>>()?;
        let Some(oldest) = all.values().map(|baseline| baseline.through).min() else { return Ok(all) };
        // A root that never changes stays ever further behind, so only the operations that concern it are read.
        let touched_roots = Summaries::<BTreeSet<RootId>>::open(&self.paths, "operations");
        let mut latest = oldest;
        for id in self.history.ids().into_iter().filter(|id| *id > oldest) {
            let read =
                || self.history.get(id).map(|operation| operation.notes().map(|note| note.root.clone()).collect());
            // An unreadable operation is passed over: its edits then show as changes to review, which is the safe side.
            let Ok(mut roots) = touched_roots.try_get_or(id, Revision::of_file(&self.history.file(id).path()), read)
            else {
                continue;
            };
            roots.retain(|root| all.get(root).is_some_and(|baseline| baseline.through < id));
            if !roots.is_empty() {
                let Ok(operation) = self.history.get(id) else { continue };
                for (root, baseline) in all.iter_mut().filter(|(root, _)| roots.contains(*root)) {
                    baseline.replay(root, &operation);
                }
            }
            latest = id;
        }
        all.values_mut().for_each(|baseline| baseline.through = baseline.through.max(latest));
        Ok(all)
    }

    /// The reviewed and the last seen version of each note of a root, which need not be open.
    pub fn tracked_in(&self, root: &RootId) -> Result<BTreeMap<String, Tracked>> {
        Ok(self.baselines([root])?.remove(root).map(|baseline| baseline.notes).unwrap_or_default())
    }

    pub(super) fn save_baseline(&self, root: &RootId, baseline: &mut Baseline) -> Result<()> {
        baseline.notes.retain(|_, tracked| tracked.reviewed.is_some() || tracked.seen.is_some());
        baseline.is_unsaved = false;
        BASELINES.named(&self.paths, root).save(baseline)
    }

    /// How an operation moves the reviewed versions. What a person does needs no review, and what an agent or another
    /// machine does always does; a person's edit on top of an unreviewed change leaves that change waiting.
    pub(super) fn marks(
        &self,
        operation: &Operation,
        stated: &[(NoteId, Option<Version>)],
        undone: &[Step],
    ) -> Result<Vec<Step>> {
        let notes =
            operation.files.iter().chain(undone).map(|step| &step.note).chain(stated.iter().map(|(note, _)| note));
        // A damaged baseline is reported by doctor, and must not keep anyone from writing.
        let mut baselines =
            self.baselines(notes.map(|note| &note.root)).or_log("read the baselines").unwrap_or_default();
        // The marks are for the branch that is checked out, and will be replayed on the baseline as it is saved.
        for (id, baseline) in &mut baselines {
            let (Ok(root), known) = (self.root(id), baseline.checked_out.clone()) else { continue };
            self.follow_branch(root, baseline, false);
            if known.map(|known| known.stamps) != baseline.checked_out.as_ref().map(|now| now.stamps) {
                self.save_baseline(id, baseline)?;
            }
        }
        let reviewed = |note: &NoteId| Some(baselines.get(&note.root)?.notes.get(&note.path).and_then(|t| t.reviewed));

        let mut wanted: BTreeMap<&NoteId, Option<Version>> = stated.iter().map(|(note, to)| (note, *to)).collect();
        if operation.actor == Actor::Person && operation.kind != OperationKind::Sync {
            let unmoved = undone.iter().filter(|mark| reviewed(&mark.note) == Some(mark.after));
            wanted.extend(unmoved.map(|mark| (&mark.note, mark.before)));
            let by_note: HashMap<_, _> = operation.files.iter().map(|step| (&step.note, step)).collect();
            for step in &operation.files {
                let origin = step.moved_from.as_ref().and_then(|from| by_note.get(from).copied()).unwrap_or(step);
                // A new file in the place of an unreviewed deletion leaves the old text waiting.
                if step.before.is_none()
                    && let Some(deleted) = reviewed(&step.note).flatten()
                {
                    wanted.entry(&step.note).or_insert(Some(deleted));
                }
                if !wanted.contains_key(&step.note)
                    && let Some(current) = reviewed(&origin.note)
                {
                    wanted.insert(&step.note, self.carry_over(current, origin.before, step.after)?);
                }
            }
        }
        Ok(wanted.into_iter().filter_map(|(note, to)| Some(Step::new(note.clone(), reviewed(note)?, to))).collect())
    }

    /// The reviewed version with a person's own edit, from `before` to `after`, worked in.
    fn carry_over(
        &self,
        reviewed: Option<Version>,
        before: Option<Version>,
        after: Option<Version>,
    ) -> Result<Option<Version>> {
        let (Some(from), Some(to)) = (before, after) else { return Ok(after) };
        let Some(old) = reviewed else { return Ok(None) };
        if same_content(reviewed, before) {
            return Ok(after);
        }
        let source =
            |version: Version| self.objects.get(version.sha256).map(Source::new).or_log("read a version to merge");
        let merge = || source(old)?.merge(&source(from)?, &source(to)?);
        match merge() {
            Some(bytes) => self.version_of(&bytes, old.mode).map(Some),
            None => Ok(Some(old)),
        }
    }
}
