//! System: the `wiring`, `tending` and what it costs, the observer, how notes are used, and updates. Each section's
//! file describes it as a `page`, on a worker, and has its commands.

mod actions;
mod observing;
mod page;
mod tending;
mod updating;
mod usage;
mod wiring;

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use self::{
    actions::Action,
    page::{Page, Section},
    updating::RunningUpdate,
};
use crate::{
    ops::{setup::install::update, today::agenda::Place},
    tui::{
        command::{Command, Destination, TabId},
        context::Context,
        jobs::Lane,
        keys::{Binding, Navigation, Pointer},
        snapshot::Snapshot,
        tab::{Tab, TabView},
        theme::Theme,
        view::{Emphasis, List, Pager, panel, text},
    },
};

#[derive(Default)]
pub struct SystemTab {
    pages: Vec<Page>,
    list: List,
    pager: Pager,
    is_reading: bool,
    running_update: Option<RunningUpdate>,
}

pub enum Message {
    Pages(Vec<Page>),
    Wiring(wiring::Message),
    Tending(tending::Message),
    Observer(observing::Message),
    Update(updating::Message),
}

impl SystemTab {
    fn page(&self) -> Option<&Page> {
        self.pages.get(self.list.selected()?)
    }

    fn turn(&mut self) {
        self.pager = Pager::new(self.page().map(|page| page.rows.clone()).unwrap_or_default());
    }

    fn show_updates(&mut self) {
        self.list.resize(Section::ALL.len());
        self.list.select(Section::Update as usize);
        self.turn();
    }
}

fn read_page(section: Section, snapshot: &Snapshot, theme: Theme) -> Page {
    let describe = match section {
        Section::Wiring => wiring::describe,
        Section::Queue => tending::describe,
        Section::Observer => observing::describe,
        Section::Usage => usage::describe,
        Section::Update => updating::describe,
    };
    let mut page = Page::new(section, theme);
    page.summary = describe(snapshot, &mut page);
    page
}

impl Tab for SystemTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "System";
    const DIGIT: &str = "8";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, context: &Context) -> Command<Message> {
        let theme = context.theme;
        Command::read(Lane::Detail, move |snapshot| {
            Ok(Message::Pages(Section::ALL.map(|section| read_page(section, snapshot, theme)).into()))
        })
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command<Message>> {
        let Destination::Waiting(Place::Update) = to else { return None };
        self.show_updates();
        Some(self.refresh(context))
    }

    fn perform(&mut self, action: Action, _: &Context) -> Command<Message> {
        match action {
            Action::InstallHooks => wiring::plan_install().map(Message::Wiring),
            Action::RemoveHooks => wiring::plan_removal().map(Message::Wiring),
            Action::ToggleTending => tending::toggle().map(Message::Tending),
            Action::TendNow => tending::tend_now().map(Message::Tending),
            Action::CheckCredit => tending::check_credit().map(Message::Tending),
            Action::ToggleObserver => observing::toggle().map(Message::Observer),
            Action::ToggleMute => observing::toggle_mute().map(Message::Observer),
            Action::KeepAdvice => observing::choose_advice().map(Message::Observer),
            Action::ObserveNow => observing::observe_now().map(Message::Observer),
            Action::LookForUpdate => {
                self.show_updates();
                updating::check().map(Message::Update)
            }
            Action::Update => {
                self.show_updates();
                updating::plan().map(Message::Update)
            }
            Action::RollBack => updating::ask_to_roll_back().map(Message::Update),
        }
    }

    fn navigate(&mut self, navigation: Navigation, _: &Context) -> Command<Message> {
        match navigation {
            Navigation::Move(motion) if self.is_reading => self.pager.go(motion),
            Navigation::Move(motion) => {
                self.list.go(motion);
                self.turn();
            }
            Navigation::Right => self.is_reading = true,
            Navigation::Back if !self.is_reading => return Command::go_home(),
            Navigation::Left | Navigation::Back => self.is_reading = false,
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command<Message> {
        if self.list.point(pointer).is_some() {
            self.is_reading = false;
            self.turn();
        } else if self.pager.point(pointer).is_some() && pointer.is_click() {
            self.is_reading = true;
        }
        Command::None
    }

    fn receive(&mut self, message: Message, context: &Context) -> Command<Message> {
        match message {
            Message::Pages(pages) => {
                self.list.resize(pages.len());
                self.pages = pages;
                self.pager.replace(self.page().map(|page| page.rows.clone()).unwrap_or_default());
                Command::None
            }
            Message::Wiring(message) => wiring::receive(message, context).map(Message::Wiring),
            Message::Tending(message) => tending::receive(message).map(Message::Tending),
            Message::Observer(message) => observing::receive(message, context).map(Message::Observer),
            Message::Update(message) => updating::receive(message, &mut self.running_update).map(Message::Update),
        }
    }

    fn disabled_reason(&self, action: Action, context: &Context) -> Option<String> {
        if !Section::Update.actions().contains(&action) {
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
        self.page()?.section.actions().contains(&action).then_some(usual)
    }
}

impl TabView for SystemTab {
    fn is_loading(&self, context: &Context) -> bool {
        !context.is_loaded
    }

    fn is_in_detail(&self) -> bool {
        true
    }

    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        let theme = &context.theme;
        let [left, right] =
            Layout::horizontal([Constraint::Length((area.width / 3).min(32)), Constraint::Fill(1)]).areas(area);
        let inner = panel(frame, theme, left, "System", Emphasis::when(!self.is_reading));
        self.list.draw(frame, theme, inner, Emphasis::On, 2, |at, _| {
            let Some(page) = self.pages.get(at) else { return Vec::new() };
            vec![
                text(page.section.title(), Style::new()).into(),
                Line::from(text(format!("  {}", page.summary), if page.needs_care { theme.warn } else { theme.muted })),
            ]
        });
        let inner = panel(
            frame,
            theme,
            right,
            self.page().map_or("", |page| page.section.title()),
            Emphasis::when(self.is_reading),
        );
        let shows_updates = self.page().is_some_and(|page| page.section == Section::Update);
        match &self.running_update {
            Some(running) if shows_updates => running.draw(frame, theme, inner),
            _ => self.pager.draw(frame, theme, inner, 0..0),
        }
    }
}
