//! Gemini CLI, which gets the whole loop.

mod list;
mod start;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    Agent,
    agent::{MemoryFolder, OwnFolder, ProjectFiles, Visit, VisitCache},
    claude,
    hook::{Hook, HookEvent, HookProtocol, TIMEOUT_SECONDS, ToolCall, ToolKind},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, Program, RULES},
};
use crate::sys::{files, paths::Paths};

/// It stands in for the home folder.
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const FILE_NAME: &str = "GEMINI.md";

pub const AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    variables: &["GEMINI_CLI"],
    folder_variables: &[HOME_VARIABLE],
    own_folders,
    in_projects: ProjectFiles { files: &[FILE_NAME], ..ProjectFiles::NONE },
    imports_in: Some(FILE_NAME),
    configured_names,
    records: |paths| vec![home(paths).join("projects.json"), home(paths).join("tmp")],
    visits,
    memory_of,
    load: start::load,
    list: list::list,
    setup: Some(setup),
    hooks: Some(HookProtocol {
        agent: "gemini",
        read: read_event,
        is_observable: false,
        steps_in: Some(transcripts::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(transcripts::TRANSCRIPTS),
    home,
    shelves: super::steering::GEMINI,
    ..Agent::BLANK
};

const WIRING: Wiring = Wiring {
    tool: Some("gemini"),
    file: settings_file,
    allows_comments: true,
    events: EVENTS,
    timeout: |_| TIMEOUT_SECONDS * 1_000,
    server: Some(ServerEntry { file: settings_file, edit: settings::with_server }),
    ..Wiring::BLANK
};

/// Its PreCompress fires before every request, and compressing leaves the transcript whole, so that one is not used.
const EVENTS: &[(&str, Hook)] = &[
    ("SessionStart", Hook::SessionStart),
    ("BeforeAgent", Hook::Prompt),
    ("AfterTool", Hook::PostTool),
    ("SessionEnd", Hook::SessionEnd),
];

fn read_event(hook: Hook, input: &Value) -> HookEvent<'_> {
    let kind = match input["tool_name"].as_str() {
        Some("read_file") => ToolKind::Read,
        Some("write_file" | "replace") => ToolKind::Edit,
        Some("run_shell_command") => ToolKind::Shell,
        _ => ToolKind::Other,
    };
    let response = &input["tool_response"];
    let original = response["returnDisplay"]["originalContent"].as_str();
    let call = ToolCall { original, ..ToolCall::new(kind, &input["tool_input"]) };
    let usual = claude::hooks::read(hook, input);
    let name = EVENTS.iter().find(|(_, own)| *own == hook).map_or(usual.name, |(event, _)| event);
    HookEvent { name, tool: response["error"].is_null().then_some(call), ..usual }
}

fn settings_file(paths: &Paths) -> PathBuf {
    home(paths).join("settings.json")
}

fn setup(paths: &Paths, program: &Program) -> Connection {
    let mut settings = program.mcp_servers();
    settings["hooks"] = settings::block(&WIRING, program)["hooks"].take();
    let files = [
        (&*paths.tilde(&settings_file(paths)), &*format!("{settings:#}")),
        (&paths.tilde(&home(paths).join(FILE_NAME)), RULES),
    ];
    let automatic = "Gemini CLI gets the whole loop. `brain hooks install --tool gemini` merges the settings for you.";
    Connection::new(settings, &files, automatic)
}

fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, "").join(".gemini")
}

/// The names that it looks for, given its `context.fileName` setting.
fn file_names(setting: &Value) -> Vec<String> {
    let mut names = files::strings_in(setting);
    if !names.iter().any(|name| name == FILE_NAME) {
        names.push(FILE_NAME.into());
    }
    names
}

fn configured_names(paths: &Paths) -> Vec<String> {
    file_names(&files::read_settings(&settings_file(paths))["context"]["fileName"])
}

fn own_folders(paths: &Paths) -> Vec<OwnFolder> {
    let names = configured_names(paths);
    vec![OwnFolder::instructions("gemini", home(paths), &Vec::from_iter(names.iter().map(String::as_str)), &[])]
}

/// Each folder that it has started in, with its own folder for that one.
fn projects(paths: &Paths) -> Vec<(PathBuf, PathBuf)> {
    let listed = files::read_settings(&home(paths).join("projects.json"));
    let mut projects = Vec::new();
    for (folder, name) in listed["projects"].as_object().into_iter().flatten() {
        if let Some(name) = name.as_str().filter(|name| !name.contains('/') && Path::new(folder).is_absolute()) {
            projects.push((folder.into(), home(paths).join("tmp").join(name)));
        }
    }
    projects
}

fn visits(paths: &Paths, _: &mut VisitCache) -> Vec<Visit> {
    projects(paths).into_iter().map(|(folder, own)| Visit { folder, memory: Some(own.join("memory")) }).collect()
}

fn memory_of(paths: &Paths, dir: &Path) -> Vec<MemoryFolder> {
    let own = projects(paths).into_iter().filter(|(folder, _)| folder == dir);
    own.map(|(_, own)| MemoryFolder { dir: own.join("memory"), named_in: None }).collect()
}
