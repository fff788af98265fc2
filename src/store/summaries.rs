//! The cache: values that were computed from files, each kept with a fingerprint of its inputs.
//!
//! A value is returned only for the inputs that it was computed from, so an answer is always fresh. A table that is
//! missing, damaged or another build's is empty, and one that cannot be written is computed again the next time.

use std::{
    collections::BTreeMap,
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, RandomState},
    marker::PhantomData,
    ops::Range,
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::corpus::Stamp;
use crate::sys::{
    error::{IoContext, Result},
    files::{self, Durability},
    log::OrLog,
    order::OrderBy,
    paths::Paths,
};

/// A row, or a whole table, that is not used for this many days is dropped.
const KEEP_DAYS: u64 = 30;
/// A row that is in use has its day renewed once it is this old, so that most reads write nothing.
const RENEW_DAYS: u64 = 7;

/// The running program, since another build may compute or encode a value differently.
static BUILD: LazyLock<Revision> = LazyLock::new(|| {
    let metadata = std::env::current_exe().and_then(fs::metadata);
    metadata.map_or_else(|_| Revision::unique(), |metadata| Revision(fingerprint(Stamp::of(&metadata))))
});

/// The state of a file or folder, as an input. Two are equal only if nothing was written between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision(u64);

impl Revision {
    pub const MISSING: Self = Self(0);

    /// Take it before reading the file. Links are followed.
    pub fn of_file(path: &Path) -> Self {
        let now = SystemTime::now();
        match files::optional(path.metadata()) {
            Ok(Some(metadata)) => Self::of_stamp(Stamp::of(&metadata), now),
            Ok(None) => Self::MISSING,
            Err(_) => Self::unique(),
        }
    }

    /// A file that was written in the clock tick of `read_at` could change again under the same stamp, so its
    /// revision equals no other.
    pub fn of_stamp(stamp: Stamp, read_at: SystemTime) -> Self {
        stamp.settled(read_at).map_or_else(Self::unique, |stamp| Self(fingerprint(stamp)))
    }

    fn unique() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

/// Stands for a large input that many rows share, so that it is hashed once.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// One table of the cache, which threads can share. It is read when opened, and saved when dropped.
///
/// Values are encoded with postcard, which cannot read back serde's `flatten`, `tag`, `untagged` or `skip_serializing_if`.
pub struct Summaries<V> {
    file: PathBuf,
    build: Revision,
    today: u64,
    stored: Stored,
    /// The inputs and the encoded value of each row that was put since, by key.
    added: Mutex<BTreeMap<u64, (u64, Vec<u8>)>>,
    value: PhantomData<fn() -> V>,
}

impl<V: Serialize + DeserializeOwned> Summaries<V> {
    pub fn open(paths: &Paths, name: &str) -> Self {
        Self::in_file(folder(paths).join(name), *BUILD)
    }

    /// The table of one root or repository. A table is written whole, so this keeps a change to one of them cheap.
    pub fn of(paths: &Paths, name: &str, place: &Path) -> Self {
        Self::in_file(file_of(paths, name, place), *BUILD)
    }

    /// As [`Self::of`], for values that are too slow to compute again after each update of the program. Give the table
    /// a new name whenever they would be computed or encoded differently.
    pub fn lasting(paths: &Paths, name: &str, place: &Path) -> Self {
        Self::in_file(file_of(paths, name, place), Revision::MISSING)
    }

    fn in_file(file: PathBuf, build: Revision) -> Self {
        let today = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400;
        let stored = Stored::read(&file, build).unwrap_or_default();
        Self { file, build, today, stored, added: Mutex::default(), value: PhantomData }
    }

    /// The value of `key`, computed only if `inputs` changed. They must cover everything that `compute` reads.
    pub fn get_or(&self, key: impl Hash, inputs: impl Hash, compute: impl FnOnce() -> V) -> V {
        self.get(&key, &inputs).unwrap_or_else(|| {
            let value = compute();
            self.put(key, inputs, &value);
            value
        })
    }

    /// As [`Self::get_or`]. A failure is not kept.
    pub fn try_get_or<E>(
        &self,
        key: impl Hash,
        inputs: impl Hash,
        compute: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        self.get(&key, &inputs).map_or_else(|| compute().inspect(|value| self.put(key, inputs, value)), Ok)
    }

    pub fn get(&self, key: impl Hash, inputs: impl Hash) -> Option<V> {
        let inputs = fingerprint(inputs);
        self.find(fingerprint(key), |known| known == inputs)
    }

