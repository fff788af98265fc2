//! How often each note was suggested to an agent, and opened by one. It is shown beside a score, and never changes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    sys::{
        error::Result,
        paths::Paths,
        state::{Kind, StateLog},
    },
    text::note::NoteId,
};

pub const LOG: StateLog<(NoteId, Use)> = StateLog::new(Kind::Usage);
/// Past this size the log is folded into one line a note.
const FOLD_AT: u64 = 64 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Use {
    pub suggested: u32,
    pub opened: u32,
}

impl Use {
    pub const SUGGESTED: Self = Self { suggested: 1, opened: 0 };
    pub const OPENED: Self = Self { suggested: 0, opened: 1 };

    pub fn words(self) -> String {
        match self {
            Self { suggested: 0, opened: 0 } => String::new(),
            Self { suggested, opened: 0 } => format!("suggested {suggested}×, never opened"),
            Self { opened, .. } => format!("opened {opened}×"),
        }
    }
}

pub fn record(paths: &Paths, notes: &[NoteId], what: Use) -> Result<()> {
    LOG.append(paths, "", &notes.iter().map(|note| (note.clone(), what)).collect::<Vec<_>>())
}

pub fn load(paths: &Paths) -> BTreeMap<NoteId, Use> {
    let mut all = BTreeMap::<_, Use>::new();
    for (note, more) in LOG.read(paths, "") {
        let sum = all.entry(note).or_default();
        sum.suggested = sum.suggested.saturating_add(more.suggested);
        sum.opened = sum.opened.saturating_add(more.opened);
    }
    all
}

/// A count that a hook appends in the same instant may be lost, which is cheaper than a lock in every hook.
pub fn fold(paths: &Paths) -> Result<()> {
    let file = LOG.kind.path(paths, "");
    if file.metadata().is_ok_and(|metadata| metadata.len() > FOLD_AT) {
        LOG.replace(paths, "", &Vec::from_iter(load(paths)))?;
    }
    Ok(())
}
