//! What Codex tells a hook, and what its transcripts hold. Its hooks are Claude Code's, but for how it edits.

use serde_json::{Value, json};

use super::edits::hunks_of;
use crate::agents::{
    claude,
    edits::text_in,
    hook::{Hook, HookEvent, ToolCall, ToolKind},
    transcript::{Content, Step},
};

const FILE_LINES: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub fn events(hook: Hook) -> &'static [&'static str] {
    match hook {
        Hook::Stop => &[],
        Hook::PostTool => &["PostToolUse"],
        _ => claude::hooks::events(hook),
    }
}

pub fn read(hook: Hook, input: &Value) -> HookEvent<'_> {
    let mut event = claude::hooks::read(hook, input);
    if input["tool_name"] == "apply_patch" {
        let patch = input["tool_input"]["command"].as_str().unwrap_or_default();
        let paths = patch.lines().filter_map(|line| FILE_LINES.iter().find_map(|opening| line.strip_prefix(opening)));
        event.tool =
            Some(ToolCall { paths: paths.map(str::trim).collect(), ..ToolCall::new(ToolKind::Edit, &Value::Null) });
    }
    event
}

/// Only finished items are read. The other lines repeat them, along with instruction files and what hooks said.
pub fn steps_in(line: &Value) -> Vec<Step> {
    let item = &line["payload"]["item"];
    if line["type"] != "event_msg" || line["payload"]["type"] != "item_completed" {
        return Vec::new();
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let failure = |output: &Value| (item["status"] == "failed").then(|| Content::Failure(text(output)));
    let contents = match item["type"].as_str() {
        Some("UserMessage") => vec![Content::Prompt(text_in(&item["content"]))],
        Some("AgentMessage") => vec![Content::Reply(text_in(&item["content"]))],
        Some("CommandExecution") => {
            // The last word is the line that the shell was given.
            let command = item["command"].as_array().and_then(|words| words.last()).unwrap_or(&item["command"]);
            let call = Content::Call("Bash".into(), json!({ "command": command }));
            [call].into_iter().chain(failure(&item["aggregated_output"])).collect()
        }
        Some("FileChange") => {
            let changes = item["changes"].as_object().into_iter().flatten();
            changes.map(|(path, change)| file_change(path, change)).chain(failure(&item["stderr"])).collect()
        }
        Some("McpToolCall") => {
            let name = format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"]));
            vec![Content::Call(name, item["arguments"].clone())]
        }
        _ => Vec::new(),
    };
    contents.into_iter().map(Step::from).collect()
}

fn file_change(path: &str, change: &Value) -> Content {
    match change["type"].as_str() {
        Some("add") => Content::Call("Write".into(), json!({ "file_path": path, "content": change["content"] })),
        Some("delete") => Content::Call("Delete".into(), json!({ "file_path": path })),
        _ => {
            let hunks = hunks_of(change["unified_diff"].as_str().unwrap_or_default());
            let (old, new): (String, String) = hunks.into_iter().map(|hunk| (hunk.old, hunk.new)).unzip();
            Content::Call("Patch".into(), json!({ "file_path": path, "old": old, "new": new }))
        }
    }
}
