//! Makes the store's own state whole again from what is left, when a file and its spare are both lost. It never guesses.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::{
    Objects, Revision, Root, Store, Summaries,
    baseline::{BASELINES, Baseline},
    corpus::Stamp,
    history::{Actor, History, OPERATIONS, Operation, OperationKind},
    past::Patience,
};
use crate::{
    sys::{
        files,
        hash::Hash,
        log::OrLog,
        parallel::InParallel,
        paths::Paths,
        state::{Checked, Damage, Kind},
    },
    text::note::RootId,
};

/// An id that baselines or history use, and whose folder is no longer on record. No other folder may be given it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unclaimed {
    pub id: RootId,
    /// Where an operation found it.
    dir: Option<PathBuf>,
}

impl Unclaimed {
    pub fn all(paths: &Paths) -> Vec<Self> {
        let mut dirs: BTreeMap<RootId, Option<PathBuf>> =
            Kind::Baseline.keys(paths).into_iter().map(|id| (id.into(), None)).collect();
        for (operation, _) in History::new(paths).newest_first().flatten() {
            for (id, dir) in operation.roots {
                dirs.entry(id).or_default().get_or_insert(dir);
            }
        }
        dirs.into_iter().map(|(id, dir)| Self { id, dir }).collect()
    }

    /// Whether it is proven to be this root's, which would by itself be called `name`.
    pub fn belongs_to(&self, paths: &Paths, root: &Root, name: &str) -> bool {
        // One folder can be a root in two ways, which their names tell apart.
        let Some(suffix) = self.id.strip_prefix(name) else { return false };
        if !suffix.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
            return false;
        }
        // No file elsewhere has the same inode and change time.
        let is_same_file = |path: &str, stamp: Option<Stamp>| {
            root.dir.join(path).metadata().is_ok_and(|metadata| Some(Stamp::of(&metadata)) == stamp)
        };
        let has_its_files =
            |baseline: Baseline| baseline.notes.iter().any(|(path, note)| is_same_file(path, note.stamp));
        self.dir.as_ref() == Some(&root.dir) || BASELINES.named(paths, &self.id).peek().is_some_and(has_its_files)
    }
}

impl Store {
    /// Puts back into a new baseline the changes that history says were waiting for review.
    pub(super) fn restore_waiting(&self, root: &Root, baseline: &mut Baseline) {
        let mut operations: Vec<_> = self.history.newest_first().flatten().map(|(operation, _)| operation).collect();
        operations.reverse();
        let mut reviewed = HashMap::new();
        for operation in operations {
            let needs_review = operation.actor != Actor::Person || operation.kind == OperationKind::Sync;
            for step in operation.files.into_iter().filter(|step| step.note.root == root.id) {
                let version = reviewed.entry(step.note.path).or_insert(step.before);
                if !needs_review && *version == step.before {
                    *version = step.after;
                }
            }
            let marks = operation.marks.into_iter().filter(|mark| mark.note.root == root.id);
            reviewed.extend(marks.map(|mark| (mark.note.path, mark.after)));
        }
        for (path, version) in reviewed {
            baseline.notes.entry(path).or_default().reviewed = version;
        }
    }

    /// The damaged files of one kind. One that was whole is not read again until it changes.
    pub fn damage_in(&self, files: &dyn Checked, whole: &Summaries<()>) -> Vec<Damage> {
        let damage = |key: &String| {
            let file = files.kind().path(&self.paths, key);
            let inspect = || files.damage(&self.paths, key).map_or(Ok(()), Err);
            // A file that is missing is damaged or not by its spare.
            match Revision::of_file(&file) {
                Revision::MISSING => inspect().err(),
                revision => whole.try_get_or(&file, revision, inspect).err(),
            }
        };
        files.kind().keys(&self.paths).iter().par_flat_map(damage)
    }

    /// The operations that cannot be read. Each is replaced by a blank, so that its number is never used again.
    pub fn damaged_operations(&self, whole: &Summaries<()>) -> Vec<Damage> {
        let mut found = self.damage_in(&OPERATIONS, whole);
        for damage in &mut found {
            let Some(id) = Kind::of(&damage.name).and_then(|(_, key)| key.to_owned().try_into().ok()) else { continue };
            let title = "An operation whose record was damaged".to_owned();
            let blank = Operation::new(id, self.clock.now(), Actor::Outside, OperationKind::Upkeep, title);
            damage.replacement =
                files::to_json(&Operation { forgotten: true, ..blank }).or_log("write a blank operation");
        }
        found
    }

    /// The old versions that no longer match their hash. One that a note still holds is replaced from there.
    pub fn damaged_objects(&self, whole: &Summaries<()>, patience: Patience) -> Vec<Damage> {
        let damaged = self.objects.damaged(whole, patience);
        if damaged.is_empty() {
            return Vec::new();
        }
        let mut holders = HashMap::new();
        for (root, baseline) in self.baselines(self.roots.iter().map(|root| &root.id)).unwrap_or_default() {
            for (path, tracked) in baseline.notes {
                holders.extend(tracked.seen.map(|seen| (seen.sha256, crate::text::note::NoteId::new(&root, path))));
            }
        }
        let damage = |hash: Hash| {
            let held =
                holders.get(&hash).and_then(|note| self.read(note).ok()?).filter(|bytes| Hash::of(bytes) == hash);
            Damage::new(&self.paths, Kind::Object, Objects::name(hash), "it does not match its hash".into(), held)
        };
        damaged.into_iter().map(damage).collect()
    }
}
