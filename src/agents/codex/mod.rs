//! Codex, which loads `AGENTS.md`, and uses memory on demand, over MCP.

mod edits;
mod folders;
mod start;

use serde_json::json;

use super::{
    Agent,
    agent::ProjectFiles,
    setup::{Connection, FileSnippet, Program, rules_on_demand},
};
use crate::sys::paths::Paths;

pub const AGENT: Agent = Agent {
    id: "codex",
    name: "Codex",
    variables: &["CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX"],
    folder_variables: &[folders::HOME_VARIABLE],
    own_folders: folders::own_folders,
    in_projects: ProjectFiles { files: &["AGENTS.md", "AGENTS.override.md"], ..ProjectFiles::NONE },
    configured_names: folders::fallback_names,
    visits: folders::visits,
    load: start::load,
    has_size_limit: true,
    setup: Some(setup),
    transcripts: Some(edits::TRANSCRIPTS),
    ..Agent::BLANK
};

fn setup(_: &Paths, program: &Program) -> Connection {
    // A JSON string, or a list of them, is valid TOML too.
    let server =
        format!("[mcp_servers.brain]\ncommand = {}\nargs = {}", json!(program.path), json!(program.args("mcp")));
    let rules = rules_on_demand();
    Connection {
        settings: json!({}),
        files: vec![FileSnippet::new("~/.codex/config.toml", &server), FileSnippet::new("~/.codex/AGENTS.md", &rules)],
        rules,
        automatic: "Codex uses memory on demand only: nothing is loaded or archived unless it calls a tool.",
    }
}
