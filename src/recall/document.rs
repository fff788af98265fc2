//! What the index keeps of a note: the text of each field, and the few facts that filters and succession need.

use pulldown_cmark::{Event, Tag};
use serde::{Deserialize, Serialize};

use super::ranking::PerField;
use crate::{
    note::{self, LinkKind, Note, NoteType, Relation, links, markdown},
    store::corpus::Stamp,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    /// `None` if the file was too fresh for its stamp to be trusted.
    pub stamp: Option<Stamp>,
    /// Exact, in words.
    pub lengths: PerField<u32>,
    pub kind: Option<NoteType>,
    pub lineage: Option<Box<Lineage>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub aliases: Vec<String>,
    pub replaces: Vec<String>,
    pub redirects_to: Option<String>,
    pub retired: bool,
}

/// The document, still without its lengths, and the text of its fields.
pub fn describe(path: &str, note: &Note, stamp: Option<Stamp>) -> (Document, PerField<String>) {
    let (meta, fields) = (note.meta(path), &note.frontmatter);
    let names =
        [note::stem(path)].into_iter().chain(meta.aliases.iter().map(String::as_str)).chain(fields.text("title"));
    let names = names.collect::<Vec<_>>().join("\n");
    let description = fields.text("description").or(fields.text("summary")).unwrap_or_default().to_owned();
    let (headings, mut body) = split_headings(note);
    body.push_str(&fields.loose);
    // A folder says what its notes are about, except for the trunk's own, which nearly all of them share.
    let folders = note::folder(path).split('/').filter(|folder| !matches!(*folder, "projects" | "lessons"));
    let tags = meta.tags.iter().map(String::as_str).chain(folders).collect::<Vec<_>>().join("\n");

    let mut lineage = Lineage { aliases: meta.aliases, retired: meta.is_retired, ..Lineage::default() };
    for link in links::declared(note.text(), fields) {
        match link.kind {
            LinkKind::Relation(Relation::Replaces) => lineage.replaces.push(link.target),
            LinkKind::Redirect => lineage.redirects_to = Some(link.target),
            _ => {}
        }
    }
    let lineage = (lineage != Lineage::default()).then(|| Box::new(lineage));
    let document = Document { path: path.to_owned(), stamp, lengths: [0; 5], kind: meta.kind, lineage };
    (document, [names, description, headings, tags, body])
}

/// The headings, and the body without them.
fn split_headings(note: &Note) -> (String, String) {
    let text = note.text();
    let (mut headings, mut body, mut from) = (String::new(), String::new(), note.frontmatter.end);
    for (event, span) in markdown::events(text, from) {
        if matches!(event, Event::Start(Tag::Heading { .. })) && span.start >= from {
            body.push_str(&text[from..span.start]);
            headings.extend([&text[span.clone()], "\n"]);
            from = span.end;
        }
    }
    body.extend([&text[from..], "\n"]);
    (headings, body)
}
