//! A state file that cannot be read, the copy that is kept of it, and its repair. No damaged byte is ever deleted.

use std::{fs, path::PathBuf};

use serde::de::DeserializeOwned;

use super::{Kind, file::spare_of};
use crate::sys::{
    error::{Code, Error, IoContext, Result},
    files::{self, Durability},
    hash::Hash,
    paths::Paths,
};

/// The copies that doctor still reports, and those that a person has been told of.
const NEW: &str = "damaged";
const SEEN: &str = "damaged/seen";

/// A kind of file whose damage can be looked for.
pub trait Checked: Sync {
    fn kind(&self) -> Kind;
    /// What is wrong with the file that has this key, if anything.
    fn damage(&self, paths: &Paths, key: &str) -> Option<Damage>;
}

#[derive(Debug, Clone)]
pub struct Damage {
    pub kind: Kind,
    /// Its path within the state folder.
    pub name: String,
    pub cause: String,
    /// What it can be restored to.
    pub replacement: Option<Vec<u8>>,
    /// The damaged bytes, if there are any to read.
    found: Option<Hash>,
}

fn read(paths: &Paths, name: &str) -> Option<Vec<u8>> {
    files::read(&paths.state.join(name), u64::from(u32::MAX)).ok()
}

impl Damage {
    pub fn new(paths: &Paths, kind: Kind, name: String, cause: String, replacement: Option<Vec<u8>>) -> Self {
        Self { found: read(paths, &name).map(Hash::of), kind, name, cause, replacement }
    }

    pub(super) fn replacement<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(self.replacement.as_ref()?).ok()
    }

    pub fn error(&self, paths: &Paths) -> Error {
        let file = paths.tilde(&paths.state.join(&self.name));
        let message = format!("{file}, which holds {}, is damaged: {}", self.kind.holds(), self.cause);
        Error::new(Code::Damaged, message, "Repair it with `brain doctor --fix state`. Your notes are not affected.")
    }

    /// The same bytes get the same name, so that any number of readers leave one copy.
    fn copy_name(&self) -> String {
        format!("{}-{}", self.found.unwrap_or(Hash::of("")).short(8), self.name.replace('/', "+"))
    }

    /// Makes it safe to overwrite the file.
    pub fn keep_copy(&self, paths: &Paths) -> Result<()> {
        let file = paths.state.join(&self.name);
        let copy = paths.state.join(NEW).join(self.copy_name());
        match read(paths, &self.name) {
            Some(bytes) if Some(Hash::of(&bytes)) == self.found && !copy.exists() => {
                files::write_private(&copy, &bytes, Durability::Synced)
            }
            // What cannot be read, such as a folder in its place, can still be moved.
            None if self.found.is_none() && file.symlink_metadata().is_ok() => {
                let numbered = (2..).map(|number| copy.with_added_extension(number.to_string()));
                let free = [copy.clone()].into_iter().chain(numbered).find(|place| place.symlink_metadata().is_err());
                files::create_private_dir(&paths.state.join(NEW))
                    .and_then(|()| fs::rename(&file, free.unwrap_or(copy.clone())))
                    .during("move", &file)
            }
            _ => Ok(()),
        }
    }

    /// Keeps the damaged file aside, and puts its replacement or nothing in its place. Says what was done.
    pub fn repair(&self, paths: &Paths) -> Result<String> {
        let file = paths.state.join(&self.name);
        if read(paths, &self.name).map(Hash::of) != self.found {
            let message = format!("{} changed just now", paths.tilde(&file));
            return Err(Error::new(Code::Stale, message, "Run doctor again."));
        }
        self.keep_copy(paths)?;
        match &self.replacement {
            Some(bytes) => files::write_private(&file, bytes, Durability::Synced)?,
            None => files::remove(&spare_of(&file)).and_then(|()| files::remove(&file))?,
        }
        let done = if self.replacement.is_some() { "Restored" } else { "Set aside" };
        let mut sentence = format!("{done} {}.", paths.tilde(&file));
        for copy in KeptCopy::unseen(paths).iter().filter(|copy| copy.original == self.name) {
            sentence += &format!(" The damaged file is {}.", paths.tilde(&copy.mark_as_seen(paths)?));
        }
        Ok(sentence)
    }
}

/// A copy of a damaged file.
#[derive(Debug, Clone)]
pub struct KeptCopy {
    pub file: PathBuf,
    /// The path within the state folder that it had.
    pub original: String,
}

impl KeptCopy {
    fn in_folder(paths: &Paths, folder: &str) -> Vec<Self> {
        let folder = paths.state.join(folder);
        let copy =
            |name: String| Some(Self { original: name.split_once('-')?.1.replace('+', "/"), file: folder.join(name) });
        files::names_in(&folder).into_iter().filter_map(copy).collect()
    }

    /// Those that nobody has been told of yet.
    pub fn unseen(paths: &Paths) -> Vec<Self> {
        Self::in_folder(paths, NEW)
    }

    pub fn all(paths: &Paths) -> Vec<Self> {
        [Self::unseen(paths), Self::in_folder(paths, SEEN)].concat()
    }

    pub fn kind(&self) -> Option<Kind> {
        Kind::of(&self.original).map(|(kind, _)| kind)
    }

    /// Moves it to where doctor no longer reports it, and returns that place.
    pub fn mark_as_seen(&self, paths: &Paths) -> Result<PathBuf> {
        let folder = paths.state.join(SEEN);
        let place = folder.join(self.file.file_name().unwrap_or_default());
        files::create_private_dir(&folder).and_then(|()| fs::rename(&self.file, &place)).during("move", &self.file)?;
        Ok(place)
    }
}
