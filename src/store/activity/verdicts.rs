//! What a person has looked at and let be, so that the review does not ask again. It is undone like any other change.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
    sys::{
        error::Result,
        state::{Kind, Stored},
    },
    text::note::NoteId,
};

pub const VERDICTS: Stored<Verdicts> = Stored::new(Kind::Verdicts);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdicts {
    /// The marks of pairs, suggested links and findings.
    pub dismissed: BTreeSet<String>,
    /// When a note that cannot carry the date itself was confirmed, by `ROOT:path`.
    pub confirmed: BTreeMap<String, Timestamp>,
    /// By `ROOT:path`: the notes that it was before a move, or took facts from. What was dismissed there holds here.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    origins: BTreeMap<String, BTreeSet<NoteId>>,
}

impl Verdicts {
    /// If the record is damaged, the review only asks again.
    pub fn load(store: &Store) -> Self {
        VERDICTS.file(&store.paths).peek().unwrap_or_default()
    }

    /// A note, and each that it came from.
    pub fn names_of<'a>(&'a self, note: &'a NoteId) -> impl Iterator<Item = &'a NoteId> + Clone {
        let origins = if self.origins.is_empty() { None } else { self.origins.get(&note.to_string()) };
        [note].into_iter().chain(origins.into_iter().flatten())
    }

    /// Makes a transaction record that the verdicts about the first note of each pair hold for the second too.
    pub fn follow(store: &Store, transaction: &mut Transaction, moves: &[(NoteId, NoteId)]) -> Result<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let file = VERDICTS.file(&store.paths);
        let pending = transaction.records.extract_if(.., |(path, _)| *path == file.name).last();
        let pending = pending.and_then(|(_, bytes)| serde_json::from_slice(&bytes?).ok());
        let verdicts = if pending.is_some() { pending } else { file.load()? };
        let Some(mut verdicts) = verdicts else { return Ok(()) };
        for (from, to) in moves {
            if !verdicts.dismissed.is_empty() {
                let names: Vec<_> = verdicts.names_of(from).filter(|name| *name != to).cloned().collect();
                verdicts.origins.entry(to.to_string()).or_default().extend(names);
            }
            let takes_only_facts = |write: &Write| write.note == *to && write.moved_from.is_none();
            if let Some(when) = verdicts.confirmed.get(&from.to_string()).copied()
                && !transaction.writes.iter().any(takes_only_facts)
            {
                verdicts.confirmed.insert(to.to_string(), when);
            }
        }
        transaction.records.push(file.record(Some(&verdicts))?);
        Ok(())
    }

    pub fn record(
        store: &Store,
        title: String,
        about: Vec<NoteId>,
        change: impl FnOnce(&mut Self),
    ) -> Result<Option<OperationId>> {
        let lock = store.lock()?;
        let mut verdicts = VERDICTS.file(&store.paths).load()?.unwrap_or_default();
        change(&mut verdicts);
        let records = vec![VERDICTS.file(&store.paths).record(Some(&verdicts))?];
        let empty = Transaction::new(OperationKind::Settle, title, Vec::new());
        store.commit_under(&lock, Transaction { records, about, ..empty })
    }
}
