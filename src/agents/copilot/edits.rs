//! The edits in Copilot CLI's transcripts. A call is on one line, and its result on a later one.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::folders;
use crate::{
    agents::edits::{Effect, Replacement, Transcript, Transcripts, read_lines, text_in},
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
                calls.insert(call, (data["arguments"]["path"].clone(), effect_of(data)));
            }
            Some("tool.execution_complete") => {
                if let Some((file, effect)) = calls.remove(&call).filter(|_| data["success"] == true) {
                    transcript.add_edit(file.as_str(), &line["timestamp"], effect);
                }
            }
            _ => {}
        }
    });
    Transcript { conversation: folder_name(file.parent().unwrap_or(file)), ..transcript }
}

fn effect_of(call: &Value) -> Option<Effect> {
    let args = &call["arguments"];
    match call["toolName"].as_str()? {
        "create" => Effect::whole(&Value::Null, &args["file_text"]),
        "edit" => Some(Effect::Replace(vec![Replacement::of(&args["old_str"], &args["new_str"])?])),
        _ => None,
    }
}
