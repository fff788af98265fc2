//! A private record of what was settled, so that it is not asked again. It changes with the notes, and is undone with them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Store;
use crate::{
    sys::{
        error::{Code, Error, Result},
        state::{Kind, Stored},
    },
    text::{document::PlacedFact, note::NoteId},
};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The ids of hunks and moves that were rejected, and of pairs that were both kept.
    pub declined: BTreeSet<String>,
    /// Another person's facts, by [`PlacedFact::id`].
    pub facts: BTreeMap<String, SettledFact>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SettledFact {
    pub note: NoteId,
    pub fact: PlacedFact,
    /// Whether it entered the notes as they wrote it.
    pub taken: bool,
    /// What entered instead, if it was edited first.
    pub edited: Option<String>,
    /// The id of their earlier version of it.
    pub replaces: Option<String>,
    pub sequence: u64,
}

impl Ledger {
    /// `record` is its path in the state folder.
    pub fn load(store: &Store, record: &str) -> Result<Self> {
        let (kind, key) = Kind::of(record).ok_or_else(|| {
            Error::new(Code::TooNew, format!("this version has no ledger `{record}`"), "Install a newer brain.")
        })?;
        Ok(Stored::new(kind).named(&store.paths, key).load()?.unwrap_or_default())
    }
}
