//! The transaction: the only way that notes are written. Checks a planned change, then hands it to the journal.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
};

use super::{
    BASELINES, Store,
    history::{Actor, Operation, OperationId, OperationKind, RecordStep, Step, Version},
    reach::Intent,
    swap::inspect,
};
use crate::{
    sys::{
        error::{Code, Error, Result},
        files,
        files::Durability,
        hash::Hash,
        ids::EffectId,
        log::OrLog,
        paths::real,
        state,
        state::Lock,
    },
    text::{document::toml_prompt, note::NoteId},
};

const SYMLINK_MODE: u32 = 0o120_777;

/// A change to one note.
#[derive(Debug, Clone)]
pub struct Write {
    pub note: NoteId,
    /// The hash of the bytes that the change was made from; `None` if there must be no such file.
    pub expect: Option<Hash>,
    /// `None` deletes.
    pub content: Option<Vec<u8>>,
    /// By default a file keeps its mode, and a new one is private.
    pub mode: Option<u32>,
    pub moved_from: Option<NoteId>,
}

impl Write {
    pub fn new(note: NoteId, from: Option<&[u8]>, content: Option<Vec<u8>>) -> Self {
        Self { note, expect: from.map(Hash::of), content, mode: None, moved_from: None }
    }

    pub fn create(note: NoteId, content: impl Into<Vec<u8>>) -> Self {
        Self::new(note, None, Some(content.into()))
    }

    /// Makes or deletes a symlink. `from` and `content` are the path that it holds.
    pub fn symlink(note: NoteId, from: Option<&[u8]>, content: Option<Vec<u8>>) -> Self {
        Self { mode: Some(SYMLINK_MODE), ..Self::new(note, from, content) }
    }

    pub fn is_symlink(&self) -> bool {
        self.mode == Some(SYMLINK_MODE)
    }
}

/// A set of changes to notes and private records that happens wholly or not at all.
///
/// It goes through these stages:
///
/// 1. **Built.** The caller reads notes without any lock, and lists a [`Write`] for each with the hash of what it read.
///    Nothing has touched the disk, so dropping the transaction abandons it.
/// 2. **Planned.** [`Store::commit`] takes the writers' lock, refuses an effect that no person has approved or a note
///    that no longer has its expected hash, and stores the old and new bytes as objects. The result is an [`Operation`], which names versions by hash.
/// 3. **Journalled.** The operation is saved as the journal, and each new file is staged beside its target, so that a
///    full disk is met before any note changes.
/// 4. **Swapped.** Each staged file trades places with its target. Editors and agents ignore our lock, so what came
///    out is checked: appended lines are carried over, and any other edit fails the transaction.
/// 5. **Committed.** The journal is renamed into the history. That rename is the one moment of commit, and from then
///    on the operation can be undone.
///
/// A failure in stage 3 or 4 rolls back at once. If the process dies there, the journal is left behind, and the next
/// process to open the store or take the lock rolls back. A rollback never overwrites another program's edit: it
/// leaves that file, and keeps the earlier version in the state folder.
#[derive(Debug, Clone, Default)]
pub struct Transaction {
    pub kind: OperationKind,
    pub title: String,
    pub writes: Vec<Write>,
    /// Paths in the state folder, or the absolute ones of an agent's settings, with their new content or `None` to delete.
    pub records: Vec<(String, Option<Vec<u8>>)>,
    /// Notes that it is about, whether or not it writes them.
    pub about: Vec<NoteId>,
    /// As [`Operation::let_go`].
    pub let_go: Vec<Hash>,
    /// The reviewed version to leave each note with, where that does not follow from the writes.
    pub reviewed: Vec<(NoteId, Option<Version>)>,
    /// For a sync, the commit that it merged from.
    pub merge_base: Option<String>,
    pub intent: Intent,
    /// The effects that a person has approved.
    pub approved: BTreeSet<EffectId>,
}

impl Transaction {
    pub fn new(kind: OperationKind, title: impl Into<String>, writes: Vec<Write>) -> Self {
        Self { kind, title: title.into(), writes, ..Self::default() }
    }
}

impl Store {
    /// Takes the writers' lock, after finishing any rollback that a dead process left.
    pub fn lock(&self) -> Result<Lock> {
        self.lock_within(state::LOCK_TIMEOUT)
    }

    pub fn lock_within(&self, timeout: std::time::Duration) -> Result<Lock> {
        let lock = Lock::writer(&self.paths, timeout)?;
        if let Some(notice) = self.recover(&lock)? {
            self.notify(notice);
        }
        Ok(lock)
    }

    /// Applies all of the transaction or none. Returns `None` if it would change nothing.
    pub fn commit(&self, transaction: Transaction) -> Result<Option<OperationId>> {
        // A first baseline starts from git's version, so a person's edit before it would wait for review.
        let lacks_baseline = |write: &Write| {
            write.note.root != self.trunk().id && !BASELINES.named(&self.paths, &write.note.root).path().exists()
        };
        if self.actor == Actor::Person && transaction.writes.iter().any(lacks_baseline) {
            self.snapshot().or_log("set a first baseline");
        }
        self.commit_under(&self.lock()?, transaction)
    }

