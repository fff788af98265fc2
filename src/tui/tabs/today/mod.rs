//! Today: what waits here, the other projects that need something, where to pick up, and the latest notes, as four
//! lists that one selection moves through.

mod draw;

use std::collections::HashSet;

use crate::{
    ops::{
        review::next::Point,
        today::agenda::{self, Item, Place, SNOOZE_DAYS},
    },
    store::Project,
    sys::display::count,
    text::note::{NoteId, is_index},
    tui::{
        flows::{self, knit, propose, trunk},
        prelude::*,
        snapshot::Waiting,
    },
};

const MAX_POINTS: usize = 3;
const WAITING: usize = 0;
const PROJECTS: usize = 1;
const POINTS: usize = 2;
const RECENT: usize = 3;

#[derive(Default)]
pub struct TodayTab {
    /// The four lists, from the top of the screen down.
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

    fn open_selected(&self, context: &Context) -> Command {
        if let Some(item) = self.item(context) {
            return Command::Open(Destination::Waiting(item.place));
        }
        if let Some(pending) = self.selected(PROJECTS).and_then(|at| other_projects(context).into_iter().nth(at)) {
            let focus = Command::Focus(Some(Box::new(pending.project.clone())));
            return Command::update(|tab: &mut Self, _| tab.chosen = WAITING).and(focus);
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

/// How much waits in a project other than the one that is shown.
struct PendingCounts<'a> {
    project: &'a Project,
    waiting: Waiting,
    findings: usize,
}

/// The other projects in which something waits, the most pressing first.
fn other_projects(context: &Context) -> Vec<PendingCounts<'_>> {
    let (snapshot, mut pending) = (&context.snapshot, Vec::new());
    for project in &snapshot.store.projects.open {
        let waiting = snapshot.waiting_by_project.get(&project.id).copied().unwrap_or_default();
        let findings = context.review.as_ref().and_then(|review| review.findings_by_project.get(&project.id));
        let findings = findings.copied().unwrap_or(0);
        if waiting.items + findings > 0 && !project.is_gone && Some(project) != snapshot.focus.project() {
            pending.push(PendingCounts { project, waiting, findings });
        }
    }
    pending.sort_by_key(|one| std::cmp::Reverse((one.waiting.lost_rules, one.waiting.items, one.findings)));
    pending
}

/// The current resume points, at most one for each note.
fn points(context: &Context) -> Vec<&Point> {
    let mut seen = HashSet::new();
    let all = context.review.iter().flat_map(|review| &review.next);
    all.filter(|point| point.is_current && seen.insert(&point.note)).take(MAX_POINTS).collect()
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
        self.lists[PROJECTS].resize(other_projects(context).len());
        self.lists[POINTS].resize(points(context).len());
        self.lists[RECENT].resize(context.snapshot.recent.len());
        Command::None
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        match to {
            Destination::Waiting(Place::Stranded(at)) => Some(flows::projects::settle_stranded(*at, context)),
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
        for list in [WAITING, PROJECTS, POINTS, RECENT] {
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

    fn selected_note(&self, context: &Context) -> Option<NoteId> {
        match self.resume_point(context) {
            Some(point) => Some(point.note.clone()),
            None => Some(context.snapshot.recent.get(self.selected(RECENT)?)?.id.clone()),
        }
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
                .in_footer_if(|_, context| is_first_run(context)),
            Self::key("w", "wash", "Propose a clean-up of every note").does(|_, _| propose::wash(Vec::new())),
            Self::key("s", "share", "Share a project with a teammate").does(|_, _| knit::share()),
            Self::key("p", "pull", "Pull a teammate's share").does(|_, _| knit::pull()),
        ]
    }
}
