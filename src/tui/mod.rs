//! The console. State changes only in `App::update`, which returns effects; this loop carries them out and draws.

mod actions;
mod agenda;
mod app;
mod dialog;
mod editing;
mod jobs;
mod keymap;
mod screen;
mod sharing;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod upkeep;
mod view;
mod watch;
mod world;

use std::{
    io,
    process::Stdio,
    sync::mpsc::{self, Receiver, Sender},
};

use ratatui::{
    Terminal,
    backend::{Backend, CrosstermBackend},
};

use self::{
    app::{App, Effect},
    jobs::{Lane, Reply, Workers},
};
use crate::{
    store::{Setup, Store},
    sys::{
        editor::Draft,
        error::{IoContext, Result},
        paths::Paths,
    },
};

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub is_colourless: bool,
    pub opens_on_conflicts: bool,
}

pub enum Event {
    Input(Vec<crossterm::event::Event>),
    Done {
        lane: Lane,
        ticket: u64,
        reply: Reply,
    },
    /// How many of how many notes are indexed; `None` when that is over.
    Progress(Option<(usize, usize)>),
    /// How many of how many notes doctor has read.
    Checked(usize, usize),
    Updating(crate::ops::install::update::Progress),
    Notice(String),
    Disk,
    Resumed,
    Terminate,
}

/// What the loop needs from its surroundings besides a screen.
trait Host {
    fn enter(&mut self) -> io::Result<()>;
    fn leave(&mut self);
    fn suspend(&mut self);
    /// Lets the next batch of input be read.
    fn read_on(&mut self);
    fn copy(&mut self, text: &str);
}

struct Console<B: Backend, H> {
    app: App,
    terminal: Terminal<B>,
    host: H,
    events: Receiver<Event>,
    workers: Workers,
    watcher: Option<Sender<watch::Message>>,
    /// A batch of input has arrived, and the reader waits to hear that it was dealt with.
    owes_reader: bool,
}

/// Runs until the person quits. Returns what they should be told once the screen is theirs again.
pub fn run(setup: Setup, store: Store, options: Options) -> Result<Vec<String>> {
    let (sender, events) = mpsc::channel();
    let open = || {
        let host = terminal::Tty::start(&sender, store.config.mouse)?;
        Ok((host, Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(1 << 16, io::stdout())))?))
    };
    let (host, terminal) = open().during("open", "the terminal".as_ref())?;
    let (workers, watcher) = (Workers::start(&sender), Some(watch::start(sender)));
    let app = App::new(setup, store, options);
    let mut console = Console { app, terminal, host, events, workers, watcher, owes_reader: false };
    let mut outcome = console.settle();
    while outcome.is_ok() && !console.app.is_finished() {
        outcome = console.step();
    }
    // Even if the terminal is gone, a write under way is finished and unsaved text is kept.
    console.app.update(Event::Terminate);
    while !console.app.is_finished() {
        drop(console.step());
    }
    let Console { app, terminal, .. } = console;
    // Its destructor prints a complaint, and panics doing so, when the terminal has hung up.
    std::mem::forget(terminal);
    if app.exit_messages.is_empty() {
        outcome.during("draw on", "the terminal".as_ref())?;
    }
    Ok(app.exit_messages)
}

pub fn check_theme(paths: &Paths, name: &str) -> Result<()> {
    theme::Theme::load(paths, name).map(drop)
}

impl<B: Backend, H: Host> Console<B, H> {
    /// Sleeps until something happens, handles all that has, and draws once.
    fn step(&mut self) -> io::Result<()> {
        let first = self.events.recv().unwrap_or(Event::Terminate);
        for event in [first].into_iter().chain(self.events.try_iter()).collect::<Vec<_>>() {
            self.owes_reader |= matches!(event, Event::Input(_));
            self.app.update(event);
        }
        self.settle()
    }

    fn settle(&mut self) -> io::Result<()> {
        let mut outcome = Ok(());
        while let Some(effect) = self.app.effects.pop_front() {
            outcome = outcome.and(self.perform(effect));
        }
        if self.owes_reader && !self.app.may_start_editor() {
            self.owes_reader = false;
            self.host.read_on();
        }
        outcome?;
        self.terminal
            .draw(|frame| screen::draw(&self.app, frame))
            .map(drop)
            .map_err(|cause| io::Error::other(cause.to_string()))
    }

    fn perform(&mut self, effect: Effect) -> io::Result<()> {
        match effect {
            Effect::Run(job) => self.workers.submit(job),
            Effect::Watch(places) => {
                self.watcher.iter().for_each(|watcher| drop(watcher.send(watch::Message::Watch(places.clone()))))
            }
            Effect::Copy(text) => self.host.copy(&text),
            Effect::Repaint => return self.repaint(),
            Effect::Suspend => {
                self.host.suspend();
                return self.repaint();
            }
            Effect::Edit(subject) => {
                self.host.leave();
                let draft = Draft::new(&self.app.setup.paths, subject.file_name(), subject.base.bytes());
                let edited = draft.and_then(|draft| Ok((draft.edit(Stdio::inherit())?, draft)));
                self.app.finish_outside_edit(*subject, edited);
                return self.repaint();
            }
        }
        Ok(())
    }

    fn repaint(&mut self) -> io::Result<()> {
        self.host.enter()?;
        // `clear` would ask the terminal where its cursor is, and wait for the answer.
        let area = self.terminal.size().map_err(|cause| io::Error::other(cause.to_string()))?.into();
        self.terminal.resize(area).map_err(|cause| io::Error::other(cause.to_string()))
    }
}
