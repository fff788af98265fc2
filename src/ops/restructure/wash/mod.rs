//! Wash: measures memory and proposes to trim it. It never writes a note itself.
//!
//! `gauge` measures. `plan` proposes the clean-up that needs no model, using `tidy` for any note and `index` for
//! indexes. `semantic` has a model tighten the prose, and `compare` asks the gate what a rewrite lost. `scope` says
//! which notes either kind of wash may touch.

pub mod compare;
pub mod gauge;
pub mod index;
pub mod plan;
pub mod scope;
pub mod semantic;
pub mod tidy;

use std::collections::BTreeSet;

use crate::{
    ops::inbox::{Account, Change, Ledger, Proposal, ProposalKind},
    store::Store,
    sys::{
        display::count,
        error::Result,
        state::{Kind, Stored},
    },
};

/// Where rejected hunks are recorded, so that they are not offered again.
pub const DECLINED: Stored<Ledger> = Stored::new(Kind::WashDeclined);

pub fn account() -> Option<Account> {
    Some(Account { ledger: DECLINED.kind.name(""), sequence: 0 })
}

pub fn declined(store: &Store) -> Result<BTreeSet<String>> {
    Ok(DECLINED.file(&store.paths).load()?.unwrap_or_default().declined)
}

/// A wash's proposal, whose title is a verb and the notes that it rewrites.
fn draft(store: &Store, verb: &str, changes: Vec<Change>) -> Proposal {
    let title = match &Vec::from_iter(changes.iter().filter(|change| change.base.is_some()))[..] {
        [only] => format!("{verb} {}", store.label(&only.note)),
        several => format!("{verb} {}", count(several.len(), "note")),
    };
    Proposal { account: account(), ..Proposal::draft(store, ProposalKind::Wash, title, changes) }
}
