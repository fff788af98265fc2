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
    list: List,
    pager: Pager,
    is_reading: bool,
    running_update: Option<RunningUpdate>,
}

impl SystemTab {
    fn page(&self) -> Option<&Page> {
        self.pages.get(self.list.selected()?)
    }

    fn show_page(&mut self) {
        self.pager = Pager::new(self.page().map(|page| page.rows.clone()).unwrap_or_default());
    }

    fn show_updates(&mut self) {
        self.list.resize(Section::ALL.len());
        self.list.select(Section::Update as usize);
        self.show_page();
    }
}

/// The actions that the footer shows with a section.
fn actions_of(section: Section) -> &'static [Action] {
    match section {
        Section::Wiring => &[Action::InstallHooks],
        Section::Queue => &[Action::ToggleTending, Action::TendNow, Action::CheckCredit],
        Section::Observer => &[Action::ToggleObserver, Action::ToggleMute, Action::KeepAdvice, Action::ObserveNow],
        Section::Usage => &[],
        Section::Update => &[Action::LookForUpdate, Action::Update, Action::RollBack],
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
        let theme = context.theme;
        Command::read(Lane::Detail, move |snapshot| {
            let pages = Section::ALL.map(|section| read_page(section, snapshot, theme));
            Ok(Command::update(move |tab: &mut Self, _| {
                tab.list.resize(pages.len());
                tab.pages = pages.into();
                tab.pager.replace(tab.page().map(|page| page.rows.clone()).unwrap_or_default());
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
            Navigation::Move(motion) if self.is_reading => self.pager.go(motion),
            Navigation::Move(motion) => {
                self.list.go(motion);
                self.show_page();
            }
            Navigation::Right => self.is_reading = true,
            Navigation::Back if !self.is_reading => return Command::go_home(),
            Navigation::Left | Navigation::Back => self.is_reading = false,
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        if self.list.point(pointer).is_some() {
            self.is_reading = false;
            self.show_page();
        } else if self.pager.point(pointer).is_some() && pointer.is_click() {
            self.is_reading = true;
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
        let inner = screen.panel(left, "System", Emphasis::when(!self.is_reading));
        self.list.draw(screen, inner, Emphasis::On, |at, _| {
            let Some(page) = self.pages.get(at) else { return Default::default() };
            let style = if page.needs_attention { theme.warn } else { theme.muted };
            [raw(page.section.title()).into(), text(format!("  {}", page.summary), style).into()]
        });
        let title = self.page().map_or("", |page| page.section.title());
        let inner = screen.panel(right, title, Emphasis::when(self.is_reading));
        let shows_updates = self.page().is_some_and(|page| page.section == Section::Update);
        match &self.running_update {
            Some(running) if shows_updates => running.draw(screen, inner),
            _ => self.pager.draw(screen, inner),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    InstallHooks,
    RemoveHooks,
    ToggleTending,
    TendNow,
    CheckCredit,
    ToggleObserver,
    ToggleMute,
    KeepAdvice,
    ObserveNow,
    LookForUpdate,
    Update,
    RollBack,
}

impl TabActions for SystemTab {
    type Action = Action;

    const KEYS: &[Binding<Action>] = &[
        bind("i", Action::InstallHooks, "install hooks", "Install Claude Code's hooks"),
        bind("", Action::RemoveHooks, "", "Remove Claude Code's hooks"),
        bind("e", Action::ToggleTending, "tending", "Turn tending on or off in this workspace"),
        bind("t", Action::TendNow, "tend now", "Run the worker's round now"),
        bind("c", Action::CheckCredit, "credit", "Ask the model provider whether it answers"),
        bind("o", Action::ToggleObserver, "on/off", "Turn the observer on or off in this workspace"),
        bind("m", Action::ToggleMute, "mute", "Mute or unmute background model calls and advice here"),
        bind("a", Action::KeepAdvice, "advice to note", "Turn the observer's advice into a note"),
        bind("n", Action::ObserveNow, "pass now", "Run a pass of the observer now"),
        bind("r", Action::LookForUpdate, "check", "Look for a new release"),
        bind("U", Action::Update, "update", "Update to the newest release"),
        bind("B", Action::RollBack, "roll back", "Go back to the version before"),
    ];

    fn perform(&mut self, action: Action, context: &Context) -> Command {
        if matches!(action, Action::LookForUpdate | Action::Update) {
            self.show_updates();
        }
        match action {
            Action::InstallHooks => wiring::connect(context.theme),
            Action::RemoveHooks => wiring::disconnect(context.theme),
            Action::ToggleTending => tending::toggle(),
            Action::TendNow => tending::tend_now(),
            Action::CheckCredit => tending::check_credit(),
            Action::ToggleObserver => observing::toggle(),
            Action::ToggleMute => observing::toggle_mute(),
            Action::KeepAdvice => observing::choose_advice(),
            Action::ObserveNow => observing::observe_now(),
            Action::LookForUpdate => updating::check(),
            Action::Update => updating::plan(),
            Action::RollBack => updating::ask_to_roll_back(),
        }
    }

    fn disabled_reason(&self, action: Action, context: &Context) -> Option<String> {
        if !actions_of(Section::Update).contains(&action) {
            None
        } else if self.running_update.is_some() {
            Some("An update is running.".into())
        } else if !context.snapshot.is_installed {
            Some(update::UNMANAGED.into())
        } else {
            None
        }
    }

    fn footer_label(&self, action: Action, usual: &'static str, _: &Context) -> Option<&'static str> {
        actions_of(self.page()?.section).contains(&action).then_some(usual)
    }
}
