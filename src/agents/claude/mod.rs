//! Claude Code, which gets the whole loop.
//!
//! `folders` says where its files are, with `slug` for the names of its projects. `start` says which it loads, and `load`
//! how much of each. `mcp` registers our server, `hooks` speaks its hook protocol, and `edits` reads the changes
//! that its conversations made, and `signs` what they used.

mod edits;
pub mod folders;
pub mod hooks;
mod list;
pub mod load;
pub mod mcp;
mod signs;
pub mod slug;
mod start;

pub use self::start::excludes;
use super::{
    Agent,
    agent::{ProjectFiles, ScopedRules},
    hook::HookProtocol,
    settings::{self, Wiring},
    setup::{Connection, Program, RULES},
};
use crate::sys::paths::Paths;

pub const AGENT: Agent = Agent {
    id: "claude",
    aliases: &["claude-code"],
    name: "Claude Code",
    variables: &["CLAUDECODE"],
    folder_variables: &[folders::CONFIG_VARIABLE],
    own_folders: folders::own_folders,
    in_projects: ProjectFiles {
        files: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/AGENTS.md"],
        rules: &[".claude/rules"],
        memory: folders::SUBAGENT_MEMORY,
    },
    imports_in: Some("CLAUDE.md"),
    scoped_rules: Some(ScopedRules { ending: ".md", fields: |pattern| format!("paths:\n  - {pattern}\n") }),
    records: |paths| vec![folders::config(paths).join("projects"), folders::state_file(paths)],
    visits: folders::visits,
    memory_of: folders::memory_of,
    load: start::load,
    list: list::list,
    setup: Some(setup),
    hooks: Some(PROTOCOL),
    wiring: Some(WIRING),
    transcripts: Some(edits::TRANSCRIPTS),
    home: folders::config,
    shelves: super::steering::CLAUDE,
    ..Agent::BLANK
};

/// Also for a hook that names no agent.
pub const PROTOCOL: HookProtocol = HookProtocol {
    agent: "claude",
    read: hooks::read,
    reply: hooks::reply,
    loads_memory: true,
    is_observable: true,
    transcript_of: |_, _| None,
    writes_late: false,
    steps_in: None,
};

const WIRING: Wiring = Wiring {
    tool: None,
    file: folders::settings_file,
    events: hooks::EVENTS,
    start_matcher: Some("startup|clear|compact"),
    has_status_line: true,
    ..Wiring::BLANK
};

fn setup(paths: &Paths, program: &Program) -> Connection {
    let settings = settings::block(&WIRING, program);
    let files = [
        (&*paths.tilde(&folders::settings_file(paths)), &*format!("{settings:#}")),
        ("CLAUDE.md", RULES),
        ("your shell, for the MCP tools", &format!("claude mcp add --scope user brain -- {}", program.command("mcp"))),
    ];
    let automatic = "Claude Code gets the whole loop: a briefing, pointers, edit checks and archiving. \
                     `brain hooks install` merges the settings for you.";
    Connection::new(settings, &files, automatic)
}
