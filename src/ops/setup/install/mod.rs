//! `install`, `update` and `uninstall`: immutable versions, a link to the one in use, and what the person chose. None
//! touches a note.
//!
//! [`steps`] installs the running binary once [`selftest`] and [`migrate`] have passed, and [`extras`] puts each
//! accepted offer in place; the `receipt` remembers those choices. [`update`] holds the policy: it asks [`release`]
//! what is newest and who signed it, and has `switch` put that in place, from its `prebuilt` binary if there is one, or
//! go back.

pub mod extras;
pub mod migrate;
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
use super::connect::{
    briefs,
    owned::{self, Placed},
    settings::{SettingsPart, SettingsPlan},
};
pub use crate::sys::installation::Layout;
use crate::{
    agents::claude,
    store::{Store, history::OperationKind},
    sys::{error::Result, paths::Paths},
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
        receipt.choose(extra, plan.added.contains(&part));
    }
    let record = (receipt != before).then(|| RECEIPT.file(&store.paths).record(Some(&receipt))).transpose()?;
    plan.commit(store, OperationKind::Wiring, Vec::from_iter(record))
}

/// `tend install`: adds the briefs as subagents, and records the choice.
pub fn add_subagents(store: &Store) -> Result<Placed> {
    set_subagents(&store.paths, true)
}

/// `tend uninstall`: removes the subagents that the person has not edited, and records the choice.
pub fn remove_subagents(store: &Store) -> Result<Placed> {
    set_subagents(&store.paths, false)
}

fn set_subagents(paths: &Paths, is_wanted: bool) -> Result<Placed> {
    let files = if is_wanted { briefs::subagents(paths) } else { Vec::new() };
    let placed = owned::place(paths, Extra::Agents.name(), files)?;
    if RECEIPT.file(paths).path().exists() {
        Receipt::update(paths, |receipt| receipt.choose(Extra::Agents, is_wanted))?;
    }
    Ok(placed)
}
