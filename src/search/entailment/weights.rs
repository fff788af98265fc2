//! Reads tensors from a safetensors file one at a time, since two thirds of it are word vectors of which few are needed.

use std::{collections::HashMap, fs::File, io, os::unix::fs::FileExt, path::Path};

use serde::Deserialize;

const MAX_HEADER: u64 = 1 << 20;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    data_offsets: (u64, u64),
}

pub struct Weights {
    file: File,
    data_start: u64,
    entries: HashMap<String, Entry>,
}

impl Weights {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, _) = crate::sys::files::open(path)?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0)?;
        let mut header = vec![0; u64::from_le_bytes(length).min(MAX_HEADER) as usize];
        file.read_exact_at(&mut header, 8)?;
        Ok(Self { entries: serde_json::from_slice(&header)?, data_start: 8 + header.len() as u64, file })
    }

    /// `length` numbers of a tensor, after the first `skipped`.
    pub fn read(&self, name: &str, skipped: usize, length: usize) -> io::Result<Vec<f32>> {
        let fits = |entry: &&Entry| entry.data_offsets.0 + 4 * (skipped + length) as u64 <= entry.data_offsets.1;
        let entry = self.entries.get(name).filter(fits).ok_or_else(|| io::Error::other(format!("it lacks {name}")))?;
        let mut bytes = vec![0; 4 * length];
        self.file.read_exact_at(&mut bytes, self.data_start + entry.data_offsets.0 + 4 * skipped as u64)?;
        Ok(bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect())
    }
}
