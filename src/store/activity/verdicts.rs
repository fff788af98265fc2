//! What a person has looked at and let be, so that the review does not ask again. It is undone like any other change.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    store::{
        Store, Transaction,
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
}

impl Verdicts {
    /// If the record is damaged, the review only asks again.
    pub fn load(store: &Store) -> Self {
        VERDICTS.file(&store.paths).peek().unwrap_or_default()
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
        store.commit_under(
            &lock,
            Transaction { records, about, ..Transaction::new(OperationKind::Settle, title, Vec::new()) },
        )
    }
}
