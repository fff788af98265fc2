//! Frontmatter that both machines changed. It is merged field by field, before the text below it.

use crate::{
    ops::inbox::{Question, QuestionKind},
    sys::error::Result,
    text::note::{Edit, Note, NoteId, Source, facts::PlacedFact},
};

/// Gives all three versions the merged frontmatter, and asks about each field that both sides changed. Until that is
/// answered, ours stands.
pub fn reconcile(note: &NoteId, sources: [&Source; 3]) -> Result<([Source; 3], Vec<Question>)> {
    let [base, ours, theirs] = sources.map(|source| Note::parse(source.bytes().to_vec()));
    let head = |note: &Note| Source::new(note.text()[..note.frontmatter.end].into());
    let by_lines = if head(&ours) == head(&base) { Some(head(&theirs)) } else { None };
    let mut merged = Note::parse(by_lines.as_ref().unwrap_or(&head(&ours)).bytes().to_vec());
    let mut questions = Vec::new();
    let keys = theirs.field_keys().chain(base.field_keys().filter(|key| theirs.field(key).is_none()));
    for key in keys.filter(|_| by_lines.is_none()) {
        let [before, own, other] = [&base, &ours, &theirs].map(|note| note.field(key));
        let [before_key, own_key, other_key] = [&before, &own, &other].map(|field| field.as_ref().map(|it| it.key));
        match other {
            _ if other_key == before_key || other_key == own_key => {}
            other if own_key == before_key => merged = with_field(&merged, key, other.as_ref())?,
            // Both machines stamp dates by themselves, and the later one is right.
            Some(other) if is_date(&ours, key) && is_date(&theirs, key) => {
                if theirs.frontmatter.text(key) > ours.frontmatter.text(key) {
                    merged = with_field(&merged, key, Some(&other))?;
                }
            }
            Some(other) => {
                let question = Question::new(QuestionKind::Conflict, note.clone(), own, other);
                questions.push(Question { base: before, ..question });
            }
            // They deleted what this machine edited, so it stays.
            None => {}
        }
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

fn is_date(note: &Note, key: &str) -> bool {
    note.frontmatter
        .text(key)
        .and_then(|text| text.get(..10))
        .is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
}
