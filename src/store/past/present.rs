//! The words of today's code.

use std::hash::BuildHasher;

use foldhash::{HashSet, quality::FixedState};

use crate::text::code::names;

/// Holds hashes, since a large repository has millions of words.
#[derive(Default)]
pub struct Present(HashSet<u64>);

impl Present {
    pub fn add(&mut self, text: &[u8]) {
        names::for_each_mention(text, &mut |word| {
            self.0.insert(FixedState::default().hash_one(word));
        });
    }

    pub fn joined(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn has_exactly(&self, word: &[u8]) -> bool {
        self.0.contains(&FixedState::default().hash_one(word))
    }

    /// In any of its spellings.
    pub fn has(&self, name: &str) -> bool {
        self.has_exactly(name.as_bytes())
            || names::other_spellings(name).iter().any(|other| self.has_exactly(other.as_bytes()))
    }

    /// The keys of [`super::Past`]'s symbols are these hashes, so it can be asked about those too.
    pub fn key(name: &str) -> u64 {
        FixedState::default().hash_one(name.as_bytes())
    }

    pub fn has_key(&self, key: u64) -> bool {
        self.0.contains(&key)
    }
}
