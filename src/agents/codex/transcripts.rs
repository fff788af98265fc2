//! Codex's transcripts: the edits in them, and the prompts, replies and tool calls.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    agents::{
        edits::{Reading, Transcripts, patch::FilePatch},
        transcript::{Content, Form, History, PastPrompt, Sign, Signs, Step, Typed, lines::has, text_in},
    },
    sys::{files, paths::Paths},
    text::document::Frontmatter,
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list: |paths| super::transcripts(paths).collect(),
    typed,
    signs: Signs {
        is_idle,
        kinds: &[
            "session_meta",
            "event_msg",
            "response_item",
            "turn_context",
            "world_state",
            "token_usage",
            "compacted",
        ],
        in_line: signs_in,
        histories: |paths| {
            vec![History { file: super::home(paths).join("history.jsonl"), pointer: None, covers: None }]
        },
        in_history,
        templates,
    },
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
    if let Some(typed) = typed(line) {
        return vec![Content::Prompt(typed).into()];
    }
    if line["type"] != "event_msg" || line["payload"]["type"] != "item_completed" {
        return Vec::new();
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let failure = |output: &Value| (item["status"] == "failed").then(|| Content::Failure(text(output)));
    let contents = match item["type"].as_str() {
        Some("AgentMessage") => vec![Content::Reply(text_in(&item["content"]))],
        Some("CommandExecution") if item["status"] == "declined" => {
            vec![Content::Declined(Some(("Bash".into(), json!({ "command": shell_line(&item["command"]) }))))]
        }
        Some("FileChange") if item["status"] == "declined" => {
            let paths = item["changes"].as_object().into_iter().flat_map(|changes| changes.keys());
            paths.map(|path| Content::Declined(Some(("apply_patch".into(), json!({ "path": path }))))).collect()
        }
        Some("CommandExecution") => {
            let call = Content::Call("Bash".into(), json!({ "command": shell_line(&item["command"]) }));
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

/// The last word of a command is the line that the shell was given.
fn shell_line(command: &Value) -> &Value {
    command.as_array().and_then(|words| words.last()).unwrap_or(command)
}

/// How the prompts begin that Codex's own commands send.
const NOTICES: [&str; 3] =
    ["Generate a file named AGENTS.md that serves as", "# AGENTS.md instructions for ", "PLEASE IMPLEMENT THIS PLAN:"];
/// In an editor, what comes before this is about the open files.
const REQUEST: &str = "## My request for Codex:";

/// Older versions write a `user_message`. A `response_item` repeats either, among what the client adds.
fn typed(line: &Value) -> Option<Typed> {
    let (payload, item) = (&line["payload"], &line["payload"]["item"]);
    match payload["type"].as_str().unwrap_or_default() {
        "item_started" => None,
        "user_message" => in_turn(payload["message"].as_str()?),
        _ if item["type"] == "UserMessage" => in_turn(&text_in(&item["content"])),
        _ if item["source"] == "user_shell" => Typed::new(Form::Shell, shell_line(&item["command"]).as_str()?),
        _ => None,
    }
}

/// A command is recorded as the text that it expands to, with no mark. A long document that opens with a heading is
/// taken for one. If a fence follows that heading, it holds the command's arguments.
fn in_turn(turn: &str) -> Option<Typed> {
    let turn = turn.split_once(REQUEST).map_or(turn, |(_, request)| request).trim();
    if turn.len() < 1_000 || !turn.starts_with('#') || !turn.contains("\n#") {
        return Typed::in_turn(turn.into(), &NOTICES);
    }
    let (_, fenced) = turn.split_once('\n')?.1.trim_start().strip_prefix("```")?.split_once('\n')?;
    Typed::new(Form::Prompt, fenced.split_once("```")?.0)
}

fn templates(paths: &Paths) -> Vec<String> {
    let texts = files::paths_in(&super::home(paths).join("prompts")).into_iter();
    let texts = texts.filter_map(|file| files::read_text(&file).ok().flatten());
    texts.map(|text| text[Frontmatter::parse(&text).end..].to_owned()).collect()
}

fn is_idle(line: &[u8]) -> bool {
    let bulky = ["_output\"", "\"reasoning\"", "\"token_count\"", "\"turn_context\"", "\"world_state\""];
    let prompts = ["\"session_meta\"", "\"user_message\"", "\"UserMessage\""];
    let is_command = has(line, "\"CommandExecution\"");
    if is_command {
        !has(line, ".md")
    } else {
        bulky.iter().any(|kind| has(line, kind)) && !prompts.iter().any(|kind| has(line, kind))
    }
}

fn signs_in(line: &Value) -> Vec<Sign> {
    let (payload, item) = (&line["payload"], &line["payload"]["item"]);
    let text = |value: &Value| value.as_str().map(str::to_owned);
    if line["type"] == "session_meta" {
        let is_subagent = payload["thread_source"] == "subagent" || !payload["source"]["subagent"].is_null();
        let is_headless =
            payload["originator"] == "codex_exec" || payload["source"] == "exec" || payload["source"] == "mcp";
        let role = Sign::subagent(&payload["agent_role"]);
        let origin = [text(&payload["id"]).map(Sign::Id), text(&payload["forked_from_id"]).map(Sign::ForkOf)];
        let signs = origin.into_iter().chain([Sign::folder(&payload["cwd"]), role]).flatten();
        return signs.chain((is_subagent || is_headless).then_some(Sign::Headless)).collect();
    }
    match payload["type"].as_str().unwrap_or_default() {
        "item_completed" if item["source"] != "user_shell" && item["status"] != "declined" => {
            Sign::files_read_by(shell_line(&item["command"]), &item["cwd"])
        }
        "function_call" => {
            let args: Value = payload["arguments"].as_str().and_then(|args| args.parse().ok()).unwrap_or_default();
            let mut signs =
                Sign::files_read_by(args.get("cmd").unwrap_or(shell_line(&args["command"])), &args["workdir"]);
            signs.extend(Sign::subagent(&args["agent_type"]));
            signs
        }
        "message" if payload["role"] == "user" => {
            let named = payload["content"][0]["text"].as_str().and_then(|text| text.strip_prefix("<skill>\n<name>"));
            Vec::from_iter(named.and_then(|rest| Sign::skill(rest.split_once("</name>")?.0)))
        }
        _ => Vec::new(),
    }
}

fn in_history(entry: &Value) -> Option<PastPrompt> {
    Some(PastPrompt {
        typed: in_turn(entry["text"].as_str()?)?,
        conversation: entry["session_id"].as_str().map(str::to_owned),
        time: entry["ts"].as_i64().and_then(|time| Timestamp::from_second(time).ok()),
        folder: None,
    })
}
