//! What the right pane shows of a note: its text, and its links in both directions. This runs on workers.

use std::collections::HashSet;

use crate::{
    store::knit::provenance,
    text::note::{LinkKind, Note, NoteId, is_markdown},
    tui::{
        prelude::*,
        view::markdown::{self, CodeStyle},
    },
};

pub const NO_SUCH_NOTE: &str = "no such note";
const A_FILE: &str = "a file, but no note";

/// A note that the shown one links to, or is linked from.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbour {
    pub name: String,
    pub note: Option<NoteId>,
    /// For a backlink, the line that links here.
    pub line: Option<usize>,
    pub remark: &'static str,
}

impl Neighbour {
    pub fn arrow(&self) -> &str {
        if self.line.is_some() { "←" } else { "→" }
    }
}

pub struct RenderedNote {
    pub id: NoteId,
    pub rows: Vec<Row>,
    pub links: Vec<Neighbour>,
    /// The parsed note, if it has code that is still to be coloured.
    pub to_highlight: Option<Note>,
}

impl RenderedNote {
    pub fn read(snapshot: &Snapshot, theme: &Theme, id: NoteId) -> Self {
        let (rows, to_highlight) = match snapshot.store.open_note(&id) {
            Ok(note) => (render(snapshot, theme, &id, &note, CodeStyle::Plain), Some(note).filter(markdown::has_code)),
            Err(error) => (vec![Row::styled(error.to_string(), theme.bad)], None),
        };
        Self { links: neighbours(snapshot, &id), id, rows, to_highlight }
    }
}

fn neighbours(snapshot: &Snapshot, id: &NoteId) -> Vec<Neighbour> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let file = snapshot.store.file(id).ok();
    let is_file = |target: &str| file.as_ref().is_some_and(|file| file.with_file_name(target).exists());
    for link in
        snapshot.catalog.get(id).into_iter().flat_map(|entry| &entry.links).filter(|link| seen.insert(&link.target))
    {
        let note = snapshot.catalog.target(id, link).map(|entry| entry.id.clone());
        let is_other_file = !is_markdown(&link.target)
            && (link.kind == LinkKind::Path || link.kind == LinkKind::Import || link.target.contains('.'));
        let remark = match link.kind {
            _ if note.is_none() && is_file(&link.target) => A_FILE,
            _ if note.is_none() => NO_SUCH_NOTE,
            LinkKind::Relation(relation) => relation.name(),
            LinkKind::Redirect => "redirects to",
            LinkKind::Import => "imported",
            _ => "",
        };
        if note.is_some() || !is_other_file {
            found.push(Neighbour { name: link.target.clone(), note, line: None, remark });
        }
    }
    let backlinks = snapshot.catalog.backlinks(id);
    found.extend(backlinks.map(|(from, line)| Neighbour {
        name: snapshot.store.label(&from.id),
        note: Some(from.id.clone()),
        line: Some(line),
        remark: "links here",
    }));
    found
}

/// The note, with each teammate's fact marked.
pub fn render(snapshot: &Snapshot, theme: &Theme, id: &NoteId, note: &Note, code_style: CodeStyle) -> Vec<Row> {
    let mut rows = markdown::render(theme, note, code_style);
    let origins = provenance::origins(&snapshot.store, id, note.text());
    let mut origins = origins.iter().peekable();
    for row in rows.iter_mut().filter(|row| !row.spans.is_empty()) {
        let own = std::iter::from_fn(|| origins.next_if(|origin| origin.line <= row.source)).last();
        row.spans.extend(own.map(|origin| text(format!("  ← {}", origin.describe()), theme.muted)));
    }
    rows
}
