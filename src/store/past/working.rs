//! A checkout as it is on disk now, which may be ahead of its last commit.

use std::{
    cell::{LazyCell, OnceCell, RefCell},
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    Past, Removal,
    removals::{self, Present},
    scan::MAX_BLOB,
};
use crate::{
    store::{
        git::{
            Commit, Entry, EntryKind, Id, Ignores, Repository,
            trees::{FileChange, deletions_and_renames},
            working::{Now, WorkingChange},
        },
        summaries::{Revision, Summaries, fingerprint},
    },
    sys::{checkout, error::Error, files, log::OrLog, order::OrderBy, paths::Paths},
    text::code::{is_code, is_manifest, is_own_code},
};

/// The most that are listed of a folder without git.
const MAX_UNTRACKED: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

#[derive(Default)]
pub struct WorkingCopy {
    pub top: PathBuf,
    repository: Option<Repository>,
    head: Option<Id>,
    /// Why git cannot read it. Its files are then listed as if it had no repository.
    pub unreadable: Option<Error>,
    /// What git tracks or, without git, what is there. Sorted, and named from the top.
    pub files: Vec<String>,
    submodules: Vec<String>,
    /// The tracked files that a sparse checkout leaves out.
    sparse: HashSet<String>,
    is_listed: bool,
    /// The files were found on disk, since no index lists any.
    is_walked: bool,
    /// Empty unless [`Self::find_uncommitted`] was called.
    changes: Vec<WorkingChange>,
    ignores: OnceCell<Option<Ignores>>,
    /// Many notes ask about the same few folders.
    revisions: RefCell<HashMap<String, Revision>>,
}

impl WorkingCopy {
    pub fn open(top: &Path) -> Self {
        let mut copy = Self::unlisted(top);
        copy.list();
        copy
    }

    /// Reads only `HEAD`. It has no files until [`Self::list`] is called.
    pub fn unlisted(top: &Path) -> Self {
        let copy = Self { top: top.to_owned(), ..Self::default() };
        let open = |repository: Option<Repository>| {
            Ok((repository.as_ref().map(Repository::head).transpose()?.flatten(), repository))
        };
        match Repository::open(top).and_then(open) {
            Ok((head, repository)) => Self { head, repository, ..copy },
            Err(cause) => Self { unreadable: Some(cause), ..copy },
        }
    }

    pub fn list(&mut self) {
        if std::mem::replace(&mut self.is_listed, true) {
            return;
        }
        let index = self.repository.as_ref().map_or(Ok(Vec::new()), Repository::index).unwrap_or_else(|cause| {
            (self.repository, self.unreadable) = (None, Some(cause));
            Vec::new()
        });
        for tracked in index {
            if tracked.entry.kind == EntryKind::Submodule {
                self.submodules.push(tracked.path.clone());
            }
            if tracked.is_sparse {
                self.sparse.insert(tracked.path.clone());
            }
            self.files.push(tracked.path);
        }
        if self.files.is_empty() {
            let mut walk = ignore::WalkBuilder::new(&self.top);
            walk.standard_filters(false).git_ignore(true).require_git(false);
            walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules");
            let entries = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
            let names =
                entries.filter_map(|entry| Some(entry.path().strip_prefix(&self.top).ok()?.to_str()?.to_owned()));
            self.files = names.take(MAX_UNTRACKED).collect();
            self.files.sort();
            self.is_walked = true;
        }
    }

    /// Compares every file with `HEAD`.
    pub fn find_uncommitted(&mut self, paths: &Paths) {
        let Some((repository, head)) = self.head() else { return };
        match repository.changes_since(paths, Some(head), &|_| true) {
            Ok(changes) => self.changes = changes,
            Err(cause) => self.unreadable = Some(cause),
        }
    }

