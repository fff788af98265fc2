//! A question about one fact: whether to add it, or which of two versions to keep. It can wait, and it is anchored
//! by text and not by position, so it survives edits to its note.

use serde::{Deserialize, Serialize};

use crate::{
    sys::{hash::Hash, ids::QuestionId},
    text::note::{NoteId, facts::PlacedFact},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Mine,
    Theirs,
    Both,
    Edited(String),
}

impl Choice {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Mine => "mine",
            Self::Theirs => "theirs",
            Self::Both => "both",
            Self::Edited(_) => "edited",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// A new fact. "Theirs" adds it, and "mine" declines it.
    Add,
    Conflict,
    /// Both versions stand in the note already.
    Duplicate,
    /// The other side deleted a fact that I changed. "Theirs" deletes it.
    Deletion,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub kind: QuestionKind,
    pub note: NoteId,
    pub base: Option<PlacedFact>,
    pub mine: Option<PlacedFact>,
    pub theirs: PlacedFact,
    /// What the note opens with, if it has to be created.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub preface: String,
    /// `None` is "later".
    pub answer: Option<Choice>,
}

/// A question as commands report it, with each text as written.
#[derive(Debug, Clone, Serialize)]
pub struct QuestionReport {
    pub id: QuestionId,
    #[serde(flatten)]
    pub note: NoteId,
    pub headings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub base: Option<String>,
    pub mine: Option<String>,
    pub theirs: Option<String>,
    pub suggested: Option<&'static str>,
    pub answer: Option<&'static str>,
}

impl Question {
    pub fn new(kind: QuestionKind, note: NoteId, mine: Option<PlacedFact>, theirs: PlacedFact) -> Self {
        let id =
            Hash::of_parts(&[&note.to_string(), &theirs.id(), &mine.as_ref().map(PlacedFact::id).unwrap_or_default()])
                .short(8);
        Self {
            id: id.into(),
            kind,
            note,
            base: None,
            mine,
            theirs,
            preface: String::new(),
            answer: (kind == QuestionKind::Add).then_some(Choice::Theirs),
        }
    }

    /// Theirs, when only they changed the fact.
    pub fn suggestion(&self) -> Option<Choice> {
        let is_mine_unchanged = self.base.as_ref()?.key == self.mine.as_ref()?.key;
        is_mine_unchanged.then_some(Choice::Theirs)
    }

    pub fn their_text(&self) -> Option<&str> {
        (self.kind != QuestionKind::Deletion).then_some(&self.theirs.text)
    }

    pub fn report(&self) -> QuestionReport {
        let text = |side: &Option<PlacedFact>| side.as_ref().map(|placed| placed.text.clone());
        QuestionReport {
            id: self.id.clone(),
            note: self.note.clone(),
            headings: self.mine.as_ref().unwrap_or(&self.theirs).titles(),
            text: (self.kind == QuestionKind::Add).then(|| self.theirs.text.clone()),
            base: text(&self.base),
            mine: text(&self.mine),
            theirs: self.their_text().map(str::to_owned),
            suggested: self.suggestion().as_ref().map(Choice::label),
            answer: self.answer.as_ref().map(Choice::label),
        }
    }
}
