//! Our hooks, and what they are told, in terms that belong to no one agent.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    edits::{
        Replacement,
        patch::{self, FilePatch},
    },
    transcript::Step,
};
use crate::sys::paths::Paths;

/// Seconds that an agent gives a hook. A hook gives up by itself a second earlier.
pub const TIMEOUT_SECONDS: u64 = 5;

/// Each is displayed as its subcommand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Hook {
    SessionStart,
    Prompt,
    PostTool,
    Stop,
    PreCompact,
    SessionEnd,
}

/// How one agent talks to our hooks.
#[derive(Debug)]
pub struct HookProtocol {
    /// The id of the agent that speaks it.
    pub agent: &'static str,
    /// Reads what the agent sent. A field that is missing or of the wrong type is empty.
    pub read: fn(Hook, &Value) -> HookEvent<'_>,
    /// Writes the answer as the agent expects it. `None` if there is nothing to say.
    pub reply: fn(&HookEvent, HookReply) -> Option<Value>,
    /// It loads instruction files and auto memory by itself, so a briefing need not repeat them.
    pub loads_memory: bool,
    /// The observer can read its transcripts.
    pub is_observable: bool,
    /// A conversation's transcript, for an agent that does not tell every hook.
    pub transcript_of: fn(&Paths, &str) -> Option<PathBuf>,
    /// It writes the end of a transcript, or all of a short one, only after the last hook has returned.
    pub writes_late: bool,
    /// Reads a line of its transcripts, unless those are laid out as Claude Code's are.
    pub steps_in: Option<fn(&Value) -> Vec<Step>>,
}

/// What a hook was told.
pub struct HookEvent<'a> {
    pub hook: Hook,
    /// The agent's own name for the event.
    pub name: &'static str,
    pub conversation: &'a str,
    /// Always absolute.
    pub cwd: Option<&'a Path>,
    /// As it was sent, which may be with `~`.
    pub transcript: &'a Path,
    pub prompt: &'a str,
    pub last_reply: &'a str,
    /// The tool that has just run, unless it failed.
    pub tool: Option<ToolCall<'a>>,
    /// The conversation goes on from an earlier one, and has its briefing already.
    pub is_resumed: bool,
    /// A hook has continued this turn already.
    pub is_continued: bool,
    pub is_subagent: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToolKind {
    Read,
    Edit,
    Shell,
    Other,
}

pub struct ToolCall<'a> {
    pub kind: ToolKind,
    /// The files that it was about.
    pub paths: Vec<&'a str>,
    /// The shell's command line, or nothing.
    pub command: &'a str,
    /// The file's text before an edit, if the agent sent it.
    pub original: Option<&'a str>,
    /// What an edit was asked to replace. A write of a whole file has none.
    pub replacements: Vec<Replacement>,
    pub lines_added: usize,
    pub lines_removed: usize,
}

impl<'a> ToolCall<'a> {
    /// Parses the tool arguments that most agents share.
    pub(super) fn new(kind: ToolKind, input: &'a Value) -> Self {
        let mut paths =
            Vec::from_iter(["file_path", "notebook_path", "path"].iter().find_map(|name| input[name].as_str()));
        let mut replacements = Vec::new();
        if kind == ToolKind::Edit {
            replacements = Replacement::in_arguments(input).unwrap_or_default();
            for (path, patch) in patch::in_arguments(input) {
                paths.push(path);
                if let FilePatch::Update(hunks) = patch {
                    replacements.extend(hunks);
                }
            }
        }
        let command = input["command"].as_str().filter(|_| kind != ToolKind::Edit).unwrap_or_default();
        Self { kind, paths, command, original: None, replacements, lines_added: 0, lines_removed: 0 }
    }
}

impl HookEvent<'_> {
    /// The file that a tool has just changed.
    pub fn edited_file(&self) -> Option<&str> {
        self.tool.as_ref().filter(|tool| tool.kind == ToolKind::Edit)?.paths.first().copied()
    }
}

/// What a hook has to say.
#[derive(Debug, Default)]
pub struct HookReply {
    pub for_agent: Option<String>,
    pub for_person: Option<String>,
}
