//! System: the `wiring`, `tending` and what it costs, the observer, how notes are used, and updates. Each section's
//! file describes it as a [`Page`], on a worker, and has its commands.

mod observing;
mod tending;
mod updating;
mod wiring;

use self::updating::RunningUpdate;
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
        self.panes.list.selected() == Some(section as usize)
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Wiring,
    Queue,
    Observer,
    Usage,
    Update,
}

impl Section {
    const ALL: [Self; 5] = [Self::Wiring, Self::Queue, Self::Observer, Self::Usage, Self::Update];

    fn read(self, snapshot: &Snapshot) -> Page {
        let (title, describe): (_, fn(&Snapshot, &mut Page) -> String) = match self {
            Self::Wiring => ("Wiring", wiring::describe),
            Self::Queue => ("Queue and spend", tending::describe),
            Self::Observer => ("Observer", observing::describe),
            Self::Usage => ("Use of notes", describe_usage),
            Self::Update => ("Updates", updating::describe),
        };
        let mut page = Page { title, theme: snapshot.theme, ..Page::default() };
        page.summary = describe(snapshot, &mut page);
        page
    }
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
    fn refresh(&mut self, _: &Context) -> Command {
        Command::read(Lane::Detail, move |snapshot| {
            let pages = Section::ALL.map(|section| section.read(snapshot));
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
