//! Frontmatter that does not parse, or lacks the fields that memory has.

use super::{prelude::*, requote::requoted};
use crate::{
    checks::gate::admission::readable,
    ops::restructure::wash::scope::is_authored,
    text::{
        document::{
            Frontmatter,
            frontmatter::{quote, split_key},
        },
        note::{NoteType, Source, is_index, stem},
    },
};

pub const CHECK: Check = Check {
    id: "frontmatter",
    title: "Frontmatter",
    finds: "Bad fences fail. Invalid YAML warns, and so does a note of an agent's memory with no name or \
        description.",
    why: "Recall weighs a note's name and description most, and other tools drop frontmatter that they cannot \
        parse.",
    repair: Some("Closes, quotes, indents or fills it"),
    reasons: &[Minor::AgentsOwnForm],
    runs: &[Run::Note(check)],
    ..Check::DEFAULT
};

fn check(input: &NoteInput, out: &mut Outcome) {
    let missing_fields = || fields(input).filter(|_| has_conventions(input));
    if let Some(finding) = fences(input.id, input.note) {
        out.add(finding);
    } else if let Some(finding) = syntax(input.id, input.note).or_else(missing_fields) {
        out.add(finding.minor_if(is_kept_by_agent(input.root), Minor::AgentsOwnForm));
    }
}

/// Whether the note is one of typed memory, whose frontmatter has a name, a description and a known type.
pub fn has_conventions(NoteInput { id, note, has_memory_layout, .. }: &NoteInput) -> bool {
    *has_memory_layout
        && !is_index(&id.path)
        && !is_free_form(id)
        && !is_authored(id, note)
        && note.frontmatter.loose.is_empty()
}

/// The edits as a repair, if they leave frontmatter that every reader takes, with the same text below it.
fn mend(id: &NoteId, note: &Note, about: &str, edits: Vec<Edit>) -> Option<Repair> {
    let after = Note::parse(Source::new(note.text().into()).splice(edits.clone()).ok()?);
    let is_sound = after.frontmatter.end > 0
        && yaml_error(&after.text()[after.frontmatter.inner.clone()]).is_none()
        && readable(after.text().as_bytes()).is_ok();
    (is_sound && note.text().ends_with(after.body())).then(|| Repair::new(id, about, Action::Mend(edits)))
}

/// A block of keys that was meant as frontmatter, but that its fences keep from being any.
fn fences(id: &NoteId, note: &Note) -> Option<Finding> {
    if note.frontmatter.end > 0 {
        return None;
    }
    let text = note.text();
    let rest = text.trim_start().strip_prefix("---")?;
    let (opening, block) = rest.split_once('\n')?;
    let is_key = |line: &str| {
        split_key(line.trim_end())
            .is_some_and(|(key, _)| key.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte)))
    };
    if !is_key(block.lines().next()?) || !opening.trim_end().bytes().all(|byte| byte == b'-') {
        return None;
    }
    let is_field = |line: &&str| is_key(line) || line.starts_with([' ', '\t']) && !line.trim().is_empty();
    let start = text.len() - block.len();
    let end = start + block.split_inclusive('\n').take_while(is_field).map(str::len).sum::<usize>();
    let mut edits = Vec::new();
    if text[..start].trim_end() != "---" {
        edits.push(Edit::new(0..start, "---\n"));
    }
    let message = if edits.is_empty() {
        "its frontmatter is never closed"
    } else {
        "its frontmatter does not open with `---` on the first line"
    };
    if Frontmatter::parse(&format!("---\n{block}")).end == 0 {
        edits.push(Edit::new(end..end, if text[..end].ends_with('\n') { "---\n" } else { "\n---\n" }));
    }
    Some(Finding::fail(id, 1, message).with_repair(mend(id, note, "set its fences right", edits)))
}

