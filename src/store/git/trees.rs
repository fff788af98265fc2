//! The files that differ between two trees. libgit2's own diff visits every file of both, which is too slow for a
//! whole history; this skips each folder that is the same.

use std::{cmp::Ordering, hash::BuildHasher, rc::Rc};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    objects::{Entry, EntryKind, Id, tree_lines},
    repository::Repository,
};
use crate::{sys::error::Result, text::note::file_name};

/// Trees that are kept parsed. Neighbouring commits share most of theirs.
const MAX_KEPT: usize = 2_000;

/// A file as it was and as it became. `None` is a file that is not there.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

struct TreeEntry {
    /// A folder's ends in a slash, which is also how git sorts it.
    name: Box<[u8]>,
    entry: Entry,
}

pub struct TreeReader<'a> {
    repository: &'a Repository,
    kept: HashMap<Id, Rc<[TreeEntry]>>,
    lists_submodules: bool,
}

impl<'a> TreeReader<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self { repository, kept: HashMap::default(), lists_submodules: false }
    }

    /// Lists each submodule as if it were a file.
    pub(super) fn with_submodules(repository: &'a Repository) -> Self {
        Self { lists_submodules: true, ..Self::new(repository) }
    }

    pub fn changes(&mut self, before: Option<Id>, after: Option<Id>) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        let mut folders = vec![(String::new(), before, after)];
        while let Some((folder, before, after)) = folders.pop() {
            let (old, new) = (self.entries(before)?, self.entries(after)?);
            let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
            loop {
                let order = match (old.peek(), new.peek()) {
                    (Some(old), Some(new)) => old.name.cmp(&new.name),
                    (Some(_), None) => Ordering::Less,
                    _ => Ordering::Greater,
                };
                let (old, new) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
                let Some(entry) = old.or(new) else { break };
                let (before, after) = (old.map(|old| old.entry), new.map(|new| new.entry));
                if before == after {
                    continue;
                }
                let path = format!("{folder}{}", String::from_utf8_lossy(&entry.name));
                if path.ends_with('/') {
                    folders.push((path, before.map(|entry| entry.id), after.map(|entry| entry.id)));
                } else {
                    changes.push(FileChange { path, before, after });
                }
            }
        }
        Ok(changes)
    }

    fn entries(&mut self, tree: Option<Id>) -> Result<Rc<[TreeEntry]>> {
        let Some(id) = tree else { return Ok(Rc::default()) };
        if let Some(entries) = self.kept.get(&id) {
            return Ok(entries.clone());
        }
        let (bytes, mut entries) = (self.repository.blob(id)?, Vec::new());
        for line in tree_lines(id, &bytes) {
            let parsed = line.and_then(|line| Some((line.name, line.entry()?)));
            let (name, entry) = parsed.ok_or_else(|| self.repository.damaged_tree(id))?;
            let slash: &[u8] = if entry.kind == EntryKind::Folder { b"/" } else { b"" };
            if entry.kind != EntryKind::Submodule || self.lists_submodules {
                entries.push(TreeEntry { name: [name, slash].concat().into(), entry });
            }
        }
        let entries: Rc<[_]> = entries.into();
        if self.kept.len() >= MAX_KEPT {
            self.kept.clear();
        }
        self.kept.insert(id, entries.clone());
        Ok(entries)
    }
}

/// In a larger commit, files are paired only by being the same or by name.
const MAX_COMPARED: usize = 400;
/// The share of lines that two files have in common if one became the other. Less will do if the name stayed.
const MIN_SHARED: f32 = 0.5;
const MIN_SHARED_BY_NAMESAKES: f32 = 0.2;

/// Each deleted file, with the added one that it became.
pub fn deletions_and_renames<'a>(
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
