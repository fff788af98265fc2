//! Wash: measures memory and proposes to trim it. It never writes a note itself.

pub mod gauge;
pub mod index;
pub mod load;
pub mod plan;
pub mod scope;
pub mod semantic;
pub mod tidy;

use crate::inbox::Account;

/// Where rejected hunks are recorded, so that they are not offered again.
const LEDGER: &str = "wash/declined.json";

fn account() -> Option<Account> {
    Some(Account { ledger: LEDGER.into(), sequence: 0 })
}
