//! What comes into the shell, from the terminal, the workers and the watcher.

use crossterm::event::Event as Input;

use super::load::Loaded;
use crate::{
    sys::{editor::Draft, error::Result},
    tui::{command::Command, edit::Subject, jobs::Lane, snapshot::Touches, watch},
};

pub enum Event {
    Input(Vec<Input>),
    /// A command from a job that is still running.
    Progress(Command),
    Done(Box<JobResult>),
    Watcher(watch::Notification),
    /// `$EDITOR` has closed.
    Edited {
        subject: Box<Subject>,
        edited: Result<(Vec<u8>, Draft)>,
    },
    Resumed,
    Terminate,
}

pub struct JobResult {
    pub lane: Lane,
    pub ticket: u64,
    pub reply: Result<Command>,
    pub touches: Option<Touches>,
    /// After a write, a new reading of what it touched.
    pub loaded: Option<Result<Loaded>>,
}
