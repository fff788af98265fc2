//! Files that we put in other programs' folders. One is replaced or removed only while it holds what we wrote.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;

use crate::sys::{
    error::{IoContext, Result},
    files,
    files::Durability,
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
    let (record, mut placed) = (WRITTEN.named(paths, set), Placed::default());
    let mut written = record.load()?.unwrap_or_default();
    let mut all: BTreeMap<_, _> = written.keys().map(|file| (file.clone(), None)).collect();
    all.extend(wanted.into_iter().map(|(file, text)| (file, Some(text))));
    for (file, text) in all {
        let (now, next) = (
            files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)?.map(Hash::of),
            text.as_ref().map(Hash::of),
        );
        if file.is_symlink() || now.is_some() && now != next && written.get(&file) != now.as_ref() {
            placed.kept.push(file);
        } else if now != next {
            match text.zip(next) {
                Some((text, hash)) => files::write_private(&file, &text, Durability::Synced)
                    .map(|()| written.insert(file.clone(), hash))?,
                None => std::fs::remove_file(&file).during("delete", &file).map(|()| written.remove(&file))?,
            };
            record.save(&written)?;
            placed.changed.push(file);
        }
    }
    Ok(placed)
}
