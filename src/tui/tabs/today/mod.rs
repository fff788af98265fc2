//! Today: what waits here, the other projects that need something, where to pick up, and the latest notes, as four
//! lists that one selection moves through.
//!
//! This file holds the state, `actions` has the keys, `draw` the lists, and `side` the gauges beside them.

mod actions;
mod draw;
mod projects;
mod side;

use std::collections::HashSet;

use ratatui::{Frame, layout::Rect};

use self::actions::Action;
use crate::{
    ops::{
        review::next::Point,
        today::agenda::{self, Item, Place, SNOOZE_DAYS},
    },
    sys::display::count,
    text::note::{NoteId, is_index},
    tui::{
        command::{Command, Destination, Flow, ShellRequest, TabId},
        context::Context,
        focus::Focus,
        jobs::Lane,
        keys::{Binding, Motion, Navigation, Pointer},
        snapshot::{Snapshot, Touches},
        tab::{RowMark, Tab, TabView, WaitsFor},
        view::List,
    },
};

const MAX_POINTS: usize = 3;
const WAITING: usize = 0;
const PROJECTS: usize = 1;
const POINTS: usize = 2;
const RECENT: usize = 3;

pub enum Message {
    Switch(Focus),
}

#[derive(Default)]
pub struct TodayTab {
    /// From the top of the screen down.
    lists: [List; 4],
    /// The list that the person moved to, if they did.
    chosen: usize,
}

fn has_own_notes(snapshot: &Snapshot) -> bool {
    let mut in_trunk = snapshot.catalog.notes.iter().take_while(|entry| entry.id.root == snapshot.store.trunk().id);
    in_trunk.any(|entry| !is_index(&entry.id.path))
}

fn is_first_run(context: &Context) -> bool {
    context.can_browse && context.store().discovers && !has_own_notes(&context.snapshot)
}

impl TodayTab {
    fn focus(&self) -> usize {
        (self.chosen..RECENT).find(|at| self.lists[*at].selected().is_some()).unwrap_or(RECENT)
    }

    fn selected(&self, list: usize) -> Option<usize> {
        self.lists[list].selected().filter(|_| self.focus() == list)
    }

    fn item<'a>(&self, context: &'a Context) -> Option<&'a Item> {
        context.agenda.items.get(self.selected(WAITING)?)
    }

    fn resume_point<'a>(&self, context: &'a Context) -> Option<&'a Point> {
        points(context).get(self.selected(POINTS)?).copied()
    }

    fn open_selected(&self, context: &Context) -> Command<Message> {
        if let Some(item) = self.item(context) {
            return Command::open(Destination::Waiting(item.place));
        }
        if let Some(project) =
            self.selected(PROJECTS).and_then(|at| Some(projects::needy(context).get(at)?.project.clone()))
        {
            return Command::read(Lane::Read, move |snapshot| {
                Ok(Message::Switch(Focus::on(&project, &snapshot.store)))
            });
        }
        match self.selected_note(context) {
            Some(note) => Command::open_note(note, self.resume_point(context).map(|point| point.line)),
            None => Command::None,
        }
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

/// Each note once.
fn points(context: &Context) -> Vec<&Point> {
    let mut seen = HashSet::new();
    let all = context.review.iter().flat_map(|review| &review.next);
    all.filter(|point| point.is_current && seen.insert(&point.note)).take(MAX_POINTS).collect()
}

fn snooze(item: Item) -> Command<Message> {
    Command::write_and_say(Touches::Status, move |Snapshot { store, .. }| {
        let until = store.clock.date(agenda::snooze(store, &item, SNOOZE_DAYS)?);
        Ok(format!("Snoozed until {until}, or until it grows. Press Z to show it again."))
    })
}

fn wake(snoozed: Vec<Item>) -> Command<Message> {
    Command::write_and_say(Touches::Status, move |snapshot| {
        for item in &snoozed {
            agenda::snooze(&snapshot.store, item, 0)?;
        }
        Ok(format!("Woke {}.", count(snoozed.len(), "item")))
    })
}

impl Tab for TodayTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "Today";
    const DIGIT: &str = "1";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, context: &Context) -> Command<Message> {
        self.lists[WAITING].resize(context.agenda.items.len());
        self.lists[PROJECTS].resize(projects::needy(context).len());
        self.lists[POINTS].resize(points(context).len());
        self.lists[RECENT].resize(context.snapshot.recent.len());
        Command::None
    }

    fn review_changed(&mut self, context: &Context) -> Command<Message> {
        self.refresh(context)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command<Message>> {
        Some(Command::start(match to {
            Destination::Waiting(Place::Stranded(at)) => Flow::SettleStranded(*at),
            Destination::Waiting(Place::Promotion(at)) => {
                Flow::Promote(context.review.as_ref()?.shared_feedback.get(*at)?.notes.clone())
            }
            _ => return None,
        }))
    }

    fn perform(&mut self, action: Action, context: &Context) -> Command<Message> {
        match action {
            Action::Open => self.open_selected(context),
            Action::Walk => ShellRequest::Walk.into(),
            Action::Snooze => self.item(context).cloned().map_or(Command::None, snooze),
            Action::Wake => wake(context.agenda.snoozed.clone()),
            Action::AddDemo => Command::start(Flow::AddDemo),
            Action::Wash => Command::start(Flow::Wash(Vec::new())),
            Action::Share => Command::start(Flow::Share),
            Action::Pull => Command::start(Flow::Pull),
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Message> {
        match navigation {
            Navigation::Move(motion) => self.go(motion),
            Navigation::Right => return self.open_selected(context),
            Navigation::Left | Navigation::Back => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Message> {
        for list in [WAITING, PROJECTS, POINTS, RECENT] {
            if let Some(was_selected) = self.lists[list].point(pointer) {
                let had_focus = self.focus() == list;
                self.chosen = list;
                return if was_selected && had_focus { self.open_selected(context) } else { Command::None };
            }
        }
        Command::None
    }

    fn receive(&mut self, message: Message, _: &Context) -> Command<Message> {
        let Message::Switch(focus) = message;
        self.chosen = WAITING;
        ShellRequest::Focus(focus).into()
    }

    fn decides(&self, action: Action) -> bool {
        action == Action::Snooze
    }

    fn disabled_reason(&self, action: Action, context: &Context) -> Option<String> {
        let reason = match action {
            Action::AddDemo if has_own_notes(&context.snapshot) => {
                "This trunk has notes already. To add the demo all the same, run `brain demo`."
            }
            Action::Snooze if self.item(context).is_none() => "Select something that waits first.",
            Action::Wake if context.agenda.snoozed.is_empty() => "Nothing is snoozed.",
            _ => return None,
        };
        Some(reason.into())
    }

    fn footer_label(&self, action: Action, usual: &'static str, context: &Context) -> Option<&'static str> {
        let is_shown = match action {
            Action::AddDemo => is_first_run(context),
            Action::Walk => !context.agenda.items.is_empty(),
            Action::Snooze => self.item(context).is_some(),
            _ => true,
        };
        is_shown.then_some(usual)
    }

    fn waits_for(action: Action) -> WaitsFor {
        if action == Action::Walk { WaitsFor::Agenda } else { WaitsFor::Screen }
    }
}

impl TabView for TodayTab {
    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        draw::draw(self, context, frame, area);
    }

    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.item(context)?.id))
    }

    fn selected_note(&self, context: &Context) -> Option<NoteId> {
        match self.resume_point(context) {
            Some(point) => Some(point.note.clone()),
            None => Some(context.snapshot.recent.get(self.selected(RECENT)?)?.id.clone()),
        }
    }
}
