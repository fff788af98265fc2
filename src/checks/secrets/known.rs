//! Finds a secret again where it has no hint beside it: bare, in a file name's spelling, or clipped.
//!
//! Secrets and text are both compared folded, as their letters and digits in lower case.

use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
    ops::{Bound, Range},
};

use foldhash::HashSet;

/// This much of a secret gives it away, even if the rest is missing.
const REVEALING_LENGTH: usize = 12;
/// This much is enough where the text was clipped, and is the least that is looked for.
const MIN_LENGTH: usize = 4;
/// How much of the text before an ordinary word is looked for with it.
const CONTEXT_LENGTH: usize = 8;
/// A longer secret is compared in full only once its start has matched.
const KEY_LENGTH: usize = 64;

#[derive(Debug, Clone, Hash)]
struct KnownSecret {
    /// As it was written.
    secret: String,
    folded: Vec<u8>,
    /// How much of `folded` is the text before the secret.
    lead: usize,
}

#[derive(Debug, Clone, Default)]
pub struct KnownSecrets {
    /// By the start of the folded text.
    entries: BTreeMap<Vec<u8>, KnownSecret>,
    starts: HashSet<[u8; MIN_LENGTH]>,
}

/// `starts` follows from the entries.
impl Hash for KnownSecrets {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.hash(state);
    }
}

/// Folded text, with the place in the original of each of its bytes.
struct Folded {
    bytes: Vec<u8>,
    origins: Vec<usize>,
}

impl Folded {
    fn of(text: &str) -> Self {
        let mut folded = Self { bytes: Vec::with_capacity(text.len()), origins: Vec::with_capacity(text.len()) };
        for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            for lower in c.to_lowercase() {
                folded.bytes.extend(lower.encode_utf8(&mut [0; 4]).bytes());
            }
            folded.origins.resize(folded.bytes.len(), at);
        }
        folded
    }
}

/// Whether the same text elsewhere is surely the same secret, as `postgres` would not be.
pub fn is_distinctive(secret: &str) -> bool {
    secret.len() >= REVEALING_LENGTH || secret.len() >= 6 && !secret.chars().all(char::is_alphabetic)
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl KnownSecrets {
    pub fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.starts.extend(other.starts);
    }

    /// Learns the secret at `span`. An ordinary word is known only together with the words before it.
    pub fn add(&mut self, text: &str, span: Range<usize>) {
        let secret = &text[span.clone()];
        let own = Folded::of(secret).bytes;
        let mut folded = Vec::new();
        if !is_distinctive(secret) || own.len() < MIN_LENGTH {
            let before =
                Folded::of(&text[text.ceil_char_boundary(span.start.saturating_sub(4 * CONTEXT_LENGTH))..span.start])
                    .bytes;
            folded = before[before.len().saturating_sub(CONTEXT_LENGTH)..].to_vec();
            if folded.len() < MIN_LENGTH || own.is_empty() {
                return;
            }
        }
        let lead = folded.len();
        folded.extend(own);
        self.starts.extend(folded.first_chunk::<MIN_LENGTH>());
        let key = folded[..folded.len().min(KEY_LENGTH)].to_vec();
        self.entries.insert(key, KnownSecret { secret: secret.to_owned(), folded, lead });
    }

    /// Where the known secrets stand in a text, in order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let folded = Folded::of(text);
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(start) = folded.bytes.get(at..).and_then(|rest| rest.first_chunk::<MIN_LENGTH>()) {
            let matched = if self.starts.contains(start) { self.match_at(text, &folded, at) } else { None };
            at += matched.as_ref().map_or(1, |(length, _)| *length);
            found.extend(matched.map(|(_, span)| span));
        }
        found
    }

    /// The folded length and the span of a secret that starts at `at`.
    fn match_at(&self, text: &str, folded: &Folded, at: usize) -> Option<(usize, Range<usize>)> {
        let rest = &folded.bytes[at..];
        let key = &rest[..rest.len().min(KEY_LENGTH)];
        // In sorted order, the entries that share the most with the text are its neighbours.
        let below = self.entries.range::<[u8], _>((Bound::Unbounded, Bound::Included(key))).rev().take(4);
        let above = self.entries.range::<[u8], _>((Bound::Excluded(key), Bound::Unbounded)).take(1);
        let matches = below.chain(above).filter_map(|(_, entry)| {
            let length = shared_length(&entry.folded, rest);
            Some((length, entry.span_in(text, &folded.origins[at..at + length])?))
        });
        matches.max_by_key(|(length, _)| *length)
    }
}

impl KnownSecret {
    /// Where the secret stands, if the folded bytes that match it, which come from `origins`, are enough to tell.
    fn span_in(&self, text: &str, origins: &[usize]) -> Option<Range<usize>> {
        let own = origins.get(self.lead..)?;
        let (start, end) = (*own.first()?, text.ceil_char_boundary(own.last()? + 1));
        let is_word_character = |c: char| c.is_ascii_alphanumeric();
        let starts_word = self.lead > 0 || !text[..start].ends_with(is_word_character);
        let is_whole = origins.len() == self.folded.len();
        let is_clipped = text[end..].trim_start_matches(|c: char| c.is_ascii_punctuation()).starts_with('…')
            || text[end..].starts_with("...");
        let is_enough = own.len() >= REVEALING_LENGTH
            || is_whole
                && (own.len() >= 8 && self.lead == 0 || starts_word && !text[end..].starts_with(is_word_character))
            || is_clipped && starts_word && origins.len() >= MIN_LENGTH;
        if !is_enough {
            return None;
        }
        // Symbols at either end of the secret are not in the folded text.
        let inner = self.secret.trim_start_matches(|c: char| !c.is_alphanumeric());
        let opening = &self.secret[..self.secret.len() - inner.len()];
        let closing = &inner[inner.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        let start = if text[..start].ends_with(opening) { start - opening.len() } else { start };
        Some(start..if is_whole && text[end..].starts_with(closing) { end + closing.len() } else { end })
    }
}
