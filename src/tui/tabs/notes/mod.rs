//! Notes: a `tree` of every project on the left, and on the right the selected note with its links, which `reader`
//! prepares and holds. `actions` has the keys.

mod actions;
mod draw;
mod reader;
mod tree;

use std::collections::{BTreeSet, HashMap};

use crossterm::event::Event as Input;

use self::{
    reader::{Neighbour, Reading, RenderedNote},
    tree::{Order, Tree, TreeRow},
};
use crate::{
    ops::context::utility::Utility,
    store::conversations,
    sys::display::capitalised,
    text::note::{NoteId, short_name},
    tui::{
        prelude::*,
        view::{Highlighter, fuzzy, markdown::CodeStyle},
    },
};

#[derive(Default)]
pub struct NotesTab {
    opened: HashMap<String, bool>,
    order: Order,
    /// The tree or, while finding, the matches.
    rows: Vec<TreeRow>,
    list: List,
    marked: BTreeSet<NoteId>,
    finder: Option<Field>,
    is_reading: bool,
    /// The note in the pager, which lags the selection while a worker reads the next.
    shown: Option<NoteId>,
    reading: Reading,
    /// What is being typed to search within the note.
    search: Option<Field>,
    links: Vec<Neighbour>,
    link_list: List,
    /// How each note has been used, in a sentence.
    usage: HashMap<NoteId, String>,
    /// Where Esc leads back to.
    trail: Vec<ReturnPoint>,
}

enum ReturnPoint {
    Tab(TabId),
    Note(NoteId),
}

impl NotesTab {
    fn node(&self) -> Option<&TreeRow> {
        self.rows.get(self.list.selected()?)
    }

    fn note(&self) -> Option<NoteId> {
        Some(self.node()?.note()?.id.clone())
    }

    /// The marked notes or, with none, the selected one.
    fn chosen(&self) -> Vec<NoteId> {
        if self.marked.is_empty() { Vec::from_iter(self.note()) } else { self.marked.iter().cloned().collect() }
    }

    /// A folder stands for all the notes in it.
    fn toggle_mark(&mut self, context: &Context) -> Command {
        let Some(node) = self.node() else { return Command::None };
        let notes: BTreeSet<_> = node.notes.iter().map(|entry| entry.id.clone()).collect();
        self.marked = if notes.is_subset(&self.marked) { &self.marked - &notes } else { &self.marked | &notes };
        self.navigate(Navigation::Move(Motion::Down), context)
    }

    /// The selected folder, and whether it is open.
    fn folder(&self) -> Option<(String, bool)> {
        self.node().and_then(|node| Some((node.key.clone(), node.is_open?)))
    }

    /// Shows these rows, with the one whose key is `keep` selected if it is among them.
    fn set_rows(&mut self, rows: Vec<TreeRow>, keep: Option<String>) {
        self.list.resize(rows.len());
        let is_kept = |row: &TreeRow| keep.as_ref().map_or(row.note().is_some(), |key| row.key == *key);
        if let Some(at) = rows.iter().position(is_kept) {
            self.list.select(at);
        }
        self.rows = rows;
    }

    fn tree(&self, revealed: Option<&NoteId>, context: &Context) -> Vec<TreeRow> {
        Tree { context, opened: &self.opened, order: self.order, revealed, rows: Vec::new() }.build()
    }

    /// Unfolds the tree as far as the note, and shows it.
    fn reveal(&mut self, note: &NoteId, opening: Opening, context: &Context) -> Command {
        self.finder = None;
        self.set_rows(self.tree(Some(note), context), Some(note.to_string()));
        self.opened.extend(self.rows.iter().filter(|row| row.is_open == Some(true)).map(|row| (row.key.clone(), true)));
        let loaded = self.load_at(opening);
        if self.usage.is_empty() { loaded.and(Self::count_use()) } else { loaded }
    }

