//! GitHub Copilot CLI, which reads the other agents' instruction files as well as its own.

mod list;
mod transcripts;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;

use super::{
    Agent,
    agent::{MAX_RECORDS, OwnFolder, ProjectFiles, ScopedRules, Visit, VisitCache},
    claude,
    context::ContextFile,
    hook::{Hook, HookProtocol},
    loader::{Loader, patterns_in},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, Program, RULES},
};
use crate::{
    sys::{files, paths::Paths},
    text::document::Frontmatter,
};

const GLOBAL_FILE: &str = "copilot-instructions.md";
const PROJECT_FILE: &str = ".github/copilot-instructions.md";
const PROJECT_RULES: &str = ".github/instructions";
const RULE_ENDING: &str = ".instructions.md";
/// How far imports are followed. Copilot's own limit is not known.
const IMPORT_HOPS: usize = 5;
const HOME_VARIABLE: &str = "COPILOT_HOME";

pub const AGENT: Agent = Agent {
    id: "copilot",
    name: "GitHub Copilot",
    variables: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    folder_variables: &[HOME_VARIABLE],
    own_folders: |paths| vec![OwnFolder::instructions("copilot", home(paths), &[GLOBAL_FILE], &["instructions"])],
    in_projects: ProjectFiles { files: &[PROJECT_FILE], rules: &[PROJECT_RULES], ..ProjectFiles::NONE },
    reads_others_files: true,
    scoped_rules: Some(ScopedRules { ending: RULE_ENDING, fields: |pattern| format!("applyTo: {pattern}\n") }),
    records: |paths| vec![home(paths).join("session-state")],
    visits,
    load,
    list: list::list,
    setup: Some(setup),
    // Under Claude Code's names for the events, it sends nearly what that does.
    hooks: Some(HookProtocol {
        agent: "copilot",
        reply: |_, reply| Some(json!({ "additionalContext": reply.for_agent? })),
        is_observable: false,
        transcript_of: transcripts::transcript_of,
        writes_late: true,
        steps_in: Some(transcripts::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(transcripts::TRANSCRIPTS),
    home,
    shelves: super::steering::COPILOT,
    ..Agent::BLANK
};

const WIRING: Wiring = Wiring {
    tool: Some("copilot"),
    file: |paths| home(paths).join("hooks/brain.json"),
    version: Some(1),
    events: &[
        ("SessionStart", Hook::SessionStart),
        ("UserPromptSubmit", Hook::Prompt),
        ("PostToolUse", Hook::PostTool),
        ("SessionEnd", Hook::SessionEnd),
    ],
    server: Some(ServerEntry { file: servers_file, edit: settings::with_server }),
    ..Wiring::BLANK
};

fn servers_file(paths: &Paths) -> PathBuf {
    home(paths).join("mcp-config.json")
}

fn setup(paths: &Paths, program: &Program) -> Connection {
    let settings = settings::block(&WIRING, program);
    let files = [
        (&*paths.tilde(&(WIRING.file)(paths)), &*format!("{settings:#}")),
        (&paths.tilde(&servers_file(paths)), &format!("{:#}", program.mcp_servers())),
        (&paths.tilde(&home(paths).join(GLOBAL_FILE)), RULES),
    ];
    let automatic =
        "Copilot CLI gets the whole loop. `brain hooks install --tool copilot` merges the settings for you.";
    Connection::new(settings, &files, automatic)
}

fn load(loader: &mut Loader) {
    let (home, top) = (home(loader.place.paths), &loader.place.checkout.top);
    loader.add_at_start(&home.join(GLOBAL_FILE), "your instructions for every project");
    let folders = loader.folders_from(top);
    let others = folders.iter().flat_map(|dir| ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map(|name| dir.join(name)));
    for path in folders.iter().map(|dir| dir.join(PROJECT_FILE)).chain(others) {
        let Some(file) = loader.open(&path).map(|file| file.at_start("the project's instructions")) else { continue };
        // It follows no import in Gemini's file.
        if path.ends_with("GEMINI.md") { loader.add(file) } else { add_tree(loader, file) }
    }
    add_rules(loader, &home.join("instructions"), RULE_ENDING, "applyTo");
    for dir in &folders {
        add_rules(loader, &dir.join(PROJECT_RULES), RULE_ENDING, "applyTo");
    }
    add_rules(loader, &top.join(".claude/rules"), ".md", "paths");
    for below in &loader.place.folders_below {
        let dir = loader.place.name(below);
        loader.add_as(&below.join("AGENTS.md"), |file| {
            file.in_folder(&dir, &format!("when it works in {dir}/")).documented()
        });
    }
}

fn add_tree(loader: &mut Loader, file: ContextFile) {
    let imports = if file.depth < IMPORT_HOPS { loader.imports_in(&file.text, &file.file) } else { Vec::new() };
    let (source, depth) = (file.file.clone(), file.depth + 1);
    let reason = format!("imported by {}", loader.place.name(&source));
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
            let reason = format!("named at the start, to be read for {}", patterns.join(", "));
            loader.add(file.with_paths(patterns, reason));
        }
    }
}

fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, ".copilot")
}

/// A folder for each conversation, the newest first.
fn conversations(paths: &Paths) -> Vec<PathBuf> {
    let folders = files::paths_in(&home(paths).join("session-state"));
    folders.into_iter().sorted_by_cached_key(|dir| files::age(dir)).collect()
}

fn working_folder(conversation: &Path) -> Option<PathBuf> {
    let record = files::read_text(&conversation.join("workspace.yaml")).ok()??;
    let fields = Frontmatter::parse(&format!("---\n{record}\n---\n"));
    Some(PathBuf::from(fields.text("cwd")?)).filter(|folder| folder.is_absolute())
}

fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let newest = conversations(paths).into_iter().take(MAX_RECORDS).collect();
    cache.visits(newest, |record| Vec::from_iter(working_folder(record)))
}
