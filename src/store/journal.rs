//! Carries out an operation on disk, all or nothing, and rolls back one that was cut short.
//!
//! The journal is the operation's own record. Renaming it into the history is the commit.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
};

use super::{
    Store, fault,
    history::{Operation, Version, same_content},
    state::Lock,
};
use crate::{
    error::{Code, Error, IoContext, Result},
    files::{self, Durability},
    hash::Hash,
};

/// What is at a path now, without following a link.
pub fn inspect(path: &Path) -> Result<Option<(Version, Vec<u8>)>> {
    let read = || {
        let metadata = fs::symlink_metadata(path)?;
        let link = metadata.is_symlink();
        let bytes = if link {
            fs::read_link(path)?.into_os_string().into_vec()
        } else {
            files::read(path, 4 * files::MAX_INPUT)?
        };
        Ok((Version { sha256: Hash::of(&bytes), mode: metadata.mode() & 0o7777, link }, bytes))
    };
    files::optional(read()).during("read", path)
}

struct Swap {
    path: PathBuf,
    /// Beside `path`, so that the rename stays on one file system.
    staged: PathBuf,
    before: Option<Version>,
    after: Option<Version>,
}

impl Swap {
    fn holds(&self, version: Option<Version>) -> Result<bool> {
        Ok(same_content(inspect(&self.path)?.map(|(found, _)| found), version))
    }

    fn stage(&self, store: &Store, version: Version) -> Result<()> {
        let bytes = store.objects.get(version.sha256)?;
        let write = || {
            files::optional(fs::remove_file(&self.staged))?;
            if version.link {
                return std::os::unix::fs::symlink(OsStr::from_bytes(&bytes), &self.staged);
            }
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&self.staged)?;
            file.write_all(&bytes)?;
            if let Ok(old) = fs::metadata(&self.path) {
                // Only a privileged process can give a file away, and only it would otherwise take one over.
                let _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(Permissions::from_mode(version.mode))?;
            file.sync_all()
        };
        write().during("write", &self.path)
    }

    /// Moves from one state to the other in a single system call.
    fn switch(&self, from: Option<Version>, to: Option<Version>) -> io::Result<()> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        match (from, to) {
            (_, None) => fs::remove_file(&self.path),
            (None, _) => match renameat_with(CWD, &self.staged, CWD, &self.path, RenameFlags::NOREPLACE) {
                // Not every file system has the exclusive rename.
                Err(cause) if cause != rustix::io::Errno::EXIST => fs::rename(&self.staged, &self.path),
                outcome => Ok(outcome?),
            },
            _ => fs::rename(&self.staged, &self.path),
        }
    }
}