    /// Changes with `HEAD`, the list of files, any manifest, and any uncommitted change but an edit of prose. `None` if
    /// git cannot read the repository.
    pub fn fingerprint(&mut self, paths: &Paths) -> Option<u64> {
        let history = self.head().map(|(repository, head)| (head, repository.is_shallow()));
        let table = Summaries::<(u64, Vec<String>)>::of(paths, "tracked", &self.top);
        let index = checkout::git_dir(&self.top).map(|dir| Revision::of_file(&dir.join("index")));
        let (tracked, manifests) = index.and_then(|index| table.get((), index)).unwrap_or_else(|| {
            self.list();
            let sparse: Vec<_> = self.files.iter().filter(|path| self.sparse.contains(*path)).collect();
            let manifests = self.files.iter().filter(|path| is_manifest(path)).cloned().collect();
            let listing = (fingerprint((&self.files, &self.submodules, sparse)), manifests);
            // Files that no index lists have to be looked for each time.
            if let Some(index) = index.filter(|_| !self.is_walked) {
                table.put((), index, &listing);
            }
            listing
        });
        let is_edited_prose =
            |change: &&WorkingChange| change.before.is_some() && change.now == Now::OnDisk && !is_code(&change.path);
        let changed = self.changes.iter().filter(|change| !is_edited_prose(change)).map(|change| &change.path);
        let files: Vec<_> =
            manifests.iter().chain(changed).map(|path| (path, Revision::of_file(&self.top.join(path)))).collect();
        self.unreadable.is_none().then(|| fingerprint((history, tracked, files)))
    }

    pub(super) fn head(&self) -> Option<(&Repository, Id)> {
        self.repository.as_ref().zip(self.head)
    }

    /// Whether a file or folder is there, or would be in a whole checkout.
    pub fn has(&self, path: &str) -> bool {
        self.is_on_disk(path) || self.leaves_out(path)
    }

    pub fn is_on_disk(&self, path: &str) -> bool {
        self.top.join(path).symlink_metadata().is_ok()
    }

    /// Whether a path is in a submodule, or outside a sparse checkout.
    pub fn leaves_out(&self, path: &str) -> bool {
        self.submodules.iter().any(|folder| Path::new(path).starts_with(folder))
            || self.sparse.contains(path)
            || self.files_in(path).first().is_some_and(|file| self.sparse.contains(file))
    }

    /// The listed files below a folder.
    pub fn files_in(&self, folder: &str) -> &[String] {
        let start = format!("{folder}/");
        let from = &self.files[self.files.partition_point(|file| *file < start)..];
        &from[..from.partition_point(|file| file.starts_with(&start))]
    }

    /// `None` without git.
    pub fn ignores(&self, paths: &Paths) -> Option<&Ignores> {
        let read = || Ignores::of(self.repository.as_ref()?, paths).or_log("read git's settings");
        self.ignores.get_or_init(read).as_ref()
    }

    /// The revision that a file or folder had when it was first asked about.
    pub fn revision(&self, path: &str) -> Revision {
        let known = self.revisions.borrow().get(path).copied();
        known.unwrap_or_else(|| {
            *self.revisions.borrow_mut().entry(path.into()).or_insert(Revision::of_file(&self.top.join(path)))
        })
    }

    /// Changes whenever the ignore rules for a path, or for what is in it, may have. It reads no rule.
    pub fn ignore_rules_fingerprint(&self, paths: &Paths, path: &str) -> Option<u64> {
        let own = Path::new(path).ancestors().map(|folder| self.revision(&folder.join(".gitignore").to_string_lossy()));
        Some(fingerprint((self.ignores(paths)?.outer_fingerprint(), Vec::from_iter(own))))
    }

