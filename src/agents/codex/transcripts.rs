//! Codex's transcripts: the edits in them, and the prompts, replies and tool calls.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::agents::{
    edits::{Reading, Transcripts, patch::FilePatch, text_in},
    transcript::{Content, Step},
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list: |paths| super::transcripts(paths).collect(),
    read_line,
    edit_marker: "\"FileChange\"",
    result_marker: None,
    id_in_path: |_| None,
    parent: |_| None,
    resume: "codex resume ",
};

fn read_line(reading: &mut Reading, line: &Value) {
    let (payload, item) = (&line["payload"], &line["payload"]["item"]);
    if line["type"] == "session_meta" && reading.outline.conversation.is_none() {
        reading.outline.conversation = payload["id"].as_str().map(str::to_owned);
        reading.outline.folder = payload["cwd"].as_str().map(PathBuf::from);
    } else if item["type"] == "UserMessage" {
        reading.add_prompt(&text_in(&item["content"]));
    } else if item["type"] == "FileChange" && item.get("status").is_none_or(|status| status == "completed") {
        for (file, change) in item["changes"].as_object().into_iter().flatten() {
            reading.add_edit(Some(file), &line["timestamp"], patch_of(change).map(FilePatch::effect));
        }
    }
}

/// Reads one of a `FileChange` item's `changes`.
fn patch_of(change: &Value) -> Option<FilePatch> {
    let content = change["content"].as_str().map(str::to_owned);
    match change["type"].as_str()? {
        "add" => content.map(FilePatch::Add),
        "delete" => Some(FilePatch::Delete(content)),
        _ => change["unified_diff"].as_str().map(FilePatch::of_unified_diff),
    }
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
            let calls = changes.filter_map(|(path, change)| Some(patch_of(change)?.call(path)));
            calls.chain(failure(&item["stderr"])).collect()
        }
        Some("McpToolCall") => {
            let name = format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"]));
            vec![Content::Call(name, item["arguments"].clone())]
        }
        _ => Vec::new(),
    };
    contents.into_iter().map(Step::from).collect()
}
