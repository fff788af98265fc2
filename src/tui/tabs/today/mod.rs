//! Today: what waits, where to pick up, and the latest notes.

mod draw;
mod side;

use ratatui::{Frame, layout::Rect};

use super::Screen;
use crate::{
    ops::{
        next::Point,
        today::{
            agenda,
            agenda::{Item, SNOOZE_DAYS},
        },
    },
    sys::display::count,
    text::note::NoteId,
    tui::{
        app::{App, Pointer},
        keymap::{Action, Motion},
        view::List,
        world::World,
    },
};

const MAX_POINTS: usize = 3;
const WAITING: usize = 0;
const POINTS: usize = 1;
const RECENT: usize = 2;

#[derive(Default)]
pub struct Today {
    /// From the top of the screen down.
    lists: [List; 3],
    /// The list that the person moved to, if they did.
    chosen: usize,
}

pub struct TodayTab;

fn has_own_notes(world: &World) -> bool {
    let mut in_trunk = world.catalog.notes.iter().take_while(|entry| entry.id.root == world.store.trunk().id);
    in_trunk.any(|entry| !crate::text::note::is_index(&entry.id.path))
}

fn is_first_run(app: &App) -> bool {
    app.can_browse && app.world.store.discovers && !has_own_notes(&app.world)
}

impl Today {
    fn focus(&self) -> usize {
        (self.chosen..RECENT).find(|at| self.lists[*at].selected().is_some()).unwrap_or(RECENT)
    }

    fn selected(&self, list: usize) -> Option<usize> {
        self.lists[list].selected().filter(|_| self.focus() == list)
    }

    /// Moves on into the next list from the end of one.
    fn go(&mut self, motion: Motion) {
        let (focus, before) = (self.focus(), self.lists[self.focus()].selected());
        self.lists[focus].go(motion);
        let has_rows = |at: &usize| self.lists[*at].selected().is_some();
        self.chosen = match motion {
            Motion::Down if self.lists[focus].selected() == before => (focus + 1..=RECENT).find(has_rows),
            Motion::Up if self.lists[focus].selected() == before => (0..focus).rfind(has_rows),
            _ => None,
        }
        .unwrap_or(focus);
    }
}

fn points(app: &App) -> &[Point] {
    app.daily.review.as_ref().map_or(&[], |review| &review.next[..review.next.len().min(MAX_POINTS)])
}

fn item(app: &App) -> Option<&Item> {
    app.daily.agenda.items.get(app.today.selected(WAITING)?)
}

impl Screen for TodayTab {
    fn sync(&self, app: &mut App) {
        let sizes = [app.daily.agenda.items.len(), points(app).len(), app.world.recent.len()];
        app.today.lists.iter_mut().zip(sizes).for_each(|(list, size)| list.resize(size));
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        match (action, item(app).cloned()) {
            (Action::Move(motion), _) => app.today.go(motion),
            (Action::Open | Action::Right, Some(item)) => app.open_item(&item),
            (Action::Open | Action::Right, None) => {
                let line = app.today.selected(POINTS).map(|at| points(app)[at].line);
                self.selected_note(app).into_iter().for_each(|note| app.open_note(note, line));
            }
            (Action::Snooze, Some(item)) => app.write(move |world| {
                let until = world.store.clock.date(agenda::snooze(&world.store, &item, SNOOZE_DAYS)?);
                Ok(format!("Snoozed until {until}, or until it grows. Press Z to show it again."))
            }),
            (Action::Wake, _) => {
                let snoozed = app.daily.agenda.snoozed.clone();
                app.write(move |world| {
                    snoozed.iter().try_for_each(|item| agenda::snooze(&world.store, item, 0).map(drop))?;
                    Ok(format!("Woke {}.", count(snoozed.len(), "item")))
                });
            }
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let today = &mut app.today;
        if let Some((list, again)) = (0..=RECENT).find_map(|list| Some((list, today.lists[list].point(pointer)?))) {
            let was_here = today.focus() == list;
            today.chosen = list;
            if again && was_here {
                self.perform(app, Action::Open);
            }
        }
    }

    fn label(&self, app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
        let is_shown = match action {
            Action::AddDemo => is_first_run(app),
            Action::Walk => !app.daily.agenda.items.is_empty(),
            Action::Snooze => item(app).is_some(),
            _ => true,
        };
        is_shown.then_some(usual)
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        Some(
            match action {
                Action::AddDemo if has_own_notes(&app.world) => {
                    "This trunk has notes already. To add the demo all the same, run `brain demo`."
                }
                Action::Snooze if item(app).is_none() => "Select something that waits first.",
                Action::Wake if app.daily.agenda.snoozed.is_empty() => "Nothing is snoozed.",
                _ => return None,
            }
            .into(),
        )
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        let point = app.today.selected(POINTS).map(|at| points(app)[at].note.clone());
        point.or_else(|| Some(app.world.recent[app.today.selected(RECENT)?].id.clone()))
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        draw::draw(app, frame, area);
    }
}
