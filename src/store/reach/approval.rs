//! Stops a transaction whose effects no person has approved.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use super::{Deletions, Draft, Effect};
use crate::{
    store::{
        Store, Transaction,
        history::{Actor, OperationKind},
    },
    sys::{
        error::{Code, Error, Result},
        ids::EffectId,
        paths::real,
    },
    text::note::Source,
};

/// How a front end passes on the person's approval of a direct write.
#[derive(Debug, Clone, Default)]
pub struct Approvals {
    /// The effects that they named beforehand.
    pub named: BTreeSet<EffectId>,
    /// Asks them about the others, if there is a terminal.
    pub ask: Option<fn(&[Effect]) -> bool>,
    granted: Arc<Mutex<Vec<Effect>>>,
}

impl Approvals {
    /// The effects of what has been committed since the last call.
    pub fn take_granted(&self) -> Vec<Effect> {
        std::mem::take(&mut self.granted.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The source of the error that refuses a write for its effects.
#[derive(Debug)]
pub struct Unapproved {
    pub effects: Vec<Effect>,
    /// The same write with all of them approved, to commit once the person agrees. `None` if it cannot be approved so.
    pub if_approved: Option<Transaction>,
}

impl Unapproved {
    pub fn behind(error: &Error) -> Option<&Self> {
        error.source.as_deref()?.downcast_ref()
    }

    /// The refusal, if any of these effects stands in the way.
    pub fn refusal(effects: &[Effect], transaction: Option<&Transaction>) -> Option<Error> {
        let open: Vec<_> = effects.iter().filter(|effect| !effect.approved).collect();
        let (first, ids) = (open.first()?, open.iter().map(|effect| effect.id.clone()));
        let (error, if_approved) = if let Some(secret) = open.iter().find(|effect| effect.is_secret()) {
            let hint = "Take the secret out first; `brain doctor` shows where it is.";
            (Error::new(Code::Declined, secret.message.clone(), hint), None)
        } else {
            let more = if open.len() > 1 { format!(" (and {} more)", open.len() - 1) } else { String::new() };
            let flags: String = ids.clone().map(|id| format!(" --approve {id}")).collect();
            let hint = format!("If that is what you mean, run it again with{flags}.");
            let mut if_approved = transaction.cloned();
            if_approved.iter_mut().for_each(|transaction| transaction.approved.extend(ids.clone()));
            let error = Error::new(Code::Blocked, format!("{}{more}", first.message), hint);
            (error.with_choices(ids.map(|id| id.to_string()).collect()), if_approved)
        };
        Some(error.with_source(Self { effects: effects.to_vec(), if_approved }))
    }
}

impl fmt::Display for Unapproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an effect is not approved")
    }
}

impl std::error::Error for Unapproved {}

impl Store {
    /// What a transaction would do to reach, with what is approved so far marked.
    pub fn effects_of(&self, transaction: &Transaction) -> Result<Vec<Effect>> {
        let mut transaction = transaction.clone();
        self.follow_moves(&mut transaction)?;
        self.effects_of_complete(&transaction)
    }

    /// The transaction has the records of the choices that follow its moves.
    fn effects_of_complete(&self, transaction: &Transaction) -> Result<Vec<Effect>> {
        let Some(deletions) = self.deletions_in(transaction).filter(|_| !transaction.writes.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut texts = Vec::new();
        for write in &transaction.writes {
            // A new link is judged as a copy of what its target will hold.
            if let Some(way) = write.content.as_ref().filter(|_| write.is_symlink() && write.moved_from.is_none())
                && transaction.kind == OperationKind::Accept
                && let Some(target) =
                    self.note_at(&real(&self.file(&write.note)?.with_file_name(&*String::from_utf8_lossy(way))))
            {
                let written = transaction.writes.iter().find(|other| other.note == target);
                let text = written.map_or_else(|| self.read(&target), |other| Ok(other.content.clone()))?;
                texts.push((&write.note, self.read(&write.note)?.map(Source::new), text.map(Source::new)));
                continue;
            }
            // A symlink that moves brings the text of its target, which stays where it is.
            if write.is_symlink() {
                let text = write.moved_from.as_ref().and_then(|from| self.read(from).ok()?);
                texts.extend(text.map(|text| (&write.note, None, Some(Source::new(text)))));
                continue;
            }
            texts.push((&write.note, self.read(&write.note)?.map(Source::new), write.content.clone().map(Source::new)));
        }
        // A note that is named and not written may be where the text is kept, or where it comes from.
        for note in transaction.about.iter().filter(|note| transaction.writes.iter().all(|write| write.note != **note))
        {
            let unchanged = self.read(note)?.map(Source::new);
            texts.push((note, unchanged.clone(), unchanged));
        }
        let drafts = texts.iter().map(|(note, before, after)| {
            Draft::of_note(self, note, before.as_ref().map(Source::text), after.as_ref().map(Source::text))
        });
        let drafts = drafts.collect::<Result<Vec<_>>>()?;
        let mut effects = self.effects(&drafts, &transaction.intent, deletions, &transaction.records)?;
        let may_name = self.require_person("approve an effect").is_ok();
        for effect in effects.iter_mut().filter(|effect| !effect.is_secret()) {
            effect.approved =
                transaction.approved.contains(&effect.id) || may_name && self.approvals.named.contains(&effect.id);
        }
        Ok(effects)
    }

    /// `None` for a transaction whose text `brain` did not compose, and which therefore has no effects to approve.
    fn deletions_in(&self, transaction: &Transaction) -> Option<Deletions> {
        use OperationKind::*;
        match transaction.kind {
            // These put back a version that the person picked, or add only the product's own text.
            Keep | Revert | Part | Restore | Undo | Snapshot | Init | Demo | Upkeep => None,
            // What another machine wrote waits in Review, where the same comparison judges it.
            Sync => None,
            Edit if self.actor == Actor::Person => None,
            Move | Project => Some(Deletions::Unmeant),
            _ => Some(Deletions::Reviewed),
        }
    }

    pub(in crate::store) fn require_approved_effects(&self, transaction: &Transaction) -> Result<()> {
        let mut effects = self.effects_of_complete(transaction)?;
        if let Some(refusal) = Unapproved::refusal(&effects, Some(transaction)) {
            if refusal.code != Code::Blocked {
                return Err(refusal);
            }
            if let Err(needs_person) = self.require_person("approve this") {
                let message = format!("{}, and {}", refusal.message, needs_person.message);
                return Err(Error { message, ..needs_person }.with_source(Unapproved { effects, if_approved: None }));
            }
            let open: Vec<_> = effects.iter().filter(|effect| !effect.approved).cloned().collect();
            if !self.approvals.ask.is_some_and(|ask| ask(&open)) {
                return Err(refusal);
            }
            effects.iter_mut().for_each(|effect| effect.approved = true);
        }
        self.approvals.granted.lock().unwrap_or_else(PoisonError::into_inner).extend(effects);
        Ok(())
    }
}
