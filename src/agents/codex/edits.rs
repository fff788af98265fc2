//! The edits in Codex's transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::folders;
use crate::agents::edits::{Effect, Replacement, Transcript, Transcripts, read_lines, text_in};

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
                transcript.add_edit(Some(file), &line["timestamp"], effect_of(change));
            }
        }
    })
}

fn effect_of(change: &Value) -> Option<Effect> {
    match change["type"].as_str()? {
        "add" => Effect::whole(&Value::Null, &change["content"]),
        "delete" => Effect::whole(&change["content"], &"".into()),
        _ => Some(Effect::Replace(hunks_of(change["unified_diff"].as_str()?))),
    }
}

pub fn hunks_of(diff: &str) -> Vec<Replacement> {
    let mut hunks: Vec<Replacement> = Vec::new();
    for line in diff.split_inclusive('\n') {
        match (line.split_at_checked(1), hunks.last_mut()) {
            (Some(("@", _)), _) => {
                hunks.push(Replacement { old: String::new(), new: String::new(), everywhere: false })
            }
            (Some(("-", text)), Some(hunk)) => hunk.old += text,
            (Some(("+", text)), Some(hunk)) => hunk.new += text,
            (Some((" ", text)), Some(hunk)) => {
                hunk.old += text;
                hunk.new += text;
            }
            _ => {}
        }
    }
    hunks
}
