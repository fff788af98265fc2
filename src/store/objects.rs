//! Old versions of files, stored under the hash of their content.

use std::{
    fs::{self, File},
    path::PathBuf,
    time::SystemTime,
};

use crate::sys::{
    error::{Code, Error, IoContext, Result},
    files,
    files::Durability,
    hash::Hash,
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

    pub(super) fn remove(&self, hash: Hash) -> Result<bool> {
        let path = self.file(hash);
        Ok(files::optional(fs::remove_file(&path)).during("delete", &path)?.is_some())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Hash> {
        files::names_in(&self.dir).into_iter().flat_map(|head| {
            files::names_in(&self.dir.join(&head))
                .into_iter()
                .filter_map(move |rest| (head.clone() + &rest).try_into().ok())
        })
    }
}
