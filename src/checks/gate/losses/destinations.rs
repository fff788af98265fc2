//! The other files that text may have moved to.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::wording::Wording;
use crate::text::{
    claims::{Reader, TermIndex},
    document::{Block, blocks},
    note::privacy::is_only_a_mark,
};

/// Text has moved if so much of its wording is in one block elsewhere.
const MIN_SHARE: f32 = 0.8;

pub struct Destination<'a> {
    /// As a loss names it.
    pub name: String,
    /// What it held already has not moved there.
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Default)]
pub struct Destinations<'a> {
    files: Vec<Destination<'a>>,
    /// Made only once something is missing.
    arrivals: OnceLock<Arrivals>,
}

/// The new blocks of all the files, each with its file's position.
struct Arrivals {
    by_key: HashMap<String, Vec<usize>>,
    wordings: Vec<(usize, Wording)>,
    index: TermIndex,
}

impl<'a> Destinations<'a> {
    pub fn new(files: Vec<Destination<'a>>) -> Self {
        Self { files, arrivals: OnceLock::new() }
    }

    fn arrivals(&self) -> &Arrivals {
        self.arrivals.get_or_init(|| {
            let (mut by_key, mut wordings, mut reader) =
                (HashMap::<_, Vec<_>>::default(), Vec::new(), Reader::default());
            for (at, file) in self.files.iter().enumerate() {
                let known: HashSet<_> = blocks(file.before).iter().map(Block::key).collect();
                for block in blocks(file.after) {
                    let key = block.key();
                    if !known.contains(&key) && (!key.starts_with("<!--") || is_only_a_mark(&key)) {
                        by_key.entry(key).or_default().push(at);
                        wordings.push((at, Wording::of(&mut reader, &block)));
                    }
                }
            }
            Arrivals { index: TermIndex::new(wordings.iter().map(|(_, wording)| &wording.0[..])), by_key, wordings }
        })
    }

    /// The other file that has this very block now.
    pub(super) fn with_key(&self, key: &str, own_name: &str) -> Option<&str> {
        if self.files.iter().all(|file| file.name == own_name) {
            return None;
        }
        self.arrivals().by_key.get(key)?.iter().map(|at| self.files[*at].name.as_str()).find(|name| *name != own_name)
    }

    /// The other file that has nearly all of this wording in one block.
    pub(super) fn with_wording(&self, wording: &Wording, own_name: &str) -> Option<&str> {
        if self.files.iter().all(|file| file.name == own_name) {
            return None;
        }
        let arrivals = self.arrivals();
        let candidates = arrivals.index.candidates(&wording.0, 0, 5).into_iter().map(|at| &arrivals.wordings[at]);
        let holders = candidates.filter(|(_, other)| wording.share_in(other) >= MIN_SHARE);
        holders.map(|(at, _)| self.files[*at].name.as_str()).find(|name| *name != own_name)
    }
}
