//! What a detector found, and what became of it.

use crate::sys::ids::AdviceId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceStatus {
    Dropped,
    Waiting,
    Delivered,
    Expired,
}

impl AdviceStatus {
    pub const ALL: [Self; 4] = [Self::Delivered, Self::Waiting, Self::Expired, Self::Dropped];

    pub fn label(self) -> &'static str {
        match self {
            Self::Dropped => "dropped",
            Self::Waiting => "waiting",
            Self::Delivered => "delivered",
            Self::Expired => "expired",
        }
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
