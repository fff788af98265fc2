//! What Gemini CLI tells a hook, and what its transcripts hold.

use serde_json::{Value, json};

use crate::agents::{
    claude,
    edits::text_in,
    hook::{Hook, HookEvent, ToolCall, ToolKind},
    transcript::{Content, Step},
};

/// From one of these on, a message of the person's holds files or output that the client put there.
const INSERTED: [&str; 2] = ["--- Content from referenced files ---", "I ran the following shell command:"];

/// Its PreCompress fires before every request, and compressing leaves the transcript whole, so that one is not used.
pub const EVENTS: &[(&str, Hook)] = &[
    ("SessionStart", Hook::SessionStart),
    ("BeforeAgent", Hook::Prompt),
    ("AfterTool", Hook::PostTool),
    ("SessionEnd", Hook::SessionEnd),
];

pub fn read(hook: Hook, input: &Value) -> HookEvent<'_> {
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

/// A message is written again under its id each time that it grows.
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
                steps
                    .extend(failure(call).map(|output| step(format!("failure {at}"), Content::Failure(output.into()))));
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
