//! Files that we put in other programs' folders. One is replaced or removed only while it holds what we wrote.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;

use crate::sys::{
    error::{IoContext, Result},
    files::{self, Durability},
    hash::Hash,
    paths::Paths,
    state::{Kind, Stored},
};

/// What we wrote to each file of a set.
pub const WRITTEN: Stored<BTreeMap<PathBuf, Hash>> = Stored::new(Kind::PlacedFiles);

#[derive(Debug, Default, Serialize)]
pub struct Placed {
    pub changed: Vec<PathBuf>,
    /// Files of the same name that are, or have become, the person's own.
    pub kept: Vec<PathBuf>,
}

/// Makes a named set of files be just these. With none, it removes the set.
pub fn place(paths: &Paths, set: &str, wanted: Vec<(PathBuf, Vec<u8>)>) -> Result<Placed> {
    let record = WRITTEN.named(paths, set);
    let mut written = record.load()?.unwrap_or_default();
    // A file that we wrote and no longer want has no text.
    let mut texts: BTreeMap<_, _> = written.keys().map(|file| (file.clone(), None)).collect();
    texts.extend(wanted.into_iter().map(|(file, text)| (file, Some(text))));
    let mut placed = Placed::default();
    for (file, text) in texts {
        let present = files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)?.map(Hash::of);
        let is_as_wanted = present == text.as_ref().map(Hash::of);
        let is_foreign = present.is_some() && written.get(&file) != present.as_ref();
        if file.is_symlink() || is_foreign && !is_as_wanted {
            placed.kept.push(file);
            continue;
        }
        match text {
            _ if is_as_wanted => continue,
            Some(text) => {
                files::write_private(&file, &text, Durability::Synced)?;
                written.insert(file.clone(), Hash::of(&text));
            }
            None => {
                std::fs::remove_file(&file).during("delete", &file)?;
                written.remove(&file);
            }
        }
        record.save(&written)?;
        placed.changed.push(file);
    }
    Ok(placed)
}
