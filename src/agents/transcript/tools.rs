//! What is kept of a tool's input.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use super::keep;
use crate::{
    checks::secrets::Masker,
    sys::{config::Transcript as Caps, order::Ordered},
    text::diff,
};

/// A quoted string longer than this is content, and not an argument.
const MAX_LITERAL: usize = 120;
/// What "whole" means.
const WHOLE: usize = 8_000;

pub fn is_subagent(tool: &str) -> bool {
    matches!(tool, "Agent" | "Task")
}

pub fn describe(tool: &str, input: &Value, caps: Caps, masker: &mut Masker) -> String {
    if tool == "Patch" {
        return describe("Edit", &changed_lines(input, masker), caps, masker);
    }
    let mut keep = |text: &str, limit| keep(masker, text, limit);
    let field = |name: &str| input[name].as_str().unwrap_or_default();
    let path = ["file_path", "notebook_path"].into_iter().map(field).find(|path| !path.is_empty());
    let path = keep(path.unwrap_or_default(), WHOLE);
    let mut edit = |edit: &Value| {
        let old = keep(edit["old_string"].as_str().unwrap_or_default(), caps.old_text);
        format!("\nold: {old}\nnew: {}", keep(edit["new_string"].as_str().unwrap_or_default(), caps.new_text))
    };
    let detail = match tool {
        "Edit" => path + &edit(input),
        "MultiEdit" => path + &input["edits"].as_array().into_iter().flatten().take(3).map(edit).collect::<String>(),
        "Bash" => {
            let command = keep(field("command"), 1 << 18);
            keep(&without_content(&command), caps.command)
        }
        "Write" => format!("{path} ({} bytes)\n{}", field("content").len(), keep(field("content"), caps.new_text)),
        "NotebookEdit" => format!("{path}\n{}", keep(field("new_source"), caps.new_text)),
        "Read" | "Grep" | "Glob" => keep(&fields(input), WHOLE),
        _ if is_subagent(tool) => {
            format!("{}: {}", keep(field("subagent_type"), 100), keep(field("prompt"), caps.other))
        }
        _ => keep(&fields(input), caps.other),
    };
    format!("{} {detail}", keep(tool, 100))
}

/// A patch as an edit of the lines that it changes. It is masked first, since the lines around may give a secret away.
fn changed_lines(patch: &Value, masker: &mut Masker) -> Value {
    let [old, new] = ["old", "new"].map(|side| {
        let text = patch[side].as_str().unwrap_or_default();
        masker.mask_keeping_lines(&text[..text.floor_char_boundary(1 << 18)])
    });
    let (old, new) = (diff::lines(&old), diff::lines(&new));
    let runs = diff::changed_runs(&old, &new).into_iter();
    let (removed, added): (String, String) = runs.map(|(from, to)| (old[from].concat(), new[to].concat())).unzip();
    json!({ "file_path": patch["file_path"], "old_string": removed, "new_string": added })
}

/// As `name=value`, paths first. Text is not escaped, which would hide a secret's shape.
fn fields(input: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value {
        Value::Number(_) | Value::Bool(_) => format!("{name}={value}"),
        _ => format!("{name}={}", fields(value)),
    };
    match input {
        Value::Object(all) => all.iter().ordered_by_key(|(name, _)| !name.contains("path")).map(field).join(" "),
        Value::Array(items) => items.iter().map(fields).join(", "),
        _ => input.as_str().unwrap_or_default().to_owned(),
    }
}

/// Where an edit landed, which only its result says. Nothing else of the result is read.
pub fn edited_line(result: &Value) -> Option<String> {
    let (hunk, path) = (&result["structuredPatch"][0], result["filePath"].as_str()?);
    let lines = hunk["lines"].as_array().filter(|_| result["oldString"].is_string())?;
    let context = lines.iter().take_while(|line| line.as_str().is_some_and(|line| line.starts_with(' '))).count();
    Some(format!("Edited {}:{}", path, hunk["newStart"].as_u64()?.saturating_add(context as u64)))
}

/// A command with markers in place of its here-documents and long strings.
fn without_content(command: &str) -> String {
    static HEREDOC: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:^|[^<])<<-? *\\?['"]?([A-Za-z_][A-Za-z0-9_-]*)"#).expect("it is valid"));
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)'[^']*(?:'|$)|"(?:[^"\\]|\\.)*(?:"|$)|[A-Za-z0-9+=]{121,}"#).expect("it is valid")
    });
    let (mut kept, mut lines) = (String::new(), command.lines());
    while let Some(line) = lines.next() {
        kept.push_str(line);
        for end in HEREDOC.captures_iter(line).filter_map(|groups| groups.get(1)) {
            kept +=
                &format!(" [heredoc, {} lines]", lines.by_ref().take_while(|line| line.trim() != end.as_str()).count());
        }
        kept.push('\n');
    }
    let marker = |groups: &regex::Captures| {
        let (literal, inner) = (&groups[0], groups[0].trim_matches(['"', '\'']));
        let is_path = inner.starts_with(['/', '.', '~']) && !inner.contains('\n') && inner.matches(' ').count() < 4;
        if literal.chars().count() > MAX_LITERAL && !is_path {
            format!("[literal, {} characters]", inner.chars().count())
        } else {
            literal.to_owned()
        }
    };
    LITERAL.replace_all(&kept, marker).into_owned()
}
