//! The edits in Codex's transcripts.

use std::path::PathBuf;

use serde_json::Value;

use crate::agents::edits::{Reading, Transcripts, patch::FilePatch, text_in};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list: |paths| super::transcripts(paths).collect(),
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
    } else if item["type"] == "UserMessage" {
        reading.add_prompt(&text_in(&item["content"]));
    } else if item["type"] == "FileChange" && item.get("status").is_none_or(|status| status == "completed") {
        for (file, change) in item["changes"].as_object().into_iter().flatten() {
            reading.add_edit(Some(file), &line["timestamp"], patch_of(change).map(FilePatch::effect));
        }
    }
}

/// Reads one of a `FileChange` item's `changes`.
pub fn patch_of(change: &Value) -> Option<FilePatch> {
    let content = change["content"].as_str().map(str::to_owned);
    match change["type"].as_str()? {
        "add" => content.map(FilePatch::Add),
        "delete" => Some(FilePatch::Delete(content)),
        _ => change["unified_diff"].as_str().map(FilePatch::of_unified_diff),
    }
}