    /// The last value of `key`, whatever its inputs were: a start for computing the next one.
    pub fn last(&self, key: impl Hash) -> Option<V> {
        self.find(fingerprint(key), |_| true)
    }

    pub fn put(&self, key: impl Hash, inputs: impl Hash, value: &V) {
        // A path that is not UTF-8 cannot be encoded, so a value with one is computed each time.
        let Ok(bytes) = postcard::to_stdvec(value) else { return };
        debug_assert!(matches!(postcard::take_from_bytes::<V>(&bytes), Ok((_, []))), "a summary must read back");
        self.added().insert(fingerprint(key), (fingerprint(inputs), bytes));
    }

    fn find(&self, key: u64, is_wanted: impl Fn(u64) -> bool) -> Option<V> {
        let added = self.added().get(&key).filter(|(inputs, _)| is_wanted(*inputs)).cloned();
        if let Some((_, bytes)) = added {
            return postcard::from_bytes(&bytes).ok();
        }
        let row = self.stored.row(key).filter(|row| is_wanted(row.inputs))?;
        let bytes = &self.stored.bytes[row.value.clone()];
        if row.day + RENEW_DAYS < self.today {
            self.added().entry(key).or_insert_with(|| (row.inputs, bytes.to_vec()));
        }
        postcard::from_bytes(bytes).ok()
    }

    fn added(&self) -> MutexGuard<'_, BTreeMap<u64, (u64, Vec<u8>)>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<V> Summaries<V> {
    /// Dropping the table saves it too, but only logs a failure. Call this if a later step relies on the new rows.
    pub fn save(&mut self) -> Result<()> {
        let added = std::mem::take(self.added.get_mut().unwrap_or_else(PoisonError::into_inner));
        if added.is_empty() {
            return Ok(());
        }
        // Another process may have added rows since this one read the table, or `forget` may have deleted it.
        if self.stored.revision != Some(Revision::of_file(&self.file)) {
            self.stored = Stored::read(&self.file, self.build).unwrap_or_default();
        }
        let is_kept = |row: &&Row| row.day + KEEP_DAYS >= self.today && !added.contains_key(&row.key);
        let kept = self.stored.rows.iter().filter(is_kept);
        let kept = kept.map(|row| ([row.key, row.inputs, row.day], &self.stored.bytes[row.value.clone()]));
        let new = added.iter().map(|(key, (inputs, value))| ([*key, *inputs, self.today], &value[..]));
        let bytes = Stored::encode(self.build, kept.chain(new).collect());
        files::write_private(&self.file, &bytes, Durability::Disposable)
    }
}

impl<V> Drop for Summaries<V> {
    fn drop(&mut self) {
        self.save().or_log("save a table of the cache");
    }
}

/// A table's file: the build, the rows in the order of their keys, and a checksum.
#[derive(Default)]
struct Stored {
    revision: Option<Revision>,
    bytes: Vec<u8>,
    rows: Vec<Row>,
}

/// On disk it is its three numbers, the length of its value, and the value.
struct Row {
    key: u64,
    inputs: u64,
    /// When it was last renewed, in days since 1970.
    day: u64,
    value: Range<usize>,
}

impl Stored {
    fn read(file: &Path, build: Revision) -> Option<Self> {
        let revision = Some(Revision::of_file(file));
        let bytes = files::read(file, files::MAX_FILE).ok()?;
        let body = checked_body(&bytes).filter(|body| body.starts_with(&build.0.to_le_bytes()))?;
        let (mut rows, mut rest) = (Vec::new(), &body[size_of::<u64>()..]);
        while let Some((head, tail)) = rest.split_first_chunk::<32>() {
            let [key, inputs, day, length] = std::array::from_fn(|at| u64::from_le_bytes(head.as_chunks().0[at]));
            rest = tail.get(usize::try_from(length).ok()?..)?;
            rows.push(Row { key, inputs, day, value: body.len() - tail.len()..body.len() - rest.len() });
        }
        Some(Self { revision, bytes, rows })
    }

    fn encode(build: Revision, mut rows: Vec<([u64; 3], &[u8])>) -> Vec<u8> {
        rows.order_by_key(|([key, ..], _)| *key);
        let mut bytes = Vec::with_capacity(rows.iter().map(|(_, value)| value.len() + 32).sum::<usize>() + 12);
        bytes.extend(build.0.to_le_bytes());
        for ([key, inputs, day], value) in rows {
            bytes.extend([key, inputs, day, value.len() as u64].map(u64::to_le_bytes).as_flattened());
            bytes.extend(value);
        }
        with_checksum(bytes)
    }