    /// A listed file's bytes. A link is not followed, since it may leave the repository.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        if self.sparse.contains(path) && !self.top.join(path).exists() {
            return self.committed(self.head?, path.as_ref());
        }
        read_in(&self.top, path)
    }

    /// Those of these names that today's code lacks.
    pub fn unmentioned<'a>(&self, mut names: BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        if names.is_empty() {
            return names;
        }
        let mut present = Present::default();
        for path in self.files.iter().filter(|path| is_code(path)) {
            present.add(path.as_bytes());
            present.add(&self.read(path).unwrap_or_default());
        }
        names.retain(|name| !present.has(name));
        names
    }

    pub fn commit(&self, id: &str) -> Option<Commit> {
        self.repository.as_ref()?.commit(Id::parse(id)?).ok()
    }

    /// A file on one side of a commit, or of the last one.
    pub fn file_at(&self, commit: Option<&str>, side: Side, path: &Path) -> Option<Vec<u8>> {
        let (repository, head) = self.head()?;
        let id = commit.map_or(Some(head), Id::parse)?;
        self.committed(if side == Side::Before { *repository.commit(id).ok()?.parents.first()? } else { id }, path)
    }

    fn committed(&self, commit: Id, path: &Path) -> Option<Vec<u8>> {
        let repository = self.repository.as_ref()?;
        repository.blob(repository.entry(repository.commit(commit).ok()?.tree, path).ok()??.id).ok()
    }

    /// Brings a past, and the list of files, up to the changes that were found. Of the names, only the `cited` are
    /// looked at.
    pub fn add_uncommitted(&mut self, past: &mut Past, cited: &HashSet<&str>) {
        let changes = self.take_uncommitted();
        if changes.is_empty() {
            return;
        }
        self.files.extend(changes.iter().filter_map(|change| change.new_path.clone()));
        let deleted = changes.iter().map(|change| &change.old_path).filter(|path| !self.has(path));
        let deleted: HashSet<_> = deleted.collect();
        self.files.retain(|file| !deleted.contains(file));
        self.files.sort();
        self.files.dedup();

        let cited: HashMap<_, _> = cited.iter().map(|name| (Present::key(name), *name)).collect();
        let mut taken_out = Vec::new();
        let mut written = Present::default();
        for Uncommitted { old_path, new_path, before } in changes {
            let after = new_path.as_ref().and_then(|path| self.read(path)).unwrap_or_default();
            if new_path.as_ref() != Some(&old_path) && !self.has(&old_path) {
                past.files.insert(old_path.clone(), Removal::uncommitted(None, new_path.clone()));
            }
            past.targets.extend(removals::targets(&old_path, &before, &after));
            if new_path.as_deref().is_some_and(is_code) {
                written.add(&after);
            }
            if is_own_code(&old_path) {
                let found = removals::symbols(&old_path, &before, &after, &Present::default(), &mut HashSet::default());
                taken_out.extend(found.into_iter().filter_map(|(key, removal)| Some((*cited.get(&key)?, removal))));
            }
        }
        let (top, code) = (&self.top, LazyCell::new(|| Vec::from_iter(self.files.iter().filter(|path| is_code(path)))));
        for (name, removal) in taken_out {
            if !code.par_iter().any(|path| read_in(top, path).is_some_and(|text| removals::mentions(&text, name))) {
                past.symbols.insert(Present::key(name), removal);
            }
        }
        past.symbols.retain(|key, _| !written.has_key(*key));
    }

    fn take_uncommitted(&mut self) -> Vec<Uncommitted> {
        let mut changes = std::mem::take(&mut self.changes);
        let Some((repository, head)) = self.head() else { return Vec::new() };
        // At the limit, it is new files that are left out.
        changes.order_by_key(|change| change.before.is_none());
        changes.truncate(MAX_UNTRACKED);
        let committed = |id| repository.blob(id).ok().filter(|blob| blob.len() <= MAX_BLOB);

        let is_gone = |change: &WorkingChange| change.now == Now::Gone;
        let one_sided = |change: &WorkingChange| {
            let added = || Some(Entry { id: head.of_blob_alike(&self.read(&change.path)?)?, kind: EntryKind::File });
            let after = if change.before.is_none() { Some(added()?) } else { is_gone(change).then_some(None)? };
            Some(FileChange { path: change.path.clone(), before: change.before, after })
        };
        let has_deletions = changes.iter().any(is_gone);
        let one_sided: Vec<_> = changes.iter().filter(|_| has_deletions).filter_map(one_sided).collect();
        let deletions = deletions_and_renames(&one_sided, &|path, id| self.read(path).or_else(|| committed(id)));
        let became: HashMap<_, _> = deletions.into_iter().collect();

        let read = |WorkingChange { path, before, now }| Uncommitted {
            new_path: if now == Now::Gone { became.get(&*path).copied().flatten() } else { Some(&*path) }
                .map(str::to_owned),
            before: before.and_then(|entry| committed(entry.id)).unwrap_or_default(),
            old_path: path,
        };
        changes.into_iter().map(read).collect()
    }
}

/// A file that differs from `HEAD`. One that is new has the same path twice, and no text before.
struct Uncommitted {
    old_path: String,
    new_path: Option<String>,
    before: Vec<u8>,
}

fn read_in(top: &Path, path: &str) -> Option<Vec<u8>> {
    let file = Some(top.join(path)).filter(|file| crate::sys::paths::real(file) == *file)?;
    files::read(&file, MAX_BLOB as u64).ok()
}
