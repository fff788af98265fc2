//! `push`, `sync` and `leakcheck`: one person's trunk on several machines, through its git remote.
//!
//! A sync has two halves. `receive` fetches and merges, with `merge`, `fields` and `headings` for a note that both machines
//! changed. `push` checks every outgoing commit with `leaks`, and sends it. [`SyncPlan`] joins the halves, and stops
//! between them so that the person can be asked before a first push.
//!
//! An agent's own memory goes along as a copy in the trunk, once the person has chosen that in `opting`. `ties` joins
//! each folder to its copy, and `exchange` keeps the two in step. `namesakes` keeps
//! two machines' projects of one name apart.

mod exchange;
mod fields;
mod headings;
pub mod leaks;
mod merge;
mod namesakes;
pub mod opting;
mod push;
mod receive;
mod ties;

use serde::Serialize;

pub use self::{
    push::{PushPlan, PushReport},
    receive::SyncResult,
};
use crate::{
    store::Store,
    sys::error::{Error, Result},
};

/// A sync whose merge is done, and whose push is checked but not sent.
#[derive(Debug)]
pub struct SyncPlan {
    pub received: SyncResult,
    /// `None` while conflicts wait in the inbox.
    pub push: Option<PushPlan>,
}

#[derive(Debug, Serialize)]
pub struct SyncReport {
    #[serde(flatten)]
    pub received: SyncResult,
    pub pushed: Option<PushReport>,
}

impl SyncPlan {
    /// Merges what the remote has, which `undo` can take back, and prepares the push.
    pub fn prepare(store: &Store) -> Result<Self> {
        let mut plan = Self { received: receive::receive(store)?, push: None };
        if plan.received.proposal.is_none() {
            plan.push = Some(PushPlan::prepare(store).map_err(|error| plan.received.explain(error))?);
        }
        Ok(plan)
    }

    /// The push, if the person has to agree to it before [`Self::commit`].
    pub fn push_to_confirm(&self) -> Option<&PushPlan> {
        self.push.as_ref().filter(|push| push.first)
    }

    pub fn commit(self, store: &Store) -> Result<SyncReport> {
        let pushed = match self.push {
            Some(push) => Some(push.commit(store).map_err(|error| self.received.explain(error))?),
            None => None,
        };
        Ok(SyncReport { received: self.received, pushed })
    }
}

impl SyncResult {
    /// Adds what the merge did to an error from the push, since the merge stands.
    pub fn explain(&self, error: Error) -> Error {
        Error { hint: format!("{} {}", self.sentences().join(" "), error.hint), ..error }
    }
}

impl SyncReport {
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.received.sentences();
        sentences.extend(self.pushed.as_ref().map(PushReport::sentence));
        sentences
    }
}