    fn row(&self, key: u64) -> Option<&Row> {
        self.rows.binary_search_by_key(&key, |row| row.key).ok().map(|at| &self.rows[at])
    }
}

pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The bytes without their checksum, or `None` if they are damaged.
pub fn checked_body(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then_some(body)
}

fn folder(paths: &Paths) -> PathBuf {
    paths.cache.join("summaries")
}

fn file_of(paths: &Paths, name: &str, place: &Path) -> PathBuf {
    folder(paths).join(format!("{name}-{:016x}", fingerprint(place)))
}

/// Deletes every table, since any may quote a note.
pub fn clear(paths: &Paths) -> Result<()> {
    files::optional(fs::remove_dir_all(folder(paths))).during("delete", &folder(paths)).map(drop)
}

/// Deletes the tables that are no longer used, such as those of a repository that is gone.
pub(super) fn sweep(paths: &Paths) {
    files::sweep(&folder(paths), KEEP_DAYS);
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn throwaway() -> (tempfile::TempDir, Paths) {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path(), home.path());
        (home, paths)
    }

    fn table(paths: &Paths) -> Summaries<String> {
        Summaries::open(paths, "test")
    }

    #[test]
    fn a_value_is_kept_privately_for_its_own_inputs_and_build() {
        let (_home, paths) = throwaway();
        table(&paths).put("note", 1, &"first".into());
        assert_eq!(table(&paths).get_or("note", 1, || "computed again".into()), "first");
        assert_eq!(table(&paths).get("note", 2), None, "other inputs");
        assert_eq!(table(&paths).last("note").as_deref(), Some("first"));
        let file = table(&paths).file.clone();
        assert_eq!(Summaries::<String>::in_file(file.clone(), Revision(7)).last("note"), None, "another build");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    #[test]
    fn a_table_with_any_byte_changed_or_cut_is_empty() {
        let (_home, paths) = throwaway();
        table(&paths).put("note", 1, &"first".into());
        let file = table(&paths).file.clone();
        let whole = fs::read(&file).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for (damage, bytes) in [("changed", &changed[..]), ("cut", &whole[..at])] {
                fs::write(&file, bytes).unwrap();
                assert_eq!(table(&paths).last("note"), None, "{damage} at byte {at}");
            }
        }
    }

    #[test]
    fn a_writer_keeps_the_rows_of_another_and_brings_back_none_that_were_cleared() {
        let (_home, paths) = throwaway();
        let slow = table(&paths);
        slow.put("slow", 1, &"a".into());
        table(&paths).put("quick", 1, &"b".into());
        drop(slow);
        let before_clearing = table(&paths);
        assert_eq!(["slow", "quick"].map(|key| before_clearing.last(key)), [Some("a".into()), Some("b".into())]);
        clear(&paths).unwrap();
        before_clearing.put("later", 1, &"c".into());
        drop(before_clearing);
        assert_eq!(["slow", "later"].map(|key| table(&paths).last(key)), [None, Some("c".into())]);
    }

    #[test]
    fn saving_fails_if_the_cache_cannot_be_written() {
        let (_home, paths) = throwaway();
        files::write_private(&folder(&paths), b"no folder", Durability::Lazy).unwrap();
        let mut table = table(&paths);
        table.put("note", 1, &"first".into());
        assert!(table.save().is_err());
    }

    #[test]
    fn a_row_expires_unless_it_is_used() {
        let (_home, paths) = throwaway();
        for key in ["used", "unused"] {
            table(&paths).put(key, 1, &key.into());
        }
        let mut later = table(&paths);
        later.today += KEEP_DAYS + 1;
        later.get("used", 1);
        drop(later);
        assert_eq!(["used", "unused"].map(|key| table(&paths).last(key)), [Some("used".into()), None]);
    }

    #[test]
    fn a_file_written_in_this_tick_matches_no_revision() {
        let (home, _) = throwaway();
        let metadata = home.path().metadata().unwrap();
        let revision = |after| Revision::of_stamp(Stamp::of(&metadata), metadata.modified().unwrap() + after);
        let [at_once, later] = [1, 5_000].map(std::time::Duration::from_millis);
        assert_ne!(revision(at_once), revision(at_once));
        assert_eq!(revision(later), revision(later));
    }
}
