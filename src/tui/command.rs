//! What a tab or a flow asks the shell to do. `M` is the type of the messages that come back to it.

use super::{
    edit::{EditorChoice, Subject},
    focus::Focus,
    jobs::{Job, Lane, Reply},
    snapshot::{Snapshot, Touches},
    view::Dialog,
};
use crate::{
    ops::{inbox::Submitted, today::agenda::Place},
    store::Store,
    sys::{
        error::Result,
        ids::{DoctorFindingId, PairId, ProposalId, SuggestionId},
    },
    text::note::NoteId,
};

#[must_use]
pub enum Command<M> {
    None,
    /// One after the other.
    Batch(Vec<Self>),
    Run(Job<M>),
    /// Hands a message straight back, as when a dialog is answered.
    Send(M),
    /// Shows a dialog, whose answer is the next command.
    Show(Box<Dialog<Self>>),
    Shell(ShellRequest),
}

/// The commands to which no message comes back.
pub enum ShellRequest {
    Say(String),
    ShowError(String),
    Copy(String),
    GoTo(TabId),
    /// Shows one project, or all.
    Focus(Focus),
    Open(Destination),
    Start(Flow),
    /// Reads a note, and edits it from a line.
    EditNote {
        note: NoteId,
        line: usize,
        editor: EditorChoice,
    },
    /// Edits a text that is in hand.
    EditText {
        subject: Box<Subject>,
        line: usize,
        editor: EditorChoice,
    },
    /// Goes to the next thing that waits.
    Walk,
    /// Runs the daily checks again.
    Recheck,
    /// Takes a row out of the daily review without waiting for the checks.
    RemoveFromReview(ReviewRow),
    ShowIndexProgress(Option<(usize, usize)>),
}

/// A position in the table of tabs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TabId(pub usize);

impl TabId {
    pub const HOME: Self = Self(0);
}

/// Something to show, in whichever tab shows such things.
#[derive(Clone)]
pub enum Destination {
    /// With the words to mark in it.
    Note {
        note: NoteId,
        line: Option<usize>,
        words: Vec<String>,
    },
    Proposal(ProposalId),
    Map(NoteId),
    Search,
    Waiting(Place),
}

/// The flows that a tab can start.
pub enum Flow {
    AddDemo,
    /// One of the stranded projects, or the one that the person picks.
    SettleStranded(Option<usize>),
    Blame(NoteId),
    Versions(NoteId),
    Share,
    Pull,
    /// Of these notes or, with none, of all.
    Wash(Vec<NoteId>),
    /// The section whose heading is at this line, or one that the person picks.
    Extract(NoteId, Option<usize>),
    Promote(Vec<NoteId>),
    Tighten(NoteId),
    /// Goes to a proposal that was just made, or says why there is none.
    ShowProposal(Submitted),
}

pub enum ReviewRow {
    Findings(Vec<DoctorFindingId>),
    Pair(PairId),
    StaleNote(NoteId),
    MissingLink(SuggestionId),
}

impl<M> From<ShellRequest> for Command<M> {
    fn from(request: ShellRequest) -> Self {
        Self::Shell(request)
    }
}

impl<M> From<Dialog<Self>> for Command<M> {
    fn from(dialog: Dialog<Self>) -> Self {
        Self::Show(Box::new(dialog))
    }
}

impl<M: 'static> Command<M> {
    pub fn say(sentence: impl Into<String>) -> Self {
        ShellRequest::Say(sentence.into()).into()
    }

    pub fn error(sentence: impl ToString) -> Self {
        ShellRequest::ShowError(sentence.to_string()).into()
    }

    pub fn copy(what: &str, text: String) -> Self {
        Self::from(ShellRequest::Copy(text)).and(Self::say(format!("Copied {what}.")))
    }

    pub fn go_home() -> Self {
        ShellRequest::GoTo(TabId::HOME).into()
    }

    pub fn open(destination: Destination) -> Self {
        ShellRequest::Open(destination).into()
    }

    pub fn open_note(note: NoteId, line: Option<usize>) -> Self {
        Self::open(Destination::Note { note, line, words: Vec::new() })
    }

    pub fn start(flow: Flow) -> Self {
        ShellRequest::Start(flow).into()
    }

    pub fn edit_text(subject: Subject, line: usize, editor: EditorChoice) -> Self {
        ShellRequest::EditText { subject: Box::new(subject), line, editor }.into()
    }

    /// Runs work that changes nothing.
    pub fn read(lane: Lane, work: impl FnOnce(&Snapshot) -> Result<M> + Send + 'static) -> Self {
        Self::Run(Job::new(lane, None, |snapshot, _| work(snapshot).map(Reply::Message)))
    }

    /// Changes something on disk. The answer arrives with a snapshot that shows the change.
    pub fn write(touches: Touches, work: impl FnOnce(&Snapshot) -> Result<M> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Disk, Some(touches), |snapshot, _| work(snapshot).map(Reply::Message)))
    }

    pub fn write_and_say(touches: Touches, work: impl FnOnce(&Snapshot) -> Result<String> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Disk, Some(touches), |snapshot, _| work(snapshot).map(Reply::Say)))
    }

    /// Runs work that may wait for a server, while the keys go on working.
    pub fn call(touches: Touches, work: impl FnOnce(&Store) -> Result<M> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Network, Some(touches), |snapshot, _| work(&snapshot.store).map(Reply::Message)))
    }

    pub fn call_and_say(touches: Touches, work: impl FnOnce(&Store) -> Result<String> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Network, Some(touches), |snapshot, _| work(&snapshot.store).map(Reply::Say)))
    }

    pub fn and(self, next: Self) -> Self {
        Self::Batch(vec![self, next])
    }

    /// The same command, with each message that it leads to wrapped for its way back.
    pub fn map<N: 'static>(self, wrap: impl Fn(M) -> N + Copy + Send + Sync + 'static) -> Command<N> {
        match self {
            Self::None => Command::None,
            Self::Batch(commands) => Command::Batch(commands.into_iter().map(|command| command.map(wrap)).collect()),
            Self::Run(job) => Command::Run(job.map(wrap)),
            Self::Send(message) => Command::Send(wrap(message)),
            Self::Show(dialog) => dialog.map(move |command| command.map(wrap)).into(),
            Self::Shell(request) => Command::Shell(request),
        }
    }
}
