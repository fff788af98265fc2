//! Codex, which loads `AGENTS.md`, and gets the whole loop once the person has trusted our hooks.

mod list;
mod mcp;
mod start;
mod transcripts;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    Agent,
    agent::{MAX_RECORDS, OwnContent, OwnFolder, ProjectFiles, ReadOnly, Visit, VisitCache, first_folder_in},
    claude,
    hook::{Hook, HookProtocol, TIMEOUT_SECONDS},
    settings::{self, ServerEntry, Wiring},
    setup::{Connection, Program, RULES},
};
use crate::sys::{files, paths::Paths};

const HOME_VARIABLE: &str = "CODEX_HOME";
/// Of those in one folder, it loads the first that exists.
const FILE_NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

pub const AGENT: Agent = Agent {
    id: "codex",
    name: "Codex",
    variables: &["CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX"],
    folder_variables: &[HOME_VARIABLE],
    own_folders,
    in_projects: ProjectFiles { files: &["AGENTS.md", "AGENTS.override.md"], ..ProjectFiles::NONE },
    configured_names: fallback_names,
    records: |paths| vec![home(paths).join("sessions"), home(paths).join("history.jsonl")],
    visits,
    load: start::load,
    list: list::list,
    has_size_limit: true,
    setup: Some(setup),
    hooks: Some(HookProtocol {
        agent: "codex",
        is_observable: false,
        steps_in: Some(transcripts::steps_in),
        ..claude::PROTOCOL
    }),
    wiring: Some(WIRING),
    transcripts: Some(transcripts::TRANSCRIPTS),
    home,
    shelves: super::steering::CODEX,
    ..Agent::BLANK
};

/// The most seconds that Codex gives the hook at a conversation's end.
const END_TIMEOUT: u64 = 3;

const WIRING: Wiring = Wiring {
    tool: Some("codex"),
    file: |paths| home(paths).join("hooks.json"),
    events: &[
        ("SessionStart", Hook::SessionStart),
        ("UserPromptSubmit", Hook::Prompt),
        ("PostToolUse", Hook::PostTool),
        ("PreCompact", Hook::PreCompact),
        ("SessionEnd", Hook::SessionEnd),
    ],
    timeout: |hook| if hook == Hook::SessionEnd { END_TIMEOUT } else { TIMEOUT_SECONDS },
    server: Some(ServerEntry { file: |paths| home(paths).join("config.toml"), edit: mcp::with_server }),
    next_step: Some("Codex skips hooks until you trust them: start `codex`, and trust them when it asks."),
    ..Wiring::BLANK
};

fn setup(paths: &Paths, program: &Program) -> Connection {
    let settings = settings::block(&WIRING, program);
    let file = |name: &str| paths.tilde(&home(paths).join(name));
    let files = [
        (&*file("config.toml"), &*mcp::with_server("", Some(program)).unwrap_or_default()),
        (&file("AGENTS.md"), RULES),
        (&file("hooks.json"), &format!("{settings:#}")),
    ];
    let automatic = "Codex gets the whole loop, once you have trusted the hooks in it. \
                     `brain hooks install --tool codex` merges the settings for you.";
    Connection::new(settings, &files, automatic)
}

fn home(paths: &Paths) -> PathBuf {
    paths.movable(HOME_VARIABLE, ".codex")
}

/// The settings in a folder's `config.toml`. A file that cannot be read sets nothing.
fn config_in(folder: &Path) -> Value {
    let text = files::read_text(&folder.join("config.toml")).ok().flatten();
    text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
}

fn fallback_names(paths: &Paths) -> Vec<String> {
    files::strings_in(&config_in(&home(paths))["project_doc_fallback_filenames"])
}

fn own_folders(paths: &Paths) -> Vec<OwnFolder> {
    let regenerated = ReadOnly {
        reason: "Codex regenerates it",
        hint: "Ask Codex to change its memory, or add a note in extensions/ad_hoc/notes/, which it works in.",
        except: Some("extensions/ad_hoc/notes"),
    };
    vec![
        OwnFolder::instructions("codex", home(paths), &FILE_NAMES, &[]),
        OwnFolder {
            id: "codex-memory",
            dir: home(paths).join("memories"),
            content: OwnContent::PrivateMemory,
            read_only: Some(regenerated),
        },
    ]
}

/// The newest first. They lie in a folder for each year, month and day.
fn transcripts(paths: &Paths) -> impl Iterator<Item = PathBuf> {
    let newest_in = |dir: PathBuf| files::names_in(&dir).into_iter().rev().map(move |name| dir.join(name));
    let days = newest_in(home(paths).join("sessions")).flat_map(newest_in).flat_map(newest_in);
    days.flat_map(newest_in).filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"))
}

fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let config = config_in(&home(paths));
    let listed = config["projects"].as_object().into_iter().flat_map(|projects| projects.keys());
    let listed = listed.map(PathBuf::from).filter(|dir| dir.is_absolute()).map(Visit::from);
    let read = |file: &Path| Vec::from_iter(first_folder_in(file, "/payload/cwd"));
    listed.chain(cache.visits(transcripts(paths).take(MAX_RECORDS).collect(), read)).collect()
}
