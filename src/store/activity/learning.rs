//! What the person decided about the suggestions of `learn`.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    sys::state::{Kind, Stored},
    text::note::NoteId,
};

pub const DECISIONS: Stored<Decision> = Stored::new(Kind::TypedDecision);
/// The hash of each clause of the last list, with the id of its suggestion.
pub const IDS: Stored<Vec<(u64, String)>> = Stored::new(Kind::TypedIds);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub at: Timestamp,
    /// The hashes of the typed clauses that it was about.
    pub clauses: BTreeSet<u64>,
    /// `None` for a dismissal.
    pub saved: Option<Saved>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saved {
    pub text: String,
    pub notes: Vec<NoteId>,
}
