//! The JSON that Claude Code sends to a hook, and the JSON that it expects back.

use std::path::Path;

use serde_json::{Value, json};

use crate::{
    agents::hook::{Hook, HookEvent, HookReply, ToolCall, ToolKind},
    text::diff,
};

const TOOL_FAILED: &str = "PostToolUseFailure";

/// Every hook has at least one event.
pub const EVENTS: &[(&str, Hook)] = &[
    ("SessionStart", Hook::SessionStart),
    ("UserPromptSubmit", Hook::Prompt),
    ("PostToolUse", Hook::PostTool),
    (TOOL_FAILED, Hook::PostTool),
    ("Stop", Hook::Stop),
    ("PreCompact", Hook::PreCompact),
    ("SessionEnd", Hook::SessionEnd),
];

/// Cursor runs Claude Code's hooks too, so its names for the conversation and the folder are also read.
pub fn read(hook: Hook, input: &Value) -> HookEvent<'_> {
    let text = |name: &str| input[name].as_str().unwrap_or_default();
    let name = text("hook_event_name");
    let folders = [text("cwd"), input["workspace_roots"][0].as_str().unwrap_or_default()];
    let mut names = EVENTS.iter().filter(|(_, own)| *own == hook).map(|(event, _)| *event);
    HookEvent {
        hook,
        name: names.clone().find(|event| *event == name).or(names.next()).unwrap_or_default(),
        conversation: input["session_id"].as_str().unwrap_or(text("conversation_id")),
        cwd: folders.into_iter().map(Path::new).find(|dir| dir.is_absolute()),
        transcript: Path::new(text("transcript_path")),
        prompt: text("prompt"),
        last_reply: text("last_assistant_message"),
        tool: (name != TOOL_FAILED)
            .then(|| tool_call(text("tool_name"), &input["tool_input"], &input["tool_response"])),
        is_resumed: matches!(text("source"), "resume" | "fork"),
        is_continued: input["stop_hook_active"] == true,
        is_subagent: input["agent_id"].is_string(),
    }
}

fn tool_call<'a>(name: &str, input: &'a Value, response: &'a Value) -> ToolCall<'a> {
    let kind = match name {
        "Read" => ToolKind::Read,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" | "apply_patch" => ToolKind::Edit,
        "Bash" => ToolKind::Shell,
        _ => ToolKind::Other,
    };
    let mut call = ToolCall { original: response["originalFile"].as_str(), ..ToolCall::new(kind, input) };
    let hunks = response["structuredPatch"].as_array().into_iter().flatten();
    for line in hunks.filter_map(|hunk| hunk["lines"].as_array()).flatten().filter_map(Value::as_str) {
        call.lines_added += usize::from(line.starts_with('+'));
        call.lines_removed += usize::from(line.starts_with('-'));
    }
    // A new file comes with no patch.
    if call.kind == ToolKind::Edit && call.lines_added + call.lines_removed == 0 {
        let old = input["old_string"].as_str().or(call.original);
        let new = input["new_string"].as_str().or(input["content"].as_str());
        let [old, new] = [old, new].map(|text| text.unwrap_or_default().lines().collect::<Vec<_>>());
        for (removed, added) in diff::changed_runs(&old, &new) {
            call.lines_added += added.len();
            call.lines_removed += removed.len();
        }
    }
    call
}

pub fn reply(event: &HookEvent, reply: HookReply) -> Option<Value> {
    let mut fields = match reply.for_agent {
        // At a turn's end, the only way to be heard is to continue the turn.
        Some(context) if event.hook == Hook::Stop => json!({ "decision": "block", "reason": context }),
        Some(context) => json!({ "hookSpecificOutput": { "hookEventName": event.name, "additionalContext": context } }),
        None => Value::Null,
    };
    if let Some(message) = reply.for_person {
        fields["systemMessage"] = message.into();
    }
    (!fields.is_null()).then_some(fields)
}
