//! The edits in Copilot CLI's transcripts. A call is on one line, and its result on a later one.

use std::path::PathBuf;

use serde_json::Value;

use crate::{
    agents::edits::{Effect, Reading, Replacement, Transcripts, patch, text_in},
    sys::checkout::folder_name,
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list: |paths| super::conversations(paths).into_iter().map(|folder| folder.join("events.jsonl")).collect(),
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
        Some("user.message") => reading.add_prompt(&text_in(&data["content"])),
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
    args["path"]
        .as_str()
        .zip(effect)
        .into_iter()
        .chain(patched)
        .map(|(file, effect)| (file.to_owned(), effect))
        .collect()
}
