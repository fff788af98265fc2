//! The rows of Today that a person has hidden for a while.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::{
    ids::AgendaItemId,
    state::{Kind, Stored},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snooze {
    pub until: Timestamp,
    /// An item wakes early if it grows, or becomes urgent.
    pub count: usize,
    pub is_urgent: bool,
}

pub type Snoozes = BTreeMap<AgendaItemId, Snooze>;

pub const SNOOZES: Stored<Snoozes> = Stored::new(Kind::Snoozes);
