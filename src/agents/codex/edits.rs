//! The edits in Codex's transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::folders;
use crate::agents::edits::{Transcript, Transcripts, patch::FilePatch, read_lines, text_in};

pub const TRANSCRIPTS: Transcripts =
    Transcripts { list: |paths| folders::transcripts(paths).collect(), read, resume: "codex resume " };

fn read(file: &Path) -> Transcript {
    read_lines(file, &["\"FileChange\""], |transcript, line| {
        let (payload, item) = (&line["payload"], &line["payload"]["item"]);
        if line["type"] == "session_meta" && transcript.conversation.is_empty() {
            transcript.conversation = payload["id"].as_str().unwrap_or_default().into();
            transcript.folder = payload["cwd"].as_str().map(PathBuf::from);
        } else if item["type"] == "UserMessage" {
            transcript.add_prompt(&text_in(&item["content"]));
        } else if item["type"] == "FileChange" && item.get("status").is_none_or(|status| status == "completed") {
            for (file, change) in item["changes"].as_object().into_iter().flatten() {
                transcript.add_edit(Some(file), &line["timestamp"], patch_of(change).map(FilePatch::effect));
            }
        }
    })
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
