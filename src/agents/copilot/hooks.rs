//! What Copilot CLI tells a hook, and what its transcripts hold. Under Claude Code's names for the events, it sends
//! nearly what that does.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    agents::{
        edits::{patch, text_in},
        hook::{HookEvent, HookReply},
        transcript::{Content, Step},
    },
    sys::paths::Paths,
};

pub fn reply(_: &HookEvent, reply: HookReply) -> Option<Value> {
    Some(json!({ "additionalContext": reply.for_agent? }))
}

pub fn transcript_of(paths: &Paths, conversation: &str) -> Option<PathBuf> {
    let is_name = !conversation.is_empty() && conversation.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_name.then(|| super::home(paths).join("session-state").join(conversation).join("events.jsonl"))
}

pub fn steps_in(line: &Value) -> Vec<Step> {
    let data = &line["data"];
    let content = match line["type"].as_str() {
        // A subagent's steps are its own, and a message with a source is the client's.
        _ if data["parentToolCallId"].is_string() || line["agentId"].is_string() => None,
        Some("user.message") if data["source"].is_null() => Some(Content::Prompt(text_in(&data["content"]))),
        Some("assistant.message") => Some(Content::Reply(text_in(&data["content"]))),
        Some("tool.execution_start") if data["toolName"] == "apply_patch" => {
            let files = patch::in_arguments(&data["arguments"]).into_iter();
            return files.map(|(path, patch)| patch.call(path).into()).collect();
        }
        Some("tool.execution_start") => {
            Some(as_claudes(data["toolName"].as_str().unwrap_or("tool"), &data["arguments"]))
        }
        Some("tool.execution_complete") if data["success"] == false => {
            Some(Content::Failure(text_in(&data["error"]["message"])))
        }
        Some("tool.execution_complete")
            if data["shellExecution"]["exitCode"].as_i64().is_some_and(|code| code != 0) =>
        {
            Some(Content::Failure(text_in(&data["result"]["content"])))
        }
        _ => None,
    };
    Vec::from_iter(content.map(Step::from))
}

fn as_claudes(name: &str, args: &Value) -> Content {
    let (name, input) = match name {
        "bash" => ("Bash", args.clone()),
        "view" => ("Read", args.clone()),
        "create" => ("Write", json!({ "file_path": args["path"], "content": args["file_text"] })),
        "edit" => {
            ("Edit", json!({ "file_path": args["path"], "old_string": args["old_str"], "new_string": args["new_str"] }))
        }
        other => (other, args.clone()),
    };
    Content::Call(name.into(), input)
}
