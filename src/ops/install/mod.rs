//! The installation: immutable versions, a link to the one in use, and what the person chose. It never touches a note.

pub mod extras;
mod layout;
pub mod migrate;
pub mod news;
mod receipt;
pub mod release;
pub mod selftest;
pub mod steps;
mod timer;
pub mod uninstall;
pub mod update;

pub use self::{
    layout::Layout,
    receipt::{Extra, RECEIPT, Receipt},
};
use crate::{ops::connect::settings::Plan, store::Store, sys::error::Result};

/// Changes the editor's settings and records the choice, so that no update takes it back.
pub fn rewire(store: &Store, plan: Plan) -> Result<Plan> {
    let done = plan.apply(store)?;
    Receipt::choose(&store.paths, &[Extra::Hooks, Extra::Statusline], done.is_install).map(|()| done)
}