/// The line of the block, from 1, and the complaint of a strict YAML reader.
fn yaml_error(block: &str) -> Option<(usize, String)> {
    // Nearly every block is plain keys and words, which the strict reader need not be started for.
    let is_plain = |line: &str| {
        line.split_once(": ").is_some_and(|(key, value)| {
            !key.is_empty()
                && key.bytes().all(|byte| byte.is_ascii_lowercase())
                && value.starts_with(char::is_alphanumeric)
                && !value.contains([':', '\t', '\r'])
                && block.matches(&line[..=key.len()]).count() == 1
        })
    };
    if block.len() > 1 << 16 || block.lines().all(is_plain) {
        return None;
    }
    let cause = serde_saphyr::from_str::<serde_json::Value>(block).err()?;
    let line = cause.location().map_or(1, |location| location.line() as usize);
    let words = cause.without_snippet().to_string();
    Some((
        line,
        words.split(" at line ").next().unwrap_or_default().split(", set ").next().unwrap_or_default().to_owned(),
    ))
}

pub fn syntax(id: &NoteId, note: &Note) -> Option<Finding> {
    let (text, fields) = (note.text(), &note.frontmatter);
    // Cursor writes its rules' frontmatter in a form of its own, which is often no YAML.
    if fields.entries.is_empty() || id.path.ends_with(".mdc") {
        return None;
    }
    let (line, cause) = yaml_error(&text[fields.inner.clone()])?;
    let mut edits = Vec::new();
    let mut at = fields.inner.start;
    for line in text[fields.inner.clone()].split_inclusive('\n') {
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        if indent.contains('\t') {
            edits.push(Edit::new(at..at + indent.len(), indent.replace('\t', "  ")));
        }
        at += line.len();
    }
    let all = fields.entries.iter().flat_map(|field| [field].into_iter().chain(&field.children));
    for field in all.filter(|field| field.children.is_empty()) {
        let written = &text[field.span.clone()];
        let is_broken = yaml_error(written).is_some()
            || serde_saphyr::from_str::<serde_json::Value>(written).is_ok_and(|value| !value.is_object());
        if is_broken && !written.contains("\n\t") {
            edits.extend(requoted(text, field).map(|entry| Edit::new(field.span.clone(), entry)));
        }
    }
    let message = format!("its frontmatter is not valid YAML: {}", clip(&cause, 80));
    Some(Finding::warn(id, line + 1, message).with_repair(mend(id, note, "quote or indent it as YAML wants", edits)))
}

fn fields(NoteInput { id, note, meta, masker, .. }: &NoteInput) -> Option<Finding> {
    let fields = &note.frontmatter;
    let kind = NoteType::of_path(&id.path).name();
    if fields.text("name").is_some() && fields.text("description").is_some() {
        return None;
    }
    let (name, description) = (masker.describe_name(stem(&id.path)), masker.describe(&meta.description));
    let wanted = [("name", quote(&name)), ("description", quote(&clip(&description, 140)))];
    let missing: Vec<_> = wanted.iter().filter(|(key, _)| fields.text(key).is_none()).collect();
    let message = match &missing[..] {
        _ if fields.get("layer").is_some() || fields.get("scope").is_some() && fields.get("updated").is_some() => {
            return None;
        }
        _ if fields.end == 0 => "it has no frontmatter".into(),
        keys => format!("its frontmatter has no {}", keys.iter().map(|(key, _)| *key).collect::<Vec<_>>().join(" or ")),
    };
    let edits =
        match fields.end {
            0 => vec![note.add_fields(&format!(
                "name: {}\ndescription: {}\nmetadata:\n  type: {kind}\n",
                wanted[0].1, wanted[1].1
            ))],
            _ => missing.iter().map(|(key, value)| note.set_field(key, value)).collect(),
        };
    let repair = (!meta.description.is_empty())
        .then(|| Repair::new(id, "fill it in from the file name and first line", Action::Edit(edits)));
    Some(Finding::warn(id, 1, message).with_repair(repair))
}
