//! Gemini CLI, which uses memory on demand, over MCP.

use super::{
    Agent,
    setup::{Connection, FileSnippet, Program, rules_on_demand},
};
use crate::sys::paths::Paths;

pub const AGENT: Agent =
    Agent { id: "gemini", name: "Gemini CLI", variables: &["GEMINI_CLI"], setup: Some(setup), ..Agent::BLANK };

fn setup(_: &Paths, program: &Program) -> Connection {
    let settings = program.mcp_servers();
    let rules = rules_on_demand();
    Connection {
        files: vec![
            FileSnippet::json("~/.gemini/settings.json", &settings),
            FileSnippet::new("~/.gemini/GEMINI.md", &rules),
        ],
        settings,
        rules,
        automatic: "Gemini CLI uses memory on demand only: nothing is loaded or archived unless it calls a tool.",
    }
}
