//! `set`: gives notes a type or tags.

use serde::Serialize;

use super::{Drafts, describe};
use crate::{
    checks::gate::admission::{Admission, admit},
    store::{
        Store, Transaction,
        history::{OperationId, OperationKind},
    },
    sys::error::{Code, Error, Result},
    text::{
        document::frontmatter::quote,
        note::{Edit, Note, NoteId, NoteType},
    },
};

#[derive(Debug, Default)]
pub struct Labels {
    pub kind: Option<NoteType>,
    pub added_tags: Vec<String>,
    pub removed_tags: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Labelled {
    /// `None` if every note was so already.
    pub operation: Option<OperationId>,
    pub notes: Vec<NoteId>,
}

pub fn set(store: &Store, notes: &[NoteId], labels: &Labels) -> Result<Labelled> {
    let is_unfit =
        |tag: &&String| bare(tag).is_empty() || tag.contains(|c: char| c.is_control() || ",[]{}".contains(c));
    if let Some(tag) = labels.added_tags.iter().find(is_unfit) {
        let message = format!("`{tag}` cannot be a tag");
        return Err(Error::new(Code::Invalid, message, "Give words without commas or brackets."));
    }
    let mut drafts = Drafts::new(store);
    for id in notes {
        let id = &store.write_target(id)?;
        let note = drafts.open(id)?;
        let is_json = note.text()[note.frontmatter.inner.clone()].trim_start().starts_with('{');
        if is_json || matches!(admit(&note.source), Admission::Refused(_)) {
            let message = format!("the frontmatter of {} cannot be edited safely", store.label(id));
            return Err(Error::new(Code::Blocked, message, "Edit it by hand, or see `brain doctor`."));
        }
        drafts.edit(id, labels.kind.map(|kind| type_edit(&note, kind)))?;
        let edit = tags_edit(&drafts.open(id)?, labels);
        drafts.edit(id, edit)?;
    }
    let title = format!("Label {}", describe(store, notes));
    let operation = store.commit(Transaction::new(OperationKind::Edit, title, drafts.into_writes()))?;
    Ok(Labelled { operation, notes: notes.to_vec() })
}

fn bare(tag: &str) -> &str {
    tag.trim().trim_start_matches('#')
}

/// Claude Code keeps the type under `metadata`.
fn type_edit(note: &Note, kind: NoteType) -> Edit {
    let (fields, text) = (&note.frontmatter, note.text());
    let last = fields.get("metadata").and_then(|metadata| metadata.children.last());
    let indent = last.map(|last| text[..last.span.start].rsplit('\n').next().unwrap_or_default());
    match last.zip(indent).filter(|(_, indent)| indent.trim().is_empty() && fields.get("type").is_none()) {
        Some((last, indent)) => Edit::new(last.span.end..last.span.end, format!("\n{indent}type: {}", kind.name())),
        None if fields.get("type").or(fields.get("metadata")).is_some() => note.set_field("type", kind.name()),
        None => note.add_fields(&format!("metadata:\n  type: {}\n", kind.name())),
    }
}

fn tags_edit(note: &Note, labels: &Labels) -> Option<Edit> {
    let written = note.frontmatter.list("tags").flat_map(|tags| tags.split(','));
    let before: Vec<_> = written.map(bare).filter(|tag| !tag.is_empty()).collect();
    let mut after = before.clone();
    for tag in labels.added_tags.iter().map(|tag| bare(tag)) {
        if !after.iter().any(|other| other.eq_ignore_ascii_case(tag)) {
            after.push(tag);
        }
    }
    after.retain(|tag| !labels.removed_tags.iter().any(|removed| bare(removed).eq_ignore_ascii_case(tag)));
    let list = Vec::from_iter(after.iter().map(|tag| quote(tag))).join(", ");
    (after != before).then(|| note.set_field("tags", &format!("[{list}]")))
}
