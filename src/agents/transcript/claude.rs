//! Which lines of Claude Code's transcripts the person typed. Older versions mark nothing, so the text must tell.

use serde_json::Value;

use super::{
    text_in,
    typed::{Form, Typed},
};

/// How the turns begin that the client writes in the person's name.
const NOTICES: [&str; 11] = [
    "[Request interrupted by user",
    "Tool loaded.",
    "Implement the following plan:\n",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "Unknown skill: ",
    "Unknown slash command: ",
    "[Image: ",
];
const NOT_THE_PERSONS: [&str; 5] =
    ["isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage"];
/// How the result of a call begins that the person refused.
const REFUSED: &str = "The user doesn't want to ";

pub fn in_turn(turn: String) -> Option<Typed> {
    Typed::in_turn(turn, &NOTICES)
}

pub fn in_line(line: &Value) -> Option<Typed> {
    let attachment = &line["attachment"];
    let (record, content) = match line["type"].as_str()? {
        "user" => (line, &line["message"]["content"]),
        "attachment" if attachment["type"] == "queued_command" => (attachment, &attachment["prompt"]),
        _ => return None,
    };
    if NOT_THE_PERSONS.iter().any(|flag| line[flag] == true || record[flag] == true) {
        return None;
    }
    let mut results =
        content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_result").peekable();
    // Text beside a tool's result is the client's, or more of that result.
    if results.peek().is_some() {
        return results.filter(|result| is_refused(line, result)).find_map(|result| reason(line, result));
    }
    let origin = record["origin"]["kind"].as_str();
    let is_clients = line["rowSource"] == "harness" || line["planContent"].is_string();
    if origin.map_or(is_clients, |kind| kind != "human") || record["commandMode"] == "task-notification" {
        return None;
    }
    let is_headless =
        line["promptSource"] == "sdk" || line["entrypoint"] == "sdk-cli" || line["entrypoint"] == "sdk-py";
    Some(Typed { is_scripted: origin.is_none() && is_headless, ..in_turn(text_in(content))? })
}

/// Whether a call's result says that the person refused or stopped it. A hook or a rule may refuse one too.
pub fn is_refused(line: &Value, result: &Value) -> bool {
    result["is_error"] == true
        && match line["toolDenialKind"].as_str() {
            Some(kind) => kind == "user-rejected",
            None => line["userFeedback"].is_string() || text_in(&result["content"]).starts_with(REFUSED),
        }
}

fn reason(line: &Value, result: &Value) -> Option<Typed> {
    let text = text_in(&result["content"]);
    let quoted = || text.split_once("the user said:")?.1.split("\n\nNote: The user's next message").next();
    let reason = super::unwrapped(line["userFeedback"].as_str().or_else(quoted)?.into());
    // Putting off the agent's questions is a refusal whose reason the client writes.
    Typed::new(Form::Refusal, &reason).filter(|reason| !reason.text.starts_with("The user "))
}
