//! Frontmatter that both machines changed. It is merged by line or else field by field, before the text below it.

use std::{collections::HashSet, ops::Range};

use crate::{
    ops::inbox::{Question, QuestionKind},
    sys::error::Result,
    text::{
        document::PlacedFact,
        note::{Edit, LAST_VALIDATED, Note, NoteId, Source},
    },
};

/// The keys that a program sets to the present date by itself.
const STAMPS: [&str; 3] = ["modified", "updated", LAST_VALIDATED];

/// Gives all three versions the merged frontmatter, and asks about each field that both sides changed. Until that is
/// answered, ours stands.
pub fn reconcile(note: &NoteId, sources: [&Source; 3]) -> Result<([Source; 3], Vec<Question>)> {
    let [base, ours, theirs] = sources.map(|source| Note::parse(source.bytes().to_vec()));
    let head = |note: &Note| Source::new(note.text()[..note.frontmatter.end].into());
    let by_lines = head(&ours).merge(&head(&base), &head(&theirs)).map(Note::parse).filter(|merged| {
        // Both may have added one key, on different lines.
        let keys = |note: &Note| note.field_keys().count() - note.field_keys().collect::<HashSet<_>>().len();
        merged.body().is_empty() && keys(merged) <= keys(&ours).max(keys(&theirs))
    });
    let is_merged = by_lines.is_some();
    let mut merged = by_lines.unwrap_or_else(|| Note::parse(head(&ours).bytes().to_vec()));
    let mut questions = Vec::new();
    let keys = theirs.field_keys().chain(base.field_keys().filter(|key| theirs.field(key).is_none()));
    for key in keys.filter(|_| !is_merged) {
        let [before, own, other] = [&base, &ours, &theirs].map(|note| note.field(key));
        let [before_key, own_key, other_key] = [&before, &own, &other].map(|field| field.as_ref().map(|it| it.key));
        match other {
            _ if other_key == before_key || other_key == own_key => {}
            other if own_key == before_key => merged = with_field(&merged, key, other.as_ref())?,
            Some(other) => match theirs_stands(key, &ours, &theirs) {
                Some(true) => merged = with_field(&merged, key, Some(&other))?,
                Some(false) => {}
                None => {
                    let question = Question::new(QuestionKind::Conflict, note.clone(), own, other);
                    questions.push(Question { base: before, ..question });
                }
            },
            // They deleted what this machine edited, so it stays.
            None => {}
        }
    }
    if !is_merged {
        merged = with_their_remarks(merged, &base, &theirs)?;
    }
    let with_head = |note: &Note| -> Result<Source> {
        Ok(Source::new(note.source.splice(vec![Edit::new(0..note.frontmatter.end, merged.text())])?))
    };
    Ok(([with_head(&base)?, with_head(&ours)?, with_head(&theirs)?], questions))
}

fn with_field(note: &Note, key: &str, field: Option<&PlacedFact>) -> Result<Note> {
    let edit = note.replace_field(key, field.map_or("", |field| &field.text));
    Ok(Note::parse(note.source.splice(Vec::from_iter(edit))?))
}

/// For a field that both changed, whether their version stands. `None` if only the person can say.
fn theirs_stands(key: &str, ours: &Note, theirs: &Note) -> Option<bool> {
    // If either machine made the note private, it is.
    if ["private", "personal"].contains(&key) {
        return Some(theirs.frontmatter.is_set(key));
    }
    (is_stamp(ours, key) && is_stamp(theirs, key)).then(|| theirs.frontmatter.text(key) > ours.frontmatter.text(key))
}

fn is_stamp(note: &Note, key: &str) -> bool {
    let is_date = |text: &str| text.parse::<jiff::civil::DateTime>().is_ok() || text.parse::<jiff::Timestamp>().is_ok();
    STAMPS.contains(&key)
        && note.frontmatter.text(key).is_some_and(is_date)
        && note.field(key).is_some_and(|field| !field.text.contains('#'))
}

/// The lines of the frontmatter that are part of no field, such as comments.
fn remarks(note: &Note) -> Vec<(Range<usize>, &str)> {
    let header = &note.frontmatter;
    let fields: Vec<_> = note.field_keys().flat_map(|key| header.all(key)).map(|field| &field.span).collect();
    let mut at = header.inner.start;
    let lines = note.text()[header.inner.clone()].split_inclusive('\n').map(|line| {
        at += line.len();
        (at - line.len()..at, line.trim_end())
    });
    let is_remark = |(span, line): &(Range<usize>, &str)| {
        !line.is_empty()
            && !header.entries.iter().any(|entry| span.contains(&entry.span.start))
            && !fields.iter().any(|field| field.start < span.end && span.start < field.end)
    };
    lines.filter(is_remark).collect()
}

/// Adds and takes out the remarks that the other machine did. Each stands above the field that it did there.
fn with_their_remarks(mut merged: Note, base: &Note, theirs: &Note) -> Result<Note> {
    let has = |note: &Note, line: &str| remarks(note).iter().any(|(_, own)| *own == line);
    let gone = remarks(&merged).into_iter().filter(|(_, line)| has(base, line) && !has(theirs, line));
    merged = Note::parse(merged.source.splice(gone.map(|(span, _)| Edit::new(span, "")).collect())?);
    let new = remarks(theirs).into_iter().filter(|(_, line)| !has(base, line) && !has(&merged, line));
    for (span, line) in Vec::from_iter(new) {
        let is_below = |key: &&str| theirs.frontmatter.get(key).is_some_and(|field| field.span.start >= span.end);
        let below = theirs.field_keys().filter(is_below).find_map(|key| merged.frontmatter.get(key));
        let start = below.and_then(|field| merged.text()[..field.span.start].rfind('\n')).map(|newline| newline + 1);
        let line = format!("{line}\n");
        let edit = start.map_or_else(|| merged.add_fields(&line), |at| Edit::new(at..at, &line));
        merged = Note::parse(merged.source.splice(vec![edit])?);
    }
    Ok(merged)
}
