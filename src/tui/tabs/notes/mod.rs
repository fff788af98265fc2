//! Notes: a tree of every root, and the selected note with its links.

mod commands;
mod draw;
mod tree;

use std::collections::HashMap;

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect};

use self::tree::Node;
use super::Screen;
use crate::{
    ops::knit::provenance,
    sys::error::Result,
    text::note::{LinkKind, Note, NoteId, is_markdown},
    tui::{
        app::{App, Pointer},
        jobs::Lane,
        keymap::{Action, Motion, Tab},
        theme::Theme,
        view::{Field, List, Pager, Row, fuzzy, markdown, text},
        world::World,
    },
};

#[derive(Default)]
pub struct Notes {
    opened: HashMap<NoteId, bool>,
    /// The tree or, while finding, the matches.
    rows: Vec<Node>,
    list: List,
    finder: Option<Field>,
    is_reading: bool,
    /// The note in the pager, which lags the selection while a worker reads the next.
    shown: Option<NoteId>,
    pager: Pager,
    links: Vec<Neighbour>,
    link_list: List,
    /// Where Esc leads back to.
    trail: Vec<(Tab, Option<NoteId>)>,
}

/// A note that the shown one links to, or is linked from.
#[derive(Debug, Clone, PartialEq)]
struct Neighbour {
    name: String,
    note: Option<NoteId>,
    /// For a backlink, the line that links here.
    line: Option<usize>,
    remark: &'static str,
}

impl Neighbour {
    fn follow(&self, app: &mut App) {
        match &self.note {
            Some(note) => app.open_note(note.clone(), self.line),
            None => app.show_error(format!("There is no note called `{}` yet.", self.name)),
        }
    }
}

fn neighbours(world: &World, id: &NoteId) -> Vec<Neighbour> {
    let mut found = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for link in
        world.catalog.get(id).into_iter().flat_map(|entry| &entry.links).filter(|link| seen.insert(&link.target))
    {
        let note = world.catalog.target(id, link).map(|entry| entry.id.clone());
        let is_other_file = !is_markdown(&link.target)
            && (link.kind == LinkKind::Path || link.kind == LinkKind::Import || link.target.contains('.'));
        let remark = match link.kind {
            _ if note.is_none() => "no such note",
            LinkKind::Relation(relation) => relation.name(),
            LinkKind::Redirect => "redirects to",
            LinkKind::Import => "imported",
            _ => "",
        };
        found.extend((note.is_some() || !is_other_file).then(|| Neighbour {
            name: link.target.clone(),
            note,
            line: None,
            remark,
        }));
    }
    let backlinks = world.catalog.backlinks(id);
    found.extend(backlinks.map(|(from, line)| Neighbour {
        name: world.store.label(&from.id),
        note: Some(from.id.clone()),
        line: Some(line),
        remark: "links here",
    }));
    found
}

/// The note, with each teammate's fact marked.
fn render(world: &World, theme: &Theme, id: &NoteId, note: &Note, with_highlights: bool) -> Vec<Row> {
    let mut rows = markdown::render(theme, note, with_highlights);
    let origins = provenance::origins(&world.store, id, note.text());
    let mut origins = origins.iter().peekable();
    for row in rows.iter_mut().filter(|row| !row.spans.is_empty()) {
        let own = std::iter::from_fn(|| origins.next_if(|origin| origin.line <= row.source)).last();
        row.spans.extend(own.map(|origin| text(format!("  ← {}", origin.describe()), theme.muted)));
    }
    rows
}

impl Notes {
    fn node(&self) -> Option<&Node> {
        self.rows.get(self.list.selected()?)
    }

    /// Shows these rows, with `keep` selected if it is among them.
    fn set_rows(&mut self, rows: Vec<Node>, keep: Option<&NoteId>) {
        self.list.resize(rows.len());
        rows.iter().position(|node| Some(&node.id) == keep).into_iter().for_each(|at| self.list.select(at));
        self.rows = rows;
    }
}

