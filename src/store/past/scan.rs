//! Reads commits into a [`Past`], on all cores: first what each changed, then each file's edits from the newest.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    iter::repeat,
    path::Path,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    Gap, Past, Removal,
    removals::{self, Present},
};
use crate::{
    store::git::{
        Entry, Id, Repository,
        trees::{FileChange, TreeReader, deletions_and_renames},
    },
    sys::{error::Result, order::OrderBy},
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
    fn claim(&self, removal: Removal) -> Removal {
        Removal { commit: Some(self.id.to_string()), at: self.at, ..removal }
    }
}

/// What the edits of some files removed, each with the position of its commit.
#[derive(Default)]
struct Findings {
    symbols: Vec<(usize, (u64, Removal))>,
    targets: Vec<(usize, (String, Removal))>,
    versions: Vec<(usize, (String, Removal))>,
}

/// A change to a file, with the position of its commit.
type Edit<'a> = (usize, &'a FileChange);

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
                self.files.insert(path.clone(), commit.claim(Removal::uncommitted(None, became.clone())));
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
        let is_mentioned = |name: &&str| present.has_exactly(name.trim_start_matches('.').as_bytes());
        self.mentioned_files = names.filter(is_mentioned).map(str::to_owned).collect();
        if scan.lacks_objects.into_inner() {
            self.gap = Some(Gap::MissingObjects);
        } else if !follows_names {
            self.gap = Some(Gap::TooManyFiles);
        }
    }
}

fn record<K: Ord>(table: &mut BTreeMap<K, Removal>, mut found: Vec<(usize, (K, Removal))>, commits: &[ScannedCommit]) {
    // Within one commit, an edit that shows a rename says the most.
    found.sort_by_cached_key(|(at, (_, one))| (Reverse(*at), one.became.is_some(), Reverse(one.file.clone())));
    for (at, (key, removal)) in found {
        let definition = removal.definition.max(table.get(&key).and_then(|earlier| earlier.definition));
        table.insert(key, commits[at].claim(Removal { definition, ..removal }));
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
                let blob = repository.as_ref().and_then(|repository| self.text(repository, file.after?.id, MAX_BLOB));
                present.add(&blob.unwrap_or_default());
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
        let deletions = deletions_and_renames(&changes, &read).into_iter();
        let deletions = deletions.map(|(path, became)| (path.to_owned(), became.map(str::to_owned))).collect();
        changes.retain(|change| change.before.is_some() && (is_own_code(&change.path) || is_manifest(&change.path)));
        Ok(ScannedCommit { id, at: commit.at.as_second(), deletions, edits: changes })
    }

    fn edits(&self, commits: &[ScannedCommit], present: Option<&Present>) -> Findings {
        let mut by_file = HashMap::<&str, Vec<Edit>>::default();
        for (at, commit) in commits.iter().enumerate() {
            for edit in &commit.edits {
                by_file.entry(&edit.path).or_default().push((at, edit));
            }
        }
        let mut files: Vec<_> = by_file.into_values().collect();
        // Files of one name are packed as deltas of each other.
        files.order_by_key(|edits| file_name(&edits[0].1.path));
        let jobs = files.len().div_ceil(FILES_PER_JOB).max(1);
        let read = |files: &[Vec<Edit>]| {
            let mut found = Findings::default();
            if let Some(git) = self.open() {
                files.iter().for_each(|edits| self.add_edits(&git, edits, present, &mut found));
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

    /// The edits are of one file.
    fn add_edits(&self, git: &Repository, edits: &[Edit], present: Option<&Present>, found: &mut Findings) {
        let mut seen = HashSet::default();
        // What one edit starts from is, as a rule, what the next older one made.
        let mut last: Option<(Option<Entry>, Vec<u8>)> = None;
        for (at, edit) in edits {
            let (at, path) = (*at, edit.path.as_str());
            let read = |entry: Option<Entry>| self.text(git, entry?.id, MAX_FOLLOWED);
            let known = last.take().filter(|(entry, _)| *entry == edit.after);
            let after = known.map(|(_, text)| text).or_else(|| read(edit.after));
            let Some(before) = read(edit.before).filter(|_| after.is_some() == edit.after.is_some()) else { return };
            let (old, new) = (&before[..], after.as_deref().unwrap_or_default());
            if is_manifest(path) {
                found.targets.extend(repeat(at).zip(removals::targets(path, old, new)));
                found.versions.extend(repeat(at).zip(removals::versions(path, old, new)));
            } else if let Some(present) = present {
                found.symbols.extend(repeat(at).zip(removals::symbols(path, old, new, present, &mut seen)));
            }
            last = Some((edit.before, before));
        }
    }
}
