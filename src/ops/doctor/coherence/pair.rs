//! A pair as it is reported.

use serde::{Deserialize, Serialize};

use crate::{
    ops::doctor::minor::Minor,
    sys::{hash::Hash, ids::PairId},
    text::note::{NoteId, original_of_conflicted_copy},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PairKind {
    Contradiction,
    /// Two agents' instruction files for one folder differ in this passage.
    Drift,
    Duplicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Note,
    Fact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairSide {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    /// The fact or sentence as written, or the note's description. Empty if this side of a drift lacks the passage.
    pub text: String,
    pub modified: jiff::Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    pub id: PairId,
    pub kind: PairKind,
    pub extent: Extent,
    pub first: PairSide,
    pub second: PairSide,
    /// Why it is listed only by `--all`.
    #[serde(rename = "reason", default, skip_serializing_if = "Option::is_none")]
    pub minor: Option<Minor>,
    /// Names the two texts wherever they stand, so that a dismissal lasts until one of them changes.
    #[serde(skip)]
    pub(super) mark: String,
}

impl Pair {
    pub(super) fn new(kind: PairKind, extent: Extent, [first, second]: [PairSide; 2], mut texts: [u64; 2]) -> Self {
        texts.sort_unstable();
        let mark = format!("{:016x}{:016x}", texts[0], texts[1]);
        let id = Hash::of_parts(&[&first.note.to_string(), &second.note.to_string(), &mark]).short(8);
        Self { id: id.into(), kind, extent, first, second, minor: None, mark }
    }

    /// What keeping one side does.
    pub fn effect(&self) -> &'static str {
        match (self.kind, self.extent) {
            (PairKind::Drift, _) => "The side that you keep is written to both.",
            (_, Extent::Fact) => "Keeping one takes the other out.",
            (_, Extent::Note) => "The one that you keep takes in the other's facts.",
        }
    }

    pub fn title(&self) -> &'static str {
        let says_more = |one: &PairSide, other: &PairSide| 4 * one.text.len() > 5 * other.text.len();
        match (self.kind, self.extent) {
            (PairKind::Contradiction, Extent::Fact) => "These facts disagree",
            (PairKind::Contradiction, Extent::Note) => "One note says that it contradicts the other",
            (PairKind::Drift, _) if self.first.text.is_empty() || self.second.text.is_empty() => {
                "Only one agent is told this"
            }
            (PairKind::Drift, _) => "Two agents are told different things",
            (PairKind::Duplicate, Extent::Fact) if says_more(&self.first, &self.second) => {
                "A repeat, and the first says more"
            }
            (PairKind::Duplicate, Extent::Fact) if says_more(&self.second, &self.first) => {
                "A repeat, and the second says more"
            }
            (PairKind::Duplicate, Extent::Fact) => "These facts say the same",
            (PairKind::Duplicate, Extent::Note) if original_of_conflicted_copy(&self.second.note.path).is_some() => {
                "A file sync left two versions of this note"
            }
            (PairKind::Duplicate, Extent::Note) => "These notes say the same",
        }
    }
}
