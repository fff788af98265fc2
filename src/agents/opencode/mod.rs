//! OpenCode, which is only recognised as the caller.

use super::Agent;

pub const AGENT: Agent = Agent { id: "opencode", name: "OpenCode", variables: &["OPENCODE"], ..Agent::BLANK };
