//! `push`, `sync` and `leakcheck`: one person's trunk on several machines, through its git remote.
//!
//! A sync has two halves. `receive` fetches and merges, with `merge` and `fields` for a note that both machines
//! changed. `push` checks every outgoing commit with `leaks`, and sends it. [`SyncPlan`] joins the halves, and stops
//! between them so that the person can be asked before a first push.
//!
//! An agent's own memory goes along as a copy in the trunk, once the person has chosen that in `opting`. `ties` joins
//! each folder to its copy, and `exchange` keeps the two in step. `namesakes` keeps two machines' projects of
//! one name apart.

mod exchange;
mod fields;
pub mod leaks;
mod merge;
mod namesakes;
pub mod opting;
mod push;
mod receive;
mod ties;

use serde::Serialize;

pub use self::push::PushPlan;
use self::receive::SyncResult;
use crate::{store::Store, sys::error::Result};

/// A sync whose merge is done, and whose push is checked. [`Self::commit`] sends that.
#[derive(Debug, Serialize)]
pub struct SyncPlan {
    #[serde(flatten)]
    pub received: SyncResult,
    /// `None` while conflicts wait in the inbox.
    #[serde(rename = "pushed")]
    pub push: Option<PushPlan>,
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

    pub fn commit(self, store: &Store) -> Result<Self> {
        let push = self.push.map(|push| push.commit(store)).transpose();
        Ok(Self { push: push.map_err(|error| self.received.explain(error))?, ..self })
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.received.sentences();
        sentences.extend(self.push.as_ref().map(PushPlan::sentence));
        sentences
    }
}
