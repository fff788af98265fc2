//! The console's state, and how events change it.

use std::{
    cell::RefCell,
    collections::VecDeque,
    sync::{Arc, mpsc::Sender},
};

use crossterm::event::{Event as Input, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{
    Event, Options,
    agenda::Daily,
    dialog::Dialog,
    editing::{Editor, Subject},
    jobs::{Job, LANES, Lane},
    keymap,
    keymap::{Action, Tab},
    tabs::{doctor, history, map, notes, recall, review, system, today},
    theme::Theme,
    view::Field,
    watch,
    world::World,
};
use crate::{
    store::{Setup, Store},
    sys::{editor::Draft, error::Result, panics},
};

/// What only the loop can do.
pub enum Effect {
    Run(Job),
    Watch(watch::Places),
    Copy(String),
    Edit(Box<Subject>),
    Suspend,
    Repaint,
}

/// The line above the footer. It stays until the next key.
pub struct Toast {
    pub text: String,
    pub is_fault: bool,
}

/// A click or a turn of the wheel.
#[derive(Debug, Clone, Copy)]
pub struct Pointer {
    pub at: Position,
    /// Lines to scroll; 0 for a click.
    pub wheel: isize,
}

#[derive(Clone, Copy, Default)]
struct Tickets {
    issued: u64,
    answered: u64,
}

pub struct App {
    pub setup: Setup,
    pub world: Arc<World>,
    /// The notes have been read, and then everything has.
    pub can_browse: bool,
    pub is_loaded: bool,
    pub theme: Theme,
    options: Options,
    pub tab: Tab,
    pub today: today::Today,
    pub notes: notes::Notes,
    pub recall: recall::Recall,
    pub review: review::Review,
    pub doctor: doctor::Doctor,
    pub map: map::Map,
    pub history: history::History,
    pub system: system::System,
    pub daily: Daily,
    pub editor: Option<Editor>,
    pub dialog: Option<Dialog>,
    pub toast: Option<Toast>,
    pub progress: Option<(usize, usize)>,
    /// What a click means at each place of the header and footer, as last drawn.
    pub buttons: RefCell<Vec<(Rect, Action)>>,
    pub effects: VecDeque<Effect>,
    pub exit_messages: Vec<String>,
    /// Input that waits for the screen that it was typed for.
    held: VecDeque<Input>,
    tickets: [Tickets; LANES],
    writes: usize,
    is_outdated: bool,
    last_notices: Vec<String>,
    is_quitting: bool,
}

impl App {
    pub fn new(setup: Setup, store: Store, options: Options) -> Self {
        let mut app = Self {
            setup,
            world: Arc::new(World::empty(store)),
            can_browse: false,
            is_loaded: false,
            theme: Theme::standard(),
            options,
            tab: if options.opens_on_conflicts { Tab::Review } else { Tab::Today },
            today: Default::default(),
            notes: Default::default(),
            recall: Default::default(),
            review: Default::default(),
            doctor: Default::default(),
            map: Default::default(),
            history: Default::default(),
            system: Default::default(),
            daily: Daily::default(),
            editor: None,
            dialog: None,
            toast: None,
            progress: None,
            buttons: RefCell::default(),
            effects: VecDeque::new(),
            exit_messages: Vec::new(),
            held: VecDeque::new(),
            tickets: Default::default(),
            writes: 0,
            is_outdated: true,
            last_notices: Vec::new(),
            is_quitting: false,
        };
        if let Some(draft) = Draft::all(&app.setup.paths).first() {
            app.world.store.notify(format!(
                "An unsaved edit is kept in {}. Delete it when you are done with it.",
                app.setup.paths.tilde(draft)
            ));
        }
        app.read_surroundings();
        let (setup, world) = (app.setup.clone(), app.world.clone());
        app.spawn(Lane::Disk, move |_| World::browse(&setup, &world.catalog), Self::adopt);
        app
    }

    /// Leaves what it wants done in `effects`.
    pub fn update(&mut self, event: Event) {
        match event {
            Event::Input(batch) => batch.into_iter().for_each(|input| self.receive(input)),
            Event::Done { lane, ticket, reply } => {
                self.tickets[lane as usize].answered = ticket;
                if lane.runs_every_job() || !self.is_busy(lane) {
                    reply(self);
                }
            }
            Event::Progress(progress) => self.progress = progress,
            Event::Checked(done, total) => self.daily.progress = (done, total),
            Event::Updating(progress) => self.follow_update(progress),
            Event::Notice(text) => self.show_error(text),
            Event::Disk => self.is_outdated = true,
            Event::Resumed => self.effects.push_back(Effect::Repaint),
            Event::Terminate => {
                self.rescue_editor();
                self.quit();
            }
        }
        while self.held.front().is_some_and(|input| !self.must_wait(input)) {
            self.held.pop_front().into_iter().for_each(|input| self.handle(input));
        }
        if self.is_outdated && !self.is_busy(Lane::Disk) && !self.is_quitting {
            self.is_outdated = false;
            let (setup, world) = (self.setup.clone(), self.world.clone());
            self.spawn(
                Lane::Disk,
                move |_| World::load(&setup, &world.catalog),
                |app, world| {
                    let is_first = !std::mem::replace(&mut app.is_loaded, true);
                    app.adopt(world);
                    let asking =
                        app.world.proposals.iter().position(|assessed| !assessed.proposal.questions.is_empty());
                    asking
                        .filter(|_| is_first && app.options.opens_on_conflicts)
                        .into_iter()
                        .for_each(|at| app.open_review(at));
                },
            );
        }
    }

    fn receive(&mut self, input: Input) {
        match &input {
            Input::Key(key) if key.kind == KeyEventKind::Release => {}
            Input::Key(key) if keymap::name(*key) == "ctrl-c" && self.must_wait(&input) => {
                self.update(Event::Terminate)
            }
            Input::Key(_) | Input::Mouse(_) | Input::Paste(_) => self.held.push_back(input),
            _ => {}
        }
    }

    /// A key typed ahead must act on the screen that the keys before it lead to, not on the one that is still showing.
    fn must_wait(&self, input: &Input) -> bool {
        let is_due =
            !self.can_browse || self.writes > 0 || self.effects.iter().any(|effect| matches!(effect, Effect::Edit(_)));
        let Input::Key(key) = input else { return is_due };
        if self.editor.is_some() || self.dialog.is_some() {
            return is_due;
        }
        let needs_review = !self.is_loaded && matches!(self.tab, Tab::Review | Tab::History)
            || self.tab == Tab::Doctor && self.daily.review.is_none();
        let is_pending = needs_review || self.is_busy(Lane::Detail) || self.is_busy(Lane::Search);
        let is_free = match keymap::action(self.tab, *key) {
            _ if self.screen().is_typing(self) => keymap::name(*key) != "enter",
            Some(Action::Walk) if self.daily.review.is_none() && self.world.waiting() == 0 => return true,
            Some(Action::Search) => self.tab != Tab::Map,
            Some(Action::Move(_)) => !self.screen().is_in_detail(self),
            Some(
                Action::Go(_) | Action::NextTab | Action::PreviousTab | Action::Back | Action::Help | Action::Quit,
            ) => true,
            _ => false,
        };
        is_due || (is_pending && !is_free)
    }

    /// Whether waiting input could hand the terminal to `$EDITOR`, in which case no more may be read.
    pub fn may_start_editor(&self) -> bool {
        self.held
            .iter()
            .any(|input| matches!(input, Input::Key(key) if matches!(keymap::name(*key).as_str(), "E" | "enter")))
    }

    fn handle(&mut self, input: Input) {
        if !matches!(input, Input::Mouse(MouseEvent { kind: MouseEventKind::Up(_), .. })) {
            self.toast = None;
        }
        let pointer = match &input {
            Input::Mouse(mouse) => pointer(*mouse),
            _ => None,
        };
        match (&input, pointer) {
            (Input::Key(key), _) if keymap::name(*key) == "ctrl-z" => self.effects.push_back(Effect::Suspend),
            _ if self.dialog.is_some() => self.dialog_input(&input, pointer),
            _ if self.editor.is_some() => self.editor_input(input),
            (_, Some(pointer)) => {
                let button = self
                    .buttons
                    .borrow()
                    .iter()
                    .find(|(area, _)| area.contains(pointer.at) && pointer.wheel == 0)
                    .copied();
                match button {
                    Some((_, action)) => self.perform(action),
                    None => self.screen().point(self, pointer),
                }
            }
            _ if self.screen().is_typing(self) && !Field::passes_on(&input) => self.screen().type_in(self, &input),
            (Input::Key(key), _) => keymap::action(self.tab, *key).into_iter().for_each(|action| self.perform(action)),
            _ => {}
        }
    }

    /// Runs `work` on a lane, and then `then` with its result.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        lane: Lane,
        work: impl FnOnce(&Sender<Event>) -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let tickets = &mut self.tickets[lane as usize];
        tickets.issued += 1;
        let work = Box::new(move |events: &Sender<Event>| {
            let result = work(events);
            Box::new(move |app: &mut Self| then(app, result)) as super::jobs::Reply
        });
        self.effects.push_back(Effect::Run(Job { lane, ticket: tickets.issued, work }));
    }

    /// Changes something on disk, reads everything again, and gives the outcome to `then`.
    pub fn write_then<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&World) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        self.writes += 1;
        let (setup, world) = (self.setup.clone(), self.world.clone());
        // A panic here would otherwise leave the console waiting for this write for ever.
        let work = move |_: &Sender<Event>| {
            let outcome = panics::contain(|| work(&world)).flatten();
            (outcome, panics::contain(|| World::load(&setup, &world.catalog)).flatten())
        };
        self.spawn(Lane::Disk, work, |app, (outcome, world)| {
            app.writes -= 1;
            let notices = app.world.store.take_notices();
            app.adopt(world);
            then(app, outcome);
            notices.into_iter().for_each(|notice| app.show_error(notice));
        });
    }

    /// As [`Self::write_then`], announcing the sentence that `work` returns.
    pub fn write(&mut self, work: impl FnOnce(&World) -> Result<String> + Send + 'static) {
        self.write_then(work, Self::announce);
    }

    fn adopt(&mut self, world: Result<World>) {
        self.can_browse = true;
        match world {
            Ok(world) => self.world = Arc::new(world),
            Err(error) => return self.show_error(error.to_string()),
        }
        self.effects.push_back(Effect::Watch(watch::places(&self.world.store)));
        self.read_surroundings();
        self.follow_world();
        self.screen().sync(self);
    }

    /// Takes up the theme, and tells of notices, but not of the same ones at every reload.
    fn read_surroundings(&mut self) {
        let store = &self.world.store;
        let theme =
            Theme::load(&store.paths, &store.config.theme).inspect_err(|error| store.notify(error.message.clone()));
        self.theme =
            if self.options.is_colourless { Theme::colourless() } else { theme.unwrap_or_else(|_| Theme::standard()) };
        let notices = store.take_notices();
        if !notices.is_empty() && notices != self.last_notices {
            self.show_error(notices.join(" "));
            self.last_notices = notices;
        }
    }

    pub fn reload(&mut self) {
        self.is_outdated = true;
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.tickets[lane as usize].answered < self.tickets[lane as usize].issued
    }

    pub fn is_idle(&self) -> bool {
        self.tickets.iter().all(|tickets| tickets.answered == tickets.issued)
    }

    pub fn announce(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(text) => self.say(text),
            Err(error) => self.show_error(error.to_string()),
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_fault: false }).filter(|toast| !toast.text.is_empty());
    }

    pub fn show_error(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_fault: true });
    }

    pub fn quit(&mut self) {
        self.is_quitting = true;
        self.held.clear();
    }

    pub fn is_quitting(&self) -> bool {
        self.is_quitting
    }

    pub fn is_finished(&self) -> bool {
        self.is_quitting && self.writes == 0
    }
}

fn pointer(mouse: MouseEvent) -> Option<Pointer> {
    let wheel = match mouse.kind {
        MouseEventKind::Down(MouseButton::Left) => 0,
        MouseEventKind::ScrollUp => -3,
        MouseEventKind::ScrollDown => 3,
        _ => return None,
    };
    Some(Pointer { at: Position::new(mouse.column, mouse.row), wheel })
}
