//! Today: what waits, and a line for each project, as two lists that one selection moves through. The rest of the
//! screen has the selected row's `detail`.

mod detail;
mod draw;

use crate::{
    ops::today::{
        agenda::{self, Item, Place, SNOOZE_DAYS},
        projects::ProjectLine,
    },
    sys::display::count,
    text::note::is_index,
    tui::{
        flows::{self, knit, propose, trunk},
        prelude::*,
    },
};

const WAITING: usize = 0;
const PROJECTS: usize = 1;

#[derive(Default)]
pub struct TodayTab {
    /// The two lists, from the top of the screen down.
    lists: [List; 2],
    /// The list that the person moved to, if they did.
    chosen: usize,
}

fn has_own_notes(snapshot: &Snapshot) -> bool {
    let mut in_trunk = snapshot.catalog.notes.iter().take_while(|entry| entry.id.root == snapshot.store.trunk().id);
    in_trunk.any(|entry| !is_index(&entry.id.path))
}

/// Whether there is no memory at all, so that only the demo could show anything.
fn is_empty_home(context: &Context) -> bool {
    let Snapshot { store, catalog, .. } = &*context.snapshot;
    let is_blank = catalog.notes.iter().all(|entry| entry.id.root == store.trunk().id && is_index(&entry.id.path));
    context.can_browse && is_blank && context.snapshot.waiting() == 0
}

impl TodayTab {
    fn focus(&self) -> usize {
        if self.lists[self.chosen].selected().is_some() { self.chosen } else { 1 - self.chosen }
    }

    fn selected(&self, list: usize) -> Option<usize> {
        self.lists[list].selected().filter(|_| self.focus() == list)
    }

    fn item<'a>(&self, context: &'a Context) -> Option<&'a Item> {
        context.agenda.items.get(self.selected(WAITING)?)
    }

    fn project<'a>(&self, context: &'a Context) -> Option<&'a ProjectLine> {
        context.projects.get(self.selected(PROJECTS)?)
    }

    /// A project opens on its queue, if something there needs a decision.
    fn open_selected(&self, context: &Context) -> Command {
        if let Some(item) = self.item(context) {
            return Command::Open(Destination::Waiting(item.place.clone()));
        }
        let Some(line) = self.project(context) else { return Command::None };
        let project = context.store().projects.with_id(&line.id).cloned().map(Box::new);
        let then = line.waiting.needs_decision().then_some(Destination::Waiting(Place::Review));
        Command::update(|tab: &mut Self, _| *tab = Self::default()).and(Command::Focus(project, then))
    }

    /// Moves on into the other list from the end of one.
    fn go(&mut self, motion: Motion) {
        let (focus, before) = (self.focus(), self.lists[self.focus()].selected());
        self.lists[focus].go(motion);
        self.chosen = match motion {
            Motion::Down if self.lists[focus].selected() == before => PROJECTS,
            Motion::Up if self.lists[focus].selected() == before => WAITING,
            _ => focus,
        };
    }
}

fn snooze(item: Item, _: &Context) -> Command {
    Command::write_and_say(Touches::Status, move |store| {
        let until = store.clock.date(agenda::snooze(store, &item, SNOOZE_DAYS)?);
        Ok(format!("Snoozed until {until}, or until it grows. Press Z to show it again."))
    })
}

fn wake(snoozed: Vec<Item>) -> Command {
    Command::write_and_say(Touches::Status, move |store| {
        for item in &snoozed {
            agenda::snooze(store, item, 0)?;
        }
        Ok(format!("Woke {}.", count(snoozed.len(), "item")))
    })
}

impl Tab for TodayTab {
    fn refresh(&mut self, context: &Context) -> Command {
        self.lists[WAITING].resize(context.agenda.items.len());
        self.lists[PROJECTS].resize(context.projects.len());
        Command::None
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        match to {
            Destination::Waiting(Place::Stranded(at)) => Some(flows::projects::settle_stranded(*at, context)),
            Destination::Waiting(Place::Slim(note)) => Some(propose::wash(vec![note.clone()])),
            Destination::Waiting(Place::Promotion(at)) => {
                Some(propose::promote(context.review.as_ref()?.shared_feedback.get(*at)?.notes.clone()))
            }
            _ => None,
        }
    }

    fn status(&self, _: &Context) -> TabStatus {
        TabStatus { shows_review: true, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        match navigation {
            Navigation::Move(motion) => self.go(motion),
            Navigation::Right => return self.open_selected(context),
            Navigation::Left | Navigation::Back => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        for list in [WAITING, PROJECTS] {
            if let Some(was_selected) = self.lists[list].point(pointer) {
                let had_focus = self.focus() == list;
                self.chosen = list;
                return if was_selected && had_focus { self.open_selected(context) } else { Command::None };
            }
        }
        Command::None
    }

    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.item(context)?.id))
    }
}

impl TabKeys for TodayTab {
    fn keys() -> Vec<Key<Self>> {
        const HAS_NOTES: &str = "This trunk has notes already. To add the demo all the same, run `brain demo`.";
        vec![
            Self::key("enter", "open", "Open the selected item").does(|tab, context| tab.open_selected(context)),
            Self::key("n", "next", "Go to the next thing that waits")
                .does(|_, _| Command::Walk)
                .in_footer_if(|_, context| !context.agenda.items.is_empty())
                .waits_for(WaitsFor::Agenda),
            Self::key("z", "snooze", "Hide the item for a week, or until it grows")
                .acts_on(|tab, context| tab.item(context).cloned(), "Select something that waits first.", snooze)
                .in_footer_if_enabled()
                .decides(),
            Self::key("Z", "", "Show the snoozed items again")
                .needs(|_, context| !context.agenda.snoozed.is_empty(), "Nothing is snoozed.")
                .does(|_, context| wake(context.agenda.snoozed.clone())),
            Self::key("d", "demo", "Add the demo notes")
                .needs(|_, context| !has_own_notes(&context.snapshot), HAS_NOTES)
                .does(|_, _| trunk::add_demo())
                .in_footer_if(|_, context| is_empty_home(context)),
            Self::key("w", "wash", "Propose a clean-up of every note").does(|_, _| propose::wash(Vec::new())),
            Self::key("s", "share", "Share a project with a teammate").does(|_, _| knit::share()),
            Self::key("p", "pull", "Pull a teammate's share").does(|_, _| knit::pull()),
        ]
    }
}
