//! The prompts, replies and tool calls in Codex's transcripts.

use serde_json::{Value, json};

use super::edits::patch_of;
use crate::agents::{
    edits::text_in,
    transcript::{Content, Step},
};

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
