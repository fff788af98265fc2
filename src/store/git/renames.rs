//! Pairs the files that one commit deleted with those that it added.

use std::hash::BuildHasher;

use foldhash::HashSet;
use itertools::Itertools;

use super::{
    objects::{Entry, Id},
    trees::FileChange,
};
use crate::text::note::file_name;

/// In a larger commit, files are paired only by being the same or by name.
const MAX_COMPARED: usize = 400;
/// The share of lines that two files have in common if one became the other. Less will do if the name stayed.
const MIN_SHARED: f32 = 0.5;
const MIN_SHARED_BY_NAMESAKES: f32 = 0.2;

/// Each deleted file, with the added one that it became.
pub fn deletions<'a>(
    changes: &'a [FileChange],
    read: &dyn Fn(&str, Id) -> Option<Vec<u8>>,
) -> Vec<(&'a str, Option<&'a str>)> {
    let only = |side: fn(&FileChange) -> (Option<Entry>, Option<Entry>)| -> Vec<(&str, Id)> {
        let one_sided = changes.iter().filter(|change| side(change).1.is_none());
        one_sided.filter_map(|change| Some((change.path.as_str(), side(change).0?.id))).collect()
    };
    let deleted = only(|change| (change.before, change.after));
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut added = only(|change| (change.after, change.before));
    let by_content = added.iter().map(|(path, id)| (*id, *path)).into_group_map();
    let mut found: Vec<_> = deleted.iter().map(|(path, id)| (*path, copy_of(path, by_content.get(id)))).collect();
    let taken: HashSet<_> = found.iter().filter_map(|(_, became)| *became).collect();
    added.retain(|(path, _)| !taken.contains(path));

    let unpaired: Vec<_> = (0..found.len()).filter(|at| found[*at].1.is_none()).collect();
    if unpaired.is_empty() || added.is_empty() {
        return found;
    }
    if unpaired.len().max(added.len()) > MAX_COMPARED {
        let by_name = added.iter().map(|(path, _)| (file_name(path), *path)).into_group_map();
        for at in unpaired {
            found[at].1 = copy_of(found[at].0, by_name.get(file_name(found[at].0)));
        }
        return found;
    }
    let lines_of = |(path, id): &(&str, Id)| lines(&read(path, *id).unwrap_or_default());
    let added_lines: Vec<_> = added.iter().map(lines_of).collect();
    for at in unpaired {
        let own = lines_of(&deleted[at]);
        let likeness = |((path, _), other): (&(&'a str, Id), &HashSet<u64>)| {
            let shared = own.intersection(other).count() as f32 / own.len().max(other.len()).max(1) as f32;
            let needed = if file_name(path) == file_name(found[at].0) { MIN_SHARED_BY_NAMESAKES } else { MIN_SHARED };
            (shared >= needed).then_some((shared - needed, *path))
        };
        // Files made from one pattern are equally alike, so then the path decides.
        let ends_alike = |other: &str| shared_end(found[at].0, other);
        let candidates = added.iter().zip(&added_lines).filter_map(likeness);
        let best = candidates.max_by(|a, b| a.0.total_cmp(&b.0).then(ends_alike(a.1).cmp(&ends_alike(b.1))));
        found[at].1 = best.map(|(_, path)| path);
    }
    found
}

/// Of several that fit, as empty files do, the one whose path ends most alike, if its name at least is the same.
fn copy_of<'a>(path: &str, candidates: Option<&Vec<&'a str>>) -> Option<&'a str> {
    let ends_alike = |other: &&str| shared_end(path, other);
    match &candidates?[..] {
        [only] => Some(only),
        several => several.iter().copied().max_by_key(ends_alike).filter(|best| ends_alike(best) > 0),
    }
}

/// How many of their last parts two paths have in common.
fn shared_end(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// The lines that say something, as hashes.
fn lines(text: &[u8]) -> HashSet<u64> {
    let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| line.len() > 3);
    lines.map(|line| foldhash::fast::FixedState::default().hash_one(line)).collect()
}
