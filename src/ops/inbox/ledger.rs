//! Enters the answers to a proposal in its [`Ledger`].

use serde::{Deserialize, Serialize};

use super::{
    Proposal,
    question::{Addition, Choice, Question, QuestionKind},
};
use crate::{
    store::{
        Store,
        ledger::{Ledger, SettledFact},
    },
    sys::{error::Result, files},
    text::document::PlacedFact,
};

/// Where a proposal's answers are recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// A path in the state folder.
    pub ledger: String,
    /// Orders the proposals of one sender.
    pub sequence: u64,
}

impl Ledger {
    fn enter(&mut self, question: &Question, choice: &Choice, sequence: u64) {
        if question.kind == QuestionKind::Duplicate {
            if *choice == Choice::Both {
                self.declined.insert(question.id.to_string());
            }
            return;
        }
        let edited = if let Choice::Edited(text) = choice { Some(text.clone()) } else { None };
        let settled = SettledFact {
            note: question.note.clone(),
            fact: question.theirs.clone(),
            // A fact that they only moved stays whose it was.
            taken: matches!(choice, Choice::Theirs | Choice::Both) && question.addition() != Some(Addition::Move),
            edited,
            replaces: question.base.as_ref().map(PlacedFact::id),
            sequence,
        };
        self.facts.insert(question.theirs.id(), settled);
    }
}

/// A path in the state folder with its new content, as a transaction takes it.
type Record = (String, Option<Vec<u8>>);

impl Proposal {
    /// The ledger with this proposal's answers entered, if it has a ledger and asks anything.
    pub(super) fn ledger_after_accepting(&self, store: &Store) -> Result<Option<Record>> {
        let Some(account) = &self.account else { return Ok(None) };
        if self.questions.is_empty() && self.moves.is_empty() {
            return Ok(None);
        }
        let mut ledger = Ledger::load(store, &account.ledger)?;
        ledger.declined.extend(self.moves.iter().filter(|one| one.skipped).map(|one| one.id.to_string()));
        for question in &self.questions {
            if let Some(choice) = &question.answer {
                ledger.enter(question, choice, account.sequence);
            }
        }
        Ok(Some((account.ledger.clone(), Some(files::to_json(&ledger)?))))
    }

    /// The ledger with all of this proposal declined, if it has a ledger.
    pub(super) fn ledger_after_rejecting(&self, store: &Store) -> Result<Option<Record>> {
        let Some(account) = &self.account else { return Ok(None) };
        let mut ledger = Ledger::load(store, &account.ledger)?;
        for question in &self.questions {
            let as_it_was = if question.kind == QuestionKind::Duplicate { Choice::Both } else { Choice::Mine };
            ledger.enter(question, &as_it_was, account.sequence);
        }
        ledger.declined.extend(self.moves.iter().map(|one| one.id.to_string()));
        if self.questions.is_empty() && self.moves.is_empty() {
            for (_, marks) in self.changes.iter().flat_map(|change| change.fingerprints()) {
                ledger.declined.extend(marks);
            }
        }
        Ok(Some((account.ledger.clone(), Some(files::to_json(&ledger)?))))
    }
}
