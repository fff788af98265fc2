//! The threads that run jobs, one for each lane.

use std::{
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
};

use super::{
    event::{Event, JobResult},
    load::Loaded,
};
use crate::{
    store::Setup,
    sys::panics,
    tui::{
        command::Job,
        jobs::{LANES, Lane},
        snapshot::Snapshot,
    },
};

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
                    if events.send(Event::Done(Box::new(run(next, &setup, &events)))).is_err() {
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
fn run(QueuedJob { job, ticket, snapshot }: QueuedJob, setup: &Setup, events: &Sender<Event>) -> JobResult {
    let Job { lane, touches, work } = job;
    let report = |command| {
        // Once the console has ended, nobody needs the progress.
        let _ = events.send(Event::Progress(command));
    };
    let reply = panics::contain(|| work(&snapshot, &report)).flatten();
    let loaded = match touches {
        Some(touches) if lane == Lane::Disk => {
            Some(panics::contain(|| Loaded::read(&snapshot, setup, touches, |_| {})).flatten())
        }
        _ => None,
    };
    JobResult { lane, ticket, reply, touches, loaded }
}
