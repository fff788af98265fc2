//! The size and health of memory, as it was on each day that it was looked at.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::sys::state::{Kind, Stored};

pub const SAMPLES: Stored<Vec<Sample>> = Stored::new(Kind::Metrics);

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
