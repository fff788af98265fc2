//! The private state folder: where each file is, and what happens when one is damaged.
//!
//! [`Kind`] is the one table of paths and policies. The module that owns a file declares a [`Stored`] constant, which
//! ties its kind to its type, and reads and writes it through a [`StateFile`] (or a [`StateLog`]). `damage` keeps
//! copies of what could not be read, for doctor to name and repair. Writers queue for a [`Lock`].

mod damage;
mod file;
mod kind;
mod lock;

pub use self::{
    damage::{Checked, Damage, KeptCopy},
    file::{StateFile, StateLog, Stored, refresh_spare},
    kind::{Kind, Policy},
    lock::{FORMAT, LOCK_TIMEOUT, Lock, check_format},
};
