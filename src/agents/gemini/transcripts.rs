//! Gemini CLI's transcripts: their edits and steps. A message is written again under its id each time that it grows.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    agents::{
        edits::{Effect, Reading, Replacement, Transcripts, transcripts_in},
        transcript::{Content, History, PastPrompt, Sign, Signs, Step, Typed, lines::has, text_in},
    },
    sys::paths::Paths,
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list,
    typed,
    signs: Signs {
        is_idle: |line| has(line, "\"functionResponse\"") && !has(line, "\"toolCalls\""),
        kinds: &["user", "gemini", "info", "warning", "error"],
        in_line: signs_in,
        histories,
        in_history,
        templates: |_| Vec::new(),
    },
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

/// How the turns begin that the client writes in the person's name.
const NOTICES: [&str; 3] = ["System: ", "Please continue.", "This is the Gemini CLI. We are setting up the context"];

/// Where the client expanded a command or a file's name, `displayContent` has what was typed.
fn typed(line: &Value) -> Option<Typed> {
    let is_tool_result = |part: &Value| part["text"].is_null() && part["inlineData"].is_null();
    // Text beside a tool's result is the client's, or more of that result.
    if line["type"] != "user" || line["content"].as_array().is_some_and(|parts| parts.iter().any(is_tool_result)) {
        return None;
    }
    let mut text = text_in(line.get("displayContent").filter(|shown| !shown.is_null()).unwrap_or(&line["content"]));
    text.truncate(INSERTED.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len()));
    Typed::in_turn(text, &NOTICES)
}

fn signs_in(line: &Value) -> Vec<Sign> {
    let mut signs = Vec::from_iter(line["sessionId"].as_str().map(|id| Sign::Id(id.into())));
    signs.extend((line["kind"] == "subagent").then_some(Sign::Headless));
    for call in line["toolCalls"].as_array().into_iter().flatten().filter(|call| call["status"] == "success") {
        let args = &call["args"];
        match call["name"].as_str().unwrap_or_default() {
            "read_file" => signs.extend(Sign::file(args.get("file_path").unwrap_or(&args["absolute_path"]))),
            "run_shell_command" => signs.extend(Sign::files_read_by(&args["command"], &args["dir_path"])),
            "activate_skill" => signs.extend(args["name"].as_str().and_then(Sign::skill)),
            _ => signs.extend(Sign::subagent(&args["agent_name"])),
        }
    }
    signs
}

fn histories(paths: &Paths) -> Vec<History> {
    let history = |(folder, own): (PathBuf, PathBuf)| History {
        file: own.join("logs.json"),
        pointer: Some(""),
        covers: Some((folder, own.join("chats"))),
    };
    super::projects(paths).into_iter().map(history).collect()
}

fn in_history(entry: &Value) -> Option<PastPrompt> {
    Some(PastPrompt {
        typed: Typed::in_turn(entry["message"].as_str()?.into(), &NOTICES)?,
        conversation: entry["sessionId"].as_str().map(str::to_owned),
        time: entry["timestamp"].as_str().and_then(|time| time.parse().ok()),
        folder: None,
    })
}

pub fn steps_in(line: &Value) -> Vec<Step> {
    let step = |part: String, content| Step { id: line["id"].as_str().map(|id| format!("{id} {part}")), content };
    match line["type"].as_str() {
        Some("user") => Vec::from_iter(typed(line).map(|typed| step(String::new(), Content::Prompt(typed)))),
        Some("gemini") => {
            let mut steps = vec![step(String::new(), Content::Reply(text_in(&line["content"])))];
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
    let (name, input) = (name.to_owned(), call.get("args").cloned().unwrap_or(json!({})));
    if call["status"] == "cancelled" { Content::Declined(Some((name, input))) } else { Content::Call(name, input) }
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
