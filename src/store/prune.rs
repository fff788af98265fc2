//! Lets go of history: by age, or for one note at a person's request.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    time::Duration,
};

use super::{
    Store,
    activity::conversation::HookedEdit,
    baseline::{BASELINES, Baseline, Tracked},
    history::{Operation, OperationKind, Step, same_content},
    registry::Registry,
};
use crate::{
    sys::{
        error::Result,
        files::{self, Durability},
        hash::Hash,
        state::{Kind, Lock},
    },
    text::note::{Imports, Link, Note, NoteId, RootId, is_index, stem},
};

/// A snapshot stores objects before it takes the lock, so a young object may be about to be named.
const GRACE: Duration = Duration::from_secs(3_600);

pub struct Purged {
    pub versions: usize,
    /// The note under every name that it has had.
    pub names: BTreeSet<NoteId>,
    /// Its versions, for finding out what else still holds them.
    pub texts: Vec<Vec<u8>>,
    /// A change to it was waiting for review, and can no longer be reverted.
    pub was_unreviewed: bool,
}

impl Store {
    /// Failing to prune costs only disk space, so it is a notice and not an error.
    pub(super) fn prune_daily(&self, lock: &Lock) {
        let (marker, today) = (Kind::Pruned.path(&self.paths, ""), self.clock.date(self.clock.now()));
        if files::read_text(&marker).ok().flatten().as_ref() != Some(&today) {
            HookedEdit::sweep(&self.paths, self.config.history.keep_days);
            super::summaries::sweep(&self.paths);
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
        let (mut baselines, mut operations) = self.all_records()?;
        // A baseline must not depend on an operation that is about to go.
        for (root, baseline) in &mut baselines {
            self.save_baseline(root, baseline)?;
        }
        // The newest stays whatever its age, so that numbers are never used twice.
        let expired = operations[..operations.len().saturating_sub(1)].iter().take_while(|op| is_old(op)).count();
        tracing::debug!(operations = expired, "pruning the history");
        for operation in operations.drain(..expired) {
            self.history.file(operation.id).remove()?;
        }
        let needed = needed(&baselines, &operations);
        for hash in self.objects.all().filter(|hash| !needed.contains(hash)) {
            if files::age(&self.objects.file(hash)).is_some_and(|age| age > GRACE) {
                self.objects.remove(hash)?;
            }
        }
        Ok(())
    }

    /// Every baseline and operation, of closed roots too. One that is unreadable stops any deletion.
    fn all_records(&self) -> Result<(HashMap<RootId, Baseline>, Vec<Operation>)> {
        let roots: Vec<RootId> = Kind::Baseline.keys(&self.paths).into_iter().map(RootId::from).collect();
        for root in &roots {
            BASELINES.named(&self.paths, root).load_whole()?;
        }
        let operations = self.history.ids().into_iter().map(|id| self.history.get(id)).collect::<Result<_>>()?;
        Ok((self.baselines(&roots)?, operations))
    }

    /// Every note of the open roots that history knows, deleted ones included.
    pub fn remembered(&self) -> Result<BTreeSet<NoteId>> {
        let (baselines, operations) = self.all_records()?;
        let tracked =
            baselines.iter().flat_map(|(root, baseline)| baseline.notes.keys().map(|path| NoteId::new(root, path)));
        let changed = operations.iter().flat_map(|operation| operation.notes().cloned());
        Ok(tracked.chain(changed).filter(|note| self.is_open(note)).collect())
    }

    /// The note as every registered root knows it: one folder may also have been opened from above or below.
    fn aliases(&self, note: &NoteId) -> Result<BTreeSet<NoteId>> {
        let file = self.file(note)?;
        let known = Registry::load(&self.paths).roots.into_iter();
        let others =
            known.filter_map(|root| Some(NoteId::new(&root.id, file.strip_prefix(&root.location).ok()?.to_str()?)));
        Ok(others.chain([note.clone()]).collect())
    }

    /// Deletes a note's old versions, from before any move too. The file as it is now counts as reviewed.
    pub fn purge(&self, note: &NoteId) -> Result<Purged> {
        let _lock = self.lock()?;
        let (mut baselines, mut operations) = self.all_records()?;
        let (before, own) = (needed(&baselines, &operations), self.aliases(note)?);
        let (now, mut was_unreviewed, mut versions) = (self.preserve(&self.file(note)?)?, false, BTreeSet::new());
        for (root, baseline) in &mut baselines {
            for name in own.iter().filter(|name| name.root == *root) {
                let present = Tracked { reviewed: now, seen: now, ..Tracked::default() };
                if let Some(old) = baseline.notes.insert(name.path.clone(), present) {
                    was_unreviewed |= !same_content(old.reviewed, now);
                    versions.extend([old.reviewed, old.seen].into_iter().flatten().map(|version| version.sha256));
                }
                let parked = baseline.parked.iter_mut().filter_map(|parked| parked.reviewed.remove(&name.path)?);
                versions.extend(parked.map(|version| version.sha256));
            }
            // Another name of the note may hold one of its old versions. The next snapshot lists those names again.
            baseline.notes.retain(|_, tracked| !tracked.is_other_name);
            self.save_baseline(root, baseline)?;
        }
        // Going back in time, a name is this note's only from its move away: a later file there is another note.
        let (mut names, mut earlier) = (own.clone(), BTreeSet::new());
        for operation in operations.iter_mut().rev() {
            let is_its = |name: &NoteId| own.contains(name) || earlier.contains(name);
            let steps = operation.files.iter().filter(|step| is_its(&step.note));
            let moves: Vec<_> = steps.filter_map(|step| Some((step.note.clone(), step.moved_from.clone()?))).collect();
            earlier.extend(moves.iter().map(|(_, from)| from.clone()));
            names.extend(earlier.iter().cloned());
            versions.extend(self.strip(operation, |name| own.contains(name) || earlier.contains(name), &names)?);
            for (to, _) in &moves {
                earlier.remove(to);
            }
        }
        let texts = versions.iter().filter_map(|hash| self.objects.get(*hash).ok()).collect();
        let after = needed(&baselines, &operations);
        // Refused and rolled-back transactions leave objects that nothing names, so all of those go as well.
        self.objects.retain(&after)?;
        let versions = before.difference(&after).filter(|hash| versions.contains(hash)).count();
        Ok(Purged { versions, names, texts, was_unreviewed })
    }

    /// Deletes the old versions of these files of the state, so that undoing an operation leaves them as they are.
    pub fn purge_records(&self, paths: &[String]) -> Result<()> {
        let _lock = self.lock()?;
        let (baselines, mut operations) = self.all_records()?;
        let has_any = |operation: &Operation| operation.records.iter().any(|record| paths.contains(&record.path));
        for operation in operations.iter_mut().filter(|operation| has_any(operation)) {
            operation.records.retain(|record| !paths.contains(&record.path));
            self.history.file(operation.id).save(operation)?;
        }
        self.objects.retain(&needed(&baselines, &operations))
    }

    /// Takes a note out of an operation, along with versions of an index whose pointer may quote it.
    fn strip(
        &self,
        operation: &mut Operation,
        is_its: impl Fn(&NoteId) -> bool,
        names: &BTreeSet<NoteId>,
    ) -> Result<Vec<Hash>> {
        let hashes = |step: &Step| [step.before, step.after].into_iter().flatten().map(|version| version.sha256);
        let quotes_it = |step: &Step| {
            let mut texts = hashes(step).filter_map(|hash| self.objects.get(hash).ok()).map(Note::parse);
            let points_there = |link: &Link| names.iter().any(|name| stem(&name.path) == stem(&link.target));
            is_index(&step.note.path) && texts.any(|index| index.links(Imports::Ignored).iter().any(points_there))
        };
        let versions =
            operation.files.iter().chain(&operation.marks).filter(|step| is_its(&step.note)).flat_map(hashes).collect();
        let (is_about_it, steps) = (operation.notes().any(&is_its), operation.files.len() + operation.marks.len());
        operation.about = operation.notes().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        operation.files.retain(|step| !is_its(&step.note) && !quotes_it(step));
        operation.marks.retain(|step| !is_its(&step.note) && !quotes_it(step));
        if is_about_it || operation.files.len() + operation.marks.len() < steps {
            // A proposal holds its notes' text, and a title may quote it. Another `remember` is whole without its pointer.
            operation.records.clear();
            operation.forgotten |= is_about_it || operation.kind != OperationKind::Remember;
            if is_about_it {
                operation.title = "Forgotten".into();
            }
            self.history.file(operation.id).save(operation)?;
        }
        Ok(versions)
    }
}

fn needed(baselines: &HashMap<RootId, Baseline>, operations: &[Operation]) -> HashSet<Hash> {
    baselines.values().flat_map(Baseline::objects).chain(operations.iter().flat_map(Operation::objects)).collect()
}
