//! Carries out an operation on disk, all or nothing, and rolls back one that was cut short.
//!
//! The journal is the operation's own record. Renaming it into the history is the commit.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    Store, fault,
    history::{Operation, OperationKind, Version},
    swap::{Swap, SwitchResult},
};
use crate::sys::{
    display::shell_word,
    error::{Code, Error, IoContext, Result},
    files,
    files::Durability,
    hash::Hash,
    log::{Loggable, OrLog},
    order::OrderBy,
    state,
    state::{Checked, Kind, Lock, Stored},
};

pub const JOURNAL: Stored<Operation> = Stored::new(Kind::Journal);

/// A file that was written this recently may have a writer who has opened it, and not yet written.
const RECENTLY_WRITTEN: Duration = Duration::from_millis(250);
/// How long such a writer is waited for.
const WRITER_GRACE_PERIOD: Duration = Duration::from_millis(25);

fn swaps(store: &Store, operation: &Operation) -> Vec<Swap> {
    let notes = operation.files.iter().filter_map(|step| {
        let named = operation.roots.get(&step.note.root)?.join(&step.note.path);
        Some((step.link_target.clone().unwrap_or(named), step.before, step.after))
    });
    let records = operation.records.iter().map(|step| (store.paths.state.join(&step.path), step.before, step.after));
    let swap = |(number, (path, before, after)): (usize, (PathBuf, _, _))| Swap {
        staged: path.with_file_name(format!(".brain-{}-{number}.tmp", operation.id)),
        path,
        before,
        after,
    };
    let mut swaps: Vec<_> = notes.chain(records).enumerate().map(swap).collect();
    // Deleting last means that a moved note is never in neither place.
    swaps.order_by_key(|swap| swap.after.is_none());
    swaps
}

fn sync_folders(swaps: &[Swap], operation: &Operation) {
    let paths = swaps.iter().map(|swap| &swap.path).chain(&operation.created_dirs);
    let folders: BTreeSet<_> = paths.filter_map(|path| path.parent()).collect();
    for folder in folders {
        files::sync_dir(folder);
    }
}

pub fn remove_empty(dirs: &[PathBuf]) {
    for dir in dirs.iter().rev() {
        // Removal fails for a folder with anything in it, which is the check that we want.
        let _ = fs::remove_dir(dir);
    }
}

impl Store {
    /// Every version that the operation names must already be stored.
    pub(super) fn carry_out(&self, _lock: &Lock, operation: &Operation) -> Result<()> {
        let started = Instant::now();
        let mut operation = Cow::Borrowed(operation);
        if operation.kind == OperationKind::Revert {
            self.restore_links(operation.to_mut())?;
        }
        let operation = &*operation;
        let (journal, swaps) = (JOURNAL.file(&self.paths), swaps(self, operation));
        for swap in swaps.iter().filter(|swap| !swap.path.starts_with(&self.paths.state)) {
            self.require_one_name(&swap.path)?;
        }
        fault::step().during("write", &journal.path())?;
        journal.save(operation)?;
        let mut reached = 0;
        let Err(mut error) = self.advance(operation, &swaps, &mut reached) else {
            self.refresh_spares(operation);
            let (notes, records, elapsed) = (operation.files.len(), operation.records.len(), started.elapsed());
            tracing::info!(id = %operation.id, kind = ?operation.kind, notes, records, ?elapsed, "committed a transaction");
            return Ok(());
        };
        tracing::warn!(kind = ?operation.kind, swapped = reached, error = error.kind_for_log(), "rolling back a transaction");
        match self.roll_back(operation, &swaps, reached) {
            Ok(kept) if kept.is_empty() => error.message += "; nothing was changed",
            Ok(kept) => error.message += &format!("; {}", kept.join("; ")),
            Err(second) => error.message += &format!("; the next start will finish rolling back ({})", second.message),
        }
        Err(error)
    }

    /// A file is replaced, and never written in place, so its other hard links would keep the old text.
    pub fn require_one_name(&self, file: &Path) -> Result<()> {
        let metadata = file.symlink_metadata().ok().filter(|metadata| metadata.is_file() && metadata.nlink() > 1);
        let Some(metadata) = metadata else { return Ok(()) };
        let (name, links) = (self.paths.tilde(file), metadata.nlink());
        let message = format!("{name} is one of {links} hard links to a file, and changing it would part them");
        let find = format!("find ~ -samefile {}", shell_word(&name));
        let hint = format!("Find the others with `{find}`, and make them symbolic links or copies. Then try again.");
        Err(Error::new(Code::Declined, message, hint))
    }

