//! What one edit took out of a file: names that it defined, targets, and versions.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet, quality::FixedState};

use super::{Removal, target_key};
use crate::{
    sys::encoding,
    text::code::{
        names,
        targets::{Runner, Targets},
        versions,
    },
};

/// A longer line is generated, or data.
const MAX_LINE: usize = 400;

/// What an edit removed, each under its key in a table of the past, and without a commit yet.
pub type Removed<Key> = Vec<(Key, Removal)>;

/// The names that `before` defines, and that neither `after` nor today's code has. Those in `seen` are passed over.
pub fn symbols(path: &str, before: &[u8], after: &[u8], present: &Present, seen: &mut HashSet<u64>) -> Removed<u64> {
    let (old, new) = changed_parts(before, after);
    let lines = |text| split_lines(text).filter(|line: &&[u8]| line.len() <= MAX_LINE);
    let kept: HashSet<_> = lines(new).collect();
    let added = std::cell::LazyCell::new(|| {
        let old: HashSet<_> = lines(old).collect();
        lines(new).filter(|line| !old.contains(line)).filter_map(|line| str::from_utf8(line).ok()).collect::<Vec<_>>()
    });
    let mut found = HashMap::<u64, Removal>::default();
    for bytes in lines(old).filter(|line| !kept.contains(line)) {
        for span in names::spans(bytes).filter(|span| !present.has_exactly(&bytes[span.clone()])) {
            let Ok(line) = str::from_utf8(bytes) else { break };
            let name = &line[span.clone()];
            let key = Present::key(name);
            if let Some(removed) = found.get_mut(&key) {
                removed.definition = removed.definition.max(names::definition(line, span));
                continue;
            }
            if seen.contains(&key) {
                continue;
            }
            let definition = names::definition(line, span.clone());
            if definition.is_none() || present.has(name) || mentions(after, name) {
                continue;
            }
            seen.insert(key);
            let became = names::replacement(line, span, &added).filter(|new| is_rename(name, new, before));
            found.insert(key, Removal { definition, ..Removal::uncommitted(Some(path), became.map(str::to_owned)) });
        }
    }
    found.into_iter().collect()
}

/// A name that was there before took nothing over, and one that shares no part with the old may just be the next item.
fn is_rename(old: &str, new: &str, before: &[u8]) -> bool {
    const SHARED: usize = 4;
    let (old_letters, new_letters) = (old.to_ascii_lowercase(), new.to_ascii_lowercase());
    let shares_a_part =
        old_letters.as_bytes().windows(SHARED).any(|part| memchr::memmem::find(new_letters.as_bytes(), part).is_some());
    shares_a_part && !mentions(before, new)
}

fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

pub fn mentions(text: &[u8], name: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    memchr::memmem::find_iter(text, name).any(|at| is_edge(text[..at].last()) && is_edge(text.get(at + name.len())))
}

/// Both texts without the whole lines that they start and end with alike.
fn changed_parts<'a>(before: &'a [u8], after: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    const STEP: usize = 128;
    let same_start = STEP * before.chunks_exact(STEP).zip(after.chunks_exact(STEP)).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &before[..same_start]).map_or(0, |at| at + 1);
    let (before, after) = (&before[start..], &after[start..]);
    let same_end = STEP * before.rchunks_exact(STEP).zip(after.rchunks_exact(STEP)).take_while(|(a, b)| a == b).count();
    let end = memchr::memchr(b'\n', &before[before.len() - same_end..]).map_or(0, |at| same_end - at);
    (&before[..before.len() - end], &after[..after.len() - end])
}

pub fn targets(path: &str, before: &[u8], after: &[u8]) -> Removed<String> {
    let Some(runner) = Runner::of_manifest(path) else { return Vec::new() };
    let [old, new] = [before, after].map(|bytes| Targets::parse(runner, &encoding::decode(bytes)));
    let removed = old.targets.iter().filter(|target| !new.has(&target.name)).map(|target| {
        let same = new.targets.iter().find(|other| other.body == target.body && !old.has(&other.name));
        let became = same.filter(|same| !same.body.is_empty()).map(|same| same.name.clone());
        (target_key(runner, &target.name), Removal::uncommitted(Some(path), became))
    });
    removed.collect()
}

pub fn versions(path: &str, before: &[u8], after: &[u8]) -> Removed<String> {
    let Some(parse) = versions::parser_for(path) else { return Vec::new() };
    let [old, new] = [before, after].map(|bytes| parse(&encoding::decode(bytes)));
    let left = old.iter().filter(|version| !new.contains(version));
    let keys = left.map(|version| format!("{} {}.", version.package, version.number()));
    keys.map(|key| (key, Removal::uncommitted(Some(path), None))).collect()
}

/// The words of today's code. It holds hashes, since a large repository has millions of words.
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
