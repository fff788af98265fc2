//! Reads commits into a [`Past`], on all cores: first what each changed, then each file's edits from the newest.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    Gap, Past, Removal,
    present::Present,
    removals::{self, Removed},
};
use crate::{
    store::git::{
        Entry, Id, Repository, renames,
        trees::{FileChange, TreeReader},
    },
    sys::error::Result,
    text::{
        code::{is_code, is_manifest, is_own_code},
        note::file_name,
    },
};

const COMMITS_PER_JOB: usize = 250;
const FILES_PER_JOB: usize = 100;
/// A larger file is not read for its words.
pub(super) const MAX_BLOB: usize = 4 << 20;
/// A larger one is not followed through its edits.
const MAX_FOLLOWED: usize = 1 << 20;
/// In a larger repository, names are not followed at all.
const MAX_FILES: usize = 100_000;

/// Adds up the progress of several scans.
pub struct Meter<'a> {
    done: AtomicUsize,
    total: AtomicUsize,
    report: &'a (dyn Fn(usize, usize) + Sync),
}

impl<'a> Meter<'a> {
    pub fn new(report: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { done: AtomicUsize::new(0), total: AtomicUsize::new(0), report }
    }

    fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Ordering::Relaxed);
    }

    fn advance(&self, steps: usize) {
        let (done, total) = (self.done.fetch_add(steps, Ordering::Relaxed) + steps, self.total.load(Ordering::Relaxed));
        if total > COMMITS_PER_JOB {
            (self.report)(done, total);
        }
    }
}

struct ScannedCommit {
    id: Id,
    at: i64,
    /// Each deleted file, with the one that it became.
    deletions: Vec<(String, Option<String>)>,
    /// The changes to files whose content is followed.
    edits: Vec<FileChange>,
}

impl ScannedCommit {
    fn removal(&self, file: Option<&str>, became: Option<String>) -> Removal {
        Removal {
            commit: Some(self.id.to_string()),
            at: self.at,
            file: file.map(str::to_owned),
            became,
            definition: None,
        }
    }
}