    /// As [`Self::commit`], for a caller that read private records under the lock.
    pub fn commit_under(&self, lock: &Lock, mut transaction: Transaction) -> Result<Option<OperationId>> {
        self.follow_moves(&mut transaction)?;
        self.require_approved_effects(&transaction)?;
        let Transaction { kind, title, writes, records, about, let_go, reviewed, merge_base, .. } = transaction;
        let mut operation = Operation::new(self.history.next_id(), self.clock.now(), self.actor, kind, title);
        (operation.about, operation.let_go) = (about, let_go);
        operation.merge_base = merge_base;
        let mut touched = HashSet::new();
        for write in writes {
            // These two only put a file back, or bring one that another machine has.
            let is_copy = matches!(kind, OperationKind::Sync | OperationKind::Revert);
            if !is_copy && kind != OperationKind::Upkeep {
                self.require_valid_toml(&write)?;
            }
            let step = self.plan(write, if is_copy { files::MAX_FILE } else { files::MAX_NOTE })?;
            if !touched.insert(self.file(&step.note)?) {
                let message = format!("{} would be changed twice", step.note);
                return Err(Error::new(Code::Invalid, message, "Give one change for each file."));
            }
            if step.before != step.after {
                operation.files.push(step);
            }
        }
        for (path, content) in records {
            let before = self.preserve(&self.paths.state.join(&path))?;
            let mode = before.filter(|version| !version.link).map_or(0o600, |version| version.mode);
            let after = content.map(|bytes| self.version_of(&bytes, mode)).transpose()?;
            if before != after {
                operation.records.push(RecordStep { path, before, after });
            }
        }
        operation.marks = self.marks(&operation, &reviewed, &[])?;
        let is_idle = operation.marks.iter().all(|mark| mark.before == mark.after);
        if is_idle && operation.files.is_empty() && operation.records.is_empty() && operation.let_go.is_empty() {
            tracing::debug!(?kind, "the transaction changes nothing");
            return Ok(None);
        }
        self.follow_accounts(&operation)?;
        self.finish(lock, operation).map(Some)
    }

    /// Works out the folders that an operation needs, and carries it out.
    pub(super) fn finish(&self, lock: &Lock, mut operation: Operation) -> Result<OperationId> {
        for step in &operation.files {
            let (root, file) = (self.root(&step.note.root)?, self.file(&step.note)?);
            self.require_writable(&step.note)?;
            if !root.is_online() {
                let message = format!("{} is offline, and cannot be reached", self.paths.tilde(&root.dir));
                return Err(Error::new(Code::Offline, message, "Reconnect or create that folder, then try again."));
            }
            operation.roots.insert(root.id.clone(), root.dir.clone());
            operation.created_dirs.extend(file.ancestors().skip(1).take_while(|dir| !dir.exists()).map(Path::to_owned));
        }
        operation.created_dirs.sort();
        operation.created_dirs.dedup();
        self.carry_out(lock, &operation)?;
        Ok(operation.id)
    }

    fn plan(&self, write: Write, max_bytes: u64) -> Result<Step> {
        // Deleting a symlinked note removes the link; any other write goes to its target.
        let is_link = write.is_symlink();
        let follows_link = write.content.is_some() && !is_link;
        let note = if follows_link { self.write_target(&write.note)? } else { write.note.clone() };
        let file = self.file(&note)?;
        let link_target = (follows_link && file.is_symlink()).then(|| real(&file));
        let before = self.preserve(link_target.as_ref().unwrap_or(&file))?;
        let found = match before {
            Some(version) if version.link && !is_link => self.read(&note)?.map(Hash::of),
            version => version.map(|version| version.sha256),
        };
        if found != write.expect {
            return Err(self.not_as_expected(&write.note, write.expect, found));
        }
        if write.content.as_ref().is_some_and(|bytes| bytes.len() as u64 > max_bytes) {
            let message = format!("{} would be larger than the limit of {} MB", self.label(&note), max_bytes >> 20);
            return Err(Error::new(Code::TooLarge, message, "Split it into several notes."));
        }
        let origin = write.moved_from.as_ref().and_then(|from| self.file(from).ok()?.metadata().ok());
        let inherited = origin.map(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777);
        let mode = write.mode.or(before.map(|version| version.mode)).or(inherited).unwrap_or(0o600);
        let after = write.content.map(|bytes| self.version_of(&bytes, mode)).transpose()?;
        let after = after.map(|version| if is_link { Version { link: true, mode: 0o777, ..version } } else { version });
        Ok(Step { note, before, after, moved_from: write.moved_from, link_target })
    }

    /// A client drops the whole of a subagent or command whose TOML it cannot read.
    fn require_valid_toml(&self, write: &Write) -> Result<()> {
        let fault_in = |bytes: &[u8]| toml_prompt::fault(&write.note.path, bytes);
        let Some(fault) = write.content.as_deref().filter(|_| !write.is_symlink()).and_then(fault_in) else {
            return Ok(());
        };
        if self.read(&write.note)?.is_some_and(|old| fault_in(&old).is_some()) {
            return Ok(());
        }
        let message = format!("{} would not be valid TOML: {fault}", self.label(&write.note));
        Err(Error::new(Code::Invalid, message, "Edit it by hand, or revert its whole change."))
    }

    fn not_as_expected(&self, note: &NoteId, expected: Option<Hash>, found: Option<Hash>) -> Error {
        let (note, hint) = (self.label(note), "Look at it as it is now, then try again.");
        match (expected, found) {
            (None, _) => Error::new(Code::Exists, format!("{note} already exists"), "Choose another name, or edit it."),
            (_, None) => Error::new(Code::Stale, format!("{note} was deleted in the meantime"), hint),
            _ => Error::new(Code::Stale, format!("{note} changed in the meantime"), hint),
        }
    }

    /// Stores what is at `path` for good, before it is overwritten.
    pub(super) fn preserve(&self, path: &Path) -> Result<Option<Version>> {
        let Some((version, bytes)) = inspect(path)? else { return Ok(None) };
        self.objects.put(&bytes, Durability::Synced)?;
        Ok(Some(version))
    }

    /// Stores content and names it as a version.
    pub fn version_of(&self, bytes: &[u8], mode: u32) -> Result<Version> {
        Ok(Version { sha256: self.objects.put(bytes, Durability::Lazy)?, mode, link: false })
    }
}
