//! One file of the state, read and written by its kind's policy: a JSON value, or a log of one value a line.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{Checked, Damage, Kind, Lock, Policy};
use crate::sys::{
    error::{IoContext, Result},
    files::{self, Durability},
    log::OrLog,
    paths::Paths,
};

/// A spare copy is a hidden file beside its original, with this ending.
pub(super) const SPARE: &str = ".spare";
const MAX_BYTES: u64 = u32::MAX as u64;

/// The length and checksum of what this process last wrote to each file. Such bytes are whole without being parsed.
static WRITTEN: Mutex<BTreeMap<PathBuf, (usize, u32)>> = Mutex::new(BTreeMap::new());

fn digest(bytes: &[u8]) -> (usize, u32) {
    (bytes.len(), crc32fast::hash(bytes))
}

/// Says that the files of a kind hold a `T`.
pub struct Stored<T> {
    pub kind: Kind,
    content: PhantomData<fn() -> T>,
}

impl<T: Serialize + DeserializeOwned> Stored<T> {
    pub const fn new(kind: Kind) -> Self {
        Self { kind, content: PhantomData }
    }

    /// The file of a kind that has just one.
    pub fn file<'a>(&self, paths: &'a Paths) -> StateFile<'a, T> {
        self.named(paths, "")
    }

    pub fn named<'a>(&self, paths: &'a Paths, key: &str) -> StateFile<'a, T> {
        StateFile { paths, kind: self.kind, name: self.kind.name(key), content: PhantomData }
    }

    pub fn all<'a>(&self, paths: &'a Paths) -> Vec<StateFile<'a, T>> {
        self.kind.keys(paths).iter().map(|key| self.named(paths, key)).collect()
    }
}

impl<T: Serialize + DeserializeOwned> Checked for Stored<T> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn damage(&self, paths: &Paths, key: &str) -> Option<Damage> {
        let file = self.named(paths, key);
        let written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).get(&file.path()).copied();
        if written.is_some_and(|written| files::read(&file.path(), MAX_BYTES).is_ok_and(|now| digest(&now) == written))
        {
            return None;
        }
        file.inspect().err()
    }
}

pub struct StateFile<'a, T> {
    paths: &'a Paths,
    kind: Kind,
    /// Its path within the state folder.
    pub name: String,
    content: PhantomData<fn() -> T>,
}

pub(super) fn spare_of(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}{SPARE}", file.file_name().unwrap_or_default().display()))
}

/// Makes the spare follow a file that a transaction wrote or deleted.
pub fn refresh_spare(paths: &Paths, name: &str) -> Result<()> {
    if !Kind::of(name).is_some_and(|(kind, _)| kind.policy().has_spare()) {
        return Ok(());
    }
    let file = paths.state.join(name);
    let spare = spare_of(&file);
    match files::optional(files::read(&file, MAX_BYTES)).during("read", &file)? {
        Some(bytes) => files::write_private(&spare, &bytes, Durability::Lazy),
        None => files::remove(&spare),
    }
}

