//! Slow work, off the thread that draws. Each lane is one worker.

use std::{
    sync::mpsc::{self, Sender},
    thread,
};

use super::{Event, app::App};
use crate::sys::panics;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// Writes and reloads. Every job runs, in order.
    Disk,
    /// Calls to a model or a server, which may take long. These all run too.
    Network,
    /// In the other lanes a newer job replaces those that wait, and the answer to an older one is dropped.
    Search,
    Detail,
    Highlight,
    Check,
}

pub const LANES: usize = 6;

impl Lane {
    pub fn runs_every_job(self) -> bool {
        matches!(self, Self::Disk | Self::Network)
    }
}

/// What a finished job does to the console's state.
pub type Reply = Box<dyn FnOnce(&mut App) + Send>;

type Work = Box<dyn FnOnce(&Sender<Event>) -> Reply + Send>;

pub struct Job {
    pub lane: Lane,
    pub ticket: u64,
    pub work: Work,
}

pub struct Workers([Sender<Job>; LANES]);

impl Workers {
    pub fn start(events: &Sender<Event>) -> Self {
        Self(std::array::from_fn(|_| {
            let ((sender, jobs), events) = (mpsc::channel::<Job>(), events.clone());
            thread::spawn(move || {
                while let Ok(next) = jobs.recv() {
                    let Job { lane, ticket, work } =
                        if next.lane.runs_every_job() { next } else { jobs.try_iter().last().unwrap_or(next) };
                    let reply = panics::contain(|| work(&events))
                        .unwrap_or_else(|error| Box::new(move |app: &mut App| app.show_error(error.to_string())));
                    drop(events.send(Event::Done { lane, ticket, reply }));
                }
            });
            sender
        }))
    }

    pub fn submit(&self, job: Job) {
        drop(self.0[job.lane as usize].send(job));
    }
}
