//! The edits in Claude Code's transcripts. A call is on one line, and its result on a later one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::folders;
use crate::{
    agents::{
        edits::{Effect, Reading, Replacement, Transcripts, transcripts_in},
        transcript,
    },
    sys::{files, paths::Paths},
};

pub const TRANSCRIPTS: Transcripts = Transcripts {
    list,
    typed: transcript::claude::in_line,
    signs: super::signs::SIGNS,
    read_line,
    edit_marker: "\"file_path\"",
    result_marker: Some("\"tool_result\""),
    id_in_path: |file| Some(file.file_stem()?.to_string_lossy().into_owned()),
    parent,
    resume: "claude --resume ",
};

fn list(paths: &Paths) -> Vec<PathBuf> {
    let with_subagents = |entry: PathBuf| match entry.extension() {
        Some(ending) => Vec::from_iter((ending == "jsonl").then(|| entry.clone())),
        None if entry.ends_with("memory") => Vec::new(),
        None => transcripts_in(&entry.join("subagents")),
    };
    files::grandchildren(&folders::projects(paths)).into_iter().flat_map(with_subagents).collect()
}

fn parent(file: &Path) -> Option<PathBuf> {
    Some(file.parent().filter(|folder| folder.ends_with("subagents"))?.parent()?.with_extension("jsonl"))
}

fn read_line(reading: &mut Reading, line: &Value) {
    let outline = &mut reading.outline;
    outline.conversation = outline.conversation.take().or_else(|| line["sessionId"].as_str().map(str::to_owned));
    outline.folder = outline.folder.take().or_else(|| line["cwd"].as_str().map(PathBuf::from));
    for block in blocks(line) {
        if let (Some("Edit" | "MultiEdit" | "Write"), Some(id)) = (block["name"].as_str(), block["id"].as_str()) {
            reading.open_call(id);
        } else if let Some(id) = block["tool_use_id"].as_str()
            && let Some(calling) = reading.close_call(id).filter(|_| block["is_error"] != true)
            && let Some(call) = blocks(&calling).find(|call| call["id"] == id)
        {
            let (input, time) = (&call["input"], line.get("timestamp").unwrap_or(&calling["timestamp"]));
            reading.add_edit(input["file_path"].as_str(), time, effect_of(input, &line["toolUseResult"]));
        }
    }
}

fn blocks(line: &Value) -> impl Iterator<Item = &Value> {
    line["message"]["content"].as_array().into_iter().flatten()
}

fn effect_of(input: &Value, result: &Value) -> Option<Effect> {
    let original = &result["originalFile"];
    if input["content"].is_string() {
        let is_new = result["type"] == "create";
        let whole = Effect::whole(if is_new { &Value::Null } else { original }, &input["content"])?;
        return Some(if is_new || original.is_string() { whole } else { whole.over_unknown_text() });
    }
    let replacements = Replacement::in_arguments(input)?;
    let whole = original.as_str().and_then(|before| {
        let after = replacements.iter().try_fold(before.to_owned(), |text, replacement| replacement.apply(&text))?;
        Some(Effect::Whole { before: Some(before.to_owned()), after })
    });
    Some(whole.unwrap_or(Effect::Replace(replacements)))
}
