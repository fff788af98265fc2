//! Wires `brain` into editors: which hooks there are, what each tool's settings should say, and installing them.

pub mod briefs;
pub mod owned;
pub mod print;
pub mod probe;
pub mod settings;

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::{store::Store, sys::paths::Paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    SessionStart,
    Prompt,
    PostTool,
    Stop,
    PreCompact,
    SessionEnd,
}

impl Hook {
    pub const ALL: [Self; 6] =
        [Self::SessionStart, Self::Prompt, Self::PostTool, Self::Stop, Self::PreCompact, Self::SessionEnd];

    /// Its subcommand.
    pub fn name(self) -> &'static str {
        ["session-start", "prompt", "post-tool", "stop", "pre-compact", "session-end"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|hook| hook.name() == name)
    }

    /// Claude Code's events for it.
    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::SessionStart => &["SessionStart"],
            Self::Prompt => &["UserPromptSubmit"],
            Self::PostTool => &["PostToolUse", "PostToolUseFailure"],
            Self::Stop => &["Stop"],
            Self::PreCompact => &["PreCompact"],
            Self::SessionEnd => &["SessionEnd"],
        }
    }
}

/// Seconds that an editor gives a hook. A hook gives up by itself a second earlier.
pub const TIMEOUT: u64 = 5;
/// With this set, a hook only checks that it could work, and says so.
pub const PROBE: &str = "BRAIN_PROBE";

/// The installed program by a path that outlives an update, or else this one. An editor's PATH may lack it, or have another `brain`.
pub fn program(paths: &Paths) -> PathBuf {
    let (running, engine) = (std::env::current_exe().unwrap_or("brain".into()), paths.data.join("engine/brain"));
    if engine.exists() { engine } else { running }
}

/// The words that run a subcommand on the memory that is open now.
pub fn words(store: &Store, subcommand: &str) -> Vec<String> {
    let trunk = (!store.discovers).then(|| ["--trunk".into(), store.trunk().dir.to_string_lossy().into_owned()]);
    [program(&store.paths).to_string_lossy().into_owned()]
        .into_iter()
        .chain(trunk.into_iter().flatten())
        .chain(subcommand.split(' ').map(String::from))
        .collect()
}

pub fn command(store: &Store, subcommand: &str) -> String {
    shlex::try_join(words(store, subcommand).iter().map(String::as_str)).unwrap_or_default()
}

/// What a command runs, if it is one of ours: a hook's name, or `statusline`.
pub fn ours(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let (program, rest) = words.split_first()?;
    let is_us = crate::text::note::file_name(program) == "brain"
        || std::env::current_exe().is_ok_and(|running| running == std::path::Path::new(program));
    match rest.iter().skip(if rest.first()? == "--trunk" { 2 } else { 0 }).map(String::as_str).collect::<Vec<_>>()[..] {
        ["hooks", name] if is_us && Hook::named(name).is_some() => Some(name.into()),
        ["statusline"] if is_us => Some("statusline".into()),
        _ => None,
    }
}

/// Claude Code's settings block.
pub fn block(store: &Store) -> Value {
    let mut hooks = Map::new();
    for hook in Hook::ALL {
        let mut group =
            Map::from_iter((hook == Hook::SessionStart).then(|| ("matcher".into(), json!("startup|clear|compact"))));
        group.insert("hooks".into(), json!([{ "type": "command", "command": command(store, &format!("hooks {}", hook.name())), "timeout": TIMEOUT }]));
        hooks.extend(hook.events().iter().map(|event| ((*event).to_owned(), json!([group]))));
    }
    json!({ "hooks": hooks, "statusLine": { "type": "command", "command": command(store, "statusline") } })
}
