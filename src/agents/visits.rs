//! The folders that an agent's own records say that it has worked in.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use crate::sys::files;

/// Of an agent that keeps one record for each conversation, this many of the newest are read.
pub(super) const MAX_RECORDS: usize = 500;
/// A transcript names its working folder within this many bytes, if it does at all.
const MAX_HEAD: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Visit {
    /// It may be gone.
    pub folder: PathBuf,
    /// The agent's private memory of it, which may not exist.
    pub memory: Option<PathBuf>,
}

impl From<PathBuf> for Visit {
    fn from(folder: PathBuf) -> Self {
        Self { folder, memory: None }
    }
}

/// What each record was found to say, since reading them all would slow every command.
#[derive(Default)]
pub struct VisitCache {
    /// What the last run found.
    pub stored: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// What this run has asked for, which is to be stored in its place.
    pub used: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl VisitCache {
    /// The folders that a record names. One that names none is read again the next time.
    pub(super) fn folders(&mut self, record: &Path, read: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        let folders = self.stored.get(record).cloned().unwrap_or_else(read);
        if !folders.is_empty() {
            self.used.insert(record.to_owned(), folders.clone());
        }
        folders
    }

    /// A visit to each folder that `read` finds in one of the records.
    pub(super) fn visits(
        &mut self,
        records: impl IntoIterator<Item = PathBuf>,
        read: fn(&Path) -> Vec<PathBuf>,
    ) -> Vec<Visit> {
        records.into_iter().flat_map(|record| self.folders(&record, || read(&record))).map(Visit::from).collect()
    }
}

/// The first absolute path that a line of a JSON transcript has at this pointer, such as `/cwd`.
pub(super) fn first_folder_in(transcript: &Path, pointer: &str) -> Option<PathBuf> {
    let (file, _) = files::open(transcript).ok()?;
    for line in BufReader::new(file.take(MAX_HEAD)).split(b'\n') {
        let Ok(parsed) = serde_json::from_slice::<serde_json::Value>(&line.ok()?) else { continue };
        if let Some(folder) = parsed.pointer(pointer).and_then(|value| value.as_str()) {
            return Some(PathBuf::from(folder)).filter(|folder| folder.is_absolute());
        }
    }
    None
}