/// What the edits of some files removed, each with the position of its commit and its file.
#[derive(Default)]
struct Findings<'a> {
    symbols: Vec<(usize, &'a str, Removed<u64>)>,
    targets: Vec<(usize, &'a str, Removed<String>)>,
    versions: Vec<(usize, &'a str, Removed<String>)>,
}

struct Scan<'a> {
    top: &'a Path,
    meter: &'a Meter<'a>,
    lacks_objects: AtomicBool,
}

impl Past {
    /// Adds what these commits removed, and takes out what `head` has again.
    pub(super) fn extend(&mut self, top: &Path, head: Id, commits: &[Id], meter: &Meter) {
        // Checking the hash of every object takes longer than reading it, and zlib has a checksum of its own.
        git2::opts::strict_hash_verification(false);
        let scan = Scan { top, meter, lacks_objects: AtomicBool::new(false) };
        // A step for each commit's changes, and two for its edits.
        meter.expect(3 * commits.len());
        let today = scan.files_at(head);
        let follows_names = today.len() <= MAX_FILES;
        let present = if follows_names { scan.words_of(&today) } else { Present::default() };
        let scanned: Vec<_> = commits.par_chunks(COMMITS_PER_JOB).flat_map_iter(|ids| scan.commits(ids)).collect();

        self.lacks_trees = scanned.len() < commits.len();
        // From the oldest, so that the last removal is the one that stays.
        for commit in scanned.iter().rev() {
            for (path, became) in &commit.deletions {
                self.files.insert(path.clone(), commit.removal(None, became.clone()));
            }
        }
        let found = scan.edits(&scanned, follows_names.then_some(&present));
        record(&mut self.symbols, found.symbols, &scanned);
        record(&mut self.targets, found.targets, &scanned);
        record(&mut self.versions, found.versions, &scanned);

        for file in &today {
            self.restored_files.extend(self.files.remove_entry(&file.path));
        }
        self.restored_symbols = self.symbols.extract_if(.., |key, _| !follows_names || present.has_key(*key)).collect();
        let names = self.files.keys().map(|path| file_name(path));
        self.mentioned_files = names
            .filter(|name| present.has_exactly(name.trim_start_matches('.').as_bytes()))
            .map(str::to_owned)
            .collect();
        if scan.lacks_objects.into_inner() {
            self.gap = Some(Gap::MissingObjects);
        } else if !follows_names {
            self.gap = Some(Gap::TooManyFiles);
        }
    }
}

fn record<Key: Ord>(
    table: &mut BTreeMap<Key, Removal>,
    mut found: Vec<(usize, &str, Removed<Key>)>,
    commits: &[ScannedCommit],
) {
    // Within one commit, an edit that shows a rename says the most.
    found.sort_by_key(|(at, file, removed)| {
        (std::cmp::Reverse(*at), removed.became.is_some(), std::cmp::Reverse(*file))
    });
    for (at, file, removed) in found {
        let definition = removed.definition.max(table.get(&removed.key).and_then(|earlier| earlier.definition));
        table.insert(removed.key, Removal { definition, ..commits[at].removal(Some(file), removed.became) });
    }
}

impl Scan<'_> {
    /// Notes a failure, so that the result does not pass for whole.
    fn or_lacking<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|_| self.lacks_objects.store(true, Ordering::Relaxed)).ok()
    }

    /// Each thread opens the repository for itself.
    fn open(&self) -> Option<Repository> {
        self.or_lacking(Repository::open(self.top))?
    }

    /// `None` if it is too large, or no text.
    fn text(&self, repository: &Repository, id: Id, limit: usize) -> Option<Vec<u8>> {
        let is_text = |blob: &[u8]| memchr::memchr(0, &blob[..blob.len().min(8_000)]).is_none();
        self.or_lacking(repository.blob(id)).filter(|blob| blob.len() <= limit && is_text(blob))
    }

    fn files_at(&self, head: Id) -> Vec<FileChange> {
        let Some(repository) = self.open() else { return Vec::new() };
        let tree = repository.commit(head).map(|commit| commit.tree);
        self.or_lacking(tree.and_then(|tree| TreeReader::new(&repository).changes(None, Some(tree))))
            .unwrap_or_default()
    }

    fn words_of(&self, files: &[FileChange]) -> Present {
        let words = |files: &[FileChange]| {
            let (mut present, repository) = (Present::default(), self.open());
            for file in files.iter().filter(|file| is_code(&file.path)) {
                present.add(file.path.as_bytes());
                let Some((repository, id)) = repository.as_ref().zip(file.after.map(|entry| entry.id)) else {
                    continue;
                };
                if let Some(blob) = self.text(repository, id, MAX_BLOB) {
                    present.add(&blob);
                }
            }
            present
        };
        files.par_chunks(4 * FILES_PER_JOB).map(words).reduce(Present::default, Present::joined)
    }

    fn commits(&self, ids: &[Id]) -> Vec<ScannedCommit> {
        let Some(repository) = self.open() else { return Vec::new() };
        let mut trees = TreeReader::new(&repository);
        let scanned = ids.iter().filter_map(|id| self.or_lacking(self.commit(&repository, &mut trees, *id))).collect();
        self.meter.advance(ids.len());
        scanned
    }

    fn commit(&self, repository: &Repository, trees: &mut TreeReader, id: Id) -> Result<ScannedCommit> {
        let commit = repository.commit(id)?;
        let mut changes = Vec::new();
        for (at, parent) in commit.parents.iter().enumerate() {
            let own = trees.changes(Some(repository.commit(*parent)?.tree), Some(commit.tree))?;
            if at == 0 {
                changes = own;
            } else {
                // A merge's own work is what differs from every parent. The rest is told by the commits that it brings.
                let paths: HashSet<_> = own.iter().map(|change| &change.path).collect();
                changes.retain(|change| paths.contains(&change.path));
            }
        }
        let read = |path: &str, id| {
            let is_compared = is_own_code(path) || path.ends_with(".md");
            self.text(repository, Some(id).filter(|_| is_compared)?, MAX_FOLLOWED)
        };
        let deletions = renames::deletions(&changes, &read).into_iter();
        let deletions = deletions.map(|(path, became)| (path.to_owned(), became.map(str::to_owned))).collect();
        changes.retain(|change| change.before.is_some() && (is_own_code(&change.path) || is_manifest(&change.path)));
        Ok(ScannedCommit { id, at: commit.at.as_second(), deletions, edits: changes })
    }

    fn edits<'c>(&self, commits: &'c [ScannedCommit], present: Option<&Present>) -> Findings<'c> {
        let mut by_file = HashMap::<&str, Vec<(usize, &FileChange)>>::default();
        for (at, commit) in commits.iter().enumerate() {
            for edit in &commit.edits {
                by_file.entry(&edit.path).or_default().push((at, edit));
            }
        }
        let mut files: Vec<_> = by_file.into_values().collect();
        // Files of one name are packed as deltas of each other.
        files.sort_by_key(|edits| file_name(&edits[0].1.path));
        let jobs = files.len().div_ceil(FILES_PER_JOB).max(1);
        let read = |files: &[Vec<(usize, &'c FileChange)>]| {
            let mut found = Findings::default();
            if let Some(repository) = self.open() {
                for edits in files {
                    self.edits_of_one_file(&repository, edits, present, &mut found);
                }
            }
            self.meter.advance(2 * commits.len() / jobs);
            found
        };
        files.par_chunks(FILES_PER_JOB).map(read).reduce(Findings::default, |mut all, other| {
            all.symbols.extend(other.symbols);
            all.targets.extend(other.targets);
            all.versions.extend(other.versions);
            all
        })
    }

    fn edits_of_one_file<'c>(
        &self,
        repository: &Repository,
        edits: &[(usize, &'c FileChange)],
        present: Option<&Present>,
        found: &mut Findings<'c>,
    ) {
        let mut seen = HashSet::default();
        // What one edit starts from is, as a rule, what the next older one made.
        let mut last: Option<(Option<Entry>, Vec<u8>)> = None;
        for (at, edit) in edits {
            let (at, path) = (*at, edit.path.as_str());
            let read = |entry: Option<Entry>| self.text(repository, entry?.id, MAX_FOLLOWED);
            let after = last
                .take()
                .filter(|(entry, _)| *entry == edit.after)
                .map(|(_, text)| text)
                .or_else(|| read(edit.after));
            let Some(before) = read(edit.before).filter(|_| after.is_some() == edit.after.is_some()) else { return };
            let (old, new) = (&before[..], after.as_deref().unwrap_or_default());
            if is_manifest(path) {
                found.targets.extend(removals::targets(path, old, new).into_iter().map(|one| (at, path, one)));
                found.versions.extend(removals::versions(path, old, new).into_iter().map(|one| (at, path, one)));
            } else if let Some(present) = present {
                found
                    .symbols
                    .extend(removals::symbols(old, new, present, &mut seen).into_iter().map(|one| (at, path, one)));
            }
            last = Some((edit.before, before));
        }
    }
}
