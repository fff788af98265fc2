//! Frontmatter that does not parse, or lacks the fields that memory has.

use serde_json::Value;

use super::prelude::*;
use crate::{
    agents::SCOPE_KEYS,
    checks::gate::admission::readable,
    ops::restructure::wash::scope::is_authored,
    text::{
        document::{
            Frontmatter,
            frontmatter::{HeaderField, quote, split_key, yaml_error},
            markdown::line_spans,
        },
        note::{NoteType, Source, is_index, stem},
        pattern,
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
    // Each client reads these in its own way.
    if input.root.steering_kind(&input.id.path).is_some() {
        return;
    }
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
pub fn fences(id: &NoteId, note: &Note) -> Option<Finding> {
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

pub fn syntax(id: &NoteId, note: &Note) -> Option<Finding> {
    let (text, fields) = (note.text(), &note.frontmatter);
    // Cursor writes its rules' frontmatter in a form of its own, which is often no YAML.
    if fields.entries.is_empty() || id.path.ends_with(".mdc") {
        return None;
    }
    let (line, cause) = yaml_error(&text[fields.inner.clone()])?;
    let mut edits = Vec::new();
    for line in line_spans(text, fields.inner.clone()) {
        let indent = line.start..line.end - text[line].trim_start_matches([' ', '\t']).len();
        if text[indent.clone()].contains('\t') {
            edits.push(Edit::new(indent.clone(), text[indent].replace('\t', "  ")));
        }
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
    let whole = format!("name: {}\ndescription: {}\nmetadata:\n  type: {kind}\n", wanted[0].1, wanted[1].1);
    let edits = match fields.end {
        0 => vec![note.add_fields(&whole)],
        _ => missing.iter().map(|(key, value)| note.set_field(key, value)).collect(),
    };
    let repair = (!meta.description.is_empty())
        .then(|| Repair::new(id, "fill it in from the file name and first line", Action::Edit(edits)));
    Some(Finding::warn(id, 1, message).with_repair(repair))
}

/// Their value is one text, whatever quotes and commas it has.
const TEXT_KEYS: [&str; 5] = ["name", "description", "title", "summary", "argument-hint"];
/// Copilot takes several patterns only as one text, with commas.
const JOINED_KEY: &str = "applyTo";
const QUOTES: [char; 2] = ['"', '\''];

/// An entry that is no valid YAML, from its key on, written as what its writer meant: one text, or a list. `None` if
/// writing it again would drop something.
fn requoted(text: &str, field: &HeaderField) -> Option<String> {
    let (key, entry) = (field.key.as_str(), &text[field.span.clone()]);
    let (_, colon) = split_key(entry.lines().next()?)?;
    let (head, value) = (&entry[..colon], entry[colon..].trim());
    let is_list = field.values.first().is_some_and(|first| text[first.span.clone()].trim() != value);
    let is_patterns = SCOPE_KEYS.contains(&key);
    // A list is written again from its items, and so must have no comment or other line among them.
    let has_more = value.contains(" #") || value.starts_with('-') && value.lines().count() != field.values.len();
    if is_list && has_more {
        return None;
    }
    let (written, comment) = match field.values.first() {
        _ if is_list => (field.values.iter().map(|one| &text[one.span.clone()]).collect(), ""),
        Some(only) if value.contains('\n') && !value.starts_with(QUOTES) => (vec![only.text.as_str()], ""),
        _ => {
            let (value, comment) = value.split_at(comment_start(value));
            (vec![value.trim_end()], comment)
        }
    };
    let mut items = Vec::new();
    for one in written {
        let one = one.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        match quoted_items(&one, is_patterns).filter(|_| !TEXT_KEYS.contains(&key)) {
            Some(several) => items.extend(several),
            None => items.push(unwrapped(&one)),
        }
    }
    let value = match &items[..] {
        _ if key == JOINED_KEY => quote(&items.join(",")),
        [only] if !is_list => quote(only),
        _ => format!("[{}]", items.iter().map(|item| Value::from(&**item).to_string()).collect::<Vec<_>>().join(", ")),
    };
    Some(format!("{head} {value}{comment}"))
}

/// Where a comment opens outside any quotes, or the end. "Fixed in #12" has none.
fn comment_start(value: &str) -> usize {
    let is_outside = |at: &usize| {
        let (before, comment) = value.split_at(*at);
        !comment.contains('\n') && (before.trim_end().ends_with(QUOTES) || !comment.contains(QUOTES))
    };
    value.match_indices(" # ").map(|(at, _)| at).find(is_outside).unwrap_or(value.len())
}

/// The items of `"a", 'b' "c"`. Without quotes, an item is a pattern, or one word after a comma: more is a sentence.
fn quoted_items(value: &str, is_patterns: bool) -> Option<Vec<String>> {
    let (mut items, mut rest) = (Vec::new(), value);
    while let Some(first) = rest.chars().next() {
        let end = if QUOTES.contains(&first) {
            let closes = |at: &usize| rest[at + 1..].chars().next().is_none_or(|next| matches!(next, ',' | ' '));
            let end = 1 + rest.match_indices(first).skip(1).map(|(at, _)| at).find(closes)?;
            items.push(unwrapped(&rest[..end]));
            end
        } else {
            let end = rest.find(QUOTES).unwrap_or(rest.len());
            let is_apart = end == rest.len() || rest[..end].trim_end().ends_with(',');
            let is_after_comma = value[..value.len() - rest.len()].trim_end().ends_with(',');
            let are_words = pattern::split(&rest[..end]).all(|item| !item.contains(' '));
            if !(is_apart && (is_patterns || is_after_comma && are_words)) {
                return None;
            }
            items.extend(pattern::split(&rest[..end]).map(str::to_owned));
            end
        };
        rest = rest[end..].trim_start_matches([',', ' ']);
    }
    (!items.is_empty()).then_some(items)
}

/// A text without the quotes that stand around the whole of it. Those of `"Fast" means "cached"` do not.
fn unwrapped(value: &str) -> String {
    let Some(mark) = value.chars().next().filter(|first| QUOTES.contains(first)) else { return value.to_owned() };
    let Some(inner) = value[1..].strip_suffix(mark) else { return value.to_owned() };
    if let Ok(valid) = serde_saphyr::from_str::<String>(value) {
        return valid;
    }
    let closes_early = inner.split_once(mark).is_some_and(|(before, after)| {
        !before.is_empty() && !before.ends_with([' ', '(']) && !after.starts_with(char::is_alphanumeric)
    });
    if closes_early { value } else { inner }.to_owned()
}
