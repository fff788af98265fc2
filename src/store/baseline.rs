//! The baseline of a root: for each note, the version that was last reviewed and the one last seen.
//!
//! A transaction never writes this file. It records how the baseline moves, and loading replays that, so the two
//! cannot disagree after a crash.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Store,
    corpus::Stamp,
    history::{Actor, Operation, OperationId, OperationKind, Step, Version, same_content},
};
use crate::{
    sys::{
        error::Result,
        log::OrLog,
        state::{Kind, Stored},
    },
    text::note::{NoteId, RootId, Source},
};

pub const BASELINES: Stored<Baseline> = Stored::new(Kind::Baseline);

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracked {
    pub reviewed: Option<Version>,
    pub seen: Option<Version>,
    /// Vouches that the file still holds `seen`.
    pub stamp: Option<Stamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Baseline {
    pub reviewed_at: Timestamp,
    /// The last operation that is worked in.
    pub through: OperationId,
    pub notes: BTreeMap<String, Tracked>,
    /// False in one from the first release, which did not look at every agent's files.
    #[serde(default)]
    pub covers_every_agent: bool,
    /// Whether it differs from its file.
    #[serde(skip)]
    pub is_unsaved: bool,
}

impl Baseline {
    fn replay(&mut self, root: &RootId, operation: &Operation) {
        for step in operation.files.iter().filter(|step| step.note.root == *root) {
            let tracked = self.notes.entry(step.note.path.clone()).or_default();
            (tracked.seen, tracked.stamp, self.is_unsaved) = (step.after, None, true);
        }
        for mark in operation.marks.iter().filter(|mark| mark.note.root == *root) {
            self.notes.entry(mark.note.path.clone()).or_default().reviewed = mark.after;
            self.is_unsaved = true;
            if operation.kind == OperationKind::Keep {
                self.reviewed_at = operation.at;
            }
        }
        self.through = operation.id;
    }
}

impl Store {
    /// The baselines of those roots that have one, up to date with the history.
    pub(super) fn baselines<'a>(
        &self,
        roots: impl IntoIterator<Item = &'a RootId>,
    ) -> Result<HashMap<RootId, Baseline>> {
        let mut all = HashMap::new();
        for root in roots {
            if !all.contains_key(root)
                && let Some(baseline) = BASELINES.named(&self.paths, root).load()?
            {
                all.insert(root.clone(), baseline);
            }
        }
        let Some(oldest) = all.values().map(|baseline| baseline.through).min() else { return Ok(all) };
        // An unreadable operation is passed over: its edits then show as changes to review, which is the safe side.
        for operation in self.history.ids().into_iter().filter(|id| *id > oldest).flat_map(|id| self.history.get(id)) {
            for (root, baseline) in &mut all {
                if baseline.through < operation.id {
                    baseline.replay(root, &operation);
                }
            }
        }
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
        let baselines = self.baselines(notes.map(|note| &note.root)).or_log("read the baselines").unwrap_or_default();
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
