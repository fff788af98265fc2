//! Gemini CLI, which gets the whole loop.

mod edits;
mod folders;
mod hooks;
mod start;

use std::path::PathBuf;

use super::{
    Agent,
    agent::ProjectFiles,
    claude,
    hook::{HookProtocol, TIMEOUT_SECONDS},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, FileSnippet, Program, rules_when_briefed},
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
    hooks: Some(HookProtocol {
        agent: "gemini",
        read: hooks::read,
        is_observable: false,
        steps_in: Some(hooks::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(edits::TRANSCRIPTS),
    ..Agent::BLANK
};

const WIRING: Wiring = Wiring {
    tool: Some("gemini"),
    file: settings_file,
    allows_comments: true,
    events: hooks::events,
    timeout: |_| TIMEOUT_SECONDS * 1_000,
    server: Some(ServerEntry {
        file: settings_file,
        edit: |text, program| settings::with_server(text, program.map(Program::mcp_server)),
    }),
    ..Wiring::BLANK
};

fn settings_file(paths: &Paths) -> PathBuf {
    folders::home(paths).join("settings.json")
}

fn setup(paths: &Paths, program: &Program) -> Connection {
    let (mut settings, rules) = (program.mcp_servers(), rules_when_briefed());
    settings["hooks"] = settings::block(&WIRING, program)["hooks"].take();
    Connection {
        files: vec![
            FileSnippet::json(&paths.tilde(&settings_file(paths)), &settings),
            FileSnippet::new(&paths.tilde(&folders::home(paths).join(folders::FILE_NAME)), &rules),
        ],
        settings,
        rules,
        automatic: "Gemini CLI gets the whole loop. `brain hooks install --tool gemini` merges the settings for you.",
    }
}
