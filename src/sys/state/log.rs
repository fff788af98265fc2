//! A state file that processes append to side by side: one JSON value a line, and no lock.

use std::{fs::File, io::Write, marker::PhantomData, os::unix::fs::OpenOptionsExt};

use serde::{Serialize, de::DeserializeOwned};

use super::{Checked, Damage, Kind};
use crate::sys::{
    error::{IoContext, Result},
    files,
    files::Durability,
    paths::Paths,
};

/// Says that each line of a kind's files holds a `T`.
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
        let path = self.kind.path(paths, key);
        let mut options = File::options();
        options.create(true).append(true).mode(0o600).custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
        let create = |_| files::create_private_dir(&self.kind.folder(paths)).and_then(|()| options.open(&path));
        let bytes = lines(entries)?;
        options.open(&path).or_else(create).and_then(|mut file| file.write_all(&bytes)).during("write", &path)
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
        if let Some(damage) = self.damage_of(paths, key) {
            damage.keep_copy(paths)?;
        }
        files::write_private(&self.kind.path(paths, key), &lines(entries)?, Durability::Lazy)
    }

    fn damage_of(&self, paths: &Paths, key: &str) -> Option<Damage> {
        let (entries, is_whole) = self.inspect(paths, key);
        let cause = "some of its lines cannot be read".to_owned();
        (!is_whole).then(|| Damage::new(paths, self.kind, self.kind.name(key), cause, lines(&entries).ok()))
    }
}

impl<T: Serialize + DeserializeOwned> Checked for StateLog<T> {
    #[cfg(test)]
    fn kind(&self) -> Kind {
        self.kind
    }

    fn damage(&self, paths: &Paths) -> Vec<Damage> {
        self.kind.keys(paths).iter().filter_map(|key| self.damage_of(paths, key)).collect()
    }
}
