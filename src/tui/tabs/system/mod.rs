//! System: the wiring, the queue and what it costs, the observer, how notes are used, and updates.

mod observing;
mod pages;
mod updating;

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

pub use self::pages::Section;
use self::{pages::Page, updating::Run};
use super::Screen;
use crate::{
    llm::Client,
    ops::{
        connect::settings::Plan,
        tend,
        tend::{credit::Credit, worker},
    },
    store::activity::workspace::Workspace,
    sys::error::Result,
    tui::{
        app::{App, Pointer},
        dialog::Dialog,
        jobs::Lane,
        keymap::Action,
        view::{List, Pager, Row, panel, text},
    },
};

#[derive(Default)]
pub struct System {
    pages: Vec<Page>,
    list: List,
    pager: Pager,
    is_reading: bool,
    /// The update that is under way.
    run: Option<Run>,
}

impl System {
    fn page(&self) -> Option<&Page> {
        self.pages.get(self.list.selected()?)
    }

    fn turn(&mut self) {
        self.pager = Pager::new(self.page().map(|page| page.rows.clone()).unwrap_or_default());
    }
}

impl App {
    pub fn open_section(&mut self, section: Section) {
        self.system.list.resize(Section::ALL.len());
        self.system.list.select(section as usize);
        self.go(crate::tui::keymap::Tab::System);
    }

    fn offer_rewiring(&mut self, plan: Result<Plan>) {
        match plan {
            Ok(plan) if plan.changed => {
                let style = |line: &str| match line.chars().next() {
                    Some('+') => self.theme.added,
                    Some('-') => self.theme.removed,
                    _ => self.theme.muted,
                };
                let rows = plan.diff.lines().map(|line| Row::new([text(line, style(line))])).collect();
                let question = format!(
                    "Make this change to {}? The old version is backed up.",
                    self.world.store.paths.tilde(&plan.file)
                );
                self.dialog = Some(Dialog::confirm_after(question, rows, |app| {
                    app.write(|world| {
                        crate::ops::install::rewire(&world.store, plan)
                            .map(|_| "Changed. It applies from the next conversation.".into())
                    })
                }));
            }
            Ok(_) => self.say("The settings need no change."),
            Err(error) => self.show_error(error.to_string()),
        }
    }

    fn toggle_tending(&mut self) {
        let store = &self.world.store;
        if Workspace::at(&store.paths, &store.paths.cwd).tend {
            return self.write(|world| tend::set_consent(&world.store, false).map(|_| "Tending is off here.".into()));
        }
        match Client::new(store).map(|client| client.destination()) {
            Ok(destination) => {
                let question = format!(
                    "Send excerpts of this workspace's conversations, and its notes, to {destination} in the background?"
                );
                self.dialog = Some(Dialog::confirm(question, |app| {
                    app.write(|world| tend::set_consent(&world.store, true).map(|_| "Tending is on here.".into()))
                }));
            }
            Err(error) => self.show_error(error.to_string()),
        }
    }
}

pub struct SystemTab;

impl Screen for SystemTab {
    fn sync(&self, app: &mut App) {
        let (world, theme) = (app.world.clone(), app.theme);
        app.spawn(
            Lane::Detail,
            move |_| Section::ALL.map(|section| section.read(&world, &theme)),
            |app, pages| {
                let system = &mut app.system;
                system.pages = pages.into();
                system.list.resize(system.pages.len());
                system.pager.replace(system.page().map(|page| page.rows.clone()).unwrap_or_default());
            },
        );
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        let (store, system) = (app.world.store.clone(), &mut app.system);
        match action {
            Action::Move(motion) if system.is_reading => system.pager.go(motion),
            Action::Move(motion) => {
                system.list.go(motion);
                system.turn();
            }
            Action::Open | Action::Right => system.is_reading = true,
            Action::Left | Action::Back if system.is_reading => system.is_reading = false,
            Action::LookForUpdate => app.look_for_update(),
            Action::Update => app.offer_update(),
            Action::RollBack => app.offer_rollback(),
            Action::Wire => app.offer_rewiring(Plan::install(&store, true, true)),
            Action::Unwire => app.offer_rewiring(Plan::uninstall(&store.paths)),
            Action::ToggleTend => app.toggle_tending(),
            Action::ToggleObserve => app.toggle_observing(),
            Action::Mute => app.toggle_mute(),
            Action::KeepAdvice => app.keep_advice(),
            Action::ObserveNow => app.observe_now(),
            Action::Tend => app.write(|world| {
                worker::wake(&world.store)
                    .map(|()| "The worker has started. What it proposes will appear in Review.".into())
            }),
            Action::Probe => app.in_background(
                |store| Ok(Credit::of(store, true)),
                |app, credit| {
                    if credit.reason.is_some() { app.show_error(credit.standing()) } else { app.say(credit.standing()) }
                },
            ),
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let system = &mut app.system;
        if system.list.point(pointer).is_some() {
            system.is_reading = false;
            system.turn();
        } else if system.pager.point(pointer).is_some() && pointer.wheel == 0 {
            system.is_reading = true;
        }
    }

    fn label(&self, app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
        let owner = Section::ALL.into_iter().find(|section| section.actions().contains(&action));
        owner.is_none_or(|owner| app.system.page().is_some_and(|page| page.section == owner)).then_some(usual)
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        updating::disabled_reason(app, action)
    }

    fn is_in_detail(&self, _app: &App) -> bool {
        true
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        let (theme, system) = (&app.theme, &app.system);
        let [left, right] =
            Layout::horizontal([Constraint::Length((area.width / 3).min(32)), Constraint::Fill(1)]).areas(area);
        let inner = panel(frame, theme, left, "System", !system.is_reading);
        system.list.draw(frame, theme, inner, true, 2, |at, _| {
            let Some(page) = system.pages.get(at) else { return Vec::new() };
            vec![
                text(page.section.title(), Style::new()).into(),
                Line::from(text(format!("  {}", page.summary), if page.needs_care { theme.warn } else { theme.muted })),
            ]
        });
        let inner =
            panel(frame, theme, right, system.page().map_or("", |page| page.section.title()), system.is_reading);
        match system.run.as_ref().filter(|_| system.page().is_some_and(|page| page.section == Section::Update)) {
            Some(run) => run.draw(frame, theme, inner),
            None => system.pager.draw(frame, theme, inner, 0..0),
        }
    }
}
