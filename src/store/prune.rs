//! Lets go of history: by age, or for one note at a person's request.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    time::Duration,
};

use super::{
    Store,
    baseline::{Baseline, Tracked},
    history::Operation,
    state::Lock,
};
use crate::{
    error::{IoContext, Result},
    files::{self, Durability},
    hash::Hash,
    note::{NoteId, RootId},
};

/// A snapshot stores objects before it takes the lock, so a young object may be about to be named.
const GRACE: Duration = Duration::from_secs(3_600);

pub struct Purged {
    pub versions: usize,
    /// The note under every name that it has had.
    pub names: BTreeSet<NoteId>,
}

impl Store {
    /// Failing to prune costs only disk space, so it is a notice and not an error.
    pub(super) fn prune_daily(&self, lock: &Lock) {
        let (marker, today) = (self.paths.state.join("pruned"), self.clock.date(self.clock.now()));
        if files::read_text(&marker).ok().flatten().as_ref() != Some(&today) {
            let outcome =
                files::write_private(&marker, today.as_bytes(), Durability::Lazy).and_then(|()| self.prune(lock));
            outcome.unwrap_or_else(|error| self.notify(format!("old history was not pruned: {}", error.message)));
        }
    }

    fn prune(&self, _lock: &Lock) -> Result<()> {
        let is_old =
            |operation: &Operation| self.clock.days_since(operation.at) >= self.config.history.keep_days.into();
        if !self.history.ids().first().is_some_and(|oldest| self.history.get(*oldest).is_ok_and(|op| is_old(&op))) {
            return Ok(());
        }
        let (mut baselines, mut operations) = self.everything()?;
        // A baseline must not depend on an operation that is about to go.
        baselines.iter_mut().try_for_each(|(root, baseline)| self.save_baseline(root, baseline))?;
        // The newest stays whatever its age, so that numbers are never used twice.
        let expired = operations[..operations.len().saturating_sub(1)].iter().take_while(|op| is_old(op)).count();
        for operation in operations.drain(..expired) {
            let file = self.history.file(operation.id);
            fs::remove_file(&file).during("delete", &file)?;
        }
        let needed = needed(&baselines, &operations);
        for hash in self.objects.all().filter(|hash| !needed.contains(hash)) {
            let age = fs::metadata(self.objects.file(hash)).and_then(|metadata| metadata.modified());
            if age.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > GRACE)) {
                self.objects.remove(hash)?;
            }
        }
        Ok(())
    }

    /// Every baseline and operation, of closed roots too. One that is unreadable stops any deletion.
    fn everything(&self) -> Result<(HashMap<RootId, Baseline>, Vec<Operation>)> {
        let names = files::names_in(&self.baselines_dir());
        let roots: Vec<RootId> = names.iter().filter_map(|name| Some(name.strip_suffix(".json")?.into())).collect();
        let operations = self.history.ids().into_iter().map(|id| self.history.get(id)).collect::<Result<_>>()?;
        Ok((self.baselines(&roots)?, operations))
    }

    /// Every note of the open roots that history knows, deleted ones included.
    pub fn remembered(&self) -> Result<BTreeSet<NoteId>> {
        let (baselines, operations) = self.everything()?;
        let tracked =
            baselines.iter().flat_map(|(root, baseline)| baseline.notes.keys().map(|path| NoteId::new(root, path)));
        Ok(tracked
            .chain(operations.iter().flat_map(|op| op.notes().cloned()))
            .filter(|note| self.is_open(note))
            .collect())
    }

    /// Deletes a note's old versions, under its earlier names too. The file as it is now counts as reviewed.
    pub fn purge(&self, note: &NoteId) -> Result<Purged> {
        let _lock = self.lock()?;
        let (mut baselines, mut operations) = self.everything()?;
        let before = needed(&baselines, &operations);
        let mut names = BTreeSet::from([note.clone()]);
        let steps = || operations.iter().flat_map(|operation| &operation.files);
        for step in steps().rev().chain(steps()) {
            if let Some(from) =
                step.moved_from.as_ref().filter(|from| names.contains(from) || names.contains(&step.note))
            {
                names.extend([from.clone(), step.note.clone()]);
            }
        }
        for (root, baseline) in &mut baselines {
            for name in names.iter().filter(|name| name.root == *root && self.is_open(name)) {
                let now = self.preserve(&self.file(name)?)?;
                baseline.notes.insert(name.path.clone(), Tracked { reviewed: now, seen: now, stamp: None });
            }
            self.save_baseline(root, baseline)?;
        }
        for operation in operations.iter_mut().filter(|operation| operation.notes().any(|note| names.contains(note))) {
            operation.about = operation.notes().cloned().collect::<BTreeSet<_>>().into_iter().collect();
            operation.files.retain(|step| !names.contains(&step.note));
            operation.marks.retain(|step| !names.contains(&step.note));
            // A proposal holds its notes' text, and a title may quote it.
            operation.records.clear();
            (operation.title, operation.forgotten) = ("(forgotten)".into(), true);
            files::write_json(&self.history.file(operation.id), operation)?;
        }
        let after = needed(&baselines, &operations);
        let versions = before.difference(&after).count();
        // Refused and rolled-back transactions leave objects that nothing names, so all of those go as well.
        self.objects
            .all()
            .filter(|hash| !after.contains(hash))
            .try_for_each(|hash| self.objects.remove(hash).map(drop))?;
        Ok(Purged { versions, names })
    }
}

fn needed(baselines: &HashMap<RootId, Baseline>, operations: &[Operation]) -> HashSet<Hash> {
    let tracked = baselines.values().flat_map(|baseline| baseline.notes.values());
    let versions = tracked.flat_map(|tracked| [tracked.reviewed, tracked.seen]).flatten();
    versions.map(|version| version.sha256).chain(operations.iter().flat_map(Operation::objects)).collect()
}
