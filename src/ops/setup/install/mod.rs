//! `install`, `update` and `uninstall`: immutable versions, a link to the one in use, and what the person chose.
//!
//! `steps` installs the running binary once `selftest` and `migrate` have passed, and `extras` puts each accepted offer
//! in place; the `receipt` remembers those choices. `update` holds the policy: it asks `release` what is newest and who
//! signed it, and has `switch` put it in place or go back. `prebuilt` fetches its binary, if there is one. `news` tells of updates that nobody watched. None touches a note.

mod attempt;
pub mod extras;
pub mod migrate;
pub mod news;
mod prebuilt;
mod receipt;
pub mod release;
pub mod selftest;
pub mod steps;
mod switch;
mod timer;
pub mod uninstall;
pub mod update;

pub use self::receipt::{Extra, RECEIPT, Receipt};
pub use crate::sys::installation::Layout;
use crate::{
    agents::claude,
    ops::setup::connect::{
        briefs,
        owned::{self, Placed},
        settings::{SettingsPart, SettingsPlan},
    },
    store::{Store, history::OperationKind},
    sys::error::Result,
};

/// Changes the editor's settings and records the choice, so that no update takes it back. One `undo` takes back both.
pub fn rewire(store: &Store, plan: SettingsPlan) -> Result<SettingsPlan> {
    if plan.agent.id != claude::AGENT.id || !RECEIPT.file(&store.paths).path().exists() {
        return plan.commit(store, OperationKind::Wiring, Vec::new());
    }
    let _lock = Receipt::lock(&store.paths)?;
    let mut receipt = Receipt::load(&store.paths)?.unwrap_or_default();
    let before = receipt.clone();
    for (extra, part) in [(Extra::Hooks, SettingsPart::Hooks), (Extra::Statusline, SettingsPart::StatusLine)] {
        receipt.choices.insert(extra.name().to_owned(), plan.added.contains(&part));
    }
    let record = (receipt != before).then(|| RECEIPT.file(&store.paths).record(Some(&receipt))).transpose()?;
    plan.commit(store, OperationKind::Wiring, Vec::from_iter(record))
}

/// `tend install`: adds the briefs as subagents, and records the choice.
pub fn add_subagents(store: &Store) -> Result<Placed> {
    let placed = owned::place(&store.paths, Extra::Agents.name(), briefs::subagents(&store.paths))?;
    Receipt::choose(&store.paths, &[Extra::Agents], true)?;
    Ok(placed)
}

/// `tend uninstall`: removes the subagents that the person has not edited, and records the choice.
pub fn remove_subagents(store: &Store) -> Result<Placed> {
    let placed = owned::place(&store.paths, Extra::Agents.name(), Vec::new())?;
    Receipt::choose(&store.paths, &[Extra::Agents], false)?;
    Ok(placed)
}
