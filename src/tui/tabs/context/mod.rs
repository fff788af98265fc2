//! Context: what an agent gets when it starts in the project. `rows` makes the load order, and `text` renders the files.

mod actions;
mod draw;
mod rows;
mod text;

use std::{collections::HashMap, sync::Arc};

use ratatui::{Frame, layout::Rect};

use self::{
    actions::Action,
    rows::{ContextRow, Fold},
};
use crate::{
    agents::{AGENTS, Agent, When},
    ops::context::{self, ContextReport},
    text::note::NoteId,
    tui::{
        command::{Command, Flow, ShellRequest},
        context::Context,
        edit::EditorChoice,
        jobs::Lane,
        keys::{Binding, Navigation, Pointer},
        tab::{Tab, TabView},
        view::{List, Pager, Row},
    },
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Pane {
    #[default]
    List,
    Detail,
    /// The assembled text, in place of the other two.
    Text,
}

#[derive(Default)]
pub struct ContextTab {
    /// A position in the table of agents.
    agent: usize,
    is_loaded: bool,
    report: Arc<ContextReport>,
    opened: HashMap<Fold, bool>,
    rows: Vec<ContextRow>,
    list: List,
    pane: Pane,
    detail: Pager,
    text: Pager,
    /// For each row of the text, its file and line.
    text_places: Vec<(usize, usize)>,
}

pub enum Message {
    Read { report: Box<ContextReport>, text: Vec<Row>, owners: Vec<usize> },
    Detail(Vec<Row>),
}

impl ContextTab {
    fn agent(&self) -> &'static Agent {
        AGENTS[self.agent]
    }

    fn row(&self) -> Option<ContextRow> {
        self.rows.get(self.list.selected()?).copied()
    }

    /// The file and line that the person is looking at.
    fn place(&self) -> Option<(usize, usize)> {
        if self.pane == Pane::Text {
            return self.text_places.get(self.text.visible().start).copied();
        }
        match self.row()? {
            ContextRow::Section { file, section } => Some((file, self.report.files[file].sections[section].line)),
            row => Some((row.file()?, 1)),
        }
    }

    fn note(&self) -> Option<(NoteId, usize)> {
        let (file, line) = self.place()?;
        Some((self.report.files[file].note.clone()?, line.max(1)))
    }

    fn lay_out(&mut self, context: &Context) -> Command<Message> {
        self.rows = rows::rows(&self.report, &self.opened);
        self.list.resize(self.rows.len());
        self.load_detail(context)
    }

    fn load_detail(&self, context: &Context) -> Command<Message> {
        let Some(row) = self.row() else { return Command::None };
        let (theme, report) = (context.theme, self.report.clone());
        Command::read(Lane::Highlight, move |_| Ok(Message::Detail(text::detail(&theme, &report, row))))
    }

    fn set_open(&mut self, fold: Fold, is_open: bool, context: &Context) -> Command<Message> {
        self.opened.insert(fold, is_open);
        self.lay_out(context)
    }

    /// Starts at the selected file or section or, if that file is cut, just above the cut.
    fn show_text(&mut self) {
        if let Some((file, line)) = self.place() {
            let is_whole_file = matches!(self.row(), Some(ContextRow::File { .. }));
            let cut = self.report.files[file].cut_at_line.map(|line| line.saturating_sub(5));
            let line = if is_whole_file { cut.unwrap_or(0) } else { line };
            let row = self.text_places.iter().position(|place| place.0 == file && place.1 >= line).unwrap_or(0);
            self.text.reveal(row..self.text_places.len());
        }
        self.pane = Pane::Text;
    }
}

