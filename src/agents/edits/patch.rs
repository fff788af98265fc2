//! The patches that OpenAI's models edit with, in Codex and in Copilot, and the unified diffs that Codex records of them.

use serde_json::{Value, json};

use super::{Effect, Replacement};
use crate::agents::transcript::Content;

/// What a patch does to one file.
pub enum FilePatch {
    Add(String),
    /// With the text that went, if that is known.
    Delete(Option<String>),
    Update(Vec<Replacement>),
}

/// Each file of the patch in a tool's arguments, which are either the bare patch or an object that holds it.
pub fn in_arguments(arguments: &Value) -> Vec<(&str, FilePatch)> {
    let places = [arguments, &arguments["command"], &arguments["input"], &arguments["patch"]];
    places.into_iter().find_map(Value::as_str).map_or_else(Vec::new, parse)
}

fn parse(patch: &str) -> Vec<(&str, FilePatch)> {
    let mut files = Vec::new();
    for line in patch.split_inclusive('\n') {
        let header = line.strip_prefix("*** ").map(|header| header.split_once(':').unwrap_or((header, "")));
        match (header, files.last_mut()) {
            (Some(("Add File", path)), _) => files.push((path.trim(), FilePatch::Add(String::new()))),
            (Some(("Delete File", path)), _) => files.push((path.trim(), FilePatch::Delete(None))),
            (Some(("Update File", path)), _) => files.push((path.trim(), FilePatch::Update(Vec::new()))),
            (Some(("Move to", path)), Some((_, moved))) => {
                let update = std::mem::replace(moved, FilePatch::Delete(None));
                files.push((path.trim(), update));
            }
            (None, Some((_, FilePatch::Add(text)))) => *text += line.strip_prefix('+').unwrap_or_default(),
            (None, Some((_, FilePatch::Update(hunks)))) => {
                // The first hunk needs no `@@`.
                if hunks.is_empty() && !line.starts_with('@') {
                    add_line(hunks, "@@");
                }
                add_line(hunks, line);
            }
            _ => {}
        }
    }
    files
}

/// Adds a line of a diff to its hunks. What comes before the first hunk is passed over.
fn add_line(hunks: &mut Vec<Replacement>, line: &str) {
    // An empty line of context may have lost its leading space.
    let parts = if line == "\n" { Some((" ", line)) } else { line.split_at_checked(1) };
    match (parts, hunks.last_mut()) {
        (Some(("@", _)), _) => hunks.push(Replacement { old: String::new(), new: String::new(), everywhere: false }),
        (Some(("-", text)), Some(hunk)) => hunk.old += text,
        (Some(("+", text)), Some(hunk)) => hunk.new += text,
        (Some((" ", text)), Some(hunk)) => {
            hunk.old += text;
            hunk.new += text;
        }
        _ => {}
    }
}

impl FilePatch {
    pub fn of_unified_diff(diff: &str) -> Self {
        let mut hunks = Vec::new();
        for line in diff.split_inclusive('\n') {
            add_line(&mut hunks, line);
        }
        Self::Update(hunks)
    }

    pub fn effect(self) -> Effect {
        match self {
            Self::Add(after) => Effect::Whole { before: None, after },
            Self::Delete(before) => Effect::Whole { before, after: String::new() },
            Self::Update(hunks) => Effect::Replace(hunks),
        }
    }

    /// As a call in a conversation's archive.
    pub fn call(self, path: &str) -> Content {
        match self {
            Self::Add(text) => Content::Call("Write".into(), json!({ "file_path": path, "content": text })),
            Self::Delete(_) => Content::Call("Delete".into(), json!({ "file_path": path })),
            Self::Update(hunks) => {
                let (old, new): (String, String) = hunks.into_iter().map(|hunk| (hunk.old, hunk.new)).unzip();
                Content::Call("Patch".into(), json!({ "file_path": path, "old": old, "new": new }))
            }
        }
    }
}
