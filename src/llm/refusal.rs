//! What a server means when it answers a call to a model with an error.

use serde_json::Value;

use crate::sys::net::Reply;

/// The fields of a request that only the current dialect has.
const DIALECT_FIELDS: [&str; 3] = ["max_completion_tokens", "response_format", "json_schema"];
/// Anthropic's and OpenAI's names for an account that cannot pay.
const BILLING_CODES: [&str; 4] =
    ["billing_error", "enforced_spend_limit_reached", "insufficient_quota", "billing_hard_limit_reached"];

pub struct Refusal {
    pub status: u16,
    pub message: String,
    /// The reply's `error` object, if it has one.
    error: Value,
}

impl Refusal {
    pub fn of(reply: &Reply) -> Self {
        let body = reply.json();
        // The first is the providers' own. The others are those of the web frameworks that local servers are built on.
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let message = places.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
        Self { status: reply.status, message, error: body["error"].clone() }
    }

    fn codes(&self) -> impl Iterator<Item = &str> {
        [&self.error["type"], &self.error["code"], &self.error["details"]["error_code"]]
            .into_iter()
            .filter_map(Value::as_str)
    }

    /// Anthropic also reports an empty balance as an invalid request, which only the message tells apart.
    pub fn is_out_of_credit(&self) -> bool {
        self.status == 402
            || self.codes().any(|code| BILLING_CODES.contains(&code))
            || self.message.contains("credit balance")
    }

    pub fn is_too_long(&self) -> bool {
        self.status == 413
            || self.codes().any(|code| matches!(code, "context_length_exceeded" | "exceed_context_size_error"))
            || self.message.contains("prompt is too long")
    }

    /// Whether the same call may succeed a little later.
    pub fn may_pass(&self) -> bool {
        matches!(self.status, 408 | 409 | 429 | 500..) && !self.is_out_of_credit()
    }

    pub fn names_dialect(&self) -> bool {
        let field = self.error["param"].as_str().unwrap_or_default();
        DIALECT_FIELDS.iter().any(|name| self.message.contains(name) || field.contains(name))
    }

    /// A request was found invalid, and the server blames the dialect, or does not say what it blames.
    pub fn may_be_about_dialect(&self) -> bool {
        let names_other_cause = self.error["code"].is_string()
            || self.error["param"].is_string()
            || self.is_out_of_credit()
            || self.is_too_long();
        matches!(self.status, 400 | 422) && (self.names_dialect() || !names_other_cause)
    }
}
