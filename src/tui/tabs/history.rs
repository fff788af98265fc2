//! History: every operation with its diff, and undo.

use crossterm::event::Event as Input;

use crate::{
    ops::review::history::log::{self, Logged},
    store::{
        Store,
        history::{Actor, OperationId},
    },
    sys::{display::count, error::Result},
    text::note::NoteId,
    tui::{
        flows::trunk,
        prelude::*,
        view::diff::{self, FileNames},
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

    fn load(&self, context: &Context) -> Command {
        let Some(id) = self.selected(context).map(|operation| operation.id) else { return Command::None };
        let theme = context.theme;
        Command::read(Lane::Detail, move |snapshot| {
            let rows = render(&snapshot.store, &theme, id)
                .unwrap_or_else(|error| vec![Row::styled(error.to_string(), theme.bad)]);
            Ok(Command::update(move |tab: &mut Self, _| tab.show(id, rows)))
        })
    }

    /// Shows an operation's diff. If it was showing already, the scroll position stays.
    fn show(&mut self, id: OperationId, rows: Vec<Row>) {
        if self.shown.replace(id) == Some(id) { self.pager.replace(rows) } else { self.pager = Pager::new(rows) }
    }
}

fn row(context: &Context, operation: &Logged, width: usize) -> [Line<'static>; 2] {
    let theme = &context.theme;
    let (style, undone) = if operation.undone { (theme.muted, ", undone") } else { (Style::new(), "") };
    let who = text(operation.actor.label(), if operation.actor == Actor::Person { theme.muted } else { theme.warn });
    let when = text(format!(", {}{undone}", context.store().clock.ago(operation.at)), theme.muted);
    let id = text(operation.id.to_string(), theme.muted);
    [text(&operation.title, style).into(), spread(vec![raw("  "), who, when], id, width)]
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
    rows.push(Row::styled(remark, theme.muted));
    Ok(rows)
}

impl Tab for HistoryTab {
    fn refresh(&mut self, context: &Context) -> Command {
        let operations = &context.snapshot.operations;
        // At the top, the selection follows the newest; further down, it stays with its operation.
        let stays = self.is_reading || self.list.selected().is_some_and(|at| at > 0);
        self.listed = (0..operations.len()).filter(|at| self.passes_filter(&operations[*at])).collect();
        let shown = self.listed.iter().position(|at| Some(operations[*at].id) == self.shown);
        self.list.resize(self.listed.len());
        self.list.select(if stays { shown.unwrap_or(0) } else { 0 });
        self.load(context)
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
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

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        if self.list.point(pointer).is_some() {
            self.is_reading = false;
            return self.load(context);
        }
        if self.pager.point(pointer).is_some() && pointer.is_click() {
            self.is_reading = true;
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, context: &Context) -> Command {
        let has_changed = self.filter.as_mut().is_some_and(|filter| filter.input(input));
        if has_changed { self.refresh(context) } else { Command::None }
    }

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

    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let [left, right] = split(area, 42);
        let mut inner = screen.panel(left, "Operations", Emphasis::when(!self.is_reading));
        if let Some(filter) = &self.filter {
            let top;
            [top, inner] = cut_top(inner, 1);
            filter.draw(screen, top, "words of a title, a note or an author", self.is_typing);
        }
        self.list.draw(screen, inner, Emphasis::On, |at, width| {
            context
                .snapshot
                .operations
                .get(self.listed[at])
                .map(|operation| row(context, operation, width))
                .unwrap_or_default()
        });
        match self.selected(context) {
            Some(operation) => {
                let inner = screen.panel(right, &operation.title, Emphasis::when(self.is_reading));
                self.pager.draw(screen, inner);
            }
            None => {
                let words = match self.filter {
                    Some(_) => ["No operation has those words.", "Press esc to list them all."],
                    None => {
                        ["Nothing has happened yet.", "Every edit, move and review will be listed here, ready to undo."]
                    }
                };
                explain(screen, inner, &words);
                screen.panel(right, "Diff", Emphasis::Off);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Filter,
    EnterDiff,
    UndoSelected,
}

impl TabActions for HistoryTab {
    type Action = Action;

    const KEYS: &[Binding<Action>] = &[
        bind("/", Action::Filter, "filter", "Show only the operations that have some words"),
        bind("enter", Action::EnterDiff, "diff", "Move into the diff"),
        bind("x", Action::UndoSelected, "undo this", "Undo the selected operation"),
    ];

    fn perform(&mut self, action: Action, context: &Context) -> Command {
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
                self.selected(context).map_or(Command::None, |operation| trunk::undo(Some(operation.id.to_string())))
            }
        }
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

    fn decides(&self, action: Action) -> bool {
        action == Action::UndoSelected
    }
}
