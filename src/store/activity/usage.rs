//! How often each note was suggested to an agent, and opened by one. It is shown beside a score, and never changes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    store::Catalog,
    sys::{
        error::Result,
        paths::Paths,
        state::{Kind, StateLog},
    },
    text::note::{NoteId, is_index},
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

#[derive(Debug, Clone, Serialize)]
pub struct Counted {
    #[serde(flatten)]
    pub note: NoteId,
    #[serde(flatten)]
    pub usage: Use,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Utility {
    pub most_used: Vec<Counted>,
    pub never_opened: Vec<Counted>,
    pub unused: Vec<Counted>,
}

impl Utility {
    pub fn of(paths: &Paths, catalog: &Catalog) -> Self {
        let (all, mut utility) = (load(paths), Self::default());
        for entry in catalog.notes.iter().filter(|entry| !is_index(&entry.id.path)) {
            let usage = all.get(&entry.id).copied().unwrap_or_default();
            match usage {
                Use { opened: 1.., .. } => &mut utility.most_used,
                Use { suggested: 1.., .. } => &mut utility.never_opened,
                _ => &mut utility.unused,
            }
            .push(Counted { note: entry.id.clone(), usage });
        }
        utility.most_used.sort_by_key(|counted| std::cmp::Reverse(counted.usage.opened));
        utility.never_opened.sort_by_key(|counted| std::cmp::Reverse(counted.usage.suggested));
        utility
    }
}
