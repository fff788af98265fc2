//! The loop: it waits for events, lets the shell handle them, carries out the shell's effects, and draws.

use std::{
    io,
    process::Stdio,
    sync::mpsc::{self, Receiver, Sender},
};

use ratatui::{
    Terminal,
    backend::{Backend, CrosstermBackend},
};

use super::{
    shell::{self, Effect, Event, Options, Shell, Workers},
    terminal::{Host, Tty},
    watch,
};
use crate::{
    store::{Setup, Store},
    sys::{
        editor::Draft,
        error::{IoContext, Result},
        log::OrLog,
    },
};

pub struct Console<B: Backend, H> {
    pub shell: Shell,
    pub terminal: Terminal<B>,
    pub host: H,
    events: Receiver<Event>,
    workers: Workers,
    watcher: Option<Sender<watch::Message>>,
    /// The input thread has sent a batch, and waits for permission to read the next.
    is_reader_waiting: bool,
}

/// Runs until the person quits. Returns what they should be told once the screen is theirs again.
pub fn run(setup: Setup, store: Store, options: Options) -> Result<Vec<String>> {
    let (sender, events) = mpsc::channel();
    let open = || {
        let host = Tty::start(&sender, store.config.mouse)?;
        Ok((host, Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(1 << 16, io::stdout())))?))
    };
    let (host, terminal) = open().during("open", "the terminal".as_ref())?;
    let workers = Workers::start(&setup, &sender);
    let mut console = Console::new(Shell::new(setup, store, options), terminal, host, events, workers);
    console.watcher = Some(watch::start(move |notification| {
        // Once the console has ended, nobody needs to hear of changes.
        let _ = sender.send(Event::Watcher(notification));
    }));
    let mut outcome = console.settle();
    while outcome.is_ok() && !console.shell.is_finished() {
        outcome = console.step();
    }
    // Even if the terminal is gone, a write under way is finished and unsaved text is kept.
    console.shell.update(Event::Terminate);
    while !console.shell.is_finished() {
        console.step().or_log("draw while quitting");
    }
    let Console { shell, terminal, .. } = console;
    // After a hang-up, the terminal's destructor would panic while printing its error.
    std::mem::forget(terminal);
    if shell.exit_messages.is_empty() {
        outcome.during("draw on", "the terminal".as_ref())?;
    }
    Ok(shell.exit_messages)
}

impl<B: Backend, H: Host> Console<B, H> {
    pub fn new(shell: Shell, terminal: Terminal<B>, host: H, events: Receiver<Event>, workers: Workers) -> Self {
        Self { shell, terminal, host, events, workers, watcher: None, is_reader_waiting: false }
    }

    /// Sleeps until something happens, handles all that has, and draws once.
    pub fn step(&mut self) -> io::Result<()> {
        let first = self.events.recv().unwrap_or(Event::Terminate);
        for event in [first].into_iter().chain(self.events.try_iter()).collect::<Vec<_>>() {
            self.is_reader_waiting |= matches!(event, Event::Input(_));
            self.shell.update(event);
        }
        self.settle()
    }

    fn settle(&mut self) -> io::Result<()> {
        let mut outcome = Ok(());
        while let Some(effect) = self.shell.effects.pop_front() {
            outcome = outcome.and(self.perform(effect));
        }
        if self.is_reader_waiting && !self.shell.may_start_editor() {
            self.is_reader_waiting = false;
            self.host.resume_input();
        }
        outcome?;
        self.terminal
            .draw(|frame| shell::draw(&self.shell, frame))
            .map(drop)
            .map_err(|cause| io::Error::other(cause.to_string()))
    }

    fn perform(&mut self, effect: Effect) -> io::Result<()> {
        match effect {
            Effect::Run(job) => self.workers.submit(job),
            Effect::Watch(places) => {
                if let Some(watcher) = &self.watcher {
                    // The watcher's thread never ends.
                    let _ = watcher.send(watch::Message::Watch(places));
                }
            }
            Effect::Copy(text) => self.host.copy(&text),
            Effect::Repaint => return self.repaint(),
            Effect::Suspend => {
                self.host.suspend();
                return self.repaint();
            }
            Effect::EditExternally(subject) => {
                self.host.leave();
                let draft = Draft::new(&self.shell.setup.paths, subject.file_name(), subject.base.bytes());
                let edited = draft.and_then(|draft| Ok((draft.edit(Stdio::inherit())?, draft)));
                self.shell.update(Event::Command(shell::save_external_edit(*subject, edited)));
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
