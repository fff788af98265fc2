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
pub use crate::sys::installation::Layout;
