//! The stored vectors of one root: checksummed cache files, of which a later one overrides an earlier.

use std::{fs, path::PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    search::cache,
    store::{
        Root, Store,
        corpus::Stamp,
        summaries::{checked_body, with_checksum},
    },
    sys::{
        error::{Code, Error, Result},
        files,
        files::Durability,
        log::OrLog,
    },
};

/// Changes whenever the same note would be embedded differently.
const FORMAT: u32 = 1;
const NOTES_PER_FILE: usize = 2_000;

/// A direction, at a byte for each dimension.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Vector {
    /// The hash of its text.
    pub key: u64,
    length: f32,
    values: Vec<i8>,
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum()
}

impl Vector {
    pub fn of(key: u64, values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let values: Vec<_> = values.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        Self { key, length: (dot(&values, &values) as f32).sqrt().max(1.0), values }
    }

    pub fn cosine(&self, other: &Self) -> f64 {
        f64::from(dot(&self.values, &other.values)) / f64::from(self.length * other.length)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Embedded {
    pub path: String,
    pub stamp: Stamp,
    pub passages: Vec<Vector>,
    /// Their mean, in which the earlier count for more.
    pub whole: Vector,
}

impl Embedded {
    pub fn new(path: String, stamp: Stamp, passages: Vec<Vector>) -> Self {
        let mut sum = vec![0.0; passages.first().map_or(0, |first| first.values.len())];
        for (at, passage) in passages.iter().enumerate() {
            let weight = 1.0 / (passage.length * (at as f32 + 1.0).sqrt());
            for (sum, value) in sum.iter_mut().zip(&passage.values) {
                *sum += weight * f32::from(*value);
            }
        }
        Self { path, stamp, passages, whole: Vector::of(0, &sum) }
    }
}

pub struct VectorStore {
    dir: PathBuf,
    pub notes: HashMap<String, Embedded>,
    /// The files that were there at first.
    files: Vec<String>,
}

impl VectorStore {
    /// A damaged file is passed over, and its notes are embedded again.
    pub fn load(store: &Store, root: &Root, model: &str) -> Self {
        let dir = cache::vectors_folder(store, root).join(format!("{FORMAT}-{model}"));
        let read = |name: &String| {
            postcard::from_bytes::<Vec<Embedded>>(checked_body(&files::read(&dir.join(name), u32::MAX.into()).ok()?)?)
                .ok()
        };
        let files = files::names_in(&dir);
        let notes = files.iter().filter_map(read).flatten().map(|note| (note.path.clone(), note)).collect();
        Self { dir, notes, files }
    }

    pub fn add(&self, notes: &[&Embedded]) -> Result<()> {
        if notes.is_empty() {
            return Ok(());
        }
        let last = files::names_in(&self.dir).iter().filter_map(|name| name.parse::<u64>().ok()).max().unwrap_or(0);
        let bytes = postcard::to_stdvec(notes).map_err(|cause| {
            Error::new(Code::Io, format!("cannot store vectors: {cause}"), "Try again.").with_source(cause)
        })?;
        let file = self.dir.join(format!("{:012}", last.saturating_add(1)));
        files::write_private(&file, &with_checksum(bytes), Durability::Lazy)
    }

    /// Rewrites the files without other models' vectors, old versions, and the notes that are gone, if there can be any.
    pub fn compact(&mut self, is_live: impl Fn(&str) -> bool) -> Result<()> {
        for name in self.dir.parent().map(files::names_in).unwrap_or_default() {
            if !self.dir.ends_with(&name) {
                fs::remove_dir_all(self.dir.with_file_name(name)).or_log("remove another model's vectors");
            }
        }
        let (before, old) = (self.notes.len(), files::names_in(&self.dir));
        self.notes.retain(|path, _| is_live(path));
        if before == self.notes.len() && old == self.files && old.len() <= before.div_ceil(NOTES_PER_FILE) {
            return Ok(());
        }
        for notes in self.notes.values().collect::<Vec<_>>().chunks(NOTES_PER_FILE) {
            self.add(notes)?;
        }
        for name in old {
            fs::remove_file(self.dir.join(name)).or_log("remove old vectors");
        }
        Ok(())
    }
}
