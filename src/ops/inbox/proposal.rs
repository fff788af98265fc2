//! A proposal as it is stored: its changes, the bytes that they were made from, and the answers so far.

use std::{collections::BTreeSet, os::unix::fs::MetadataExt};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Change, Move, Question, QuestionReport, apply_answers::apply_answers};
use crate::{
    store::{
        RootKind, Store, Transaction, Write,
        history::OperationKind,
        reach::{Effect, Intent},
    },
    sys::{
        error::{Code, Error, Result},
        ids::{EffectId, GateFindingId, ProposalId},
        order::OrderBy,
        state::{self, Kind, Stored},
    },
    text::note::{NoteId, Source, resolve::relative},
};

pub const PROPOSALS: Stored<Proposal> = Stored::new(Kind::Proposal);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProposalKind {
    #[default]
    #[strum(to_string = "proposal")]
    Edit,
    Wash,
    Knit,
    Sync,
    Doctor,
    Tend,
    /// Written by a later version.
    #[serde(other)]
    #[strum(to_string = "proposal")]
    Other,
}

impl ProposalKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// Where a proposal's answers are recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// A path in the state folder.
    pub ledger: String,
    /// Orders the proposals of one sender.
    pub sequence: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ProposalId,
    pub kind: ProposalKind,
    pub title: String,
    /// Who made it.
    pub origin: String,
    pub created: Timestamp,
    pub changes: Vec<Change>,
    /// The ids of approved findings.
    #[serde(default)]
    pub approved: BTreeSet<GateFindingId>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub approved_effects: BTreeSet<EffectId>,
    #[serde(default, skip_serializing_if = "Intent::is_empty")]
    pub intent: Intent,
    /// If there are any, `changes` only holds the bytes of the notes that they are about.
    #[serde(default)]
    pub questions: Vec<Question>,
    #[serde(default)]
    pub account: Option<Account>,
    /// The files whose encoding or frontmatter it repairs. No other proposal may rewrite such a file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub mends: BTreeSet<NoteId>,
    /// If there are any, `changes` holds what those that are not skipped do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// Each pair is a note that becomes a link, and the note that it leads to. The change of the first holds the text
    /// that it then reads as. If skipped hunks leave the two different, it is written as a file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<(NoteId, NoteId)>,
}

impl Proposal {
    /// A proposal that is not in the inbox yet, and so has no id.
    pub fn draft(store: &Store, kind: ProposalKind, title: impl Into<String>, changes: Vec<Change>) -> Self {
        let origin = store.actor.label().to_owned();
        Self { kind, title: title.into(), origin, created: store.clock.now(), changes, ..Self::default() }
    }

    /// A draft that asks about facts, bound to their notes as they are now.
    pub fn asking(store: &Store, kind: ProposalKind, title: String, questions: Vec<Question>) -> Result<Self> {
        let notes: BTreeSet<_> = questions.iter().map(|question| &question.note).collect();
        let changes =
            notes.into_iter().map(|note| store.read(note).map(|bytes| Change::new(note.clone(), bytes.clone(), bytes)));
        let draft = Self::draft(store, kind, title, changes.collect::<Result<_>>()?);
        Ok(Self { questions, ..draft })
    }

    /// Its new facts, and its other questions.
    pub fn reports(&self) -> (Vec<QuestionReport>, Vec<QuestionReport>) {
        self.questions.iter().map(Question::report).partition(|report| report.text.is_some())
    }

    /// The changes, with the answers to its questions worked in.
    pub fn realised(&self) -> Result<Vec<Change>> {
        if self.questions.is_empty() {
            return Ok(self.changes.clone());
        }
        let by_note = self.questions.iter().into_group_map_by(|question| &question.note);
        let realise = |change: &Change| {
            let content = apply_answers(change.base.as_ref(), by_note.get(&change.note).map_or(&[], Vec::as_slice))?;
            Ok(Change { content, ..change.clone() })
        };
        self.changes.iter().map(realise).collect()
    }

