//! What the model made of each pair of sentences. The cache holds hashes and scores, and no text.

use std::{collections::BTreeMap, path::PathBuf};

use super::{Model, REVISION};
use crate::{
    search::Progress,
    sys::{error::Result, files, hash::Hash, paths::Paths},
};

/// From this score on, two sentences count as contradicting each other.
const THRESHOLD: f32 = 0.5;
/// Past this many, the cache starts again.
const MAX_CACHED: usize = 100_000;

pub struct Verdicts {
    file: PathBuf,
    scores: BTreeMap<String, f32>,
}

fn key(before: &str, after: &str) -> String {
    Hash::of_parts(&[REVISION, before, after]).short(24)
}

impl Verdicts {
    pub fn load(paths: &Paths) -> Self {
        let file = paths.cache.join("meaning.json");
        let stored = files::read_cache(&file);
        Self { file, scores: stored.filter(|scores: &BTreeMap<_, _>| scores.len() <= MAX_CACHED).unwrap_or_default() }
    }

    /// `None` if the model has not read them yet.
    pub fn contradicts(&self, before: &str, after: &str) -> Option<bool> {
        self.scores.get(&key(before, after)).map(|score| *score >= THRESHOLD)
    }

    /// Runs the model on the pairs that it has not read yet.
    pub fn judge(&mut self, paths: &Paths, pairs: &[(&str, &str)], progress: Progress) -> Result<()> {
        let unread: Vec<_> = pairs.iter().filter(|(before, after)| self.contradicts(before, after).is_none()).collect();
        if unread.is_empty() {
            return Ok(());
        }
        let model = Model::load(paths)?;
        for (done, (before, after)) in unread.iter().enumerate() {
            progress(done, unread.len());
            self.scores.insert(key(before, after), model.contradiction(before, after)?);
        }
        Ok(())
    }

    pub fn save(&self) -> Result<()> {
        files::write_cache(&self.file, &self.scores)
    }
}
