//! The repairs that a finding can offer.

use serde::Serialize;

use crate::{
    ops::inbox::Ledger,
    store::Store,
    sys::{
        error::Result,
        state::{Damage, KeptCopy, Kind, Stored},
    },
    text::note::{Edit, Link, NoteId},
};

/// Where rejected repairs are recorded.
pub const DECLINED: Stored<Ledger> = Stored::new(Kind::DoctorDeclined);

#[derive(Debug, Clone)]
pub enum Action {
    Edit(Vec<Edit>),
    /// Edits that make unreadable frontmatter readable.
    Mend(Vec<Edit>),
    /// Saves the text as plain UTF-8.
    Recode,
    Relink(Link, String),
    /// Adds a line for this note to an index.
    Point(NoteId),
    /// Takes a secret out of the file's name.
    Rename,
    /// Moves detail out of an overfull index.
    Relieve,
}

/// In JSON, only what it does.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Repair {
    pub about: String,
    #[serde(skip)]
    target: RepairTarget,
}

#[derive(Debug, Clone)]
enum RepairTarget {
    Note(NoteRepair),
    State(StateRepair),
}

#[derive(Debug, Clone)]
pub(super) struct NoteRepair {
    pub file: NoteId,
    pub action: Action,
}

impl Repair {
    pub(super) fn new(file: &NoteId, about: impl Into<String>, action: Action) -> Self {
        Self { about: about.into(), target: RepairTarget::Note(NoteRepair { file: file.clone(), action }) }
    }

    pub(super) fn of_state(about: &str, repair: StateRepair) -> Self {
        Self { about: about.into(), target: RepairTarget::State(repair) }
    }

    pub(super) fn as_note_repair(&self) -> Option<&NoteRepair> {
        match &self.target {
            RepairTarget::Note(repair) => Some(repair),
            RepairTarget::State(_) => None,
        }
    }

    pub(super) fn as_state_repair(&self) -> Option<&StateRepair> {
        match &self.target {
            RepairTarget::State(repair) => Some(repair),
            RepairTarget::Note(_) => None,
        }
    }
}

impl NoteRepair {
    /// Whether it makes an unreadable file readable.
    pub(super) fn is_mend(&self) -> bool {
        matches!(self.action, Action::Mend(_) | Action::Recode)
    }
}

/// A repair of the state. It changes no note and deletes nothing, so it is made at once and not proposed.
#[derive(Debug, Clone)]
pub enum StateRepair {
    Replace(Damage),
    Acknowledge(KeptCopy),
}

impl StateRepair {
    /// Whether it gives up a safeguard, and so is made only when its finding is named.
    pub fn is_last_resort(&self) -> bool {
        matches!(self, Self::Replace(damage) if damage.kind == Kind::KnitLedger && damage.replacement.is_none())
    }

    pub fn apply(&self, store: &Store) -> Result<String> {
        let _lock = store.lock()?;
        match self {
            Self::Replace(damage) => damage.repair(&store.paths),
            Self::Acknowledge(copy) => {
                Ok(format!("The damaged file is now {}.", store.paths.tilde(&copy.mark_as_seen(&store.paths)?)))
            }
        }
    }
}
