//! The repairs that a finding can offer.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Action {
    Edit(Vec<Edit>),
    /// Edits that make unreadable frontmatter readable.
    Mend(Vec<Edit>),
    /// Saves the text as plain UTF-8.
    Recode,
    /// Replaces a link's target, if that still stands at the edit's place.
    Relink {
        old: String,
        edit: Edit,
    },
    /// Adds a line for this note to an index.
    AddToIndex(NoteId),
    /// Takes a secret out of the file's name.
    Rename,
    /// Moves detail out of an overfull index.
    ShortenIndex,
}

impl Action {
    pub fn relink(link: &Link, target: String) -> Self {
        Self::Relink { old: link.target.clone(), edit: Edit::new(link.span.clone(), target) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repair {
    pub about: String,
    /// It rests on a likely reading, so it is made only when its finding or its check is named.
    pub is_suggestion: bool,
    pub(super) target: Target,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Target {
    Note(NoteRepair),
    /// Makes one file the source of the instructions of the checkout at this folder, or of those for every project.
    OneSource(Option<PathBuf>),
    /// The checks that offer these are never cached.
    #[serde(skip)]
    State(StateRepair),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct NoteRepair {
    pub file: NoteId,
    pub action: Action,
}

impl Repair {
    fn of(about: String, target: Target) -> Self {
        Self { about, is_suggestion: false, target }
    }

    pub(super) fn new(file: &NoteId, about: impl Into<String>, action: Action) -> Self {
        Self::of(about.into(), Target::Note(NoteRepair { file: file.clone(), action }))
    }

    pub(super) fn one_source(source: &str, top: Option<&Path>) -> Self {
        Self::of(format!("make {source} the source for every agent"), Target::OneSource(top.map(Path::to_owned)))
    }

    pub(super) fn of_state(about: &str, repair: StateRepair) -> Self {
        Self::of(about.into(), Target::State(repair))
    }

    /// Otherwise it is only a suggestion.
    pub(super) fn sure_if(self, is_sure: bool) -> Self {
        Self { is_suggestion: !is_sure, ..self }
    }

    /// What a person is told that it is.
    pub fn noun(&self) -> &'static str {
        if self.is_suggestion { "suggestion" } else { "repair" }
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
