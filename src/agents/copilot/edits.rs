//! The edits in Copilot CLI's transcripts. A call is on one line, and its result on a later one.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::folders;
use crate::{
    agents::edits::{Effect, Replacement, Transcript, Transcripts, patch, read_lines, text_in},
    sys::{checkout::folder_name, paths::Paths},
};

pub const TRANSCRIPTS: Transcripts = Transcripts { list, read, resume: "copilot --resume=" };

fn list(paths: &Paths) -> Vec<PathBuf> {
    folders::conversations(paths).into_iter().map(|folder| folder.join("events.jsonl")).collect()
}

fn read(file: &Path) -> Transcript {
    let mut calls = HashMap::new();
    let transcript = read_lines(file, &["\"tool.execution_"], |transcript, line| {
        let (data, call) = (&line["data"], line["data"]["toolCallId"].to_string());
        match line["type"].as_str() {
            Some("session.start") => transcript.folder = data["context"]["cwd"].as_str().map(PathBuf::from),
            Some("user.message") => transcript.add_prompt(&text_in(&data["content"])),
            Some("tool.execution_start") => {
                calls.insert(call, edits_of(data));
            }
            Some("tool.execution_complete") => {
                for (file, effect) in calls.remove(&call).filter(|_| data["success"] == true).unwrap_or_default() {
                    transcript.add_edit(Some(&file), &line["timestamp"], Some(effect));
                }
            }
            _ => {}
        }
    });
    Transcript { conversation: folder_name(file.parent().unwrap_or(file)), ..transcript }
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
