//! What one edit took out of a file: names that it defined, targets, and versions.

use foldhash::{HashMap, HashSet};

use super::{present::Present, target_key};
use crate::{
    sys::encoding,
    text::code::{
        names::{self, Definition},
        targets::{Runner, Targets},
        versions,
    },
};

/// A longer line is generated, or data.
const MAX_LINE: usize = 400;

/// Something that an edit removed, and what it put in its place.
pub struct Removed<Key> {
    pub key: Key,
    pub became: Option<String>,
    /// For a name.
    pub definition: Option<Definition>,
}

/// The names that `before` defines, and that neither `after` nor today's code has. Those in `seen` are passed over.
pub fn symbols(before: &[u8], after: &[u8], present: &Present, seen: &mut HashSet<u64>) -> Vec<Removed<u64>> {
    let (old, new) = changed_parts(before, after);
    let lines = |text| split_lines(text).filter(|line: &&[u8]| line.len() <= MAX_LINE);
    let kept: HashSet<_> = lines(new).collect();
    let added = std::cell::LazyCell::new(|| {
        let old: HashSet<_> = lines(old).collect();
        lines(new).filter(|line| !old.contains(line)).filter_map(|line| str::from_utf8(line).ok()).collect::<Vec<_>>()
    });
    let mut found = HashMap::<u64, Removed<u64>>::default();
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
            found.insert(key, Removed { key, became: became.map(str::to_owned), definition });
        }
    }
    found.into_values().collect()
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
    memchr::memchr_iter(b'\n', text)
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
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

pub fn targets(path: &str, before: &[u8], after: &[u8]) -> Vec<Removed<String>> {
    let Some(runner) = Runner::of_manifest(path) else { return Vec::new() };
    let [old, new] = [before, after].map(|bytes| Targets::parse(runner, &encoding::decode(bytes)));
    let removed = old.targets.iter().filter(|target| !new.has(&target.name)).map(|target| {
        let same = new.targets.iter().find(|other| other.body == target.body && !old.has(&other.name));
        let became = same.filter(|same| !same.body.is_empty()).map(|same| same.name.clone());
        Removed { key: target_key(runner, &target.name), became, definition: None }
    });
    removed.collect()
}

pub fn versions(path: &str, before: &[u8], after: &[u8]) -> Vec<Removed<String>> {
    let Some(parse) = versions::parser_for(path) else { return Vec::new() };
    let [old, new] = [before, after].map(|bytes| parse(&encoding::decode(bytes)));
    let left = old.iter().filter(|version| !new.contains(version));
    let keys = left.map(|version| format!("{} {}.", version.package, version.number()));
    keys.map(|key| Removed { key, became: None, definition: None }).collect()
}
