//! Context: what an agent gets when it starts in the project. `rows` makes the load order, and `files` renders their text.

mod draw;
mod files;
mod rows;

use std::{collections::HashMap, sync::Arc};

use self::rows::{ContextRow, Fold};
use crate::{
    agents::{AGENTS, Agent, When},
    ops::context::{self, ContextReport},
    text::note::NoteId,
    tui::{flows::propose, prelude::*},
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

    fn lay_out(&mut self, context: &Context) -> Command {
        self.rows = rows::rows(&self.report, &self.opened);
        self.list.resize(self.rows.len());
        self.load_detail(context)
    }

    fn load_detail(&self, context: &Context) -> Command {
        let Some(row) = self.row() else { return Command::None };
        let (theme, report) = (context.theme, self.report.clone());
        Command::read(Lane::Highlight, move |_| {
            let detail = Pager::new(files::detail(&theme, &report, row));
            Ok(Command::update(|tab: &mut Self, _| tab.detail = detail))
        })
    }

    /// `owners` has the file of each row of the assembled `text`.
    fn show(&mut self, report: ContextReport, text: Vec<Row>, owners: Vec<usize>, context: &Context) -> Command {
        self.text_places = owners.into_iter().zip(text.iter().map(|row| row.source)).collect();
        if (report.agent, &report.dir) == (self.report.agent, &self.report.dir) {
            self.text.replace(text);
        } else {
            self.text = Pager::new(text);
            self.list.select(0);
        }
        (self.report, self.is_loaded) = (Arc::new(report), true);
        self.lay_out(context)
    }

    fn set_open(&mut self, fold: Fold, is_open: bool, context: &Context) -> Command {
        self.opened.insert(fold, is_open);
        self.lay_out(context)
    }

    fn is_on_titled_section(&self) -> bool {
        let Some(ContextRow::Section { file, section }) = self.row() else { return false };
        self.pane != Pane::Text && !self.report.files[file].sections[section].title.is_empty()
    }

    fn open_selected(&mut self, context: &Context) -> Command {
        match self.row() {
            _ if self.pane == Pane::Text => self.pane = Pane::List,
            Some(ContextRow::Group { when, is_open, .. }) => {
                return self.set_open(Fold::Group(when), !is_open, context);
            }
            Some(row) if row.file().is_some_and(|file| self.report.files[file].when == When::Start) => self.show_text(),
            Some(_) => self.pane = Pane::Detail,
            None => {}
        }
        Command::None
    }

    /// Shows the assembled text from the selected file or section or, if that file is cut, just above the cut.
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
    fn refresh(&mut self, context: &Context) -> Command {
        let (theme, agent) = (context.theme, self.agent());
        Command::read(Lane::Detail, move |snapshot| {
            let report = context::context(&snapshot.store, &context::Request { dir: None, agent })?;
            let (text, owners) = files::assembled(&theme, &report);
            Ok(Command::update(move |tab: &mut Self, context| tab.show(report, text, owners, context)))
        })
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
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

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        if self.pane == Pane::Text {
            self.text.point(pointer);
        } else if let Some(was_selected) = self.list.point(pointer) {
            self.pane = Pane::List;
            return if was_selected { self.open_selected(context) } else { self.load_detail(context) };
        } else if self.detail.point(pointer).is_some() && pointer.is_click() {
            self.pane = Pane::Detail;
        }
        Command::None
    }

    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        draw::draw(self, context, screen, area);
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    ShowText,
    NextAgent,
    Extract,
    Wash,
    Promote,
    Open,
    Edit,
    EditOutside,
}

impl TabActions for ContextTab {
    type Action = Action;

    const KEYS: &[Binding<Action>] = &[
        bind("enter", Action::ShowText, "text", "Show the text as it arrives, or go back to the list"),
        bind("a", Action::NextAgent, "agent", "Switch to the next agent"),
        bind("x", Action::Extract, "extract", "Move the section to a file of its own, or to a rule for some files"),
        bind("w", Action::Wash, "slim", "Propose to slim or tidy what is loaded"),
        bind("p", Action::Promote, "", "Promote the note, or one of its facts, to instructions"),
        bind("o", Action::Open, "open", "Open the file in Notes"),
        bind("e", Action::Edit, "edit", "Edit the file here"),
        bind("E", Action::EditOutside, "", "Edit the file in your editor"),
    ];

    fn perform(&mut self, action: Action, context: &Context) -> Command {
        match (action, self.note()) {
            (Action::ShowText, _) => self.open_selected(context),
            (Action::NextAgent, _) => {
                self.agent = (self.agent + 1) % AGENTS.len();
                self.refresh(context)
            }
            (Action::Wash, _) => propose::wash(Vec::new()),
            (_, None) => Command::None,
            (Action::Open, Some((note, line))) => Command::open_note(note, Some(line)),
            (Action::Extract, Some((note, line))) if self.is_on_titled_section() => {
                propose::extract_section(note, line)
            }
            (Action::Extract, Some((note, _))) => propose::extract(note),
            (Action::Promote, Some((note, _))) => propose::promote(vec![note]),
            (Action::Edit, Some((note, line))) => Command::edit_note(note, line, EditorChoice::BuiltIn),
            (Action::EditOutside, Some((note, line))) => Command::edit_note(note, line, EditorChoice::External),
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
