//! What the model made of each pair of sentences. The cache holds hashes and scores, and no text.

use super::{Model, REVISION};
use crate::{
    search::Progress,
    store::Summaries,
    sys::{error::Result, paths::Paths},
};

/// From this score on, two sentences count as contradicting each other.
const THRESHOLD: f32 = 0.5;

/// New verdicts are saved when it is dropped.
pub struct Verdicts(Summaries<f32>);

impl Verdicts {
    pub fn load(paths: &Paths) -> Self {
        Self(Summaries::lasting(paths, "meaning", &paths.home))
    }

    /// `None` if the model has not read them yet.
    pub fn contradicts(&self, before: &str, after: &str) -> Option<bool> {
        self.0.get((before, after), REVISION).map(|score| score >= THRESHOLD)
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
            self.0.put((before, after), REVISION, &model.contradiction(before, after)?);
        }
        Ok(())
    }
}
