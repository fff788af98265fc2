//! A question about one fact: whether to add it, or which of two versions to keep. It can wait, and it is anchored
//! by text and not by position, so it survives edits to its note.

use serde::{Deserialize, Serialize};

use crate::{
    sys::{hash::Hash, ids::QuestionId},
    text::{
        document::PlacedFact,
        note::{NoteId, items},
    },
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Choice {
    Mine,
    Theirs,
    Both,
    Edited(String),
}

impl Choice {
    pub fn label(&self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// A new fact. "Theirs" adds it, and "mine" declines it. With a fact of mine, it is [`Addition`] to that.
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
    /// On one of the questions about a note that has to be created: the note as the other side wrote it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub whole: String,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adds: Option<Addition>,
    pub base: Option<String>,
    pub mine: Option<String>,
    pub theirs: Option<String>,
    pub suggested: Option<&'static str>,
    pub answer: Option<&'static str>,
    /// Its sides are two of my own facts, which a person knows as the first and the second.
    #[serde(skip)]
    pub is_repeat: bool,
}

/// What a question of the kind [`QuestionKind::Add`] brings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    Fact,
    /// More under an item that I have.
    SubItems,
    /// A fact that I have, under another heading.
    Move,
}

impl Question {
    pub fn addition(&self) -> Option<Addition> {
        (self.kind == QuestionKind::Add).then(|| match &self.mine {
            None => Addition::Fact,
            Some(mine) if mine.key == self.theirs.key => Addition::Move,
            Some(_) => Addition::SubItems,
        })
    }

    pub fn is_open_conflict(&self) -> bool {
        self.kind != QuestionKind::Add && self.answer.is_none()
    }

    /// The lines that an addition brings, or else their whole fact.
    pub fn their_news(&self) -> String {
        match self.mine.as_ref().filter(|_| self.addition() == Some(Addition::SubItems)) {
            Some(mine) => items::new_parts(&mine.text, self.base_text(), &self.theirs.text).join("\n"),
            None => self.theirs.text.clone(),
        }
    }

    /// The headings above the place that an answer changes.
    pub fn headings(&self) -> Vec<String> {
        self.mine.as_ref().filter(|_| self.kind != QuestionKind::Add).unwrap_or(&self.theirs).titles()
    }

    pub fn base_text(&self) -> Option<&str> {
        self.base.as_ref().map(|base| base.text.as_str())
    }

    pub fn new(kind: QuestionKind, note: NoteId, mine: Option<PlacedFact>, theirs: PlacedFact) -> Self {
        let my_id = mine.as_ref().map(PlacedFact::id).unwrap_or_default();
        let id = Hash::of_parts(&[&note.to_string(), &theirs.id(), &my_id]).short(8).into();
        let answer = (kind == QuestionKind::Add).then_some(Choice::Theirs);
        Self { id, kind, note, base: None, mine, theirs, preface: String::new(), whole: String::new(), answer }
    }

    /// The choice to suggest: theirs, when only they changed the fact.
    pub fn suggestion(&self) -> Option<Choice> {
        let is_mine_unchanged = self.kind != QuestionKind::Add && self.base.as_ref()?.key == self.mine.as_ref()?.key;
        is_mine_unchanged.then_some(Choice::Theirs)
    }

    pub fn their_text(&self) -> Option<&str> {
        (self.kind != QuestionKind::Deletion).then_some(&self.theirs.text)
    }

    pub fn report(&self) -> QuestionReport {
        let text = |side: &Option<PlacedFact>| side.as_ref().map(|placed| placed.text.clone());
        QuestionReport {
            is_repeat: self.kind == QuestionKind::Duplicate,
            id: self.id.clone(),
            note: self.note.clone(),
            headings: self.headings(),
            text: (self.kind == QuestionKind::Add).then(|| self.their_news()),
            adds: self.addition(),
            base: text(&self.base),
            mine: text(&self.mine),
            theirs: self.their_text().map(str::to_owned),
            suggested: self.suggestion().as_ref().map(Choice::label),
            answer: self.answer.as_ref().map(Choice::label),
        }
    }
}
