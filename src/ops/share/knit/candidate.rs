//! One row of what a person chooses from when they share.

use serde::Serialize;

use crate::text::note::NoteId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Goes,
    /// The person left it out.
    Unticked,
    /// It goes only if it is ticked: a teammate's fact that was edited, or one with a caution.
    Offered,
    Stripped,
}

/// A fact that could be shared, or a whole note that may not.
#[derive(Debug, Clone, Serialize)]
pub struct Candidate {
    pub id: String,
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub verdict: Verdict,
    /// Why it does not go.
    pub reason: Option<String>,
    /// What the person may want to look at before it goes.
    pub caution: Option<String>,
    /// The last share of the project did not have it.
    pub is_new: bool,
    /// With secrets masked. It is for the screen: a report never quotes what was stripped.
    #[serde(skip)]
    pub text: String,
    /// Of its note, within the project.
    #[serde(skip)]
    pub path: String,
    #[serde(skip)]
    pub(super) marks: Vec<String>,
}
