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

use crate::{
    ops::inbox::{Account, Ledger},
    sys::state::{Kind, Stored},
};

/// Where rejected hunks are recorded, so that they are not offered again.
pub const DECLINED: Stored<Ledger> = Stored::new(Kind::WashDeclined);

pub fn account() -> Option<Account> {
    Some(Account { ledger: DECLINED.kind.name(""), sequence: 0 })
}
