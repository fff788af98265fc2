//! Gemini CLI, which uses memory on demand, over MCP.

mod edits;
mod folders;
mod start;

use super::{
    Agent,
    agent::ProjectFiles,
    setup::{Connection, FileSnippet, Program, rules_on_demand},
};
use crate::sys::paths::Paths;

pub const AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    variables: &["GEMINI_CLI"],
    folder_variables: &[folders::HOME_VARIABLE],
    own_folders: folders::own_folders,
    in_projects: ProjectFiles { files: &[folders::FILE_NAME], ..ProjectFiles::NONE },
    configured_names: folders::configured_names,
    visits: folders::visits,
    memory_of: folders::memory_of,
    load: start::load,
    setup: Some(setup),
    transcripts: Some(edits::TRANSCRIPTS),
    ..Agent::BLANK
};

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
