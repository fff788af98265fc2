//! History: every operation with its diff, and undo.

use crossterm::event::Event as Input;

use crate::{
    ops::review::history::{self, Logged},
    store::{
        Store,
        history::{Actor, OperationId},
        sharing::carried,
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
    panes: Panes,
    filter: Option<Field>,
    is_typing: bool,
    shown: Option<OperationId>,
}

impl HistoryTab {
    fn selected<'a>(&self, context: &'a Context) -> Option<&'a Logged> {
        context.snapshot.operations.get(*self.listed.get(self.panes.list.selected()?)?)
    }

    fn passes_filter(&self, store: &Store, operation: &Logged) -> bool {
        let Some(filter) = &self.filter else { return true };
        let note = operation.files.first().map(|file| store.label(&file.note)).unwrap_or_default();
        let all = format!("{} {} {note} {}", operation.title, operation.actor.label(), operation.id).to_lowercase();
        filter.text().to_lowercase().split_whitespace().all(|word| all.contains(word))
    }

    fn load(&self, context: &Context) -> Command {
        let Some(id) = self.selected(context).map(|operation| operation.id) else { return Command::None };
        Command::read(Lane::Detail, move |snapshot| {
            let rows = render(&snapshot.store, &snapshot.theme, id)
                .unwrap_or_else(|error| vec![Row::styled(error.to_string(), snapshot.theme.bad)]);
            Ok(Command::update(move |tab: &mut Self, _| tab.show(id, rows)))
        })
    }

    /// Shows an operation's diff. If it was showing already, the scroll position stays.
    fn show(&mut self, id: OperationId, rows: Vec<Row>) {
        if self.shown.replace(id) == Some(id) {
            self.panes.pager.replace(rows)
        } else {
            self.panes.pager = Pager::new(rows)
        }
    }
}

fn row(context: &Context, operation: &Logged, width: usize) -> [Line<'static>; 2] {
    let theme = context.theme();
    let (style, undone) = if operation.undone { (theme.muted, ", undone") } else { (Style::new(), "") };
    let who = text(operation.actor.label(), if operation.actor == Actor::Person { theme.muted } else { theme.warn });
    let when = text(format!(", {}{undone}", context.store().clock.ago(operation.at)), theme.muted);
    let id = text(operation.id.to_string(), theme.muted);
    [text(&operation.title, style).into(), spread(vec![raw("  "), who, when], id, width)]
}

fn render(store: &Store, theme: &Theme, id: OperationId) -> Result<Vec<Row>> {
    let operation = store.history.get(id)?;
    let mut changes = history::changes_of(store, &operation, MAX_FILES)?;
    // A note's copy for the sync is shown as that note, unless the operation changed both.
    changes.retain_mut(|change| {
        let is_in_trunk = change.note.root == store.trunk().id;
        let Some(original) = carried::original(store, &change.note.path).filter(|_| is_in_trunk) else { return true };
        change.note = original;
        !operation.notes().any(|note| *note == change.note)
    });
    let (mut rows, _) = diff::render(theme, store, &changes, &[], FileNames::Shown);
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
        let stays = self.panes.is_reading || self.panes.list.selected().is_some_and(|at| at > 0);
        self.listed =
            (0..operations.len()).filter(|at| self.passes_filter(context.store(), &operations[*at])).collect();
        let shown = self.listed.iter().position(|at| Some(operations[*at].id) == self.shown);
        self.panes.list.resize(self.listed.len());
        self.panes.list.select(if stays { shown.unwrap_or(0) } else { 0 });
        self.load(context)
    }

    fn status(&self, context: &Context) -> TabStatus {
        const KEYS: KeyHints = &[("↑↓", "choose"), ("enter", "open"), ("esc", "stop typing"), ("tab", "next tab")];
        let (is_in_detail, typing) = (self.panes.is_reading, self.is_typing.then_some(KEYS));
        TabStatus { is_footer_full: true, is_loading: !context.is_loaded, is_in_detail, typing, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        match navigation {
            Navigation::Back if !self.panes.is_reading && self.filter.is_some() => {
                (self.filter, self.is_typing) = (None, false);
                self.refresh(context)
            }
            Navigation::Back if !self.panes.is_reading => Command::go_home(),
            _ if self.panes.navigate(navigation) => self.load(context),
            _ => Command::None,
        }
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        self.panes.point(pointer).map_or(Command::None, |_| self.load(context))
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
}

impl Draw for HistoryTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let [left, right] = split(area, 42);
        let mut inner = screen.panel(left, "Operations", Emphasis::when(!self.panes.is_reading));
        if let Some(filter) = &self.filter {
            let top;
            [top, inner] = cut_top(inner, 1);
            filter.draw(screen, top, "words of a title, a note or an author", self.is_typing);
        }
        self.panes.list.draw(screen, inner, Emphasis::On, |at, width| {
            let operation = context.snapshot.operations.get(self.listed[at]);
            operation.map(|operation| row(context, operation, width)).unwrap_or_default()
        });
        if let Some(operation) = self.selected(context) {
            return self.panes.draw_pager(screen, right, &operation.title);
        }
        let words = match self.filter {
            _ if !context.is_loaded => ["Reading…", ""],
            Some(_) => ["No operation has those words.", "Press esc to list them all."],
            None => ["Nothing has happened yet.", "Every edit, move and review will be listed here, ready to undo."],
        };
        explain(screen, inner, &words);
        screen.panel(right, "Diff", Emphasis::Off);
    }
}

impl TabKeys for HistoryTab {
    fn keys() -> Vec<Key<Self>> {
        let selected_id = |tab: &Self, context: &Context| Some(tab.selected(context)?.id.to_string());
        let is_in_force = |tab: &Self, context: &Context| tab.selected(context).is_some_and(|one| !one.undone);
        vec![
            Self::key("/", "filter", "Show only the operations that have some words").does(|tab, _| {
                tab.filter.get_or_insert_default();
                (tab.is_typing, tab.panes.is_reading) = (true, false);
            }),
            Self::key("enter", "diff", "Move into the diff").does(|tab, _| {
                let was_typing = std::mem::take(&mut tab.is_typing);
                tab.panes.is_reading |= !was_typing && tab.panes.list.selected().is_some();
            }),
            Self::key("x", "undo this", "Undo the selected operation")
                .acts_on(selected_id, "There is no operation to undo.", |id, _| trunk::undo(Some(id)))
                .needs(is_in_force, "It is undone already. To redo it, undo its undo.")
                .decides(),
        ]
    }
}
