//! The size and health of memory, as it was on each day that it was looked at.

use serde::{Deserialize, Serialize};

use crate::sys::state::{Kind, Stored};

pub const SAMPLES: Stored<Vec<Sample>> = Stored::new(Kind::Metrics);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    pub day: String,
    pub notes: usize,
    pub links: usize,
    pub loaded_tokens: usize,
    /// Doctor's findings, warnings included.
    pub faults: usize,
}