impl App {
    /// Goes to a note, in a way that Esc takes back.
    pub fn open_note(&mut self, note: NoteId, line: Option<usize>) {
        let here = (self.tab, self.notes.shown.clone());
        if self.tab != Tab::Notes {
            self.notes.trail.clear();
        }
        self.notes.trail.push(here);
        self.notes.is_reading = true;
        self.reveal_note(note, line);
    }

    fn reveal_note(&mut self, note: NoteId, line: Option<usize>) {
        let folders = note.path.match_indices('/').map(|(at, _)| &note.path[..at]).chain([""]);
        self.notes.opened.extend(folders.map(|folder| (NoteId::new(&note.root, folder), true)));
        (self.tab, self.notes.finder) = (Tab::Notes, None);
        self.notes.set_rows(tree::rows(&self.world, &self.notes.opened), Some(&note));
        self.load_note(line);
    }

    fn load_note(&mut self, line: Option<usize>) {
        let Some(id) = NotesTab.selected_note(self) else {
            self.notes.is_reading = false;
            return;
        };
        let (world, theme, wanted) = (self.world.clone(), self.theme, id.clone());
        let read = move |_: &_| {
            let note = world.store.open_note(&id);
            let failed = |error: &crate::sys::error::Error| vec![Row::new([text(error.to_string(), theme.bad)])];
            let rows = note.as_ref().map_or_else(failed, |note| render(&world, &theme, &id, note, false));
            (rows, neighbours(&world, &id), note)
        };
        self.spawn(Lane::Detail, read, move |app, (rows, links, note): (_, Vec<_>, Result<_>)| {
            let (notes, note) = (&mut app.notes, note.ok().filter(markdown::has_code));
            if notes.shown.replace(wanted.clone()).as_ref() != Some(&wanted) {
                notes.pager = Pager::new(rows);
            } else if note.is_none() {
                notes.pager.replace(rows);
            }
            line.into_iter().for_each(|line| notes.pager.reveal_source(line));
            notes.link_list.restart(links.len());
            notes.links = links;
            let (world, id) = (app.world.clone(), wanted.clone());
            // An earlier version of this note may still be in the lane, so there is a job even with nothing to colour.
            app.spawn(
                Lane::Highlight,
                move |_| note.map(|note| render(&world, &theme, &id, &note, true)),
                move |app, rows| {
                    rows.filter(|_| app.notes.shown == Some(wanted))
                        .into_iter()
                        .for_each(|rows| app.notes.pager.replace(rows));
                },
            );
        });
    }

    fn find_notes(&mut self, keep: Option<NoteId>) {
        let (world, typed) = (self.world.clone(), self.notes.finder.as_ref().map_or("", Field::text).to_owned());
        let find = move |_: &_| {
            let notes = &world.catalog.notes;
            let found = fuzzy(&typed, notes.iter().map(|entry| world.store.label(&entry.id)));
            found.into_iter().map(|at| Node { id: notes[at].id.clone(), depth: 0, folder: None }).collect()
        };
        self.spawn(Lane::Search, find, move |app, rows| {
            if app.notes.finder.is_some() && app.tab == Tab::Notes {
                app.notes.list.select(0);
                app.notes.set_rows(rows, keep.as_ref());
                app.load_note(None);
            }
        });
    }

    fn fold(&mut self, id: NoteId, is_open: bool) {
        self.notes.opened.insert(id, is_open);
        NotesTab.sync(self);
    }

    fn leave_note(&mut self) -> bool {
        match self.notes.trail.pop() {
            Some((Tab::Notes, Some(note))) => self.reveal_note(note, None),
            Some((tab, _)) if tab != Tab::Notes => self.go(tab),
            _ => return std::mem::take(&mut self.notes.is_reading),
        }
        true
    }
}

pub struct NotesTab;

