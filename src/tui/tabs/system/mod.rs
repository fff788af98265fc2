//! System: the `wiring`, `tending` and what it costs, the observer, how notes are used, and updates. Each section's
//! file describes it as a `page`, on a worker, and has its commands.

mod observing;
mod page;
mod tending;
mod updating;

mod wiring;

use self::{
    page::{MAX_LISTED, Page, Section},
    updating::RunningUpdate,
};
use crate::{
    ops::{setup::install::update, today::agenda::Place},
    store::activity::usage::Utility,
    sys::display::count,
    tui::prelude::*,
};

#[derive(Default)]
pub struct SystemTab {
    pages: Vec<Page>,
    panes: Panes,
    running_update: Option<RunningUpdate>,
}

impl SystemTab {
    fn page(&self) -> Option<&Page> {
        self.pages.get(self.panes.list.selected()?)
    }

    fn shows(&self, section: Section) -> bool {
        self.page().is_some_and(|page| page.section == section)
    }

    fn show_page(&mut self) {
        self.panes.pager = Pager::new(self.page().map(|page| page.rows.clone()).unwrap_or_default());
    }

    fn show_updates(&mut self) {
        self.panes.list.resize(Section::ALL.len());
        self.panes.list.select(Section::Update as usize);
        self.show_page();
    }
}

fn read_page(section: Section, snapshot: &Snapshot, theme: Theme) -> Page {
    let describe = match section {
        Section::Wiring => wiring::describe,
        Section::Queue => tending::describe,
        Section::Observer => observing::describe,
        Section::Usage => describe_usage,
        Section::Update => updating::describe,
    };
    let mut page = Page::new(section, theme);
    page.summary = describe(snapshot, &mut page);
    page
}

/// Lists the notes that agents open, and those that they never do.
fn describe_usage(snapshot: &Snapshot, page: &mut Page) -> String {
    let (utility, theme) = (Utility::of(&snapshot.store.paths, &snapshot.catalog), page.theme);
    for (title, list) in [
        ("Most used", &utility.most_used),
        ("Suggested, never opened", &utility.never_opened),
        ("Unused", &utility.unused),
    ] {
        page.heading(format!("{title}: {}", list.len()));
        for counted in list.iter().take(MAX_LISTED) {
            page.entry("", theme.muted, snapshot.store.label(&counted.note), counted.usage.words());
        }
    }
    format!("{} opened", count(utility.most_used.len(), "note"))
}

impl Tab for SystemTab {
    fn refresh(&mut self, context: &Context) -> Command {
        Command::read(Lane::Detail, move |snapshot| {
            let pages = Section::ALL.map(|section| read_page(section, snapshot, snapshot.theme));
            Ok(Command::update(move |tab: &mut Self, _| {
                tab.panes.list.resize(pages.len());
                tab.pages = pages.into();
                tab.panes.pager.replace(tab.page().map(|page| page.rows.clone()).unwrap_or_default());
            }))
        })
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Waiting(Place::Update) = to else { return None };
        self.show_updates();
        Some(self.refresh(context))
    }

    fn navigate(&mut self, navigation: Navigation, _: &Context) -> Command {
        match navigation {
            Navigation::Back if !self.panes.is_reading => return Command::go_home(),
            _ if self.panes.navigate(navigation) => self.show_page(),
            _ => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        if self.panes.point(pointer).is_some() {
            self.show_page();
        }
        Command::None
    }

    fn is_loading(&self, context: &Context) -> bool {
        !context.is_loaded
    }

    fn is_in_detail(&self) -> bool {
        true
    }

    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let theme = &context.theme;
        let [left, right] = cut_left(area, (area.width / 3).min(32));
        let inner = screen.panel(left, "System", Emphasis::when(!self.panes.is_reading));
        self.panes.list.draw(screen, inner, Emphasis::On, |at, _| {
            let Some(page) = self.pages.get(at) else { return Default::default() };
            let style = if page.needs_attention { theme.warn } else { theme.muted };
            [raw(page.section.title()).into(), text(format!("  {}", page.summary), style).into()]
        });
        let title = self.page().map_or("", |page| page.section.title());
        let inner = screen.panel(right, title, Emphasis::when(self.panes.is_reading));
        match &self.running_update {
            Some(running) if self.shows(Section::Update) => running.draw(screen, inner),
            _ => self.panes.pager.draw(screen, inner),
        }
    }
}

impl TabKeys for SystemTab {
    fn keys() -> Vec<Key<Self>> {
        use Section::*;
        vec![
            Self::key("i", "install hooks", "Install Claude Code's hooks").under(Wiring, wiring::connect),
            Self::key("", "", "Remove Claude Code's hooks").under(Wiring, wiring::disconnect),
            Self::key("e", "tending", "Turn tending on or off in this workspace").under(Queue, tending::toggle),
            Self::key("t", "tend now", "Run the worker's round now").under(Queue, tending::tend_now),
            Self::key("c", "credit", "Ask the model provider whether it answers").under(Queue, tending::check_credit),
            Self::key("o", "on/off", "Turn the observer on or off in this workspace")
                .under(Observer, observing::toggle),
            Self::key("m", "mute", "Mute or unmute background model calls and advice here")
                .under(Observer, observing::toggle_mute),
            Self::key("a", "advice to note", "Turn the observer's advice into a note")
                .under(Observer, observing::choose_advice),
            Self::key("n", "pass now", "Run a pass of the observer now").under(Observer, observing::observe_now),
            Self::key("r", "check", "Look for a new release").under(Update, updating::check),
            Self::key("U", "update", "Update to the newest release").under(Update, updating::plan),
            Self::key("B", "roll back", "Go back to the version before").under(Update, updating::ask_to_roll_back),
        ]
    }
}

impl Key<SystemTab> {
    /// Starts a flow that belongs to a section. The key works in every section, but only that one's footer shows it.
    fn under(self, section: Section, flow: fn() -> Command) -> Self {
        let why_no_update = |tab: &SystemTab, context: &Context| match tab.running_update {
            Some(_) => Some("An update is running.".into()),
            None => (!context.snapshot.is_installed).then(|| update::UNMANAGED.into()),
        };
        let key = self.does(move |_, _| flow()).in_footer_if(move |tab, _| tab.shows(section));
        if section == Section::Update { key.disabled_by(why_no_update) } else { key }
    }
}
