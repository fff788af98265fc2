//! The first baseline of a file that git tracks is its version in `HEAD`, so that an edit which came before is seen.

use std::{collections::BTreeSet, path::Path};

use super::{
    Root, RootKind, Scope, Store,
    baseline::Baseline,
    corpus,
    git::{
        EntryKind, Id, IndexEntry, Repository,
        trees::TreeReader,
        working::{Disk, Now},
    },
    history::Version,
};
use crate::sys::{error::Result, files, files::Durability, paths::real};

impl Store {
    /// Sets the reviewed version of those notes that pass a test, and that differ from `HEAD` or are missing.
    pub(super) fn start_from_head(
        &self,
        root: &Root,
        baseline: &mut Baseline,
        is_new: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        if root.kind == RootKind::Trunk || root.read_only.is_some() {
            return Ok(());
        }
        let around = |path: &Path| self.or_notify_unchecked(root, Repository::around(path)).flatten();
        let git = around(&root.dir);
        let own = git.as_ref().and_then(|git| self.or_notify_unchecked(root, Committed::head(git))?);
        let mut paths: BTreeSet<_> = baseline.notes.keys().cloned().collect();
        paths.extend(own.iter().filter_map(|head| self.or_notify_unchecked(root, head.missing_notes(root))).flatten());
        for path in paths.into_iter().filter(|path| is_new(path)) {
            let linked = root.link_targets.iter().find(|(_, name)| **name == path).map(|(target, _)| target);
            let other = linked.and_then(|target| around(target));
            let elsewhere = other.as_ref().and_then(|git| self.or_notify_unchecked(root, Committed::head(git))?);
            let Some(head) = (if linked.is_some() { elsewhere.as_ref() } else { own.as_ref() }) else { continue };
            let file = linked.cloned().unwrap_or_else(|| root.dir.join(&path));
            if let Some(bytes) = self.or_notify_unchecked(root, head.version_before_edit(&file)).flatten() {
                let tracked = baseline.notes.entry(path).or_default();
                let sha256 = self.objects.put(&bytes, Durability::Synced)?;
                tracked.reviewed =
                    Some(Version { sha256, mode: tracked.seen.map_or(0o644, |seen| seen.mode), link: false });
            }
        }
        Ok(())
    }

    /// Tells the person what git could not answer.
    pub(super) fn or_notify_unchecked<T>(&self, root: &Root, answer: Result<T>) -> Option<T> {
        answer
            .inspect_err(|cause| {
                self.notify(format!("{} was not checked against git: {cause}", self.root_label(&root.id)))
            })
            .ok()
    }
}

/// The notes of one commit.
pub(super) struct Committed<'a> {
    repository: &'a Repository,
    tree: Id,
    index: Vec<IndexEntry>,
}

impl<'a> Committed<'a> {
    pub fn at(repository: &'a Repository, commit: Id) -> Result<Self> {
        Ok(Self { tree: repository.commit(commit)?.tree, index: repository.index()?, repository })
    }

    /// Another commit of the same repository, without reading its index again.
    pub fn moved_to(self, commit: Id) -> Result<Self> {
        Ok(Self { tree: self.repository.commit(commit)?.tree, ..self })
    }

    fn head(repository: &'a Repository) -> Result<Option<Self>> {
        repository.head()?.map(|head| Self::at(repository, head)).transpose()
    }

    /// The root's notes that are committed, and not on disk.
    fn missing_notes(&self, root: &Root) -> Result<Vec<String>> {
        let Ok(base) = root.dir.strip_prefix(&self.repository.top) else { return Ok(Vec::new()) };
        let (mut paths, folders) = match &root.scope {
            Scope::Whole => (Vec::new(), vec![String::new()]),
            Scope::Listed { files, folders } => {
                (files.clone(), folders.iter().map(|folder| format!("{folder}/")).collect())
            }
        };
        for folder in folders {
            let subtree = self.repository.entry(self.tree, &base.join(&folder))?;
            let subtree = subtree.filter(|entry| entry.kind == EntryKind::Folder).map(|entry| entry.id);
            let files = TreeReader::new(self.repository).changes(None, subtree)?;
            paths.extend(files.into_iter().map(|file| format!("{folder}{}", file.path)));
        }
        let is_missing = |path: &String| root.dir.join(path).symlink_metadata().is_err();
        paths.retain(|path| is_missing(path) && corpus::exclusion(root, path).is_none());
        Ok(paths)
    }

    /// Its text of the file that a path leads to. One outside the repository is the same in every commit.
    pub fn text(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        let (git, mut file) = (self.repository, real(file));
        if let Ok(path) = file.strip_prefix(&git.top) {
            match git.follow(self.tree, path)? {
                Some((target, entry)) if entry.file().is_some() => file = git.top.join(target),
                _ => return Ok(None),
            }
        }
        Ok(self.version_before_edit(&file)?.or_else(|| files::read(&file, files::MAX_FILE).ok()))
    }

    /// The committed text, if the file has been edited or deleted since.
    pub fn version_before_edit(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        let (git, file) = (self.repository, real(file));
        let Some(path) = file.strip_prefix(&git.top).ok().and_then(Path::to_str) else { return Ok(None) };
        let Some(entry) = git.entry(self.tree, path.as_ref())?.filter(|entry| entry.file().is_some()) else {
            return Ok(None);
        };
        let tracked = self.index.binary_search_by(|tracked| tracked.path.as_str().cmp(path)).ok();
        let change = Disk::of(git).change(path, Some(entry), tracked.map(|at| &self.index[at]));
        if matches!(change, None | Some(Now::LeftOut)) {
            return Ok(None);
        }
        let committed = git.text_blob(entry.id)?;
        let has_crlf = |bytes: &[u8]| memchr::memmem::find(bytes, b"\r\n").is_some();
        let converts = files::read(&file, files::MAX_NOTE).is_ok_and(|now| has_crlf(&now)) && !has_crlf(&committed);
        Ok(Some(match std::str::from_utf8(&committed) {
            Ok(text) if converts => text.replace('\n', "\r\n").into_bytes(),
            _ => committed,
        }))
    }
}
