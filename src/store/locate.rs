//! From a note to a file that is safe to touch, and back.

use std::path::{Path, PathBuf};

use super::{Root, Scope, Store, root::TRUNK_ID};
use crate::{
    checks::secrets::Masker,
    sys::{
        error::{Code, Error, IoContext, Result},
        files, panics,
        paths::real,
    },
    text::note::{Note, NoteId, is_markdown_or_rule},
};

impl Store {
    /// The open root with this id. `trunk` always means the folder in use as the trunk.
    pub fn root(&self, id: &str) -> Result<&Root> {
        let found = self.root_positions.get(id).map(|at| &self.roots[*at]).or((id == TRUNK_ID).then(|| self.trunk()));
        found.ok_or_else(|| {
            Error::new(Code::NotFound, format!("no root called `{id}` is open"), "Use one of these, or --trunk DIR.")
                .with_choices(self.roots.iter().map(|root| root.id.to_string()).collect())
        })
    }

    pub fn is_open(&self, note: &NoteId) -> bool {
        self.root_positions.contains_key(&note.root)
    }

    /// Splits `ROOT:path`. Text before a colon that names no root is part of the path.
    pub fn split_root<'a>(&self, typed: &'a str) -> (Option<&Root>, &'a str) {
        let split = typed.split_once(':').and_then(|(id, path)| Some((Some(self.root(id).ok()?), path)));
        split.unwrap_or((None, typed))
    }

    /// The note at an absolute path, in the innermost root that covers it.
    pub fn note_at(&self, file: &Path) -> Option<NoteId> {
        self.roots.iter().filter_map(|root| root.note_at(file)).min_by_key(|note| note.path.len())
    }

    /// The file of a note, refusing any path that could lead out of its root.
    pub fn file(&self, note: &NoteId) -> Result<PathBuf> {
        let root = self.root(&note.root)?;
        check_path(&note.path)?;
        let file = root.dir.join(&note.path);
        // Agents follow links to their rules.
        let is_fenced_off = |fence: &PathBuf| !real(file.parent().unwrap_or(&file)).starts_with(fence);
        if root.scope != Scope::Whole && root.covers(&note.path) && !root.fence.as_ref().is_some_and(is_fenced_off) {
            return Ok(file);
        }
        let folders = note.path.match_indices('/').map(|(at, _)| &note.path[..at]);
        if let Some(linked) = folders.into_iter().find(|folder| root.dir.join(folder).is_symlink()) {
            let message = format!("{note} lies behind the link `{linked}`, which may leave the root");
            return Err(Error::new(Code::OutsideRoot, message, "Use the folder's real path, or open it as a root."));
        }
        Ok(file)
    }

    /// The note that this one stands for: itself, or the one that it is a link to.
    pub fn linked_note(&self, note: &NoteId) -> Result<NoteId> {
        let file = self.file(note)?;
        if !file.is_symlink() && !self.root(&note.root)?.is_other_name(&note.path) {
            return Ok(note.clone());
        }
        let target = file.canonicalize().ok().filter(|target| is_markdown_or_rule(&target.to_string_lossy()));
        target.and_then(|target| self.note_at(&target)).ok_or_else(|| {
            let hint = "Edit its target directly, or add the target's folder to `roots` in the config.";
            Error::new(Code::OutsideRoot, format!("{note} is a link to something outside every root"), hint)
        })
    }

    /// The note that a write to this one lands in, if it may be written.
    pub fn write_target(&self, note: &NoteId) -> Result<NoteId> {
        let target = self.linked_note(note)?;
        self.require_writable(&target)?;
        Ok(target)
    }

    pub fn require_writable(&self, note: &NoteId) -> Result<()> {
        match self.root(&note.root)?.read_only_at(&note.path) {
            Some(why) => Err(Error::new(Code::Declined, format!("{note} is read-only: {}", why.reason), why.hint)),
            None => Ok(()),
        }
    }

    /// A note's bytes, or `None` if there is no such file.
    pub fn read(&self, note: &NoteId) -> Result<Option<Vec<u8>>> {
        let file = self.file(note)?;
        files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)
    }

    pub fn open_note(&self, note: &NoteId) -> Result<Note> {
        self.read(note)?.map(Note::parse).ok_or_else(|| self.no_such_note(&note.to_string()))
    }

    /// Does some work on one note. A panic in it becomes a notice about that note, and the others go on.
    pub fn isolate<T>(&self, note: &NoteId, work: impl FnOnce() -> T) -> Option<T> {
        let outcome = panics::contain(work);
        outcome.inspect_err(|error| self.notify(format!("{} was passed over: {error}", self.label(note)))).ok()
    }

    /// A masker that knows the secrets of these notes, which their names and descriptions may repeat with no hint.
    pub fn secrets_of<'a>(&self, notes: impl IntoIterator<Item = &'a NoteId>) -> Masker {
        let mut masker = Masker::default();
        self.teach(&mut masker, notes);
        masker
    }

    /// As [`Self::secrets_of`], for a masker that exists. A note that cannot be read has nothing to teach.
    pub fn teach<'a>(&self, masker: &mut Masker, notes: impl IntoIterator<Item = &'a NoteId>) {
        for note in notes.into_iter().filter_map(|note| self.open_note(note).ok()) {
            masker.learn(note.text());
        }
    }

    /// How a note is named to a person: with its root only if that is not the trunk.
    pub fn label(&self, note: &NoteId) -> String {
        if note.root == self.trunk().id { note.path.clone() } else { note.to_string() }
    }
}

pub(super) fn check_path(path: &str) -> Result<()> {
    if path.starts_with('/') || path.split(['/', '\\']).any(|part| part == "..") {
        let hint = "Give a path inside the root, relative to it and without `..`.";
        return Err(Error::new(Code::OutsideRoot, format!("`{path}` leaves its root"), hint));
    }
    if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | ".") || part.len() > 255) {
        let hint = "Give one like `lessons/name.md`.";
        return Err(Error::new(Code::Invalid, format!("`{path}` is not a usable path"), hint));
    }
    Ok(())
}
