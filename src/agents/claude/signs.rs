//! What Claude Code's records tell of its queue, its past prompts, and what its conversations used.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use super::folders;
use crate::agents::transcript::{History, PastPrompt, Sign, Signs, claude as typed, lines::has, text_in};
use crate::sys::files::strings_in;

pub const SIGNS: Signs = Signs {
    is_idle,
    kinds: &[
        "user",
        "assistant",
        "attachment",
        "system",
        "progress",
        "summary",
        "queue-operation",
        "file-history",
        "last-prompt",
        "ai-title",
        "custom-title",
        "agent-",
        "permission-mode",
        "mode",
        "pr-link",
    ],
    in_line,
    histories: |paths| {
        vec![History { file: folders::config(paths).join("history.jsonl"), pointer: None, covers: None }]
    },
    in_history,
    templates: |_| Vec::new(),
};

/// A name in quotes is never part of a text, where the quotes would be escaped.
fn is_idle(line: &[u8]) -> bool {
    if has(line, "\"tool_result\"") {
        return !has(line, "\"is_error\"") || !has(line, "the user said:") && !has(line, "\"userFeedback\"");
    }
    let reads_note = || has(line, ".md") && ["\"Read\"", "\"Bash\"", "\"Grep\""].iter().any(|it| has(line, it));
    let calls_by_name = || ["\"Skill\"", "\"SlashCommand\"", "\"subagent_type\""].iter().any(|name| has(line, name));
    if has(line, "\"tool_use\"") {
        return !reads_note() && !calls_by_name();
    }
    has(line, "\"parentToolUseID\"") || has(line, "\"stop_reason\"")
}

fn in_line(line: &Value) -> Vec<Sign> {
    let mut signs = Vec::from_iter(Sign::folder(&line["cwd"]));
    let (attachment, content) = (&line["attachment"], &line["message"]["content"]);
    let as_if_typed = |content: &Value| typed::in_turn(text_in(content));
    match line["type"].as_str().unwrap_or_default() {
        "queue-operation" if line["operation"] == "enqueue" => {
            signs.push(Sign::QueueUsed);
            signs.extend(as_if_typed(&line["content"]).map(Sign::Queued));
        }
        "queue-operation" if line["operation"] == "popAll" => {
            signs.extend(as_if_typed(&line["content"]).map(Sign::Unqueued))
        }
        // Timers and other agents use the queue too, and only the turn tells whose the text was.
        "user" if typed::in_line(line).is_none() => signs.extend(as_if_typed(content).map(Sign::Unqueued)),
        "attachment" => signs.extend(match attachment["type"].as_str().unwrap_or_default() {
            "nested_memory" => Sign::file(&attachment["path"]),
            "skill_listing" => Some(Sign::Listed(strings_in(&attachment["names"]))),
            "file" => Sign::file(&attachment["filename"]),
            "queued_command" if typed::in_line(line).is_none() => {
                as_if_typed(&attachment["prompt"]).map(Sign::Unqueued)
            }
            _ => None,
        }),
        "assistant" => signs.extend(used_by(content, &line["cwd"])),
        // Older versions wrote a subagent's steps here.
        "progress" => signs.extend(used_by(&line["data"]["message"]["message"]["content"], &line["cwd"])),
        _ => {}
    }
    signs
}

fn used_by(content: &Value, folder: &Value) -> Vec<Sign> {
    let mut signs = Vec::new();
    for call in content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_use") {
        let input = &call["input"];
        match call["name"].as_str().unwrap_or_default() {
            "Read" => signs.extend(Sign::file(&input["file_path"])),
            "Grep" => signs.extend(Sign::file(&input["path"])),
            "Bash" => signs.extend(Sign::files_read_by(&input["command"], folder)),
            "Skill" | "SlashCommand" => {
                signs.extend(input["skill"].as_str().or(input["command"].as_str()).and_then(Sign::skill))
            }
            "Agent" | "Task" => signs.extend(Sign::subagent(&input["subagent_type"])),
            _ => {}
        }
    }
    signs
}

fn in_history(entry: &Value) -> Option<PastPrompt> {
    Some(PastPrompt {
        typed: typed::in_turn(entry["display"].as_str()?.into())?,
        conversation: entry["sessionId"].as_str().map(str::to_owned),
        time: entry["timestamp"].as_i64().and_then(|time| Timestamp::from_millisecond(time).ok()),
        folder: entry["project"].as_str().map(PathBuf::from),
    })
}
