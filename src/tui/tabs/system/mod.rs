//! System: the `wiring`, the work in the `background` and its cost, how notes are used, and updates. Each section's
//! file describes it as a [`Page`], on a worker, and has its commands.

mod background;
mod updating;
mod wiring;

use self::updating::RunningUpdate;
use crate::{
    ops::context::utility::Utility,
    ops::{setup::install::update, today::agenda::Place},
    store::conversations,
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

    fn shows(&self, (title, _): Section) -> bool {
        self.page().is_some_and(|page| page.title == title)
    }

    fn show_page(&mut self) {
        self.panes.pager = Pager::new(self.page().map(|page| page.rows.clone()).unwrap_or_default());
    }

    fn show_updates(&mut self) {
        self.panes.list.resize(SECTIONS.len());
        self.panes.list.go(Motion::Bottom);
        self.show_page();
    }
}

/// A title, and the function that fills the section's page and returns its summary.
type Section = (&'static str, fn(&Snapshot, &mut Page) -> String);

const WIRING: Section = ("Hooks", wiring::describe);
const QUEUE: Section = ("Queue and spend", background::describe_tending);
const OBSERVER: Section = ("Observer", background::describe_observer);
const UPDATES: Section = ("Updates", updating::describe);
const SECTIONS: [Section; 5] = [WIRING, QUEUE, OBSERVER, ("Use of notes", describe_usage), UPDATES];

/// Lists the notes that agents open, and those that they never do.
fn describe_usage(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme) = (&snapshot.store, page.theme);
    let utility = Utility::of(store, &snapshot.catalog, &conversations::known(store), None);
    for (title, list) in utility.lists() {
        page.heading(format!("{title}: {}", list.len()));
        for counted in list.iter().take(MAX_LISTED) {
            page.entry("", theme.muted, store.label(&counted.note), counted.words(store.clock));
        }
    }
    format!("{} opened", count(utility.most_used.len(), "note"))
}

impl Tab for SystemTab {
    fn refresh(&mut self, _: &Context) -> Command {
        Command::read(Lane::Detail, move |snapshot| {
            let pages = SECTIONS.map(|(title, describe)| {
                let mut page = Page { title, theme: snapshot.theme, ..Page::default() };
                page.summary = describe(snapshot, &mut page);
                page
            });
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

    fn status(&self, context: &Context) -> TabStatus {
        TabStatus { is_loading: !context.is_loaded, is_in_detail: true, ..TabStatus::default() }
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
}

impl Draw for SystemTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let theme = context.theme();
        if self.pages.is_empty() && self.running_update.is_none() {
            let inner = screen.panel(area, "System", Emphasis::On);
            return explain(screen, inner, &["Reading…"]);
        }
        let [left, right] = cut_left(area, (area.width / 3).min(32));
        let inner = screen.panel(left, "System", Emphasis::when(!self.panes.is_reading));
        self.panes.list.draw(screen, inner, Emphasis::On, |at, _| {
            let Some(page) = self.pages.get(at) else { return Default::default() };
            let style = if page.needs_attention { theme.warn } else { theme.muted };
            [raw(page.title).into(), text(format!("  {}", page.summary), style).into()]
        });
        let title = self.page().map_or("", |page| page.title);
        let inner = screen.panel(right, title, Emphasis::when(self.panes.is_reading));
        match &self.running_update {
            Some(running) if self.shows(UPDATES) => running.draw(screen, inner),
            _ => self.panes.pager.draw(screen, inner),
        }
    }
}

impl TabKeys for SystemTab {
    fn keys() -> Vec<Key<Self>> {
        vec![
            Self::key("i", "install hooks", "Install Claude Code's hooks").under(WIRING, wiring::connect),
            Self::key("", "", "Remove Claude Code's hooks").under(WIRING, wiring::disconnect),
            Self::key("e", "tending", "Turn tending on or off in this workspace")
                .under(QUEUE, background::toggle_tending),
            Self::key("t", "tend now", "Run the worker's round now").under(QUEUE, background::tend_now),
            Self::key("c", "credit", "Ask the model provider whether it answers")
                .under(QUEUE, background::check_credit),
            Self::key("o", "on/off", "Turn the observer on or off in this workspace")
                .under(OBSERVER, background::toggle_observer),
            Self::key("m", "mute", "Mute or unmute background model calls and advice here")
                .under(OBSERVER, background::toggle_mute),
            Self::key("a", "advice to note", "Turn the observer's advice into a note")
                .under(OBSERVER, background::choose_advice),
            Self::key("n", "pass now", "Run a pass of the observer now").under(OBSERVER, background::observe_now),
            Self::key("r", "check", "Look for a new release").under(UPDATES, updating::check),
            Self::key("U", "update", "Update to the newest release").under(UPDATES, updating::plan),
            Self::key("B", "roll back", "Go back to the version before").under(UPDATES, updating::ask_to_roll_back),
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
        if section.0 == UPDATES.0 { key.disabled_by(why_no_update) } else { key }
    }
}

/// The most rows that one list shows.
pub const MAX_LISTED: usize = 20;

#[derive(Default)]
pub struct Page {
    pub title: &'static str,
    pub summary: String,
    pub needs_attention: bool,
    pub rows: Vec<Row>,
    pub theme: Theme,
}

impl Page {
    pub fn say(&mut self, words: impl AsRef<str>) {
        self.rows.push(Row::plain(words));
    }

    pub fn hint(&mut self, words: &str) {
        self.rows.extend([Row::default(), Row::styled(words, self.theme.muted)]);
    }

    pub fn heading(&mut self, words: impl AsRef<str>) {
        if !self.rows.is_empty() {
            self.rows.push(Row::default());
        }
        self.rows.push(Row::styled(words, self.theme.heading));
    }

    /// A named value, in line with the others.
    pub fn field(&mut self, name: &str, value: impl AsRef<str>, remark: impl AsRef<str>) {
        self.entry(&format!("{name:<7}"), self.theme.muted, value, remark);
    }

    pub fn entry(&mut self, label: &str, style: Style, words: impl AsRef<str>, remark: impl AsRef<str>) {
        self.rows.push(
            Row::new([raw(words), text(format!("  {}", remark.as_ref()), self.theme.muted)])
                .after(text(format!("{label} "), style)),
        );
    }
}