    fn advance(&self, operation: &Operation, swaps: &[Swap], reached: &mut usize) -> Result<()> {
        for dir in &operation.created_dirs {
            fault::step().and_then(|()| fs::create_dir_all(dir)).during("create", dir)?;
        }
        // Everything that needs disk space happens before any note changes.
        let record = self.history.file(operation.id).path();
        for path in operation.records.iter().map(|step| self.paths.state.join(&step.path)).chain([record.clone()]) {
            if let Some(folder) = path.parent() {
                files::create_private_dir(folder).during("create", &path)?;
            }
        }
        for swap in swaps {
            fault::step().during("write", &swap.path)?;
            if let Some(version) = swap.after {
                swap.stage(&self.objects, version)?;
            }
        }
        let changed_meanwhile = |swap: &Swap| {
            let message = format!("another program changed {} just now", self.paths.tilde(&swap.path));
            Error::new(Code::Stale, message, "Look at its change, then try again.")
        };
        let mut ages = operation.files.iter().filter_map(|step| files::age(&self.file(&step.note).ok()?));
        let is_busy = ages.any(|age| age < RECENTLY_WRITTEN);
        for swap in swaps {
            fault::step().during("write", &swap.path)?;
            // Other programs ignore our lock, so look at the last moment, and again at what was swapped out.
            if !swap.holds(swap.before)?
                || swap.switch(&self.objects, swap.before, swap.after)? == SwitchResult::Refused
            {
                return Err(changed_meanwhile(swap));
            }
            *reached += 1;
            fault::step().during("read back", &swap.path)?;
            if swap.after.is_some() && !swap.extends(&self.objects, swap.after)? {
                return Err(changed_meanwhile(swap));
            }
        }
        sync_folders(swaps, operation);
        if is_busy {
            std::thread::sleep(WRITER_GRACE_PERIOD);
        }
        for swap in swaps {
            if let Some(sentence) = self.clear_away(swap)? {
                self.notify(sentence);
            }
        }
        fault::step().and_then(|()| fs::rename(JOURNAL.file(&self.paths).path(), &record)).during("write", &record)?;
        files::sync_dir(&Kind::Operation.folder(&self.paths));
        files::sync_dir(&self.paths.state);
        // Past the commit there is nothing left to fail, but a test may still kill us here.
        let _ = fault::step();
        Ok(())
    }

    /// Deletes what was swapped out, after saving anything that another program wrote to it. Says if a copy was needed.
    fn clear_away(&self, swap: &Swap) -> Result<Option<String>> {
        let copy = swap.rescue(&self.objects)?.map(|bytes| self.keep_copy(swap, &bytes)).transpose()?;
        files::remove(&swap.staged)?;
        let file = self.paths.tilde(&swap.path);
        Ok(copy.map(|copy| format!("another program wrote {file} at the same moment; its version is in {copy}")))
    }

    fn keep_copy(&self, swap: &Swap, bytes: &[u8]) -> Result<String> {
        let folder = Kind::Rescued.path(&self.paths, &Hash::of(bytes).short(8));
        let copy = folder.join(swap.path.file_name().unwrap_or_default());
        files::write_private(&copy, bytes, Durability::Synced)?;
        tracing::warn!(bytes = bytes.len(), "kept a copy of a version that could not be put in place");
        Ok(self.paths.tilde(&copy))
    }

    fn refresh_spares(&self, operation: &Operation) {
        for record in &operation.records {
            // The operation stands without it, and the next read of the file makes the spare again.
            state::refresh_spare(&self.paths, &record.path).or_log("refresh a spare copy");
        }
    }

    /// Restores the first `reached` files. Returns a sentence for each that someone else has written since.
    fn roll_back(&self, operation: &Operation, swaps: &[Swap], reached: usize) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for swap in swaps {
            kept.extend(self.clear_away(swap)?);
        }
        for swap in swaps[..reached].iter().rev() {
            fault::step().during("restore", &swap.path)?;
            if !self.restore(swap)? {
                let mut sentence =
                    format!("{} holds another program's edit and was left", self.paths.tilde(&swap.path));
                if let Some(old) = swap.before {
                    let copy = self.keep_copy(swap, &self.objects.get(old.sha256)?)?;
                    sentence += &format!(", with the version from before in {copy}");
                }
                kept.push(sentence);
            }
            kept.extend(self.clear_away(swap)?);
        }
        remove_empty(&operation.created_dirs);
        sync_folders(swaps, operation);
        JOURNAL.file(&self.paths).remove()?;
        files::sync_dir(&self.paths.state);
        self.refresh_spares(operation);
        Ok(kept)
    }

    /// Puts one file back, with any lines that were appended to it since. False if it was changed in another way.
    fn restore(&self, swap: &Swap) -> Result<bool> {
        let is_restored = |version: Option<Version>| swap.extends(&self.objects, version);
        // One version may begin with the other, and then the file is at the longer one.
        if swap.holds(swap.before)?
            || !is_restored(swap.after)?
            || swap.is_nearer(&self.objects, swap.before, swap.after)?
        {
            return is_restored(swap.before);
        }
        if let Some(version) = swap.before {
            swap.stage(&self.objects, version)?;
        }
        Ok(swap.switch(&self.objects, swap.after, swap.before)? == SwitchResult::Done)
    }

    /// Rolls back the operation of a process that died, and says so.
    pub(super) fn recover(&self, _lock: &Lock) -> Result<Option<String>> {
        let journal = JOURNAL.file(&self.paths);
        let Some(operation) = journal.load()? else {
            if JOURNAL.damage(&self.paths, "").is_none() {
                return Ok(None);
            }
            tracing::warn!("dropping a damaged journal");
            // Loading kept a copy. Whatever the operation had written differs from the baseline, and so shows in Review.
            journal.remove()?;
            let notice = "a write was interrupted, and its journal is damaged; see what it left with `brain changes`";
            return Ok(Some(notice.into()));
        };
        // Its files would look deleted, and dropping the journal would leave them half changed for good.
        if let Some(dir) = operation.roots.values().find(|dir| !dir.is_dir() && !operation.created_dirs.contains(dir)) {
            let message = format!("an interrupted operation cannot be rolled back while {} is offline", dir.display());
            return Err(Error::new(Code::Offline, message, "Reconnect that folder, or create it again if it is gone."));
        }
        let swaps = swaps(self, &operation);
        tracing::warn!(id = %operation.id, kind = ?operation.kind, files = swaps.len(), "recovering an interrupted transaction");
        let mut sentences = vec![format!("\"{}\" was interrupted, and has been rolled back", operation.title)];
        sentences.extend(self.roll_back(&operation, &swaps, swaps.len())?);
        Ok(Some(sentences.join("; ")))
    }
}