impl Tab for ContextTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "Context";
    const DIGIT: &str = "9";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, context: &Context) -> Command<Message> {
        let (theme, agent) = (context.theme, self.agent());
        Command::read(Lane::Detail, move |snapshot| {
            let report = context::context(&snapshot.store, &context::Request { dir: None, agent })?;
            let (text, owners) = text::assembled(&theme, &report);
            Ok(Message::Read { report: Box::new(report), text, owners })
        })
    }

    fn perform(&mut self, action: Action, context: &Context) -> Command<Message> {
        let edit = |editor| {
            self.note().map_or(Command::None, |(note, line)| ShellRequest::EditNote { note, line, editor }.into())
        };
        match action {
            Action::NextAgent => {
                self.agent = (self.agent + 1) % AGENTS.len();
                return self.refresh(context);
            }
            Action::Open => {
                return self.note().map_or(Command::None, |(note, line)| Command::open_note(note, Some(line)));
            }
            Action::Wash => return Command::start(Flow::Wash(Vec::new())),
            Action::Extract => {
                let Some((note, line)) = self.note() else { return Command::None };
                let is_titled = matches!(self.row(), Some(ContextRow::Section { file, section })
                    if self.pane != Pane::Text && !self.report.files[file].sections[section].title.is_empty());
                return Command::start(Flow::Extract(note, is_titled.then_some(line)));
            }
            Action::Promote => {
                return self.note().map_or(Command::None, |(note, _)| Command::start(Flow::Promote(vec![note])));
            }
            Action::Edit => return edit(EditorChoice::BuiltIn),
            Action::EditOutside => return edit(EditorChoice::External),
            Action::ShowText => match self.row() {
                _ if self.pane == Pane::Text => self.pane = Pane::List,
                Some(ContextRow::Group { when, is_open, .. }) => {
                    return self.set_open(Fold::Group(when), !is_open, context);
                }
                Some(row) if row.file().is_some_and(|file| self.report.files[file].when == When::Start) => {
                    self.show_text()
                }
                Some(_) => self.pane = Pane::Detail,
                None => {}
            },
        }
        Command::None
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Message> {
        let fold = self.row().and_then(|row| row.fold(&self.report));
        match (navigation, self.pane, fold) {
            (Navigation::Move(motion), Pane::Text, _) => self.text.go(motion),
            (Navigation::Move(motion), Pane::Detail, _) => self.detail.go(motion),
            (Navigation::Move(motion), Pane::List, _) => {
                self.list.go(motion);
                return self.load_detail(context);
            }
            (Navigation::Right, Pane::List, Some((fold, false))) => return self.set_open(fold, true, context),
            (Navigation::Right, Pane::List, _) if self.row().is_some() => self.pane = Pane::Detail,
            (Navigation::Left, Pane::List, Some((fold, true))) => return self.set_open(fold, false, context),
            (Navigation::Left, Pane::List, _) => {
                if let Some(ContextRow::Section { section, .. }) = self.row() {
                    self.list.select(self.list.selected().unwrap_or(0).saturating_sub(section + 1));
                    return self.load_detail(context);
                }
            }
            (Navigation::Back, Pane::List, _) => return Command::go_home(),
            (Navigation::Left | Navigation::Back, ..) => self.pane = Pane::List,
            (Navigation::Right, ..) => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Message> {
        if self.pane == Pane::Text {
            self.text.point(pointer);
        } else if let Some(was_selected) = self.list.point(pointer) {
            self.pane = Pane::List;
            return if was_selected { self.perform(Action::ShowText, context) } else { self.load_detail(context) };
        } else if self.detail.point(pointer).is_some() && pointer.is_click() {
            self.pane = Pane::Detail;
        }
        Command::None
    }

    fn receive(&mut self, message: Message, context: &Context) -> Command<Message> {
        match message {
            Message::Detail(rows) => {
                self.detail = Pager::new(rows);
                Command::None
            }
            Message::Read { report, text, owners } => {
                self.text_places = owners.into_iter().zip(text.iter().map(|row| row.source)).collect();
                if (report.agent, &report.dir) == (self.report.agent, &self.report.dir) {
                    self.text.replace(text);
                } else {
                    self.text = Pager::new(text);
                    self.list.select(0);
                }
                (self.report, self.is_loaded) = (Arc::from(report), true);
                self.lay_out(context)
            }
        }
    }

    fn disabled_reason(&self, action: Action, _: &Context) -> Option<String> {
        match action {
            Action::ShowText | Action::NextAgent | Action::Wash => None,
            _ if self.place().is_none() => Some("Select a file first.".into()),
            _ if self.note().is_none() => Some("This file is not a note, so brain does not open it.".into()),
            _ => None,
        }
    }

    fn footer_label(&self, action: Action, usual: &'static str, _: &Context) -> Option<&'static str> {
        Some(if action == Action::ShowText && self.pane == Pane::Text { "list" } else { usual })
    }
}

impl TabView for ContextTab {
    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        draw::draw(self, context, frame, area);
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.note().map(|(note, _)| note)
    }

    fn text_to_copy(&self, _: &Context) -> Option<(&'static str, String)> {
        (self.pane == Pane::Text).then(|| ("the text", self.report.text.clone()))
    }

    fn is_in_detail(&self) -> bool {
        self.pane != Pane::List
    }
}
