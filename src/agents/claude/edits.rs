//! The edits in Claude Code's transcripts. A call is on one line, and its result on a later one.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::folders;
use crate::agents::transcript::unwrapped;
use crate::{
    agents::edits::{Effect, Replacement, Transcript, Transcripts, read_lines, text_in},
    sys::{files, paths::Paths},
};

pub const TRANSCRIPTS: Transcripts = Transcripts { list, read, resume: "claude --resume " };

fn list(paths: &Paths) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in files::grandchildren(&folders::projects(paths)) {
        if entry.extension().is_some() {
            found.push(entry);
        } else if !entry.ends_with("memory") {
            let subagents = entry.join("subagents");
            found.extend(files::all_names_in(&subagents).map(|name| subagents.join(name)));
        }
    }
    found.retain(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    found
}

/// A subagent's edits are those of the conversation that started it.
fn read(file: &Path) -> Transcript {
    let own = read_own(file);
    match file.parent().filter(|folder| folder.ends_with("subagents")).and_then(Path::parent) {
        Some(conversation) if !own.edits.is_empty() => {
            Transcript { prompt: read_own(&conversation.with_extension("jsonl")).prompt, ..own }
        }
        _ => own,
    }
}

fn read_own(file: &Path) -> Transcript {
    let mut calls = HashMap::new();
    let mut transcript = read_lines(file, &["\"file_path\"", "\"tool_result\""], |transcript, line| {
        if let (true, Some(id)) = (transcript.conversation.is_empty(), line["sessionId"].as_str()) {
            transcript.conversation = id.into();
        }
        transcript.folder = transcript.folder.take().or_else(|| line["cwd"].as_str().map(PathBuf::from));
        let content = &line["message"]["content"];
        let is_typed = line["type"] == "user" && line["isMeta"] != true && line["isCompactSummary"] != true;
        if is_typed && transcript.prompt.is_none() {
            let text = unwrapped(text_in(content));
            // A command such as /clear is no prompt.
            if !text.trim_start().starts_with("<command-") {
                transcript.add_prompt(&text);
            }
        }
        for block in content.as_array().into_iter().flatten() {
            if let ("Edit" | "MultiEdit" | "Write", Some(id)) =
                (block["name"].as_str().unwrap_or(""), block["id"].as_str())
            {
                calls.insert(id.to_owned(), (block["input"].clone(), line["timestamp"].clone()));
            } else if let Some((input, called)) = block["tool_use_id"].as_str().and_then(|id| calls.remove(id))
                && block["is_error"] != true
            {
                let effect = effect_of(&input, &line["toolUseResult"]);
                transcript.add_edit(input["file_path"].as_str(), line.get("timestamp").unwrap_or(&called), effect);
            }
        }
    });
    if transcript.conversation.is_empty() {
        transcript.conversation = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    transcript
}

fn effect_of(input: &Value, result: &Value) -> Option<Effect> {
    let original = &result["originalFile"];
    if input["content"].is_string() {
        return match result["type"].as_str() {
            Some("create") => Effect::whole(&Value::Null, &input["content"]),
            _ if original.is_string() => Effect::whole(original, &input["content"]),
            _ => Effect::whole(&Value::Null, &input["content"]).map(Effect::over_unknown_text),
        };
    }
    let replacements = Replacement::in_arguments(input)?;
    let whole = original.as_str().and_then(|before| {
        let after = replacements.iter().try_fold(before.to_owned(), |text, replacement| replacement.apply(&text))?;
        Some(Effect::Whole { before: Some(before.to_owned()), after })
    });
    Some(whole.unwrap_or(Effect::Replace(replacements)))
}
