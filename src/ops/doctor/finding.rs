//! One thing that a check found.

use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{
    minor::Minor,
    repair::{NoteRepair, Repair, StateRepair, Target},
};
use crate::{
    store::{Store, activity::verdicts::Verdicts},
    sys::{hash::Hash, ids::DoctorFindingId},
    text::note::{NoteId, RootId},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Fail,
    #[default]
    Warn,
    Skipped,
    Ok,
}

impl Status {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// A way to be done with a finding, in the order in which they are offered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WayOut {
    Repair,
    Delete,
    Archive,
    Slim,
    Edit,
    Dismiss,
}

impl WayOut {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// It is serialised whole for the cache. [`serialize_public`] writes the fields that a report shows.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Finding {
    pub id: DoctorFindingId,
    /// The id of its check, which the examination fills in.
    pub check: String,
    pub status: Status,
    /// `None` for a file that is in no root.
    pub root: Option<RootId>,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub repair: Option<Repair>,
    /// Why its repair is not offered.
    pub withheld: Option<String>,
    pub evidence: Option<Evidence>,
    /// If one cause shows in several places: a finding for each, this one's own place among them.
    pub places: Vec<Finding>,
    /// Why it is held back: it is true, but most people would not act on it.
    pub minor: Option<Minor>,
    /// The path, name or command that it is about.
    pub subject: Option<String>,
    /// It is about the file as a whole, so there is no line to delete.
    pub(super) is_about_file: bool,
    pub(super) cause: Option<Cause>,
    /// Becomes the cause if more than five findings share its key. Their number is put before the summary.
    pub(super) group: Option<Cause>,
    /// It points at a secret, which no other finding may quote. Its own message quotes nothing.
    pub(super) marks_secret: bool,
    /// The same for as long as its line stays as it is, wherever in the file that moves.
    pub(super) fingerprint: String,
    /// How many findings above it in its file have the same fingerprint.
    pub(super) repeat: usize,
    /// The ways out that fit this place, apart from its repair. `brain check` offers none.
    pub(super) offered: Vec<WayOut>,
    /// The path without the secret that is in it, if one is.
    pub(super) masked_path: Option<String>,
}

pub(super) fn serialize_public<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(Finding::to_json))
}

impl Finding {
    pub fn warn(note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self { root: Some(note.root.clone()), line, ..Self::of_file(note.path.clone(), message) }
    }

    pub fn fail(note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self::warn(note, line, message).failing()
    }

    /// A warning about a file that is no note, by the name that a person is shown.
    pub fn of_file(path: String, message: impl Into<String>) -> Self {
        Self { path, line: 1, message: message.into(), ..Self::default() }
    }

    /// A warning about a file or folder of this machine.
    pub fn at(store: &Store, file: &Path, message: impl Into<String>) -> Self {
        Self::of_file(store.paths.tilde(file), message)
    }

    pub fn failing(self) -> Self {
        Self { status: Status::Fail, ..self }
    }

    pub fn failing_if(self, is_failure: bool) -> Self {
        if is_failure { self.failing() } else { self }
    }

    /// Of several reasons that hold, the first stays.
    pub fn minor_if(self, holds: bool, reason: Minor) -> Self {
        Self { minor: self.minor.or(holds.then_some(reason)), ..self }
    }

    pub(super) fn with_subject(self, subject: &str) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// Findings with the same key are shown as one.
    pub(super) fn with_cause(self, key: String) -> Self {
        Self { cause: Some(Cause { key, summary: String::new() }), ..self }
    }

    /// More than five findings with the same key are shown as one, by their number and the summary.
    pub(super) fn with_group(self, key: String, summary: String) -> Self {
        Self { group: Some(Cause { key, summary }), ..self }
    }

    fn to_json(&self) -> Value {
        let mut json = json!({
            "id": self.id, "status": self.status, "root": self.root, "path": self.path, "line": self.line,
            "message": self.message, "repair": self.repair.as_ref().map(|repair| &repair.about),
        });
        let optional = [
            ("suggestion", json!(self.has_suggestion().then_some(true))),
            ("withheld", json!(self.withheld)),
            ("evidence", json!(self.evidence)),
            ("places", json!((!self.places.is_empty()).then(|| Vec::from_iter(self.places.iter().map(Self::to_json))))),
            ("minor", json!(self.minor.map(|_| true))),
            ("reason", json!(self.minor)),
            ("ways_out", json!((!self.offered.is_empty()).then(|| self.ways_out()))),
            ("subject", json!(self.subject)),
        ];
        for (key, value) in optional.into_iter().filter(|(_, value)| !value.is_null()) {
            json[key] = value;
        }
        json
    }

    /// The finding itself or, if it joins several with one cause, each of those.
    pub fn each_place(&self) -> &[Self] {
        if self.places.is_empty() { std::slice::from_ref(self) } else { &self.places }
    }

    /// Those that fit one of its places. To archive is offered only if they are all in one note.
    pub fn ways_out(&self) -> Vec<WayOut> {
        let places = self.each_place();
        let is_in_one_note = places.iter().map(|place| (&place.root, &place.path)).all_equal();
        let offered = places.iter().flat_map(|place| place.offered.iter().copied());
        let fitting = offered.filter(|way| *way != WayOut::Archive || is_in_one_note);
        fitting.chain(self.repair.as_ref().map(|_| WayOut::Repair)).sorted().dedup().collect()
    }

