//! Gemini CLI's transcripts: their edits and steps. A message is written again under its id each time that it grows.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    agents::{
        edits::{Effect, Reading, Replacement, Transcripts, text_in, transcripts_in},
        transcript::{Content, Step},
    },
    sys::paths::Paths,
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list,
    read_line,
    edit_marker: "\"file_path\"",
    result_marker: None,
    id_in_path: |_| None,
    parent: |_| None,
    resume: "gemini --resume ",
};

fn list(paths: &Paths) -> Vec<PathBuf> {
    super::projects(paths).iter().flat_map(|(_, own)| transcripts_in(&own.join("chats"))).collect()
}

fn read_line(reading: &mut Reading, line: &Value) {
    if let Some(id) = line["sessionId"].as_str() {
        reading.outline.conversation = Some(id.into());
    } else if line["type"] == "user" {
        let text = text_in(&line["content"]);
        let typed = ["<session_context>", "<hook_context>"].iter().filter_map(|tag| text.find(tag)).min();
        reading.add_prompt(&text[..typed.unwrap_or(text.len())]);
    }
    for call in line["toolCalls"].as_array().into_iter().flatten() {
        if call["status"] == "success" && reading.is_first(&format!("{} {}", line["id"], call["id"])) {
            let file = call["resultDisplay"]["filePath"].as_str().or(call["args"]["file_path"].as_str());
            reading.add_edit(file, call.get("timestamp").unwrap_or(&line["timestamp"]), effect_of(call));
        }
    }
}

fn effect_of(call: &Value) -> Option<Effect> {
    let (args, shown) = (&call["args"], &call["resultDisplay"]);
    let whole = Effect::whole(&shown["originalContent"], &shown["newContent"]);
    match call["name"].as_str()? {
        "write_file" => whole.or_else(|| Effect::whole(&Value::Null, &args["content"]).map(Effect::over_unknown_text)),
        "replace" => whole.or_else(|| Replacement::in_arguments(args).map(Effect::Replace)),
        _ => None,
    }
}

/// From one of these on, a message of the person's holds files or output that the client put there.
const INSERTED: [&str; 2] = ["--- Content from referenced files ---", "I ran the following shell command:"];

pub fn steps_in(line: &Value) -> Vec<Step> {
    let step = |part: String, content| Step { id: line["id"].as_str().map(|id| format!("{id} {part}")), content };
    let mut text = text_in(&line["content"]);
    let is_tool_result = |part: &Value| part["text"].is_null() && part["inlineData"].is_null();
    match line["type"].as_str() {
        // Text beside a tool's result is the client's, or more of that result.
        Some("user") if line["content"].as_array().is_some_and(|parts| parts.iter().any(is_tool_result)) => Vec::new(),
        Some("user") => {
            text.truncate(INSERTED.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len()));
            vec![step(String::new(), Content::Prompt(text))]
        }
        Some("gemini") => {
            let mut steps = vec![step(String::new(), Content::Reply(text))];
            for (at, call) in line["toolCalls"].as_array().into_iter().flatten().enumerate() {
                steps.push(step(format!("call {at}"), as_claudes(call)));
                let failure = failure(call).map(|output| Content::Failure(output.into()));
                steps.extend(failure.map(|failure| step(format!("failure {at}"), failure)));
            }
            steps
        }
        _ => Vec::new(),
    }
}

fn as_claudes(call: &Value) -> Content {
    let name = match call["name"].as_str().unwrap_or("tool") {
        "run_shell_command" => "Bash",
        "write_file" => "Write",
        "replace" => "Edit",
        "read_file" => "Read",
        other => other,
    };
    Content::Call(name.into(), call.get("args").cloned().unwrap_or(json!({})))
}

/// A command that exits with an error counts as a success, and only the last lines of its result tell.
fn failure(call: &Value) -> Option<&str> {
    let response = &call["result"][0]["functionResponse"]["response"];
    if call["status"] == "error" {
        return response["error"].as_str().or(call["resultDisplay"].as_str());
    }
    let (output, _) = response["output"].as_str()?.rsplit_once("\nProcess Group PGID: ")?;
    let code = output.lines().next_back()?.strip_prefix("Exit Code: ")?;
    call["resultDisplay"].as_str().filter(|_| call["name"] == "run_shell_command" && code != "0")
}
