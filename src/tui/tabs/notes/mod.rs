//! Notes: a `tree` of every project on the left, and on the right the selected note with its links, which `reader`
//! prepares and `reading` holds. `commands` has what can be done to a note.

mod actions;
mod commands;
mod draw;
mod message;
mod reader;
mod reading;
mod tree;

use std::collections::{BTreeSet, HashMap};

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect};

use self::{
    actions::Action,
    message::{Message, Opening},
    reader::{Neighbour, RenderedNote},
    reading::Reading,
    tree::{Order, Tree, TreeRow},
};
use crate::{
    text::note::{NoteId, short_name},
    tui::{
        command::{Command, Destination, Flow, ShellRequest, TabId},
        context::Context,
        edit::EditorChoice,
        jobs::Lane,
        keys::{Binding, Motion, Navigation, Pointer},
        tab::{RowMark, Tab, TabView, WaitsFor},
        view::{Dialog, Field, List, Wanted, fuzzy, markdown::CodeStyle},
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
    fn toggle_mark(&mut self, context: &Context) -> Command<Message> {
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
        Tree { context, opened: &self.opened, order: self.order, revealed }.rows()
    }

    /// Unfolds the tree as far as the note, and shows it.
    fn reveal(&mut self, note: &NoteId, opening: Opening, context: &Context) -> Command<Message> {
        self.finder = None;
        self.set_rows(self.tree(Some(note), context), Some(note.to_string()));
        self.opened.extend(self.rows.iter().filter(|row| row.is_open == Some(true)).map(|row| (row.key.clone(), true)));
        self.load_at(opening, context)
    }

    fn load(&mut self, context: &Context) -> Command<Message> {
        self.load_at(Opening::default(), context)
    }

    fn load_at(&mut self, opening: Opening, context: &Context) -> Command<Message> {
        let Some(id) = self.note() else {
            self.is_reading = false;
            return Command::None;
        };
        let theme = context.theme;
        Command::read(Lane::Detail, move |snapshot| {
            Ok(Message::Rendered(Box::new(RenderedNote::read(snapshot, &theme, id)), opening))
        })
    }

    fn show(&mut self, rendered: RenderedNote, opening: Opening, context: &Context) -> Command<Message> {
        let RenderedNote { id, rows, links, to_highlight } = rendered;
        if self.shown.as_ref() != Some(&id) {
            self.shown = Some(id.clone());
            self.reading = Reading::default();
            self.reading.replace(&context.theme, rows);
        } else if to_highlight.is_none() {
            self.reading.replace(&context.theme, rows);
        }
        if let Some(line) = opening.line {
            self.reading.mark(&context.theme, Wanted::words(&opening.words));
            self.reading.go_from(self.reading.pager.row_of(line));
            self.reading.pager.reveal_source(line);
        }
        self.link_list.restart(links.len());
        self.links = links;
        let theme = context.theme;
        // An earlier version of this note may still be in the lane, so there is a job even with nothing to colour.
        Command::read(Lane::Highlight, move |snapshot| {
            let rows = to_highlight.map(|note| reader::render(snapshot, &theme, &id, &note, CodeStyle::Highlighted));
            Ok(Message::Highlighted(id, rows))
        })
    }

    fn find(&self, keep: Option<String>) -> Command<Message> {
        let typed = self.finder.as_ref().map_or("", Field::text).to_owned();
        Command::read(Lane::Search, move |snapshot| {
            let notes: Vec<_> = snapshot.notes().collect();
            let found = fuzzy(&typed, notes.iter().map(|entry| snapshot.store.label(&entry.id)));
            let rows = found.into_iter().map(|at| TreeRow::of_note(notes[at], short_name(&notes[at].id.path), 0));
            Ok(Message::Found(rows.collect(), keep))
        })
    }

    fn close_finder(&mut self, context: &Context) -> Command<Message> {
        self.finder = None;
        self.trail.clear();
        match self.note().or(self.shown.clone()) {
            Some(note) => self.reveal(&note, Opening::default(), context),
            None => self.refresh(context),
        }
    }

    fn set_open(&mut self, folder: String, is_open: bool, context: &Context) -> Command<Message> {
        self.opened.insert(folder, is_open);
        self.refresh(context)
    }

    fn open_selected(&mut self, context: &Context) -> Command<Message> {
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

    fn go_back(&mut self, context: &Context) -> Command<Message> {
        // Marks that came with a result do not stand in the way back to it.
        if self.search.take().is_some() || self.is_reading && self.reading.is_marked() && self.trail.is_empty() {
            self.reading.mark(&context.theme, None);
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
            Some(ReturnPoint::Tab(tab)) => ShellRequest::GoTo(tab).into(),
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

    fn edit(&self, note: NoteId, editor: EditorChoice) -> Command<Message> {
        ShellRequest::EditNote { note, line: self.reading.pager.top_source(), editor }.into()
    }
}

impl Tab for NotesTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "Notes";
    const DIGIT: &str = "2";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, context: &Context) -> Command<Message> {
        self.marked.retain(|id| context.snapshot.catalog.get(id).is_some() && context.snapshot.shows(id));
        let keep = self.node().map(|node| node.key.clone());
        if self.finder.is_some() {
            return self.find(keep);
        }
        self.set_rows(self.tree(None, context), keep);
        self.load(context)
    }

    fn open(&mut self, to: &Destination, from: Option<TabId>, context: &Context) -> Option<Command<Message>> {
        let Destination::Note { note, line, words } = to else { return None };
        match from {
            Some(tab) => self.trail = vec![ReturnPoint::Tab(tab)],
            None => self.trail.extend(self.shown.clone().map(ReturnPoint::Note)),
        }
        self.is_reading = true;
        Some(self.reveal(note, Opening { line: *line, words: words.clone() }, context))
    }

    fn perform(&mut self, action: Action, context: &Context) -> Command<Message> {
        match (action, self.note()) {
            (Action::Find, _) => {
                self.finder = Some(Field::default());
                self.is_reading = false;
                self.find(None)
            }
            (Action::SearchWithin, _) => {
                self.search = Some(Field::default());
                Command::None
            }
            (Action::NextMatch, _) => {
                self.reading.next();
                Command::None
            }
            (Action::PreviousMatch, _) => {
                self.reading.previous();
                Command::None
            }
            (Action::Sort, _) => {
                let choices = Order::ALL.iter().map(|(_, name, about)| (name.to_string(), about.to_string()));
                Dialog::picker("Sort by", choices.collect(), |at| Command::Send(Message::SortBy(Order::ALL[at].0)))
                    .into()
            }
            (Action::Open, _) => self.open_selected(context),
            (Action::Mark, _) => self.toggle_mark(context),
            (Action::Rename, _) => commands::ask_where_to_move(self.chosen()),
            (Action::Archive, _) => commands::archive(self.chosen()),
            (Action::Merge, _) => commands::ask_which_to_keep(self.chosen(), context),
            (Action::SetTags, _) => commands::ask_for_tags(self.chosen()),
            (Action::SetType, _) => commands::ask_for_type(self.chosen()),
            (Action::Wash, _) => Command::start(Flow::Wash(self.chosen())),
            (Action::Promote, _) => Command::start(Flow::Promote(self.chosen())),
            (_, None) => Command::None,
            (Action::Extract, Some(note)) => Command::start(Flow::Extract(note, None)),
            (Action::Edit, Some(note)) => self.edit(note, EditorChoice::BuiltIn),
            (Action::EditOutside, Some(note)) => self.edit(note, EditorChoice::External),
            (Action::FollowLink, Some(_)) => commands::choose_link(self.links.clone()),
            (Action::Copy, Some(note)) => commands::copy(note),
            (Action::Tighten, Some(note)) => Command::start(Flow::Tighten(note)),
            (Action::ShowOnMap, Some(note)) => Command::open(Destination::Map(note)),
            (Action::Versions, Some(note)) => Command::start(Flow::Versions(note)),
            (Action::Blame, Some(note)) => Command::start(Flow::Blame(note)),
            (Action::Forget, Some(note)) => commands::ask_to_forget(note, context),
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Message> {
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
                return self.load(context);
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

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Message> {
        if let Some(was_selected) = self.list.point(pointer) {
            self.search = None;
            self.is_reading = false;
            let opens = was_selected || (pointer.is_click() && self.folder().is_some());
            let open = if opens { self.open_selected(context) } else { Command::None };
            return open.and(self.load(context));
        }
        if self.link_list.point(pointer).is_some() {
            if let Some(at) = self.link_list.selected()
                && pointer.is_click()
            {
                return commands::follow(&self.links[at]);
            }
        } else if self.reading.pager.point(pointer).is_some() && pointer.is_click() && self.finder.is_none() {
            self.is_reading = self.note().is_some();
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, context: &Context) -> Command<Message> {
        if let Some(search) = &mut self.search {
            search.input(input);
            let top = self.reading.pager.visible().start;
            self.reading.mark(&context.theme, Wanted::typed(search.text()));
            self.reading.go_from(top);
            return Command::None;
        }
        let has_changed = self.finder.as_mut().is_some_and(|finder| finder.input(input));
        if has_changed { self.find(None) } else { Command::None }
    }

    fn receive(&mut self, message: Message, context: &Context) -> Command<Message> {
        match message {
            Message::Rendered(rendered, opening) => self.show(*rendered, opening, context),
            Message::SortBy(order) => {
                self.order = order;
                self.refresh(context)
            }
            Message::Highlighted(id, rows) => {
                if let Some(rows) = rows
                    && self.shown == Some(id)
                {
                    self.reading.replace(&context.theme, rows);
                }
                Command::None
            }
            Message::Found(..) if self.finder.is_none() => Command::None,
            Message::Found(rows, keep) => {
                self.list.select(0);
                self.set_rows(rows, keep);
                self.load(context)
            }
            Message::ReadToCopy(text) => Command::copy("the note", text),
            Message::MovePlanned(plan) => commands::confirm_move(*plan),
            Message::Organised(shown, sentence) => {
                self.marked.clear();
                shown
                    .map_or(Command::None, |note| self.reveal(&note, Opening::default(), context))
                    .and(Command::say(sentence))
            }
        }
    }

    fn decides(&self, action: Action) -> bool {
        action == Action::Archive && self.marked.is_empty()
    }

    fn disabled_reason(&self, action: Action, _: &Context) -> Option<String> {
        let reason = match action {
            Action::Find if self.is_reading => "Go back to the list to find a note.",
            Action::SearchWithin if !self.is_reading => "Open a note with Enter first.",
            Action::NextMatch | Action::PreviousMatch if !self.reading.has_matches() => {
                "Nothing is marked in this note."
            }
            Action::Find | Action::Open | Action::Sort => return None,
            Action::Mark if self.is_reading => "Go back to the list to mark notes.",
            Action::Mark => return None,
            Action::Merge if self.marked.len() < 2 => "Mark two or more notes with space first.",
            Action::Rename
            | Action::Archive
            | Action::Merge
            | Action::SetTags
            | Action::SetType
            | Action::Wash
            | Action::Promote
                if !self.marked.is_empty() =>
            {
                return None;
            }
            Action::ShowOnMap if self.note().is_none() => "No note is selected.",
            _ if self.note().is_none() => "Select a note first.",
            Action::FollowLink if self.links.is_empty() => "This note has no links or backlinks.",
            _ => return None,
        };
        Some(reason.into())
    }

    fn footer_label(&self, action: Action, usual: &'static str, _: &Context) -> Option<&'static str> {
        match action {
            Action::Edit | Action::EditOutside | Action::FollowLink | Action::Copy if !self.marked.is_empty() => None,
            Action::SetTags if !self.marked.is_empty() => Some("tag"),
            Action::Merge if self.marked.len() < 2 => None,
            Action::Mark | Action::Find | Action::Sort if self.is_reading => None,
            Action::SearchWithin if !self.is_reading => None,
            Action::NextMatch | Action::PreviousMatch if !self.reading.has_matches() => None,
            _ => Some(usual),
        }
    }

    fn waits_for(action: Action) -> WaitsFor {
        if action == Action::Find { WaitsFor::Nothing } else { WaitsFor::Screen }
    }
}

impl TabView for NotesTab {
    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        draw::draw(self, context, frame, area);
    }

    fn selected_row(&self, _: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.note()?))
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.note()
    }

    fn is_in_detail(&self) -> bool {
        self.is_reading
    }

    fn is_typing(&self) -> bool {
        self.finder.is_some() || self.search.is_some()
    }

    fn typing_keys(&self) -> &'static [(&'static str, &'static str)] {
        match self.search {
            Some(_) => &[("enter", "keep the marks"), ("esc", "cancel")],
            None => &[("↑↓", "choose"), ("enter", "open"), ("esc", "stop typing")],
        }
    }
}
