//! Finds the secrets that were typed bare, and that another line of the file shows for what they are.
//!
//! The scanner is far too slow for a whole transcript. So the file is searched for the typed words that could be a
//! secret, and only the text around those is scanned.

use std::{fs::File, io, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use regex::bytes::Regex;

use crate::checks::secrets::{Masker, is_distinctive};

/// Words have at least six bytes. So a look at four bytes in every third place meets one of a word's first three fours.
const STRIDE: usize = 3;
/// How much text on each side of a word is scanned, and how much of that before it must hold a hint.
const AROUND: usize = 160;
const HINT_WITHIN: usize = 48;
/// A word that this many hinted places have not shown to be a secret is none.
const MAX_SCANS: usize = 12;
const CHUNK: usize = 1 << 17;
const MAX_WORD: usize = 200;

static HINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)pass|pwd|secret|token|key|auth|cred|bearer|login|://[^/ ]+:$| -p ?$| -u ").expect("it is valid")
});

pub struct Suspects {
    /// Each with the number of places that may still be scanned for it.
    words: Vec<(Vec<u8>, usize)>,
    /// The words that hold four bytes, each with where it has them.
    by_four: HashMap<u32, Vec<(usize, usize)>>,
}

fn four_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn slot(four: u32) -> usize {
    (four.wrapping_mul(0x9E37_79B1) >> 16) as usize
}

impl Suspects {
    pub fn in_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let words = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'`\\,;()[]{}<>".contains(c)));
        let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let words: HashSet<_> = words.filter(|word| word.len() <= MAX_WORD && is_distinctive(word)).collect();
        let words = Vec::from_iter(words.into_iter().map(|word| (word.as_bytes().to_vec(), MAX_SCANS)));
        let mut by_four = HashMap::<_, Vec<_>>::default();
        for (number, (word, _)) in words.iter().enumerate() {
            for (at, four) in (0..STRIDE).filter_map(|at| Some((at, four_at(word, at)?))) {
                by_four.entry(four).or_default().push((number, at));
            }
        }
        Self { words, by_four }
    }

    /// Has the masker learn from the places where the words stand, from an offset in the file on.
    pub fn teach(mut self, masker: &mut Masker, file: &File, mut offset: u64) -> io::Result<()> {
        if self.words.is_empty() {
            return Ok(());
        }
        let mut is_wanted = [false; 1 << 16];
        self.by_four.keys().for_each(|four| is_wanted[slot(*four)] = true);
        let (mut buffer, mut scanned) = (vec![0; CHUNK], HashSet::default());
        loop {
            let length = std::os::unix::fs::FileExt::read_at(file, &mut buffer, offset)?;
            let bytes = &buffer[..length];
            let mut rest = bytes;
            // This runs for every third byte of every transcript.
            while let [a, b, c, d, ..] = *rest {
                let four = u32::from_le_bytes([a, b, c, d]);
                if is_wanted[slot(four)] {
                    for around in self.hinted_places(bytes, length - rest.len(), four) {
                        if scanned.insert(crc32fast::hash(around)) {
                            masker.learn(&unescaped(around));
                        }
                    }
                }
                rest = &rest[STRIDE..];
            }
            if length < CHUNK {
                return Ok(());
            }
            // Chunks overlap, so that each word is in one of them with all the text around it.
            offset += (CHUNK - MAX_WORD - 2 * AROUND) as u64;
        }
    }

    /// The text around each word that stands here after a hint.
    fn hinted_places<'a>(&mut self, bytes: &'a [u8], at: usize, four: u32) -> Vec<&'a [u8]> {
        let mut places = Vec::new();
        for (number, within) in self.by_four.get(&four).into_iter().flatten() {
            let (word, scans_left) = &mut self.words[*number];
            let Some(start) = at.checked_sub(*within).filter(|start| bytes[*start..].starts_with(word)) else {
                continue;
            };
            if *scans_left > 0 && HINT.is_match(&bytes[start.saturating_sub(HINT_WITHIN)..start]) {
                *scans_left -= 1;
                places.push(&bytes[start.saturating_sub(AROUND)..bytes.len().min(start + word.len() + AROUND)]);
            }
        }
        places
    }
}

/// A piece of JSON as plain text, with each of its strings on a line of its own.
fn unescaped(json: &[u8]) -> String {
    let text = String::from_utf8_lossy(json);
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some('n' | 'r')) | ('"', _) => plain.push('\n'),
            (_, Some('t')) => plain.push('\t'),
            (_, escaped) => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}
