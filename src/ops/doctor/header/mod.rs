//! Checks frontmatter: that it parses, says what the conventions ask for, and uses known words.

mod requote;

use self::requote::requoted;
use super::{
    Expectations, Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    checks::{gate::admission::readable, secrets::Masker},
    ops::restructure::wash::scope::is_authored,
    store::Entry,
    sys::display::{clip, likeliest},
    text::note::{
        Edit, Frontmatter, Note, NoteId, NoteType, Relation, file_name,
        frontmatter::{quote, split_key},
        is_index, stem,
    },
};

pub fn check(entry: &Entry, note: &Note, expected: Expectations, masker: &Masker, collector: &mut Collector) {
    let id = &entry.id;
    if let Some(finding) = fences(id, note) {
        return collector.add(finding);
    }
    // Cursor writes its rules' frontmatter in a form of its own, which is often no YAML.
    if let Some(finding) = syntax(id, note).filter(|_| !id.path.ends_with(".mdc")) {
        return collector.add(finding.minor_if(expected.is_agents_own));
    }
    let is_prose = matches!(file_name(&id.path), "README.md" | "CLAUDE.md" | "AGENTS.md");
    if expected.is_conventional
        && !is_index(&id.path)
        && !is_prose
        && !is_authored(id, note)
        && note.frontmatter.loose.is_empty()
    {
        for finding in fields(entry, note, masker).into_iter().chain(vocabulary(id, note)) {
            collector.add(finding.minor_if(expected.is_agents_own));
        }
    }
}

fn line_of(note: &Note, at: usize) -> usize {
    note.text()[..at].matches('\n').count() + 1
}

/// The edits as a repair, if they leave frontmatter that every reader takes, with the same text below it.
fn mend(id: &NoteId, note: &Note, about: &str, edits: Vec<Edit>) -> Option<Repair> {
    let after = Note::parse(crate::text::note::Source::new(note.text().into()).splice(edits.clone()).ok()?);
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
    Some(Finding::fail(Topic::Frontmatter, id, 1, message).with_repair(mend(id, note, "set its fences right", edits)))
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

fn syntax(id: &NoteId, note: &Note) -> Option<Finding> {
    let (text, fields) = (note.text(), &note.frontmatter);
    if fields.entries.is_empty() {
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
    Some(Finding::warn(Topic::Frontmatter, id, line + 1, message).with_repair(mend(
        id,
        note,
        "quote or indent it as YAML wants",
        edits,
    )))
}

fn fields(entry: &Entry, note: &Note, masker: &Masker) -> Option<Finding> {
    let (id, fields) = (&entry.id, &note.frontmatter);
    let kind = NoteType::of_path(&id.path).name();
    if fields.text("name").is_some() && fields.text("description").is_some() {
        return None;
    }
    let (name, description) = (masker.describe_name(stem(&id.path)), masker.describe(&entry.meta.description));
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
    let repair = (!entry.meta.description.is_empty())
        .then(|| Repair::new(id, "fill it in from the file name and first line", Action::Edit(edits)));
    Some(Finding::warn(Topic::Frontmatter, id, 1, message).with_repair(repair))
}

fn vocabulary(id: &NoteId, note: &Note) -> Vec<Finding> {
    let unknown = |what: &str, typed: &str, span: std::ops::Range<usize>, known: Vec<&str>| {
        let repair = likeliest(&typed.replace(['-', ' '], "_"), known.iter().copied())
            .map(|word| Repair::new(id, format!("write `{word}`"), Action::Edit(vec![Edit::new(span.clone(), word)])));
        Finding::warn(
            Topic::Types,
            id,
            line_of(note, span.start),
            format!("`{}` is no {what}; use {}", clip(typed, 40), known.join(", ")),
        )
        .with_repair(repair)
    };
    let kinds = note
        .frontmatter
        .get("type")
        .into_iter()
        .flat_map(|field| &field.values)
        .filter(|value| NoteType::parse(&value.text).is_none());
    let kinds = kinds.map(|value| unknown("type", &value.text, value.span.clone(), NoteType::names().collect()));
    let relations = note
        .frontmatter
        .all("relations")
        .flat_map(|field| &field.children)
        .filter(|field| Relation::parse(&field.key).is_none());
    let relations = relations.filter_map(|field| {
        let start = field.span.start + note.text()[field.span.clone()].find(&field.key)?;
        Some(unknown(
            "relation",
            &field.key,
            start..start + field.key.len(),
            Relation::ALL.map(|(name, _)| name).into(),
        ))
    });
    kinds.chain(relations).collect()
}
