//! History: every operation with its diff, and undo.

use ratatui::{Frame, layout::Rect, style::Style, text::Line};

use super::Screen;
use crate::{
    ops::changes::{log, log::Logged},
    store::history::{Actor, OperationId},
    sys::{display::count, error::Result},
    text::note::NoteId,
    tui::{
        app::{App, Pointer},
        jobs::Lane,
        keymap::Action,
        view::{List, Pager, Row, diff, explain, panel, split, spread, text},
    },
};

/// Files shown of one operation.
const MAX_FILES: usize = 100;

#[derive(Default)]
pub struct History {
    list: List,
    is_reading: bool,
    shown: Option<OperationId>,
    pager: Pager,
}

fn selected(app: &App) -> Option<&Logged> {
    app.world.operations.get(app.history.list.selected()?)
}

fn load(app: &mut App) {
    let Some(id) = selected(app).map(|operation| operation.id) else { return };
    let (world, theme) = (app.world.clone(), app.theme);
    let render = move |_: &_| -> Result<Vec<Row>> {
        let operation = world.store.history.get(id)?;
        let mut rows =
            diff::render(&theme, &world.store, &log::changes_of(&world.store, &operation, MAX_FILES)?, true).0;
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
    };
    app.spawn(Lane::Detail, render, move |app, rows| {
        let rows = rows.unwrap_or_else(|error| vec![Row::new([text(error.to_string(), theme.bad)])]);
        if app.history.shown.replace(id) == Some(id) {
            app.history.pager.replace(rows)
        } else {
            app.history.pager = Pager::new(rows)
        }
    });
}

pub struct HistoryTab;

impl Screen for HistoryTab {
    fn sync(&self, app: &mut App) {
        let (history, operations) = (&mut app.history, &app.world.operations);
        // At the top, the selection follows the newest; further down, it stays with its operation.
        let stays = history.is_reading || history.list.selected().is_some_and(|at| at > 0);
        history.list.resize(operations.len());
        history
            .list
            .select(operations.iter().position(|operation| stays && Some(operation.id) == history.shown).unwrap_or(0));
        load(app);
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        match action {
            Action::Move(motion) if app.history.is_reading => app.history.pager.go(motion),
            Action::Move(motion) => {
                app.history.list.go(motion);
                load(app);
            }
            Action::Open | Action::Right => app.history.is_reading = selected(app).is_some(),
            Action::Left | Action::Back if app.history.is_reading => app.history.is_reading = false,
            Action::UndoSelected => {
                let id = selected(app).map(|operation| operation.id.to_string()).unwrap_or_default();
                app.write(move |world| Ok(format!("Undid \"{}\".", world.store.undo(Some(&id))?.title)));
            }
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        if app.history.list.point(pointer).is_some() {
            app.history.is_reading = false;
            load(app);
        } else if app.history.pager.point(pointer).is_some() && pointer.wheel == 0 {
            app.history.is_reading = true;
        }
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        match (action, selected(app)) {
            (Action::UndoSelected, None) => Some("There is no operation to undo.".into()),
            (Action::UndoSelected, Some(operation)) if operation.undone => {
                Some("It is undone already. To redo it, undo its undo.".into())
            }
            _ => None,
        }
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        Some(selected(app)?.files.first()?.note.clone())
    }

    fn is_in_detail(&self, app: &App) -> bool {
        app.history.is_reading
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        let (theme, history, clock) = (&app.theme, &app.history, app.world.store.clock);
        let [left, right] = split(area, 42);
        let inner = panel(frame, theme, left, "Operations", !history.is_reading);
        history.list.draw(frame, theme, inner, true, 2, |at, width| {
            let operation = &app.world.operations[at];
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
        match selected(app) {
            Some(operation) => {
                let inner = panel(frame, theme, right, &operation.title, history.is_reading);
                history.pager.draw(frame, theme, inner, 0..0);
            }
            None => {
                explain(
                    frame,
                    theme,
                    inner,
                    &["Nothing has happened yet.", "Every edit, move and review will be listed here, ready to undo."],
                );
                panel(frame, theme, right, "Diff", false);
            }
        }
    }
}
