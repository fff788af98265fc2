//! One thing that a check found.

use jiff::Timestamp;
use serde::Serialize;

use super::{
    Topic,
    repair::{NoteRepair, Repair},
};
use crate::{
    checks::secrets::Masker,
    store::{Store, past::Removal},
    sys::{hash::Hash, ids::DoctorFindingId},
    text::note::{NoteId, RootId},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fail,
    Warn,
    Skipped,
    Ok,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Skipped => "skipped",
            Self::Ok => "ok",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub id: DoctorFindingId,
    #[serde(skip)]
    pub topic: Topic,
    pub status: Status,
    /// `None` for a file that is in no root.
    pub root: Option<RootId>,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub repair: Option<Repair>,
    /// Why the repair that there would be is not offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// If one cause shows in several places: a finding for each, this one's own place among them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<Finding>,
    /// It is true, but most people would not act on it.
    #[serde(rename = "minor", skip_serializing_if = "std::ops::Not::not")]
    pub is_minor: bool,
    /// The path, name or command that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip)]
    pub(super) cause: Option<Cause>,
    /// What stands for its cause if many findings have this. Their number goes before the summary.
    #[serde(skip)]
    pub(super) crowd: Option<Cause>,
    /// The same for as long as its line stays as it is, wherever in the file that moves.
    #[serde(skip)]
    pub(super) fingerprint: String,
    /// The path without the secret that is in it, if one is.
    #[serde(skip)]
    pub(super) masked_path: Option<String>,
}

impl Finding {
    pub fn warn(topic: Topic, note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self { root: Some(note.root.clone()), line, ..Self::of_file(topic, note.path.clone(), message) }
    }

    pub fn fail(topic: Topic, note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self::warn(topic, note, line, message).failing()
    }

    /// A warning about a file that is no note.
    pub fn of_file(topic: Topic, path: String, message: impl Into<String>) -> Self {
        Self {
            id: Default::default(),
            topic,
            status: Status::Warn,
            root: None,
            path,
            line: 1,
            message: message.into(),
            repair: None,
            withheld: None,
            evidence: None,
            places: Vec::new(),
            is_minor: false,
            subject: None,
            cause: None,
            crowd: None,
            fingerprint: String::new(),
            masked_path: None,
        }
    }

    pub fn failing(self) -> Self {
        Self { status: Status::Fail, ..self }
    }

    pub fn failing_if(self, is_failure: bool) -> Self {
        if is_failure { self.failing() } else { self }
    }

    pub fn minor_if(self, is_minor: bool) -> Self {
        Self { is_minor, ..self }
    }

    pub(super) fn with_cause(self, key: String, summary: String) -> Self {
        Self { cause: Some(Cause { key, summary }), ..self }
    }

    pub(super) fn with_crowd(self, key: String, summary: String) -> Self {
        Self { crowd: Some(Cause { key, summary }), ..self }
    }

    /// Itself, or each of the findings that it stands for.
    pub fn each_place(&self) -> &[Self] {
        if self.places.is_empty() { std::slice::from_ref(self) } else { &self.places }
    }

    pub(super) fn take_fingerprint(&mut self, line: &str) {
        // A count in the message may change while the finding stays the same.
        let about = self.subject.clone().unwrap_or_else(|| self.message.replace(|c: char| c.is_ascii_digit(), ""));
        self.fingerprint = Hash::of_parts(&[self.topic.name(), line.trim(), &about]).short(16);
    }

    /// Takes the secrets out of all that it says. Its path stays, because repairs and dismissals find the note by it.
    pub(super) fn mask(&mut self, masker: &Masker) {
        // These messages quote nothing, and their words would be taken for a keyword and its value.
        let message = (self.topic != Topic::Secrets).then_some(&mut self.message);
        let texts = [
            message,
            self.subject.as_mut(),
            self.withheld.as_mut(),
            self.repair.as_mut().map(|repair| &mut repair.about),
            self.evidence.as_mut().map(|evidence| &mut evidence.subject),
            self.cause.as_mut().map(|cause| &mut cause.summary),
            self.crowd.as_mut().map(|crowd| &mut crowd.summary),
        ];
        for text in texts.into_iter().flatten() {
            *text = masker.describe(text);
        }
        self.masked_path = Some(masker.describe_name(&self.path)).filter(|masked| *masked != self.path);
    }

    /// A path that ends in its own, as a published report may show it.
    pub(super) fn masked(&self, path: &str) -> String {
        match (path.strip_suffix(&self.path), &self.masked_path) {
            (Some(folder), Some(masked)) => format!("{folder}{masked}"),
            _ => path.to_owned(),
        }
    }

    /// How a dismissal names it.
    pub(super) fn mark(&self) -> String {
        Hash::of_parts(&[self.root.as_deref().unwrap_or_default(), &self.path, &self.fingerprint]).short(32)
    }

    pub(super) fn identify(&mut self) {
        let (root, line) = (self.root.as_deref().unwrap_or_default(), self.line.to_string());
        let places = if self.places.is_empty() { String::new() } else { self.places.len().to_string() };
        self.id = Hash::of_parts(&[root, &self.path, &line, &(self.message.clone() + &places)]).short(8).into();
    }

    pub fn with_repair(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    pub(super) fn note_repair(&self) -> Option<&NoteRepair> {
        self.repair.as_ref()?.as_note_repair()
    }

    pub fn note(&self) -> Option<NoteId> {
        Some(NoteId::new(self.root.as_ref()?, &self.path))
    }

    pub fn message_with_repair(&self) -> String {
        match &self.repair {
            Some(repair) => format!("{}. To repair: {}.", self.message, repair.about),
            None => self.message.clone(),
        }
    }

    pub fn place(&self, store: &Store) -> String {
        let file = self.note().map_or_else(|| self.path.clone(), |note| store.label(&note));
        if self.line > 1 { format!("{file}:{}", self.line) } else { file }
    }
}

/// The commit that made a citation stale.
#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    pub commit: String,
    pub at: Timestamp,
    pub subject: String,
}

impl Evidence {
    pub fn short_commit(&self) -> &str {
        self.commit.get(..8).unwrap_or(&self.commit)
    }
}

/// Findings of one check whose causes have the same key are shown as one.
#[derive(Debug, Clone)]
pub(super) struct Cause {
    pub key: String,
    /// The message for them all, if they are about several things. Their names take the place of [`SUBJECTS`].
    pub summary: String,
}

/// In a cause's summary, it stands for "`a`, `b`, `c` and 2 others".
pub(super) const SUBJECTS: &str = "{subjects}";

impl Cause {
    /// All that one commit took away.
    pub fn removed_together(removal: &Removal) -> Self {
        Self { key: format!("{:?}", removal.commit), summary: format!("{SUBJECTS} were removed") }
    }

    pub fn renamed_together(removal: &Removal) -> Self {
        Self { key: format!("renamed {:?}", removal.commit), summary: format!("{SUBJECTS} were renamed") }
    }
}
