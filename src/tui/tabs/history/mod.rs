//! History: every operation with its diff, and undo.

mod actions;

use crossterm::event::Event as Input;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use self::actions::Action;
use crate::{
    ops::review::history::{
        self,
        log::{self, Logged},
    },
    store::{
        Store,
        history::{Actor, OperationId},
    },
    sys::{display::count, error::Result},
    text::note::NoteId,
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        keys::{Binding, Navigation, Pointer},
        snapshot::Touches,
        tab::{RowMark, Tab, TabView},
        theme::Theme,
        view::{
            Emphasis, Field, List, Pager, Row,
            diff::{self, FileNames},
            explain, panel, split, spread, text,
        },
    },
};

/// Files shown of one operation.
const MAX_FILES: usize = 100;

#[derive(Default)]
pub struct HistoryTab {
    /// The positions of the operations that pass the filter.
    listed: Vec<usize>,
    list: List,
    filter: Option<Field>,
    is_typing: bool,
    is_reading: bool,
    shown: Option<OperationId>,
    pager: Pager,
}

pub enum Message {
    Rendered(OperationId, Vec<Row>),
}

impl HistoryTab {
    fn selected<'a>(&self, context: &'a Context) -> Option<&'a Logged> {
        context.snapshot.operations.get(*self.listed.get(self.list.selected()?)?)
    }

    fn passes_filter(&self, operation: &Logged) -> bool {
        let Some(filter) = &self.filter else { return true };
        let note = operation.files.first().map(|file| file.note.to_string()).unwrap_or_default();
        let all = format!("{} {} {note} {}", operation.title, operation.actor.label(), operation.id).to_lowercase();
        filter.text().to_lowercase().split_whitespace().all(|word| all.contains(word))
    }

    fn load(&self, context: &Context) -> Command<Message> {
        let Some(id) = self.selected(context).map(|operation| operation.id) else { return Command::None };
        let theme = context.theme;
        Command::read(Lane::Detail, move |snapshot| {
            let rows = render(&snapshot.store, &theme, id)
                .unwrap_or_else(|error| vec![Row::new([text(error.to_string(), theme.bad)])]);
            Ok(Message::Rendered(id, rows))
        })
    }
}

fn render(store: &Store, theme: &Theme, id: OperationId) -> Result<Vec<Row>> {
    let operation = store.history.get(id)?;
    let (mut rows, _) =
        diff::render(theme, store, &log::changes_of(store, &operation, MAX_FILES)?, &[], FileNames::Shown);
    let remark = match operation.steps().len() {
        _ if operation.forgotten => "Its old versions were forgotten.".into(),
        0 => "It changed the inbox, and no note.".into(),
        files if files > MAX_FILES => {
            format!("And {}: see `brain log {id}`.", count(files - MAX_FILES, "more file"))
        }
        _ => return Ok(rows),
    };
    rows.push(Row::new([text(remark, theme.muted)]));
    Ok(rows)
}

