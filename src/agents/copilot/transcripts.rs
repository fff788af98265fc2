//! Copilot CLI's transcripts: their edits and steps. A call is on one line, and its result on a later one.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{
    agents::{
        edits::{Effect, Reading, Replacement, Transcripts, patch},
        transcript::{Content, Form, History, PastPrompt, Sign, Signs, Step, Typed, lines::has, text_in},
    },
    sys::{checkout::folder_name, paths::Paths},
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list: |paths| super::conversations(paths).into_iter().map(|folder| folder.join("events.jsonl")).collect(),
    typed,
    signs: Signs {
        is_idle: |line| {
            has(line, "\"tool.execution_complete\"") && !has(line, REFUSED) || has(line, "\"assistant.message\"")
        },
        kinds: &[
            "session.",
            "user.",
            "assistant.",
            "tool.",
            "permission.",
            "skill.",
            "subagent.",
            "system.",
            "hook.",
            "model.",
            "abort",
        ],
        in_line: signs_in,
        histories: |paths| {
            let file = super::home(paths).join("command-history-state.json");
            vec![History { file, pointer: Some("/commandHistory"), covers: None }]
        },
        in_history: |entry| {
            let typed = Typed::in_turn(entry.as_str()?.into(), &[])?;
            Some(PastPrompt { typed, conversation: None, time: None, folder: None })
        },
        templates: |_| Vec::new(),
    },
    read_line,
    edit_marker: "\"tool.execution_start\"",
    result_marker: Some("\"tool.execution_complete\""),
    id_in_path: |file| file.parent().map(folder_name),
    parent: |_| None,
    resume: "copilot --resume=",
};

fn read_line(reading: &mut Reading, line: &Value) {
    let (data, id) = (&line["data"], line["data"]["toolCallId"].to_string());
    match line["type"].as_str() {
        Some("session.start") => reading.outline.folder = data["context"]["cwd"].as_str().map(PathBuf::from),
        Some("tool.execution_start") if !edits_of(data).is_empty() => reading.open_call(&id),
        Some("tool.execution_complete") => {
            let calling = reading.close_call(&id).filter(|_| data["success"] == true);
            for (file, effect) in calling.iter().flat_map(|calling| edits_of(&calling["data"])) {
                reading.add_edit(Some(&file), &line["timestamp"], Some(effect));
            }
        }
        _ => {}
    }
}

/// Each file that a call changes. With OpenAI's models, the call is a patch.
fn edits_of(call: &Value) -> Vec<(String, Effect)> {
    let args = &call["arguments"];
    let effect = match call["toolName"].as_str() {
        Some("create") => Effect::whole(&Value::Null, &args["file_text"]),
        Some("edit" | "apply_patch") => Replacement::in_arguments(args).map(Effect::Replace),
        _ => return Vec::new(),
    };
    let patched = patch::in_arguments(args).into_iter().map(|(file, patch)| (file, patch.effect()));
    let edits = args["path"].as_str().zip(effect).into_iter().chain(patched);
    edits.map(|(file, effect)| (file.to_owned(), effect)).collect()
}

pub fn transcript_of(paths: &Paths, conversation: &str) -> Option<PathBuf> {
    let is_name = !conversation.is_empty() && conversation.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_name.then(|| super::home(paths).join("session-state").join(conversation).join("events.jsonl"))
}

/// How the error of a call begins that the person refused.
const REFUSED: &str = "The user rejected this tool call.";

/// What the system prompt of a headless run says in its first line. It is recorded after the run's prompt.
const HEADLESS: &str = "running in non-interactive mode";

fn is_subagents(line: &Value) -> bool {
    line["data"]["parentToolCallId"].is_string() || line["agentId"].is_string()
}

/// A message with a source is the client's. A refusal's reason may be on two lines.
fn typed(line: &Value) -> Option<Typed> {
    let data = &line["data"];
    match line["type"].as_str().filter(|_| !is_subagents(line))? {
        "user.message" if data["source"].is_null() => Typed::in_turn(text_in(&data["content"]), &[]),
        "permission.completed" if data["result"]["kind"] == "denied-interactively-by-user" => {
            Typed::new(Form::Refusal, data["result"]["feedback"].as_str()?)
        }
        "tool.execution_complete" => {
            let rest = data["error"]["message"].as_str()?.strip_prefix(REFUSED)?;
            Typed::new(Form::Refusal, rest.split_once("User feedback:")?.1)
        }
        _ => None,
    }
}

fn signs_in(line: &Value) -> Vec<Sign> {
    let (data, args) = (&line["data"], &line["data"]["arguments"]);
    let sign = match (line["type"].as_str().unwrap_or_default(), data["toolName"].as_str()) {
        ("session.start", _) => Sign::folder(&data["context"]["cwd"]),
        ("system.message", _) if !is_subagents(line) => {
            let opening = data["content"].as_str().and_then(|text| text.lines().next());
            opening.is_some_and(|opening| opening.contains(HEADLESS)).then_some(Sign::Scripted)
        }
        ("skill.invoked", _) => data["name"].as_str().and_then(Sign::skill),
        ("subagent.started" | "subagent.selected", _) => Sign::subagent(&data["agentName"]),
        ("system.notification", _) if data["kind"]["type"] == "instruction_discovered" => {
            Sign::file(&data["kind"]["sourcePath"])
        }
        ("tool.execution_start", Some("view")) => Sign::file(&args["path"]),
        ("tool.execution_start", Some("task")) => Sign::subagent(&args["agent_type"]),
        ("tool.execution_start", Some("bash")) => return Sign::files_read_by(&args["command"], &Value::Null),
        _ => None,
    };
    Vec::from_iter(sign)
}

pub fn steps_in(line: &Value) -> Vec<Step> {
    let data = &line["data"];
    let has_failed_command = data["shellExecution"]["exitCode"].as_i64().is_some_and(|code| code != 0);
    if line["type"] == "tool.execution_complete" && text_in(&data["error"]["message"]).starts_with(REFUSED) {
        let reason = typed(line).map(Content::Prompt);
        return [Content::Declined(None)].into_iter().chain(reason).map(Step::from).collect();
    }
    let content = match line["type"].as_str().unwrap_or_default() {
        _ if is_subagents(line) => return Vec::new(),
        "user.message" => return Vec::from_iter(typed(line).map(|typed| Content::Prompt(typed).into())),
        "assistant.message" => Content::Reply(text_in(&data["content"])),
        "tool.execution_start" if data["toolName"] == "apply_patch" => {
            let files = patch::in_arguments(&data["arguments"]).into_iter();
            return files.map(|(path, patch)| patch.call(path).into()).collect();
        }
        "tool.execution_start" => as_claudes(data["toolName"].as_str().unwrap_or("tool"), &data["arguments"]),
        "tool.execution_complete" if data["success"] == false => Content::Failure(text_in(&data["error"]["message"])),
        "tool.execution_complete" if has_failed_command => Content::Failure(text_in(&data["result"]["content"])),
        _ => return Vec::new(),
    };
    vec![content.into()]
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