impl<T: Serialize + DeserializeOwned> StateFile<'_, T> {
    pub fn path(&self) -> PathBuf {
        self.paths.state.join(&self.name)
    }

    /// The file's content, or else its damage.
    fn inspect(&self) -> Result<Option<T>, Damage> {
        let path = self.path();
        let spare = self.kind.policy().has_spare().then(|| spare_of(&path));
        let cause = match files::optional(files::read(&path, MAX_BYTES)) {
            Ok(Some(bytes)) => match serde_json::from_slice(&bytes) {
                Ok(value) => {
                    self.keep_spare_current(spare, &bytes);
                    return Ok(Some(value));
                }
                Err(cause) if cause.is_eof() => "it is cut short".to_owned(),
                Err(cause) => {
                    format!("it is not what brain wrote, from line {} column {}", cause.line(), cause.column())
                }
            },
            Ok(None) if spare.as_ref().is_some_and(|spare| spare.exists()) => "it is missing".to_owned(),
            Ok(None) => return Ok(None),
            // A folder that cannot be entered says nothing about the file.
            Err(_) if path.symlink_metadata().is_err() && self.kind.policy() != Policy::FailClosed => return Ok(None),
            Err(cause) => format!("it cannot be read: {cause}"),
        };
        let spare = spare.and_then(|spare| files::read(&spare, MAX_BYTES).ok());
        let replacement = spare.filter(|bytes| serde_json::from_slice::<T>(bytes).is_ok());
        tracing::warn!(kind = ?self.kind, has_spare = replacement.is_some(), "a state file is damaged");
        Err(Damage::new(self.paths, self.kind, self.name.clone(), cause, replacement))
    }

    /// Writes the spare if it is missing or out of date, as after a crash between the two writes.
    fn keep_spare_current(&self, spare: Option<PathBuf>, bytes: &[u8]) {
        let Some(spare) = spare else { return };
        let is_current = match self.kind.policy() {
            Policy::FailClosed => files::read(&spare, MAX_BYTES).is_ok_and(|old| old == bytes),
            _ => spare.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64),
        };
        if !is_current {
            // A state that cannot be written must still be readable.
            files::write_private(&spare, bytes, Durability::Lazy).or_log("refresh a spare copy");
            // Readers hold no lock, so the file may have been removed meanwhile. Its spare must not bring it back.
            if !self.path().exists() {
                fs::remove_file(&spare).or_log("remove a spare copy");
            }
        }
    }

    /// Reads it in order to act on it, or to write it back. Damage is dealt with by the policy.
    pub fn load(&self) -> Result<Option<T>> {
        match self.inspect() {
            Ok(value) => Ok(value),
            Err(_) if self.kind.policy() == Policy::Rebuild => Ok(None),
            Err(damage) if self.kind.policy() == Policy::FailClosed => Err(damage.error(self.paths)),
            Err(damage) => {
                damage.keep_copy(self.paths)?;
                Ok(damage.replacement())
            }
        }
    }

    /// As [`Self::load`], where taking a damaged file for an absent one would mislead or delete something.
    pub fn load_whole(&self) -> Result<Option<T>> {
        self.inspect().or_else(|damage| match damage.replacement {
            Some(_) => self.load(),
            None => Err(damage.error(self.paths)),
        })
    }

    /// Reads it only to show it. This never fails and keeps no copy, so do not write back what it gives.
    pub fn peek(&self) -> Option<T> {
        self.inspect().unwrap_or_else(|damage| damage.replacement())
    }

    /// Reads it, or starts from the default, and writes it back if `change` succeeds.
    pub fn update<R>(&self, _lock: &Lock, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R>
    where
        T: Default,
    {
        let mut value = self.load()?.unwrap_or_default();
        let outcome = change(&mut value)?;
        self.save(&value)?;
        Ok(outcome)
    }

    /// Replaces it, on disk before the call returns.
    pub fn save(&self, value: &T) -> Result<()> {
        self.write(value, Durability::Synced)
    }

    /// Replaces it without waiting for the disk, for what a power cut may lose.
    pub fn save_lazily(&self, value: &T) -> Result<()> {
        self.write(value, Durability::Lazy)
    }

    fn write(&self, value: &T, durability: Durability) -> Result<()> {
        let (path, bytes) = (self.path(), files::to_json(value)?);
        files::write_private(&path, &bytes, durability)?;
        if self.kind.policy().has_spare() {
            files::write_private(&spare_of(&path), &bytes, Durability::Lazy)?;
        }
        let written = digest(&bytes);
        WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).insert(path, written);
        Ok(())
    }

    /// Its name and new content, for a transaction that changes it together with notes.
    pub fn record(&self, value: Option<&T>) -> Result<(String, Option<Vec<u8>>)> {
        Ok((self.name.clone(), value.map(files::to_json).transpose()?))
    }

    pub fn remove(&self) -> Result<()> {
        let path = self.path();
        // The spare goes first, so that a crash leaves no spare alone, and again in case a reader has just made one.
        [spare_of(&path), path.clone(), spare_of(&path)].iter().try_for_each(|file| files::remove(file))
    }
}

/// Says that each line of a kind's files holds a `T`. Processes append to them side by side, with no lock.
pub struct StateLog<T> {
    pub kind: Kind,
    line: PhantomData<fn() -> T>,
}

fn lines<T: Serialize>(entries: &[T]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for entry in entries {
        bytes.extend(files::to_json(entry)?);
        bytes.push(b'\n');
    }
    Ok(bytes)
}

impl<T: Serialize + DeserializeOwned> StateLog<T> {
    pub const fn new(kind: Kind) -> Self {
        Self { kind, line: PhantomData }
    }

    /// A single small write keeps the lines whole among other writers.
    pub fn append(&self, paths: &Paths, key: &str, entries: &[T]) -> Result<()> {
        let (path, bytes) = (self.kind.path(paths, key), lines(entries)?);
        files::open_to_append(&path).and_then(|mut file| file.write_all(&bytes)).during("write", &path)
    }

    /// The lines that can be read, and whether that is all of them.
    fn inspect(&self, paths: &Paths, key: &str) -> (Vec<T>, bool) {
        let Ok(bytes) = files::optional(files::read(&self.kind.path(paths, key), files::MAX_INPUT)) else {
            return (Vec::new(), self.kind.path(paths, key).symlink_metadata().is_err());
        };
        let bytes = bytes.unwrap_or_default();
        let lines: Vec<_> = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect();
        let entries: Vec<T> = lines.iter().filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let is_whole = entries.len() == lines.len();
        (entries, is_whole)
    }

    pub fn read(&self, paths: &Paths, key: &str) -> Vec<T> {
        self.inspect(paths, key).0
    }

    /// Replaces the whole log. A line that is appended in the same instant may be lost.
    pub fn replace(&self, paths: &Paths, key: &str, entries: &[T]) -> Result<()> {
        if let Some(damage) = self.damage(paths, key) {
            damage.keep_copy(paths)?;
        }
        files::write_private(&self.kind.path(paths, key), &lines(entries)?, Durability::Lazy)
    }
}

impl<T: Serialize + DeserializeOwned> Checked for StateLog<T> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn damage(&self, paths: &Paths, key: &str) -> Option<Damage> {
        let (entries, is_whole) = self.inspect(paths, key);
        let cause = "some of its lines cannot be read".to_owned();
        (!is_whole).then(|| Damage::new(paths, self.kind, self.kind.name(key), cause, lines(&entries).ok()))
    }
}
