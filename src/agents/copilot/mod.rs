//! GitHub Copilot, which is only recognised as the caller.

use super::Agent;

pub const AGENT: Agent = Agent {
    id: "copilot",
    name: "GitHub Copilot",
    variables: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    ..Agent::BLANK
};