fn swaps(store: &Store, operation: &Operation) -> Vec<Swap> {
    let notes = operation.files.iter().filter_map(|step| {
        Some((operation.roots.get(&step.note.root)?.join(&step.note.path), step.before, step.after))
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
    swaps.sort_by_key(|swap| swap.after.is_none());
    swaps
}

fn sync_folders(swaps: &[Swap], operation: &Operation) {
    let paths = swaps.iter().map(|swap| &swap.path).chain(&operation.created_dirs);
    paths.filter_map(|path| path.parent()).collect::<BTreeSet<_>>().into_iter().for_each(files::sync_dir);
}

pub fn remove_empty(dirs: &[PathBuf]) {
    // Removal fails for a folder with anything in it, which is the check that we want.
    dirs.iter().rev().for_each(|dir| drop(fs::remove_dir(dir)));
}

impl Store {
    pub(super) fn journal_file(&self) -> PathBuf {
        self.paths.state.join("journal.json")
    }

    /// Every version that the operation names must already be stored.
    pub(super) fn carry_out(&self, _lock: &Lock, operation: &Operation) -> Result<()> {
        let (journal, swaps) = (self.journal_file(), swaps(self, operation));
        fault::step().during("write", &journal)?;
        files::write_json(&journal, operation)?;
        let mut reached = 0;
        let Err(mut error) = self.advance(operation, &swaps, &mut reached) else { return Ok(()) };
        match self.roll_back(operation, &swaps, reached) {
            Ok(kept) if kept.is_empty() => error.message += "; nothing was changed",
            Ok(kept) => error.message += &format!("; {}", kept.join("; ")),
            Err(second) => error.message += &format!("; the next start will finish rolling back ({})", second.message),
        }
        Err(error)
    }

    fn advance(&self, operation: &Operation, swaps: &[Swap], reached: &mut usize) -> Result<()> {
        for dir in &operation.created_dirs {
            fault::step().and_then(|()| fs::create_dir_all(dir)).during("create", dir)?;
        }
        // Everything that needs disk space happens before any note changes.
        let record = self.history.file(operation.id);
        for path in operation.records.iter().map(|step| self.paths.state.join(&step.path)).chain([record.clone()]) {
            path.parent().map(files::create_private_dir).transpose().during("create", &path)?;
        }
        for swap in swaps {
            fault::step().during("write", &swap.path)?;
            swap.after.map(|version| swap.stage(self, version)).transpose()?;
        }
        let meddled = |swap: &Swap| {
            let message = format!("another program changed {} just now", self.paths.tilde(&swap.path));
            Error::new(Code::Stale, message, "Look at its change, then try again.")
        };
        for swap in swaps {
            fault::step().during("write", &swap.path)?;
            // Other programs ignore our lock, so look again at the last moment.
            if !swap.holds(swap.before)? {
                return Err(meddled(swap));
            }
            swap.switch(swap.before, swap.after).during("write", &swap.path)?;
            *reached += 1;
            fault::step().during("read back", &swap.path)?;
            if !swap.holds(swap.after)? {
                return Err(meddled(swap));
            }
        }
        sync_folders(swaps, operation);
        fault::step().and_then(|()| fs::rename(self.journal_file(), &record)).during("write", &record)?;
        record.parent().into_iter().chain([&*self.paths.state]).for_each(files::sync_dir);
        // Past the commit there is nothing left to fail, but a test may still kill us here.
        drop(fault::step());
        Ok(())
    }

    /// Restores the first `reached` files. Returns a sentence for each that someone else has written since.
    fn roll_back(&self, operation: &Operation, swaps: &[Swap], reached: usize) -> Result<Vec<String>> {
        swaps.iter().for_each(|swap| drop(fs::remove_file(&swap.staged)));
        let mut kept = Vec::new();
        for (number, swap) in swaps[..reached].iter().enumerate().rev() {
            fault::step().during("restore", &swap.path)?;
            if swap.holds(swap.after)? {
                swap.before.map(|version| swap.stage(self, version)).transpose()?;
                swap.switch(swap.after, swap.before).during("restore", &swap.path)?;
            } else if !swap.holds(swap.before)? {
                let mut sentence =
                    format!("{} holds another program's edit and was left", self.paths.tilde(&swap.path));
                if let Some(old) = swap.before {
                    let name = swap.path.file_name().unwrap_or_default();
                    let copy = self.paths.state.join(format!("kept/{}-{number}", old.sha256.short(8))).join(name);
                    files::write_private(&copy, &self.objects.get(old.sha256)?, Durability::Synced)?;
                    sentence += &format!(", with the version from before in {}", self.paths.tilde(&copy));
                }
                kept.push(sentence);
            }
        }
        remove_empty(&operation.created_dirs);
        sync_folders(swaps, operation);
        let journal = self.journal_file();
        fs::remove_file(&journal).during("delete", &journal)?;
        files::sync_dir(&self.paths.state);
        Ok(kept)
    }

    /// Rolls back the operation of a process that died, and says so.
    pub(super) fn recover(&self, _lock: &Lock) -> Result<Option<String>> {
        let Some(operation) = files::read_json::<Operation>(&self.journal_file())? else { return Ok(None) };
        // Its files would look deleted, and dropping the journal would leave them half changed for good.
        if let Some(dir) = operation.roots.values().find(|dir| !dir.is_dir()) {
            let message = format!("an interrupted operation cannot be rolled back while {} is offline", dir.display());
            return Err(Error::new(Code::Offline, message, "Reconnect that folder, or create it again if it is gone."));
        }
        let swaps = swaps(self, &operation);
        let mut sentences = vec![format!("\"{}\" was interrupted, and has been rolled back", operation.title)];
        sentences.extend(self.roll_back(&operation, &swaps, swaps.len())?);
        Ok(Some(sentences.join("; ")))
    }
}
