//! Which conversation made which version of a note, as hooks saw it. It holds hashes, and no text.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::conversation::key;
use crate::{
    sys::{
        error::Result,
        files,
        hash::Hash,
        paths::Paths,
        state::{Kind, StateLog},
    },
    text::note::NoteId,
};

const LOG: StateLog<HookedEdit> = StateLog::new(Kind::HookedEdits);

#[derive(Debug, Serialize, Deserialize)]
pub struct HookedEdit {
    pub agent: String,
    pub conversation: String,
    pub transcript: PathBuf,
    pub folder: PathBuf,
    pub at: Timestamp,
    pub note: NoteId,
    /// `None` is a file that is not there.
    pub before: Option<Hash>,
    pub after: Option<Hash>,
    /// `before` is only the version that was last seen, and the call does not show that nobody edited it since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
}

impl HookedEdit {
    pub fn record(self, paths: &Paths) -> Result<()> {
        LOG.append(paths, &key(&self.conversation), &[self])
    }

    pub fn all(paths: &Paths) -> Vec<Self> {
        LOG.kind.keys(paths).iter().flat_map(|key| LOG.read(paths, key)).collect()
    }

    pub fn sweep(paths: &Paths, days: u32) {
        files::sweep(&LOG.kind.folder(paths), days.into());
    }
}
