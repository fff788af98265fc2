//! Codex, which loads `AGENTS.md`, and gets the whole loop once the person has trusted our hooks.

mod edits;
mod folders;
mod hooks;
mod mcp;
mod start;

use super::{
    Agent,
    agent::ProjectFiles,
    claude,
    hook::{Hook, HookProtocol, TIMEOUT_SECONDS},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, FileSnippet, Program, rules_when_briefed},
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
    hooks: Some(HookProtocol {
        agent: "codex",
        is_observable: false,
        steps_in: Some(hooks::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(edits::TRANSCRIPTS),
    ..Agent::BLANK
};

/// It gives the end of a conversation no more seconds than this.
const END_TIMEOUT: u64 = 3;

const WIRING: Wiring = Wiring {
    tool: Some("codex"),
    file: |paths| folders::home(paths).join("hooks.json"),
    events: hooks::events,
    timeout: |hook| if hook == Hook::SessionEnd { END_TIMEOUT } else { TIMEOUT_SECONDS },
    server: Some(ServerEntry { file: |paths| folders::home(paths).join("config.toml"), edit: mcp::with_server }),
    next_step: Some("Codex skips hooks until you trust them: start `codex`, and trust them when it asks."),
    ..Wiring::BLANK
};

fn setup(paths: &Paths, program: &Program) -> Connection {
    let (settings, rules) = (settings::block(&WIRING, program), rules_when_briefed());
    let file = |name: &str| paths.tilde(&folders::home(paths).join(name));
    Connection {
        files: vec![
            FileSnippet::new(&file("config.toml"), &mcp::with_server("", Some(program)).unwrap_or_default()),
            FileSnippet::new(&file("AGENTS.md"), &rules),
            FileSnippet::json(&file("hooks.json"), &settings),
        ],
        settings,
        rules,
        automatic: "Codex gets the whole loop, once you have trusted the hooks in it. \
                    `brain hooks install --tool codex` merges the settings for you.",
    }
}
