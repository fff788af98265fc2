//! What a detector found, and what became of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sys::ids::AdviceId;

/// What a detector found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observation {
    pub detector: String,
    pub message: String,
    /// Words from the conversation.
    pub evidence: String,
    pub confidence: f64,
    /// The note that it rests on, as `ROOT:path`.
    #[serde(default)]
    pub note: Option<String>,
    /// Why it cannot stand, where that is known before the gate.
    #[serde(skip)]
    pub fault: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Nobody,
    Person,
    Both,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AdviceStatus {
    Delivered,
    Waiting,
    Expired,
    Dropped,
}

impl AdviceStatus {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Advice {
    pub id: AdviceId,
    pub at: Timestamp,
    #[serde(flatten)]
    pub finding: Observation,
    pub audience: Audience,
    pub status: AdviceStatus,
    /// Each decision about it, in order.
    pub why: Vec<String>,
}

impl Advice {
    pub(super) fn decide(&mut self, status: AdviceStatus, why: impl Into<String>) {
        let why = why.into();
        self.status = status;
        if !self.why.contains(&why) {
            self.why.push(why);
        }
    }
}
