//! Cursor, which is briefed by a hook at the start, and uses the rest of memory on demand.

use serde_json::{Value, json};

use super::{
    Agent, claude,
    hook::{HookEvent, HookProtocol, HookReply},
    setup::{Connection, FileSnippet, Program, rules_when_briefed},
};
use crate::sys::paths::Paths;

pub const AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    variables: &["CURSOR_AGENT", "CURSOR_VERSION"],
    setup: Some(setup),
    hooks: Some(HookProtocol { read: claude::hooks::read, reply, loads_memory: false, is_observable: false }),
    ..Agent::BLANK
};

fn setup(_: &Paths, program: &Program) -> Connection {
    let command = program.command("hooks session-start --tool cursor");
    let settings = json!({ "version": 1, "hooks": { "sessionStart": [{ "command": command }] } });
    let rules = rules_when_briefed();
    let rule_file = format!("---\ndescription: Use the user's memory\nalwaysApply: true\n---\n{rules}");
    Connection {
        files: vec![
            FileSnippet::json("~/.cursor/hooks.json", &settings),
            FileSnippet::json("~/.cursor/mcp.json", &program.mcp_servers()),
            FileSnippet::new(".cursor/rules/brain.mdc", &rule_file),
        ],
        settings,
        rules,
        automatic: "Cursor gets the briefing at the start, and the rest on demand. \
                    It also runs Claude Code's hooks, so leave out hooks.json if those are installed.",
    }
}

fn reply(_: &HookEvent, reply: HookReply) -> Option<Value> {
    Some(json!({ "additional_context": reply.for_agent? }))
}
