//! The files that differ between two trees. libgit2's own diff visits every file of both, which is too slow for a
//! whole history; this skips each folder that is the same.

use std::{cmp::Ordering, rc::Rc};

use foldhash::HashMap;

use super::{
    objects::{Entry, EntryKind, Id, tree_lines},
    repository::Repository,
};
use crate::sys::error::Result;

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
