//! What comes into the shell: events from outside, and messages from jobs and dialogs.

use crossterm::event::Event as Input;

use super::{keymap::Action, load::Loaded};
use crate::{
    ops::today::review::Review,
    sys::{editor::Draft, error::Result},
    tui::{
        command::TabId,
        edit::{EditorChoice, Subject},
        flows,
        jobs::{Lane, Reply},
        snapshot::Touches,
        tab::TabMessage,
        watch,
    },
};

pub enum Event {
    Input(Vec<Input>),
    /// From a job that is still running.
    Progress(Message),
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
    pub reply: Result<Reply<Message>>,
    pub touches: Option<Touches>,
    /// For a write, what it touched, read again.
    pub loaded: Option<Result<Loaded>>,
}

pub enum Message {
    Tab(TabId, TabMessage),
    Flow(Box<flows::Message>),
    /// Picked in the palette.
    Perform(Action),
    /// The first reading of the notes, or a reload.
    Loaded(Box<Result<Loaded>>),
    CheckProgress(usize, usize),
    Checked(Box<Review>),
    HistoryRead,
    ReadyToEdit {
        subject: Box<Subject>,
        line: usize,
        editor: EditorChoice,
    },
    EditSaved(String),
    DiscardEdit,
    Quit,
}

impl Message {
    pub fn flow(message: flows::Message) -> Self {
        Self::Flow(Box::new(message))
    }
}
