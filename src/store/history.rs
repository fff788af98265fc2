//! The log of operations: one file each, numbered in order.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    sys::{
        config::Config,
        error::{Code, Error, Result},
        hash::Hash,
        paths::Paths,
        state::{Kind, StateFile, Stored},
    },
    text::note::{NoteId, RootId},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Person,
    Agent,
    /// Some other program, seen only by what it left on disk.
    #[default]
    Outside,
}

impl Actor {
    /// Refuses an agent what only a person should decide, unless the config allows it.
    pub fn require_person(self, config: &Config, to: &str) -> Result<()> {
        if self == Self::Person || config.agents.trusted {
            return Ok(());
        }
        let hint =
            "Ask the user to run this in their own terminal. They can allow it with the `agents.trusted` setting.";
        Err(Error::new(Code::NeedsPerson, format!("an agent may not {to}"), hint))
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Person => "you",
            Self::Agent => "agent",
            Self::Outside => "outside",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OperationKind {
    Init,
    Demo,
    Remember,
    Edit,
    Move,
    Archive,
    Accept,
    Reject,
    Keep,
    Revert,
    /// Part of a change was kept or taken back, and the rest still waits.
    Part,
    /// A note was given an earlier version.
    Restore,
    Undo,
    Snapshot,
    Sync,
    /// A pair, stale note or likely link was settled in the daily review.
    Settle,
    /// A project was added, hidden or attached.
    Project,
    /// Our hooks were put into an agent's settings, or taken out.
    Wiring,
    /// Bookkeeping that nobody asked for by name.
    #[default]
    Upkeep,
    /// Written by a later version.
    #[serde(other)]
    Other,
}

/// An operation's number. In JSON it is a string, like every other id.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct OperationId(u64);

impl std::fmt::Display for OperationId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<OperationId> for String {
    fn from(id: OperationId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for OperationId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

/// One state of a file. For a symlink, the content is the path that it points at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub sha256: Hash,
    pub mode: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub link: bool,
}

/// Whether two states have the same content, or are both absent.
pub fn same_content(a: Option<Version>, b: Option<Version>) -> bool {
    a.map(|a| (a.sha256, a.link)) == b.map(|b| (b.sha256, b.link))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Edited,
    Deleted,
}

impl ChangeKind {
    pub fn between<T>(before: &Option<T>, after: &Option<T>) -> Self {
        match (before, after) {
            (None, _) => Self::Added,
            (_, None) => Self::Deleted,
            _ => Self::Edited,
        }
    }

    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// A note going from one state to another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub note: NoteId,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The note that this one was before a move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<NoteId>,
    /// The file that was written, where the note is a link to one that is in no root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link_target: Option<PathBuf>,
}

impl Step {
    pub fn new(note: NoteId, before: Option<Version>, after: Option<Version>) -> Self {
        Self { note, before, after, moved_from: None, link_target: None }
    }

    pub fn kind(&self) -> ChangeKind {
        ChangeKind::between(&self.before, &self.after)
    }
}

/// A file that is no note and changed along with them: a record in the state folder or, by its absolute path, an
/// agent's settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordStep {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Operation {
    pub id: OperationId,
    pub at: Timestamp,
    pub actor: Actor,
    pub kind: OperationKind,
    pub title: String,
    pub undoes: Option<OperationId>,
    pub files: Vec<Step>,
    pub records: Vec<RecordStep>,
    /// How the reviewed version of each note moved.
    pub marks: Vec<Step>,
    /// Notes that the records are about.
    pub about: Vec<NoteId>,
    /// The losses and added rules of those notes that the person let go, while the rest of their changes still waits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub let_go: Vec<Hash>,
    /// Where each root was, so that a rollback needs nothing but the journal.
    pub roots: BTreeMap<RootId, PathBuf>,
    pub created_dirs: Vec<PathBuf>,
    /// Some of its versions were purged, so it cannot be undone.
    pub forgotten: bool,
    /// For a sync, the commit that both machines' changes were taken from; `None` if they had none in common.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merge_base: Option<String>,
}

impl Operation {
    pub(super) fn new(id: OperationId, at: Timestamp, actor: Actor, kind: OperationKind, title: String) -> Self {
        Self { id, at, actor, kind, title, ..Self::default() }
    }

    pub fn notes(&self) -> impl Iterator<Item = &NoteId> {
        self.files.iter().chain(&self.marks).map(|step| &step.note).chain(&self.about)
    }

    /// What it changed or, if it only marked notes as reviewed, what those changes were.
    pub fn steps(&self) -> &[Step] {
        if self.files.is_empty() { &self.marks } else { &self.files }
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = Hash> {
        let notes = self.files.iter().chain(&self.marks).flat_map(|step| [step.before, step.after]);
        let records = self.records.iter().flat_map(|record| [record.before, record.after]);
        notes.chain(records).flatten().map(|version| version.sha256)
    }
}

pub const OPERATIONS: Stored<Operation> = Stored::new(Kind::Operation);

#[derive(Debug, Clone)]
pub struct History {
    paths: Paths,
}

impl History {
    pub(super) fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone() }
    }

    pub(super) fn file(&self, id: OperationId) -> StateFile<'_, Operation> {
        OPERATIONS.named(&self.paths, &format!("{:08}", id.0))
    }

    /// Oldest first.
    pub(super) fn ids(&self) -> Vec<OperationId> {
        Kind::Operation.keys(&self.paths).iter().filter_map(|key| key.parse().ok().map(OperationId)).collect()
    }

    /// The content that an operation last gave a state file, unless that was to delete it.
    pub fn last_recorded(&self, name: &str) -> Option<Hash> {
        let mut records = self.newest_first().flatten().flat_map(|(operation, _)| operation.records);
        Some(records.find(|record| record.path == name)?.after?.sha256)
    }

    pub(super) fn latest(&self) -> OperationId {
        self.ids().pop().unwrap_or_default()
    }

    pub(super) fn next_id(&self) -> OperationId {
        OperationId(self.latest().0 + 1)
    }

    pub fn get(&self, id: OperationId) -> Result<Operation> {
        self.file(id).load_whole()?.ok_or_else(|| no_such_operation(&id.to_string()))
    }

    /// An operation records whole seconds. Its file has the fraction, unless it was written again.
    pub fn exact_time(&self, operation: &Operation) -> Timestamp {
        let written = self.file(operation.id).path().metadata().and_then(|metadata| metadata.modified()).ok();
        let written = written.and_then(|time| Timestamp::try_from(time).ok());
        written.filter(|time| (0..=1).contains(&(time.as_second() - operation.at.as_second()))).unwrap_or(operation.at)
    }

    pub fn find(&self, typed: &str) -> Result<Operation> {
        self.get(typed.to_owned().try_into().map_err(|cause| no_such_operation(typed).with_source(cause))?)
    }

    /// Every operation from the newest, with whether it stands undone. An unreadable one is an error in its place.
    pub fn newest_first(&self) -> impl Iterator<Item = Result<(Operation, bool)>> {
        let mut undone = HashSet::new();
        self.ids().into_iter().rev().map(move |id| {
            let operation = self.get(id)?;
            let is_undone = undone.contains(&id);
            if !is_undone {
                undone.extend(operation.undoes);
            }
            Ok((operation, is_undone))
        })
    }
}

fn no_such_operation(typed: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no operation `{typed}`"), "See the operations with `brain log`.")
}
