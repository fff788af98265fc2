//! GitHub Copilot CLI, which reads the other agents' instruction files as well as its own.

mod edits;
mod folders;
mod hooks;

use std::path::Path;

use self::folders::{HOME_VARIABLE, home, visits};
use super::{
    Agent,
    agent::{OwnFolder, ProjectFiles},
    claude,
    context::ContextFile,
    hook::HookProtocol,
    loader::{Loader, patterns_in},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, FileSnippet, Program, rules_when_briefed},
};
use crate::{sys::paths::Paths, text::document::Frontmatter};

const GLOBAL_FILE: &str = "copilot-instructions.md";
const PROJECT_FILE: &str = ".github/copilot-instructions.md";
const PROJECT_RULES: &str = ".github/instructions";
const RULE_ENDING: &str = ".instructions.md";
/// Its own limit is not known.
const IMPORT_HOPS: usize = 5;

pub const AGENT: Agent = Agent {
    id: "copilot",
    name: "GitHub Copilot",
    variables: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    folder_variables: &[HOME_VARIABLE],
    own_folders: |paths| vec![OwnFolder::instructions("copilot", home(paths), &[GLOBAL_FILE], &["instructions"])],
    in_projects: ProjectFiles { files: &[PROJECT_FILE], rules: &[PROJECT_RULES], ..ProjectFiles::NONE },
    reads_others_files: true,
    scoped_rules: Some(super::agent::ScopedRules {
        ending: RULE_ENDING,
        fields: |pattern| format!("applyTo: {pattern}\n"),
    }),
    visits,
    load,
    setup: Some(setup),
    hooks: Some(HookProtocol {
        agent: "copilot",
        reply: hooks::reply,
        is_observable: false,
        transcript_of: hooks::transcript_of,
        writes_late: true,
        steps_in: Some(hooks::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(edits::TRANSCRIPTS),
    ..Agent::BLANK
};

const SERVERS_FILE: &str = "mcp-config.json";

const WIRING: Wiring = Wiring {
    tool: Some("copilot"),
    file: |paths| home(paths).join("hooks/brain.json"),
    version: Some(1),
    events: hooks::events,
    server: Some(ServerEntry {
        file: |paths| home(paths).join(SERVERS_FILE),
        edit: |text, program| settings::with_server(text, program.map(Program::mcp_server)),
    }),
    ..Wiring::BLANK
};

fn setup(paths: &Paths, program: &Program) -> Connection {
    let (settings, rules) = (settings::block(&WIRING, program), rules_when_briefed());
    Connection {
        files: vec![
            FileSnippet::json(&paths.tilde(&(WIRING.file)(paths)), &settings),
            FileSnippet::json(&paths.tilde(&home(paths).join(SERVERS_FILE)), &program.mcp_servers()),
            FileSnippet::new(&paths.tilde(&home(paths).join(GLOBAL_FILE)), &rules),
        ],
        settings,
        rules,
        automatic: "Copilot CLI gets the whole loop. `brain hooks install --tool copilot` merges the settings for you.",
    }
}

fn load(loader: &mut Loader) {
    const REASON: &str = "the project's instructions";
    let (home, top) = (home(loader.place.paths), &loader.place.checkout.top);
    loader.add_at_start(&home.join(GLOBAL_FILE), "your instructions for every project");
    let folders = loader.folders_from(top);
    for dir in &folders {
        add_with_imports(loader, &dir.join(PROJECT_FILE), REASON);
    }
    for dir in &folders {
        add_with_imports(loader, &dir.join("AGENTS.md"), REASON);
        add_with_imports(loader, &dir.join("CLAUDE.md"), REASON);
        loader.add_at_start(&dir.join("GEMINI.md"), REASON);
    }
    add_rules(loader, &home.join("instructions"), RULE_ENDING, "applyTo");
    for dir in &folders {
        add_rules(loader, &dir.join(PROJECT_RULES), RULE_ENDING, "applyTo");
    }
    add_rules(loader, &top.join(".claude/rules"), ".md", "paths");
    for below in &loader.place.folders_below {
        if let Some(file) = loader.open(&below.join("AGENTS.md")) {
            loader.add(
                file.with_paths(loader.scope_of(below), format!("when it works in {}/", loader.name(below)))
                    .documented(),
            );
        }
    }
}

fn add_with_imports(loader: &mut Loader, path: &Path, reason: &str) {
    if let Some(file) = loader.open(path) {
        add_tree(loader, file.at_start(reason));
    }
}

fn add_tree(loader: &mut Loader, file: ContextFile) {
    let imports = if file.depth < IMPORT_HOPS { loader.imports_in(&file.text, &file.file) } else { Vec::new() };
    let (source, depth) = (file.file.clone(), file.depth + 1);
    let reason = format!("imported by {}", loader.name(&source));
    loader.add(file);
    for path in imports {
        let Some(import) = loader.open_named_in(&path, &source) else { continue };
        if import.real.starts_with(&loader.place.checkout.top) {
            add_tree(loader, ContextFile { depth, ..import.at_start(&reason) });
        } else {
            loader.add(import.never(format!("{reason}, but outside the repository")).documented());
        }
    }
}

/// A rule whose patterns match less than everything is only named to the model.
fn add_rules(loader: &mut Loader, folder: &Path, ending: &str, key: &str) {
    for path in loader.files_below(folder, ending) {
        let Some(mut file) = loader.open(&path) else { continue };
        file.leave_out(&(0..Frontmatter::parse(&file.text).end));
        let patterns = patterns_in(&file.text, key);
        if patterns.iter().all(|pattern| matches!(pattern.as_str(), "**" | "**/*" | "*")) {
            loader.add(file.at_start("a rule for every file"));
        } else {
            loader.add(
                file.with_paths(
                    patterns.clone(),
                    format!("named at the start, to be read for {}", patterns.join(", ")),
                ),
            );
        }
    }
}
