//! The threads that run jobs, one for each lane, and the events with which they answer.

use std::{
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
};

use crossterm::event::Event as Input;

use super::Shell;
use crate::{
    store::Setup,
    sys::panics,
    tui::{
        command::{Command, Job},
        jobs::{LANES, Lane},
        snapshot::Snapshot,
        watch,
    },
};

/// What comes into the shell, from the workers, the terminal and the watcher.
pub enum Event {
    Input(Vec<Input>),
    /// From a job, as it runs or ends, or from `$EDITOR` as it closes.
    Command(Command),
    Watcher(watch::Notification),
    Resumed,
    Terminate,
}

pub struct QueuedJob {
    pub job: Job,
    pub ticket: u64,
    pub snapshot: Arc<Snapshot>,
}

pub struct Workers([Sender<QueuedJob>; LANES]);

impl Workers {
    pub fn start(setup: &Setup, events: &Sender<Event>) -> Self {
        Self(std::array::from_fn(|_| {
            let (sender, queue) = mpsc::channel::<QueuedJob>();
            let (setup, events) = (setup.clone(), events.clone());
            thread::spawn(move || {
                while let Ok(mut next) = queue.recv() {
                    if !next.job.lane.runs_every_job() {
                        next = queue.try_iter().last().unwrap_or(next);
                    }
                    if events.send(Event::Command(run(next, &setup, &events))).is_err() {
                        return;
                    }
                }
            });
            sender
        }))
    }

    pub fn submit(&self, queued: QueuedJob) {
        // A worker outlives every panic of its jobs, and ends only once the console has.
        let _ = self.0[queued.job.lane as usize].send(queued);
    }
}

/// A panic becomes an error, since the console would otherwise wait for the answer for ever.
fn run(QueuedJob { job, ticket, snapshot }: QueuedJob, setup: &Setup, events: &Sender<Event>) -> Command {
    let Job { lane, touches, work } = job;
    let report = |command| {
        // Once the console has ended, nobody needs the progress.
        let _ = events.send(Event::Command(command));
    };
    let reply = panics::contain(|| work(&snapshot, &report)).flatten();
    let read_again = |touches| panics::contain(|| snapshot.refreshed(setup, touches, |_| {})).flatten();
    let loaded = touches.filter(|_| lane == Lane::Disk).map(read_again);
    Shell::command(move |shell| shell.finish_job((lane, ticket), reply, touches, loaded))
}
