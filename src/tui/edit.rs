//! What can be edited, and how each kind of text is saved.

use super::snapshot::{Snapshot, Touches};
use crate::{
    ops::{
        doctor::coherence::{
            Pair,
            settle::{Settlement, settle},
        },
        inbox::{self, Choice, ProposalAnswer},
        notes,
    },
    sys::{
        error::Result,
        ids::{ProposalId, QuestionId},
    },
    text::note::{NoteId, Source, file_name},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditorChoice {
    BuiltIn,
    /// `$EDITOR`.
    External,
}

/// A text to edit, as it was when the edit began.
#[derive(Debug, Clone)]
pub struct Subject {
    pub note: NoteId,
    pub base: Source,
    pub target: Target,
}

/// Whose text is being edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Note,
    Proposal(ProposalId),
    Question {
        proposal: ProposalId,
        question: QuestionId,
    },
    /// One fact that is to stand for both of a pair.
    Pair(Box<Pair>),
}

impl Subject {
    pub fn file_name(&self) -> &str {
        file_name(&self.note.path)
    }

    pub fn touches(&self) -> Touches {
        match self.target {
            Target::Note | Target::Pair(_) => Touches::Notes,
            Target::Proposal(_) | Target::Question { .. } => Touches::Inbox,
        }
    }

    pub fn save(self, Snapshot { store, catalog, .. }: &Snapshot, content: Vec<u8>) -> Result<String> {
        let (id, answer) = match self.target {
            Target::Note => {
                return Ok(notes::edit::save(store, &self.note, &self.base, content)?.sentence(store));
            }
            Target::Pair(pair) => {
                let settlement = Settlement::Reword(Source::new(content).into_text());
                return Ok(settle(store, catalog, &pair, &settlement)?.message);
            }
            Target::Proposal(_) if content == self.base.bytes() => return Ok("No change to the proposal.".into()),
            Target::Proposal(id) => (id, ProposalAnswer::Edit { note: self.note, content }),
            Target::Question { proposal, question } => {
                let choice = Some(Choice::Edited(Source::new(content).into_text()));
                (proposal, ProposalAnswer::Choose { question, choice })
            }
        };
        inbox::answer(store, &id, vec![answer])?;
        Ok("Changed the proposal.".into())
    }
}