impl Tab for HistoryTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "History";
    const DIGIT: &str = "7";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, context: &Context) -> Command<Message> {
        let operations = &context.snapshot.operations;
        // At the top, the selection follows the newest; further down, it stays with its operation.
        let stays = self.is_reading || self.list.selected().is_some_and(|at| at > 0);
        self.listed = (0..operations.len()).filter(|at| self.passes_filter(&operations[*at])).collect();
        let shown = self.listed.iter().position(|at| Some(operations[*at].id) == self.shown);
        self.list.resize(self.listed.len());
        self.list.select(if stays { shown.unwrap_or(0) } else { 0 });
        self.load(context)
    }

    fn perform(&mut self, action: Action, context: &Context) -> Command<Message> {
        match action {
            Action::Filter => {
                self.filter.get_or_insert_default();
                (self.is_typing, self.is_reading) = (true, false);
                Command::None
            }
            Action::EnterDiff if self.is_typing => {
                self.is_typing = false;
                Command::None
            }
            Action::EnterDiff => self.navigate(Navigation::Right, context),
            Action::UndoSelected => {
                let Some(id) = self.selected(context).map(|operation| operation.id.to_string()) else {
                    return Command::None;
                };
                Command::write_and_say(Touches::Notes, move |snapshot| {
                    Ok(format!("Undid \"{}\".", history::undo(&snapshot.store, Some(&id))?.title))
                })
            }
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Message> {
        match navigation {
            Navigation::Move(motion) if self.is_reading => self.pager.go(motion),
            Navigation::Move(motion) => {
                self.list.go(motion);
                return self.load(context);
            }
            Navigation::Right => self.is_reading = self.selected(context).is_some(),
            Navigation::Back if !self.is_reading && self.filter.is_some() => {
                (self.filter, self.is_typing) = (None, false);
                return self.refresh(context);
            }
            Navigation::Back if !self.is_reading => return Command::go_home(),
            Navigation::Left | Navigation::Back => self.is_reading = false,
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Message> {
        if self.list.point(pointer).is_some() {
            self.is_reading = false;
            return self.load(context);
        }
        if self.pager.point(pointer).is_some() && pointer.is_click() {
            self.is_reading = true;
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, context: &Context) -> Command<Message> {
        let has_changed = self.filter.as_mut().is_some_and(|filter| filter.input(input));
        if has_changed { self.refresh(context) } else { Command::None }
    }

    fn receive(&mut self, Message::Rendered(id, rows): Message, _: &Context) -> Command<Message> {
        if self.shown == Some(id) {
            self.pager.replace(rows);
        } else {
            self.shown = Some(id);
            self.pager = Pager::new(rows);
        }
        Command::None
    }

    fn decides(&self, action: Action) -> bool {
        action == Action::UndoSelected
    }

    fn disabled_reason(&self, action: Action, context: &Context) -> Option<String> {
        match (action, self.selected(context)) {
            (Action::UndoSelected, None) => Some("There is no operation to undo.".into()),
            (Action::UndoSelected, Some(operation)) if operation.undone => {
                Some("It is undone already. To redo it, undo its undo.".into())
            }
            _ => None,
        }
    }
}

impl TabView for HistoryTab {
    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.selected(context)?.id))
    }

    fn selected_note(&self, context: &Context) -> Option<NoteId> {
        Some(self.selected(context)?.files.first()?.note.clone())
    }

    fn is_loading(&self, context: &Context) -> bool {
        !context.is_loaded
    }

    fn is_typing(&self) -> bool {
        self.is_typing
    }

    fn has_room_in_footer(&self, _: &Context) -> bool {
        false
    }

    fn is_in_detail(&self) -> bool {
        self.is_reading
    }

    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        let (theme, clock) = (&context.theme, context.store().clock);
        let [left, right] = split(area, 42);
        let mut inner = panel(frame, theme, left, "Operations", Emphasis::when(!self.is_reading));
        if let Some(filter) = &self.filter {
            let top;
            [top, inner] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
            filter.draw(frame, theme, top, "words of a title, a note or an author", self.is_typing);
        }
        self.list.draw(frame, theme, inner, Emphasis::On, 2, |at, width| {
            let Some(operation) = context.snapshot.operations.get(self.listed[at]) else { return Vec::new() };
            let title = text(&operation.title, if operation.undone { theme.muted } else { Style::new() });
            let who =
                text(operation.actor.label(), if operation.actor == Actor::Person { theme.muted } else { theme.warn });
            let when = text(
                format!(", {}{}", clock.ago(operation.at), if operation.undone { ", undone" } else { "" }),
                theme.muted,
            );
            vec![
                title.into(),
                spread(
                    Line::from(vec![text("  ", theme.muted), who, when]),
                    text(operation.id.to_string(), theme.muted),
                    width,
                ),
            ]
        });
        match self.selected(context) {
            Some(operation) => {
                let inner = panel(frame, theme, right, &operation.title, Emphasis::when(self.is_reading));
                self.pager.draw(frame, theme, inner, 0..0);
            }
            None => {
                let words = match self.filter {
                    Some(_) => ["No operation has those words.", "Press esc to list them all."],
                    None => {
                        ["Nothing has happened yet.", "Every edit, move and review will be listed here, ready to undo."]
                    }
                };
                explain(frame, theme, inner, &words);
                panel(frame, theme, right, "Diff", Emphasis::Off);
            }
        }
    }
}
