//! What Today remembers: the rows that were snoozed, and a sample of each day.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::{
    ids::AgendaItemId,
    state::{Kind, Stored},
};

/// A row that a person has hidden for a while.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snooze {
    pub until: Timestamp,
    /// An item wakes early if it grows, or becomes urgent.
    pub count: usize,
    pub is_urgent: bool,
}

pub type Snoozes = BTreeMap<AgendaItemId, Snooze>;

pub const SNOOZES: Stored<Snoozes> = Stored::new(Kind::Snoozes);

pub const SAMPLES: Stored<Vec<Sample>> = Stored::new(Kind::Metrics);

/// The size and health of memory on one day that it was looked at.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    pub day: String,
    pub notes: usize,
    pub links: usize,
    /// In the project where it was taken.
    pub loaded_tokens: usize,
    /// The same, for each project that it was taken in that day.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub loaded_by_project: BTreeMap<String, usize>,
    /// Doctor's findings, warnings included.
    pub faults: usize,
}
