//! Cursor, which is briefed by a hook at the start, and uses the rest of memory on demand.

mod start;

use serde_json::{Value, json};

use super::{
    Agent,
    agent::{ProjectFiles, Traces},
    claude,
    hook::{HookEvent, HookProtocol, HookReply},
    setup::{Connection, FileSnippet, Program, rules_when_briefed},
    visits::{Visit, VisitCache},
};
use crate::sys::{files, paths::Paths};

pub const AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    variables: &["CURSOR_AGENT", "CURSOR_VERSION"],
    in_projects: ProjectFiles { files: &[start::OLD_RULES_FILE], rules: &[start::RULES], ..ProjectFiles::NONE },
    // Cursor reads quotes as part of the pattern.
    scoped_rules: Some(super::agent::ScopedRules {
        ending: ".mdc",
        fields: |pattern| format!("globs: {}\nalwaysApply: false\n", pattern.trim_matches('"').replace(r"\\", r"\")),
    }),
    traces: Traces { in_home: &[".cursor"], in_project: &[] },
    visits,
    load: start::load,
    setup: Some(setup),
    hooks: Some(HookProtocol { agent: "cursor", reply, loads_memory: false, is_observable: false, ..claude::PROTOCOL }),
    ..Agent::BLANK
};

/// It names a project's folder as Claude Code does, without the first dash.
fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let projects = paths.home.join(".cursor/projects");
    let mut folders = Vec::new();
    for name in files::names_in(&projects) {
        folders.extend(cache.folders(&projects.join(&name), || claude::slug::folders(&format!("-{name}"))));
    }
    folders.into_iter().map(Visit::from).collect()
}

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
                    With \"Third-party skills\" switched on in its settings, it runs Claude Code's hooks instead; \
                    leave out hooks.json then.",
    }
}

fn reply(_: &HookEvent, reply: HookReply) -> Option<Value> {
    Some(json!({ "additional_context": reply.for_agent? }))
}