    fn count_use() -> Command {
        Command::read(Lane::Usage, |Snapshot { store, browsable, focus, .. }| {
            let reading = conversations::read(store, &|_, _| {}).unwrap_or_else(|_| conversations::known(store));
            let utility = Utility::of(store, browsable, &reading, focus.project());
            let usage = utility.all().map(|counted| {
                let is_unknown =
                    utility.conversations == 0 && counted.loads.is_none() && counted.by_hooks == Default::default();
                (
                    counted.note.clone(),
                    if is_unknown { "No records of use".into() } else { capitalised(&counted.words(store.clock)) },
                )
            });
            let usage = usage.collect();
            Ok(Command::update(move |tab: &mut Self, _| tab.usage = usage))
        })
    }

    fn load(&mut self) -> Command {
        self.load_at(Opening::default())
    }

    fn load_at(&mut self, opening: Opening) -> Command {
        let Some(id) = self.note() else {
            self.is_reading = false;
            return Command::None;
        };
        Command::read(Lane::Detail, move |snapshot| {
            let rendered = RenderedNote::read(snapshot, id);
            Ok(Command::update(move |tab: &mut Self, context| tab.show(rendered, opening, context)))
        })
    }

    fn show(&mut self, rendered: RenderedNote, opening: Opening, context: &Context) -> Command {
        let RenderedNote { id, rows, links, to_highlight } = rendered;
        if self.shown.as_ref() != Some(&id) {
            self.shown = Some(id.clone());
            self.reading = Reading::default();
            self.reading.replace(context.theme(), rows);
        } else if to_highlight.is_none() {
            self.reading.replace(context.theme(), rows);
        }
        if let Some(line) = opening.line {
            self.reading.mark(context.theme(), Highlighter::words(&opening.words));
            self.reading.go_from(self.reading.pager.row_of(line));
            self.reading.pager.reveal_source(line);
        }
        self.link_list.restart(links.len());
        self.links = links;
        // An earlier version of this note may still be in the lane, so there is a job even with nothing to colour.
        Command::read(Lane::Highlight, move |snapshot| {
            let rows = to_highlight.map(|note| reader::render(snapshot, &id, &note, CodeStyle::Highlighted));
            Ok(Command::update(move |tab: &mut Self, context| {
                if let Some(rows) = rows.filter(|_| tab.shown == Some(id)) {
                    tab.reading.replace(context.theme(), rows);
                }
            }))
        })
    }

    fn find(&self, keep: Option<String>) -> Command {
        let typed = self.finder.as_ref().map_or("", Field::text).to_owned();
        Command::read(Lane::Search, move |snapshot| {
            let notes: Vec<_> = snapshot.notes().collect();
            let found = fuzzy(&typed, notes.iter().map(|entry| snapshot.store.label(&entry.id)));
            let rows = found.into_iter().map(|at| TreeRow::of_note(notes[at], short_name(&notes[at].id.path), 0));
            let rows = rows.collect();
            Ok(Command::update(move |tab: &mut Self, _| {
                if tab.finder.is_none() {
                    return Command::None;
                }
                tab.list.select(0);
                tab.set_rows(rows, keep);
                tab.load()
            }))
        })
    }

    fn close_finder(&mut self, context: &Context) -> Command {
        self.finder = None;
        self.trail.clear();
        match self.note().or(self.shown.clone()) {
            Some(note) => self.reveal(&note, Opening::default(), context),
            None => self.refresh(context),
        }
    }

    fn set_open(&mut self, folder: String, is_open: bool, context: &Context) -> Command {
        self.opened.insert(folder, is_open);
        self.refresh(context)
    }

    fn open_selected(&mut self, context: &Context) -> Command {
        if self.search.take().is_some() {
            return Command::None;
        }
        if self.finder.is_some() {
            self.is_reading = true;
            return self.close_finder(context);
        }
        if let Some((folder, is_open)) = self.folder() {
            return self.set_open(folder, !is_open, context);
        }
        self.is_reading = self.note().is_some();
        Command::None
    }

