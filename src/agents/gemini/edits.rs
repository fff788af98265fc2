//! The edits in Gemini CLI's transcripts. A message is written again each time that it grows.

use std::path::PathBuf;

use serde_json::Value;

use crate::{
    agents::edits::{Effect, Reading, Replacement, Transcripts, text_in},
    sys::{files, paths::Paths},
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
    let mut found = Vec::new();
    for chats in super::projects(paths).into_iter().map(|(_, own)| own.join("chats")) {
        found.extend(files::all_names_in(&chats).filter(|name| name.ends_with(".jsonl")).map(|name| chats.join(name)));
    }
    found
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
