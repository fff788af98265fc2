//! Context: what an agent gets when it starts in the project. `draw` makes the load order, and renders its text.

mod draw;

use std::{collections::HashMap, sync::Arc};

use self::draw::{ContextRow, Fold};
use crate::{
    agents::{AGENTS, Agent, When},
    ops::context::{self, ContextReport},
    store::conversations,
    text::note::NoteId,
    tui::{flows::propose, prelude::*},
};

#[derive(Default)]
pub struct ContextTab {
    /// A position in the table of agents.
    agent: usize,
    is_loaded: bool,
    has_read_conversations: bool,
    report: Arc<ContextReport>,
    opened: HashMap<Fold, bool>,
    /// The folds that start open because the list has room for them.
    fitting: HashMap<Fold, bool>,
    /// The lines that the list had when it was last drawn.
    height: std::cell::Cell<usize>,
    rows: Vec<ContextRow>,
    panes: Panes,
    /// The assembled text is shown in place of the panes.
    shows_text: bool,
    text: Pager,
    /// For each row of the text, its file and line.
    text_places: Vec<(usize, usize)>,
    /// The rules by agent and their summary, while they are shown in place of all else.
    rules: Option<(Pager, String)>,
}

impl ContextTab {
    fn agent(&self) -> &'static Agent {
        AGENTS[self.agent]
    }

    fn row(&self) -> Option<ContextRow> {
        self.rows.get(self.panes.list.selected()?).copied()
    }

    /// The file and line that the person is looking at.
    fn place(&self) -> Option<(usize, usize)> {
        if self.rules.is_some() {
            return None;
        }
        if self.shows_text {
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

    fn lay_out(&mut self) -> Command {
        let folds = self.fitting.clone().into_iter().chain(self.opened.clone()).collect();
        self.rows = draw::rows(&self.report, &folds);
        self.panes.list.resize(self.rows.len());
        self.load_detail()
    }

    fn load_detail(&self) -> Command {
        let Some(row) = self.row() else { return Command::None };
        let report = self.report.clone();
        Command::read(Lane::Highlight, move |snapshot| {
            let detail = Pager::new(draw::detail(&snapshot.theme, snapshot.store.clock, &report, row));
            Ok(Command::update(|tab: &mut Self, _| tab.panes.pager = detail))
        })
    }

    /// `owners` has the file of each row of the assembled `text`.
    fn show(&mut self, report: ContextReport, text: Vec<Row>, owners: Vec<usize>) -> Command {
        self.text_places = owners.into_iter().zip(text.iter().map(|row| row.source)).collect();
        if (report.agent, &report.dir) == (self.report.agent, &self.report.dir) {
            self.text.replace(text);
        } else {
            self.text = Pager::new(text);
            self.panes.list.select(0);
        }
        self.fitting = draw::fitting_folds(&report, self.height.get());
        (self.report, self.is_loaded) = (Arc::new(report), true);
        self.lay_out().and(self.read_conversations())
    }

    /// What is on record shows at once, and the counts are renewed once the new conversations are read.
    fn read_conversations(&self) -> Command {
        if self.has_read_conversations {
            return Command::None;
        }
        let agent = self.agent();
        Command::read(Lane::Usage, move |snapshot| {
            let store = &snapshot.store;
            let before = conversations::revision(store);
            conversations::read(store, &|_, _| {})?;
            let has_news = conversations::revision(store) != before;
            let report = has_news.then(|| context::context(store, agent, folder(snapshot).as_deref())).transpose()?;
            Ok(Command::update(move |tab: &mut Self, context| tab.renew_counts(report, context)))
        })
    }

    fn renew_counts(&mut self, report: Option<ContextReport>, context: &Context) {
        self.has_read_conversations = true;
        let files = |report: &ContextReport| {
            Vec::from_iter(report.files.iter().map(|file| (file.file.clone(), file.sections.len())))
        };
        let is_shown =
            |report: &ContextReport| report.agent == self.report.agent && files(report) == files(&self.report);
        let Some(report) = report.filter(is_shown) else { return };
        self.report = Arc::new(report);
        if let Some(row) = self.row() {
            self.panes.pager.replace(draw::detail(context.theme(), context.store().clock, &self.report, row));
        }
    }

    fn load_rules() -> Command {
        Command::read(Lane::Detail, |snapshot| {
            let table = context::rules(&snapshot.store, folder(snapshot).as_deref())?;
            let rows = draw::rules_by_agent(&snapshot.theme, &table);
            Ok(Command::update(move |tab: &mut Self, _| {
                if let Some((pager, summary)) = &mut tab.rules {
                    pager.replace(rows);
                    *summary = table.summary();
                }
            }))
        })
    }

    fn set_open(&mut self, fold: Fold, is_open: bool) -> Command {
        self.opened.insert(fold, is_open);
        self.lay_out()
    }

    fn is_on_titled_section(&self) -> bool {
        let Some(ContextRow::Section { file, section }) = self.row() else { return false };
        !self.shows_text && !self.report.files[file].sections[section].title.is_empty()
    }

    fn open_selected(&mut self) -> Command {
        match self.row() {
            _ if self.rules.is_some() => {}
            _ if self.shows_text => self.shows_text = false,
            Some(ContextRow::Group { when, is_open, .. }) => {
                return self.set_open(Fold::Group(when), !is_open);
            }
            Some(ContextRow::Kind { when, kind, is_open }) => return self.set_open(Fold::Kind(when, kind), !is_open),
            Some(row) if row.file().is_some_and(|file| self.report.files[file].when == When::Start) => self.show_text(),
            Some(_) => self.panes.is_reading = true,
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
        (self.shows_text, self.panes.is_reading) = (true, false);
    }
}

/// Where the agent starts, if not in the working directory: the home folder would show nothing of any project.
fn folder(snapshot: &Snapshot) -> Option<std::path::PathBuf> {
    let (store, nearest) = (&snapshot.store, snapshot.nearest_project());
    (snapshot.focus.project().is_none() && nearest.path != store.projects.working.path)
        .then(|| store.folder_of(nearest))
}

impl Tab for ContextTab {
    fn refresh(&mut self, _: &Context) -> Command {
        if self.rules.is_some() {
            return Self::load_rules();
        }
        let agent = self.agent();
        Command::read(Lane::Detail, move |snapshot| {
            let report = context::context(&snapshot.store, agent, folder(snapshot).as_deref())?;
            let (text, owners) = draw::assembled(&snapshot.theme, &report);
            Ok(Command::update(move |tab: &mut Self, _| tab.show(report, text, owners)))
        })
    }

    fn enter(&mut self, context: &Context) -> Command {
        self.has_read_conversations = false;
        self.refresh(context)
    }

    fn status(&self, _: &Context) -> TabStatus {
        TabStatus {
            is_in_detail: self.rules.is_some() || self.shows_text || self.panes.is_reading,
            ..TabStatus::default()
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        if let Some((pager, _)) = &self.rules {
            match navigation {
                Navigation::Move(motion) => pager.go(motion),
                Navigation::Right => {}
                _ => {
                    self.rules = None;
                    return self.refresh(context);
                }
            }
            return Command::None;
        }
        let fold = self.row().and_then(|row| row.fold(&self.report));
        match (navigation, fold) {
            (Navigation::Move(motion), _) if self.shows_text => self.text.go(motion),
            _ if self.shows_text => self.shows_text = navigation == Navigation::Right,
            _ if self.panes.is_reading => _ = self.panes.navigate(navigation),
            (Navigation::Right, Some((fold, false))) => return self.set_open(fold, true),
            (Navigation::Left, Some((fold, true))) => return self.set_open(fold, false),
            (Navigation::Left, _) if let Some(ContextRow::Section { section, .. }) = self.row() => {
                self.panes.list.select(self.panes.list.selected().unwrap_or(0).saturating_sub(section + 1));
                return self.load_detail();
            }
            (Navigation::Back, _) => return Command::go_home(),
            _ if self.panes.navigate(navigation) => return self.load_detail(),
            _ => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        if let Some((pager, _)) = &self.rules {
            pager.point(pointer);
        } else if self.shows_text {
            self.text.point(pointer);
        } else if let Some(was_selected) = self.panes.point(pointer) {
            return if was_selected { self.open_selected() } else { self.load_detail() };
        }
        Command::None
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.note().map(|(note, _)| note)
    }

    fn text_to_copy(&self, _: &Context) -> Option<(&'static str, String)> {
        self.shows_text.then(|| ("the text", self.report.text.clone()))
    }
}

impl TabKeys for ContextTab {
    fn keys() -> Vec<Key<Self>> {
        vec![
            Self::key("enter", "text", "Show the text as it arrives, or go back to the list")
                .does(|tab, _| tab.open_selected())
                .labelled(|tab, _| Some(if tab.shows_text { "list" } else { "text" })),
            Self::key("a", "agent", "Switch to the next agent").does(|tab, context| {
                (tab.agent, tab.rules) = ((tab.agent + 1) % AGENTS.len(), None);
                tab.refresh(context)
            }),
            Self::key("b", "by agent", "Show the rules by agent with the gaps marked, or go back").does(
                |tab, context| {
                    tab.rules = tab.rules.is_none().then(|| (Pager::default(), "reading…".into()));
                    tab.refresh(context)
                },
            ),
            Self::key("x", "extract", "Move the section to a file of its own, or to a rule for some files").on_line(
                |tab, note, line| match tab.is_on_titled_section() {
                    true => propose::extract_section(note, line),
                    false => propose::extract(note),
                },
            ),
            Self::key("w", "slim", "Propose to slim or tidy what is loaded").does(|_, _| propose::wash(Vec::new())),
            Self::key("i", "idle", "Propose to hide, archive or shorten what has gone unused")
                .does(|_, _| propose::trim_idle()),
            Self::key("p", "", "Promote the note, or one of its facts, to instructions")
                .on_line(|_, note, _| propose::promote(vec![note])),
            Self::key("o", "open", "Open the file in Notes")
                .on_line(|_, note, line| Command::open_note(note, Some(line))),
            Self::key("e", "edit", "Edit the file here")
                .on_line(|_, note, line| Command::edit_note(note, line, EditorChoice::BuiltIn)),
            Self::key("E", "", "Edit the file in your editor")
                .on_line(|_, note, line| Command::edit_note(note, line, EditorChoice::External)),
        ]
    }
}

impl Key<ContextTab> {
    /// Acts on the note and line that the person is looking at.
    fn on_line(self, act: fn(&ContextTab, NoteId, usize) -> Command) -> Self {
        self.needs(|tab, _| tab.place().is_some(), "Select a file first.")
            .needs(|tab, _| tab.note().is_some(), "This file is not a note, so brain does not open it.")
            .does(move |tab, _| tab.note().map_or(Command::None, |(note, line)| act(tab, note, line)))
    }
}