    fn go_back(&mut self, context: &Context) -> Command {
        // Esc first clears a search. If the marks came from Recall, it goes straight back there.
        if self.search.take().is_some() || self.is_reading && self.reading.is_marked() && self.trail.is_empty() {
            self.reading.mark(context.theme(), None);
            return Command::None;
        }
        if self.finder.is_some() {
            self.is_reading = false;
            return self.close_finder(context);
        }
        if !self.is_reading && !std::mem::take(&mut self.marked).is_empty() {
            return Command::None;
        }
        match self.trail.pop() {
            Some(ReturnPoint::Note(note)) => self.reveal(&note, Opening::default(), context),
            Some(ReturnPoint::Tab(tab)) => Command::GoTo(tab),
            None if self.is_reading => {
                self.is_reading = false;
                Command::None
            }
            None => Command::go_home(),
        }
    }

    fn select_parent(&mut self) {
        let Some((at, node)) = self.list.selected().zip(self.node()) else { return };
        if let Some(parent) = self.rows[..at].iter().rposition(|above| above.depth < node.depth) {
            self.list.select(parent);
        }
    }
}

impl Tab for NotesTab {
    fn refresh(&mut self, context: &Context) -> Command {
        self.marked.retain(|id| context.snapshot.browsable.get(id).is_some() && context.snapshot.shows(id));
        let keep = self.node().map(|node| node.key.clone());
        if self.finder.is_some() {
            return self.find(keep);
        }
        self.set_rows(self.tree(None, context), keep);
        self.load().and(Self::count_use())
    }

    fn open(&mut self, to: &Destination, from: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Note(note, opening) = to else { return None };
        match from {
            Some(tab) => self.trail = vec![ReturnPoint::Tab(tab)],
            None => self.trail.extend(self.shown.clone().map(ReturnPoint::Note)),
        }
        self.is_reading = true;
        Some(self.reveal(note, opening.clone(), context))
    }

    fn status(&self, _: &Context) -> TabStatus {
        const SEARCH_KEYS: KeyHints = &[("enter", "keep the marks"), ("esc", "cancel")];
        const FINDER_KEYS: KeyHints = &[("↑↓", "choose"), ("enter", "open"), ("esc", "stop typing")];
        let typing = self.search.as_ref().map(|_| SEARCH_KEYS).or(self.finder.as_ref().map(|_| FINDER_KEYS));
        TabStatus { is_in_detail: self.is_reading, typing, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        match (navigation, self.folder()) {
            (Navigation::Back, _) => return self.go_back(context),
            (Navigation::Move(motion), _) if self.is_reading => self.reading.pager.go(motion),
            // A short tree has no pages, so these keys scroll the note.
            (Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)), None) if self.rows.len() < 20 => {
                self.reading.pager.go(motion)
            }
            (Navigation::Move(motion), _) => {
                self.trail.clear();
                self.list.go(motion);
                return self.load();
            }
            (Navigation::Right, None) => self.is_reading = self.note().is_some(),
            (Navigation::Right, Some((folder, false))) => return self.set_open(folder, true, context),
            (Navigation::Right, Some(_)) => return self.navigate(Navigation::Move(Motion::Down), context),
            (Navigation::Left, _) if self.is_reading => self.is_reading = false,
            (Navigation::Left, Some((folder, true))) => return self.set_open(folder, false, context),
            (Navigation::Left, _) => self.select_parent(),
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        if let Some(was_selected) = self.list.point(pointer) {
            self.search = None;
            self.is_reading = false;
            let opens = was_selected || (pointer.is_click() && self.folder().is_some());
            let open = if opens { self.open_selected(context) } else { Command::None };
            return open.and(self.load());
        }
        if self.link_list.point(pointer).is_some() && pointer.is_click() {
            return self.link_list.selected().map_or(Command::None, |at| actions::follow(&self.links[at]));
        }
        if self.reading.pager.point(pointer).is_some() && pointer.is_click() && self.finder.is_none() {
            self.is_reading = self.note().is_some();
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, context: &Context) -> Command {
        if let Some(search) = &mut self.search {
            search.input(input);
            let top = self.reading.pager.visible().start;
            self.reading.mark(context.theme(), Highlighter::typed(search.text()));
            self.reading.go_from(top);
            return Command::None;
        }
        let has_changed = self.finder.as_mut().is_some_and(|finder| finder.input(input));
        if has_changed { self.find(None) } else { Command::None }
    }

    fn selected_row(&self, _: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.note()?))
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.note()
    }
}
