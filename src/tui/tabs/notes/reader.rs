//! The right pane: a note's text and its links in both directions, which workers prepare, and the matches marked in it.

use std::{collections::HashSet, ops::Range};

use crate::{
    store::knit::provenance,
    text::note::{LinkKind, Note, NoteId, is_markdown},
    tui::{
        prelude::*,
        view::{
            Highlighter,
            markdown::{self, CodeStyle},
        },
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
    pub fn read(snapshot: &Snapshot, id: NoteId) -> Self {
        let (rows, to_highlight) = match snapshot.store.open_note(&id) {
            Ok(note) => (render(snapshot, &id, &note, CodeStyle::Plain), Some(note).filter(markdown::has_code)),
            Err(error) => (vec![Row::styled(error.to_string(), snapshot.theme.bad)], None),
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
        snapshot.browsable.get(id).into_iter().flat_map(|entry| &entry.links).filter(|link| seen.insert(&link.target))
    {
        let note = snapshot.browsable.target(id, link).map(|entry| entry.id.clone());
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
    let backlinks = snapshot.browsable.backlinks(id);
    found.extend(backlinks.map(|(from, line)| Neighbour {
        name: snapshot.store.label(&from.id),
        note: Some(from.id.clone()),
        line: Some(line),
        remark: "links here",
    }));
    found
}

/// The note, with each teammate's fact marked.
pub fn render(snapshot: &Snapshot, id: &NoteId, note: &Note, code_style: CodeStyle) -> Vec<Row> {
    let mut rows = markdown::render(&snapshot.theme, note, code_style);
    let origins = provenance::origins(&snapshot.store, id, note.text());
    let mut origins = origins.iter().peekable();
    for row in rows.iter_mut().filter(|row| !row.spans.is_empty()) {
        let own = std::iter::from_fn(|| origins.next_if(|origin| origin.line <= row.source)).last();
        row.spans.extend(own.map(|origin| text(format!("  ← {}", origin.describe()), snapshot.theme.muted)));
    }
    rows
}

#[derive(Default)]
pub struct Reading {
    pub pager: Pager,
    unmarked: Vec<Row>,
    highlighter: Option<Highlighter>,
    /// The rows that have a match, and the position among them of the current one.
    matches: Vec<usize>,
    at: usize,
}

impl Reading {
    /// Shows the rows at the same position, with the same words marked.
    pub fn replace(&mut self, theme: &Theme, rows: Vec<Row>) {
        self.unmarked = rows;
        self.mark(theme, self.highlighter.clone());
    }

    pub fn mark(&mut self, theme: &Theme, highlighter: Option<Highlighter>) {
        let mut rows = self.unmarked.clone();
        self.matches =
            highlighter.as_ref().map(|highlighter| highlighter.mark(&mut rows, theme.found)).unwrap_or_default();
        self.at = self.at.min(self.matches.len().saturating_sub(1));
        self.highlighter = highlighter;
        self.pager.replace(rows);
    }

    pub fn is_marked(&self) -> bool {
        self.highlighter.is_some()
    }

    pub fn has_matches(&self) -> bool {
        !self.matches.is_empty()
    }

    /// Makes the first match from this row on the current one, or else the first of all.
    pub fn go_from(&mut self, row: usize) {
        self.at = self.matches.iter().position(|other| *other >= row).unwrap_or(0);
        self.reveal();
    }

    /// Goes to a later or an earlier match, and round at the ends.
    pub fn step(&mut self, by: isize) {
        self.at = (self.at as isize + by).rem_euclid(self.matches.len().max(1) as isize) as usize;
        self.reveal();
    }

    fn reveal(&self) {
        if self.has_matches() {
            self.pager.reveal(self.current());
        }
    }

    pub fn current(&self) -> Range<usize> {
        self.matches.get(self.at).map_or(0..0, |row| *row..row + 1)
    }

    /// `match 2 of 5`, for the pane's title.
    pub fn progress(&self) -> Option<String> {
        self.highlighter.as_ref().map(|_| match self.matches.len() {
            0 => "no match".into(),
            all => format!("match {} of {all}", self.at + 1),
        })
    }
}
