//! What a detector found, and what became of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What a detector found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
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
pub enum Status {
    Dropped,
    Waiting,
    Delivered,
    Expired,
}

impl Status {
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
    pub id: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub finding: Finding,
    pub audience: Audience,
    pub status: Status,
    /// Each decision about it, in order.
    pub why: Vec<String>,
}

impl Advice {
    pub(super) fn decide(&mut self, status: Status, why: impl Into<String>) {
        let why = why.into();
        self.status = status;
        if !self.why.contains(&why) {
            self.why.push(why);
        }
    }
}