    /// The finding with this id, or the single place of one.
    pub(super) fn with_id<'a>(findings: impl Iterator<Item = &'a Self>, id: &str) -> Option<&'a Self> {
        findings.flat_map(|finding| [finding].into_iter().chain(&finding.places)).find(|finding| finding.id == id)
    }

    /// What tells it from the other findings of its check on its line. A count in the message may change while the
    /// finding stays the same.
    pub(super) fn identity(&self) -> String {
        self.subject.clone().unwrap_or_else(|| self.message.replace(|c: char| c.is_ascii_digit(), ""))
    }

    /// All that it says, but for its path.
    pub(super) fn texts_to_mask(&mut self) -> impl Iterator<Item = &mut String> {
        // The words of a message about a secret would be taken for a keyword and its value.
        let message = (!self.marks_secret).then_some(&mut self.message);
        let texts = [
            message,
            self.subject.as_mut(),
            self.withheld.as_mut(),
            self.repair.as_mut().map(|repair| &mut repair.about),
            self.evidence.as_mut().map(|evidence| &mut evidence.subject),
            self.cause.as_mut().map(|cause| &mut cause.summary),
            self.group.as_mut().map(|group| &mut group.summary),
        ];
        texts.into_iter().flatten()
    }

    /// Masks the secret in `path`, which is the finding's own path with some folders before it.
    pub(super) fn masked(&self, path: &str) -> String {
        match (path.strip_suffix(&self.path), &self.masked_path) {
            (Some(folder), Some(masked)) => format!("{folder}{masked}"),
            _ => path.to_owned(),
        }
    }

    /// The key under which a dismissal of this finding is stored.
    pub(super) fn dismissal_key(&self) -> String {
        self.key_at(self.root.as_deref().unwrap_or_default(), &self.path)
    }

    fn key_at(&self, root: &str, path: &str) -> String {
        Hash::of_parts(&[root, path, &self.fingerprint]).short(32)
    }

    /// The dismissal key, and the keys that the finding had under each earlier name of its note.
    pub(super) fn dismissal_keys(&self, verdicts: &Verdicts) -> Vec<String> {
        let note = self.note();
        let earlier = note.iter().flat_map(|note| verdicts.names_of(note).skip(1));
        earlier.map(|old| self.key_at(&old.root, &old.path)).chain([self.dismissal_key()]).collect()
    }

    pub(super) fn is_dismissed(&self, verdicts: &Verdicts) -> bool {
        !verdicts.dismissed.is_empty()
            && self.dismissal_keys(verdicts).iter().any(|mark| verdicts.dismissed.contains(mark))
    }

    /// The id holds no line number, so it stays when the line moves.
    pub(super) fn assign_id(&mut self) {
        let (root, repeat) = (self.root.as_deref().unwrap_or_default(), self.repeat.to_string());
        let parts = match &self.places[..] {
            [] => vec![root, &self.path, &self.fingerprint, &repeat],
            places => places.iter().map(|place| &*place.id).sorted().collect(),
        };
        self.id = Hash::of_parts(&parts).short(8).into();
    }

    pub fn with_repair(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    /// Whether a plain `--fix` would repair it.
    pub fn has_sure_repair(&self) -> bool {
        self.repair.is_some() && !self.has_suggestion()
    }

    pub fn has_suggestion(&self) -> bool {
        self.repair.as_ref().is_some_and(|repair| repair.is_suggestion)
    }

    pub(super) fn note_repair(&self) -> Option<&NoteRepair> {
        match &self.repair.as_ref()?.target {
            Target::Note(repair) => Some(repair),
            Target::State(_) | Target::OneSource(_) => None,
        }
    }

    pub(super) fn state_repair(&self) -> Option<&StateRepair> {
        match &self.repair.as_ref()?.target {
            Target::State(repair) => Some(repair),
            Target::Note(_) | Target::OneSource(_) => None,
        }
    }

    pub fn note(&self) -> Option<NoteId> {
        Some(NoteId::new(self.root.as_ref()?, &self.path))
    }

    /// Its own note, and those in a folder of the same root that its message or repair names, such as a namesake.
    pub(super) fn notes_told_of(&self) -> impl Iterator<Item = NoteId> {
        let texts = [&self.message].into_iter().chain(self.repair.as_ref().map(|repair| &repair.about));
        let paths = texts.flat_map(|text| text.split([' ', '`', ',', ';', '[', ']'])).filter(|word| word.contains('/'));
        let named = paths.filter_map(|path| Some(NoteId::new(self.root.as_ref()?, path)));
        self.note().into_iter().chain(named)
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
#[derive(Debug, Clone, Serialize, Deserialize)]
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
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cause {
    pub key: String,
    /// The message for them all, if they are about several things. Their names take the place of [`SUBJECTS`].
    pub summary: String,
}

/// In a cause's summary, it stands for "`a`, `b`, `c` and 2 others".
pub const SUBJECTS: &str = "{subjects}";