    /// The transaction that leaves each change's note with its result.
    pub fn transaction(&self, store: &Store, results: &[Option<Source>]) -> Transaction {
        let deleted: Vec<_> = self.changes.iter().filter(|change| change.content.is_none()).collect();
        let write = |(change, result): (&Change, &Option<Source>)| {
            // A new file that holds exactly what a deleted one held is a move.
            let origin = deleted.iter().find(|other| change.base.is_none() && other.base == *result);
            let content = result.as_ref().map(|result| result.bytes().to_vec());
            Write {
                moved_from: origin.map(|other| other.note.clone()),
                mode: if change.base.is_none() { mode_beside(store, &change.note) } else { None },
                ..Write::new(change.note.clone(), change.base.as_ref().map(Source::bytes), content)
            }
        };
        let link = |(change, result): (&Change, &Option<Source>)| {
            let (_, target) = self.links.iter().find(|(link, _)| *link == change.note)?;
            let (_, targets_result) = self.changes.iter().zip(results).find(|(other, _)| other.note == *target)?;
            let [from, to] = [&change.note, target].map(|note| store.file(note).ok());
            let way =
                relative(from?.parent()?.to_str()?.trim_start_matches('/'), to?.to_str()?.trim_start_matches('/'));
            let base = change.base.as_ref().map(Source::bytes);
            (result.is_some() && result == targets_result)
                .then(|| Write::symlink(change.note.clone(), base, Some(way.into())))
        };
        let writes = self.changes.iter().zip(results);
        let writes = writes.filter_map(|one| link(one).or_else(|| (one.0.base != *one.1).then(|| write(one))));
        // The text that a promotion delivers may be in its new place already.
        let mut about = self.notes();
        about.extend(self.intent.delivery.iter().map(|(_, note)| note.clone()).find(|note| !about.contains(note)));
        Transaction {
            about,
            intent: self.intent.clone(),
            approved: self.approved_effects.clone(),
            ..Transaction::new(OperationKind::Accept, self.title.clone(), writes.collect())
        }
    }

    /// The effects that accepting it would have, with its answers so far.
    pub fn effects(&self, store: &Store) -> Result<Vec<Effect>> {
        let results = self.realised()?.iter().map(Change::result).collect::<Result<Vec<_>>>()?;
        store.effects_of(&self.transaction(store, &results))
    }

    /// Whether one of its changes counts. A file that only skipped moves would edit does not.
    pub(super) fn touches(&self, change: &Change) -> bool {
        self.moves.is_empty() || change.base != change.content
    }

    /// Drops the changes that have nothing left to do.
    pub(super) fn prune(&mut self) {
        let mut asked: BTreeSet<_> = self.questions.iter().map(|question| &question.note).collect();
        asked.extend(self.moves.iter().flat_map(|one| &one.edits).map(|edit| &edit.note));
        asked.extend(self.links.iter().flat_map(|(link, target)| [link, target]));
        self.changes.retain(|change| change.base != change.content || asked.contains(&change.note));
    }

    /// Its path in the state folder.
    pub fn record(id: &str) -> String {
        Kind::Proposal.name(id)
    }

    pub fn notes(&self) -> Vec<NoteId> {
        self.changes.iter().map(|change| change.note.clone()).collect()
    }

    pub fn shares_a_note_with(&self, other: &Self) -> bool {
        self.changes.iter().any(|own| other.changes.iter().any(|change| change.note == own.note))
    }

    pub fn load(store: &Store, id: &str) -> Result<Self> {
        let is_id = id.chars().all(|c| c.is_ascii_alphanumeric()) && id.len() <= 64;
        let found = if is_id { PROPOSALS.named(&store.paths, id).load_whole()? } else { None };
        found.ok_or_else(|| Error::new(Code::NotFound, format!("no proposal `{id}` is waiting"), "See `brain inbox`."))
    }

    pub(super) fn save(&self, store: &Store, _lock: &state::Lock) -> Result<()> {
        PROPOSALS.named(&store.paths, &self.id).save(self)
    }

    /// Every waiting proposal, oldest first. One that cannot be read is a notice, and hides no other.
    pub fn all(store: &Store) -> Vec<Self> {
        let load = |id: &String| Self::load(store, id).inspect_err(|error| store.notify(error.to_string())).ok();
        let mut all: Vec<_> = Kind::Proposal.keys(&store.paths).iter().filter_map(load).collect();
        all.order_by(|a, b| (a.created, a.kind, &a.id).cmp(&(b.created, b.kind, &b.id)));
        all
    }

    pub fn is_open(&self, store: &Store) -> bool {
        self.notes().iter().all(|note| store.is_open(note))
    }

    /// Whether the caller may see it. Out of its reach, an agent sees only the new files that agents proposed.
    pub fn is_readable(&self, store: &Store) -> bool {
        let is_own = self.origin == store.actor.label();
        self.changes.iter().all(|change| is_own && change.base.is_none() || !store.withholds(&change.note))
    }
}

/// A new file in a checkout is as readable as the rest of it. Any other is private.
fn mode_beside(store: &Store, note: &NoteId) -> Option<u32> {
    let root = store.root(&note.root).ok().filter(|root| root.kind == RootKind::Instructions)?;
    Some(root.dir.metadata().ok()?.mode() & 0o644)
}