impl Screen for NotesTab {
    fn sync(&self, app: &mut App) {
        let keep = app.notes.node().map(|node| node.id.clone());
        if app.notes.finder.is_some() {
            return app.find_notes(keep);
        }
        app.notes.set_rows(tree::rows(&app.world, &app.notes.opened), keep.as_ref());
        app.load_note(None);
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        let (notes, note) = (&app.notes, self.selected_note(app));
        let folder = notes.node().and_then(|node| Some((node.id.clone(), node.folder?.is_open)));
        match (action, note, folder) {
            (Action::Search, ..) => {
                (app.notes.finder, app.notes.is_reading) = (Some(Field::default()), false);
                app.find_notes(None);
            }
            (Action::Open | Action::Back, note, _) if notes.finder.is_some() => {
                let back_to = note.or(notes.shown.clone());
                (app.notes.finder, app.notes.is_reading) = (None, action == Action::Open);
                app.notes.trail.clear();
                match back_to {
                    Some(note) => app.reveal_note(note, None),
                    None => self.sync(app),
                }
            }
            (Action::Back, ..) => return app.leave_note(),
            (Action::Move(motion), ..) if notes.is_reading => notes.pager.go(motion),
            (Action::Move(motion @ (Motion::PageUp | Motion::PageDown)), Some(_), _) if notes.rows.len() < 20 => {
                notes.pager.go(motion)
            }
            (Action::Move(motion), ..) => {
                app.notes.trail.clear();
                app.notes.list.go(motion);
                app.load_note(None);
            }
            (Action::Left, ..) if notes.is_reading => app.notes.is_reading = false,
            (Action::Open | Action::Right, Some(_), _) => app.notes.is_reading = true,
            (Action::Open, _, Some((id, is_open))) => app.fold(id, !is_open),
            (Action::Right, _, Some((id, false))) => app.fold(id, true),
            (Action::Right, _, Some(_)) => return self.perform(app, Action::Move(Motion::Down)),
            (Action::Left, _, Some((id, true))) => app.fold(id, false),
            (Action::Left, ..) => {
                let (at, depth) = notes.list.selected().zip(notes.node().map(|node| node.depth)).unwrap_or_default();
                notes.rows[..at]
                    .iter()
                    .rposition(|node| node.depth < depth)
                    .into_iter()
                    .for_each(|parent| app.notes.list.select(parent));
            }
            (_, Some(note), _) => return commands::perform(app, note, action),
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let notes = &mut app.notes;
        if let Some(again) = notes.list.point(pointer) {
            notes.is_reading = false;
            if again || (pointer.wheel == 0 && notes.node().is_some_and(|node| node.folder.is_some())) {
                self.perform(app, Action::Open);
            }
            app.load_note(None);
        } else if notes.link_list.point(pointer).is_some() {
            let clicked = notes.link_list.selected().filter(|_| pointer.wheel == 0).map(|at| notes.links[at].clone());
            clicked.into_iter().for_each(|link| link.follow(app));
        } else if notes.pager.point(pointer).is_some() && pointer.wheel == 0 && notes.finder.is_none() {
            app.notes.is_reading = self.selected_note(app).is_some();
        }
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        use Action::*;
        match action {
            Edit | EditOutside | Follow | Rename | Archive | Copy | Forget | Wash | Tighten
                if self.selected_note(app).is_none() =>
            {
                Some("Select a note first.".into())
            }
            Follow if app.notes.links.is_empty() => Some("This note has no links or backlinks.".into()),
            _ => None,
        }
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        app.notes.node().filter(|node| node.folder.is_none()).map(|node| node.id.clone())
    }

    fn is_in_detail(&self, app: &App) -> bool {
        app.notes.is_reading
    }

    fn is_typing(&self, app: &App) -> bool {
        app.notes.finder.is_some()
    }

    fn type_in(&self, app: &mut App, input: &Input) {
        if app.notes.finder.as_mut().is_some_and(|finder| finder.input(input)) {
            app.find_notes(None);
        }
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        draw::draw(app, frame, area);
    }
}
