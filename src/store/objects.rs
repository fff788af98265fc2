//! Old versions of files, stored under the hash of their content.

use std::{
    collections::HashSet,
    fs::{self, File},
    path::PathBuf,
    time::{SystemTime, UNIX_EPOCH},
};

use super::{Revision, Summaries, corpus::Stamp, past::Patience};
use crate::sys::{
    error::{Code, Error, IoContext, Result},
    files,
    files::Durability,
    hash::Hash,
    parallel::InParallel,
    paths::Paths,
    state::Kind,
};

#[derive(Debug, Clone)]
pub struct Objects {
    state: PathBuf,
    dir: PathBuf,
}

impl Objects {
    pub(super) fn new(paths: &Paths) -> Self {
        Self { state: paths.state.clone(), dir: Kind::Object.folder(paths) }
    }

    /// Its path within the state folder.
    pub(super) fn name(hash: Hash) -> String {
        let hex = hash.to_string();
        Kind::Object.name(&format!("{}/{}", &hex[..2], &hex[2..]))
    }

    pub(super) fn file(&self, hash: Hash) -> PathBuf {
        self.state.join(Self::name(hash))
    }

    /// Stores the bytes. When synced, they have also been read back.
    pub(super) fn put(&self, bytes: &[u8], durability: Durability) -> Result<Hash> {
        let hash = Hash::of(bytes);
        let path = self.file(hash);
        if self.get(hash).is_ok() {
            // A recent time keeps pruning away until the record that names the object is written.
            let file = File::options().append(true).open(&path).during("open", &path)?;
            file.set_modified(SystemTime::now()).during("write", &path)?;
            if durability == Durability::Synced {
                file.sync_all().during("write", &path)?;
            }
        } else {
            files::write_private(&path, bytes, durability)?;
            if durability == Durability::Synced {
                self.get(hash)?;
            }
        }
        Ok(hash)
    }

    pub fn get(&self, hash: Hash) -> Result<Vec<u8>> {
        let damaged = || {
            let message = format!("the stored version {} is missing or damaged", hash.short(8));
            Error::new(Code::Damaged, message, "Look for it in the trunk's git history, or in a backup.")
        };
        let bytes = files::read(&self.file(hash), u64::from(u32::MAX)).map_err(|cause| damaged().with_source(cause))?;
        if Hash::of(&bytes) == hash { Ok(bytes) } else { Err(damaged()) }
    }

    pub(super) fn remove(&self, hash: Hash) -> Result<()> {
        files::remove(&self.file(hash))
    }

    /// Deletes all the others.
    pub(super) fn retain(&self, needed: &HashSet<Hash>) -> Result<()> {
        self.all().filter(|hash| !needed.contains(hash)).try_for_each(|hash| self.remove(hash))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Hash> {
        files::names_in(&self.dir).into_iter().flat_map(|folder| self.in_folder(folder))
    }

    fn in_folder(&self, folder: String) -> impl Iterator<Item = Hash> + use<> {
        let names = files::names_in(&self.dir.join(&folder));
        names.into_iter().filter_map(move |rest| (folder.clone() + &rest).try_into().ok())
    }

    /// Those that do not match their hash. A folder that was whole is read again once a week, since a failing disk
    /// changes no stamp, and when a file in it changes. With little patience, a file that was changed in place is found
    /// only the next day, since looking at each costs as much as looking at every note.
    pub(super) fn damaged(&self, whole: &Summaries<()>, patience: Patience) -> Vec<Hash> {
        let now = SystemTime::now();
        let day = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / 86_400;
        let damaged_in = |folder: String| {
            let dir = self.dir.join(&folder);
            let of_today = (Revision::of_file(&dir), day);
            if patience == Patience::Quick && whole.get(&dir, Some(of_today)).is_some() {
                return Vec::new();
            }
            let entries = fs::read_dir(&dir).into_iter().flatten().flatten();
            let stamps = entries.filter_map(|entry| Some(Stamp::of(&entry.metadata().ok()?)));
            let revisions: Vec<_> = stamps.map(|stamp| Revision::of_stamp(stamp, now)).collect();
            let verify = || {
                let is_damaged = |hash: &Hash| self.get(*hash).is_err() && self.file(*hash).exists();
                let damaged: Vec<_> = self.in_folder(folder.clone()).filter(is_damaged).collect();
                if damaged.is_empty() { Ok(()) } else { Err(damaged) }
            };
            let damaged = whole.try_get_or(&folder, (revisions, day / 7), verify).err().unwrap_or_default();
            whole.get_or(&dir, damaged.is_empty().then_some(of_today), || ());
            damaged
        };
        files::names_in(&self.dir).into_iter().par_flat_map(damaged_in)
    }
}
