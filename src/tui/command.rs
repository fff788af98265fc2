//! What a tab or a flow asks the shell to do. A job and a dialog each end in the next command, so a sequence of
//! steps is written as nested closures.

use std::any::{Any, TypeId};

use super::{
    edit::{EditorChoice, Subject, Target},
    jobs::Lane,
    snapshot::{Context, Snapshot, Touches},
    view::Dialog,
};
use crate::{
    ops::{
        conversations::learn::Learned,
        today::{agenda::Place, review::Review},
    },
    store::{Project, Store},
    sys::{error::Result, ids::ProposalId},
    text::note::NoteId,
};

#[must_use]
pub enum Command {
    None,
    /// Carries out commands one after the other.
    Batch(Vec<Self>),
    Run(Job),
    Show(Box<Dialog<Self>>),
    /// Changes the tab of this type: see [`Command::update`].
    UpdateTab(TypeId, TabUpdate),
    /// Changes the shell: see `Shell::command`.
    UpdateShell(ShellUpdate),
    Say(String),
    ShowError(String),
    Copy(String),
    GoTo(TabId),
    /// Shows one project, or all, and then opens a destination there.
    Focus(Option<Box<Project>>, Option<Destination>),
    Open(Destination),
    /// Opens an editor at a line of the subject.
    Edit(Box<Subject>, usize, EditorChoice),
    /// Goes to the next thing that waits.
    Walk,
    /// Runs the daily checks again.
    Recheck,
    /// Changes the daily review without waiting for the checks.
    UpdateReview(Box<dyn FnOnce(&mut Review) + Send>),
    /// Catches up with the conversations.
    Relearn,
    /// The suggestions after a write of the person's own, without waiting for that.
    ShowLearned(Box<Learned>),
    ShowIndexProgress(Option<(usize, usize)>),
}

type TabUpdate = Box<dyn FnOnce(&mut dyn Any, &Context) -> Command + Send>;
type ShellUpdate = Box<dyn FnOnce(&mut dyn Any) + Send>;

/// Work that touches the disk or the network, for a worker thread. If it fails, the shell shows the error.
pub struct Job {
    pub lane: Lane,
    /// What has to be read again afterwards, whether or not the job succeeded.
    pub touches: Option<Touches>,
    pub work: Work,
}

type Work = Box<dyn FnOnce(&Snapshot, Reporter) -> Result<Command> + Send>;

/// Hands the shell a command while the job is still running, to show progress.
pub type Reporter<'a> = &'a (dyn Fn(Command) + Sync);

impl Job {
    pub fn new(
        lane: Lane,
        touches: Option<Touches>,
        work: impl FnOnce(&Snapshot, Reporter) -> Result<Command> + Send + 'static,
    ) -> Self {
        Self { lane, touches, work: Box::new(work) }
    }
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
    Note(NoteId, Opening),
    Proposal(ProposalId),
    Map(NoteId),
    Search,
    Waiting(Place),
}

/// How a note is first shown.
#[derive(Clone, Default)]
pub struct Opening {
    pub line: Option<usize>,
    /// The words to mark.
    pub words: Vec<String>,
}

impl From<()> for Command {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl From<Dialog<Self>> for Command {
    fn from(dialog: Dialog<Self>) -> Self {
        Self::Show(Box::new(dialog))
    }
}

impl Command {
    pub fn say(sentence: impl Into<String>) -> Self {
        Self::Say(sentence.into())
    }

    pub fn error(sentence: impl ToString) -> Self {
        Self::ShowError(sentence.to_string())
    }

    pub fn copy(what: &str, text: String) -> Self {
        Self::Copy(text).and(Self::say(format!("Copied {what}.")))
    }

    pub fn go_home() -> Self {
        Self::GoTo(TabId::HOME)
    }

    pub fn open_note(note: NoteId, line: Option<usize>) -> Self {
        Self::Open(Destination::Note(note, Opening { line, words: Vec::new() }))
    }

    /// Reads a note, checks that it can be written, and edits it from a line.
    pub fn edit_note(note: NoteId, line: usize, editor: EditorChoice) -> Self {
        Self::read(Lane::Read, move |Snapshot { store, .. }| {
            let base = store.open_note(&note)?.source;
            store.write_target(&note)?;
            Ok(Self::Edit(Box::new(Subject { note, base, target: Target::Note }), line, editor))
        })
    }

    /// As [`Self::edit_note`], for a text that is already read.
    pub fn edit_text(subject: Subject, line: usize, editor: EditorChoice) -> Self {
        Self::read(Lane::Read, move |snapshot| {
            snapshot.store.write_target(&subject.note)?;
            Ok(Self::Edit(Box::new(subject), line, editor))
        })
    }

    /// Changes the tab of type `T`. This is how a job or a dialog hands its result to a tab.
    pub fn update<T: Any, R: Into<Self>>(change: impl FnOnce(&mut T, &Context) -> R + Send + 'static) -> Self {
        let update = |tab: &mut dyn Any, context: &Context| {
            change(tab.downcast_mut().expect("the shell finds the tab by its type"), context).into()
        };
        Self::UpdateTab(TypeId::of::<T>(), Box::new(update))
    }

    /// Runs work that changes nothing.
    pub fn read(lane: Lane, work: impl FnOnce(&Snapshot) -> Result<Self> + Send + 'static) -> Self {
        Self::Run(Job::new(lane, None, |snapshot, _| work(snapshot)))
    }

    /// Runs work that changes something on disk. The snapshot shows the change before the next command is carried out.
    pub fn write(touches: Touches, work: impl FnOnce(&Snapshot) -> Result<Self> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Disk, Some(touches), |snapshot, _| work(snapshot)))
    }

    pub fn write_and_say(touches: Touches, work: impl FnOnce(&Store) -> Result<String> + Send + 'static) -> Self {
        Self::write(touches, |snapshot| work(&snapshot.store).map(Self::Say))
    }

    /// Changes notes, and says what was done and how to undo it.
    pub fn write_undoably(work: impl FnOnce(&Store) -> Result<String> + Send + 'static) -> Self {
        Self::write_and_say(Touches::Notes, |store| Ok(work(store)? + " Press u to undo."))
    }

    /// Runs work that may wait for a server, while the keys go on working.
    pub fn call(touches: Touches, work: impl FnOnce(&Store) -> Result<Self> + Send + 'static) -> Self {
        Self::Run(Job::new(Lane::Network, Some(touches), |snapshot, _| work(&snapshot.store)))
    }

    pub fn call_and_say(touches: Touches, work: impl FnOnce(&Store) -> Result<String> + Send + 'static) -> Self {
        Self::call(touches, |store| work(store).map(Self::Say))
    }

    pub fn and(self, next: Self) -> Self {
        Self::Batch(vec![self, next])
    }
}
