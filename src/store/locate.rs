//! From what a person types to a note, and from a note to a file that is safe to touch.

use std::path::{Path, PathBuf};

use super::{Root, Store, corpus, registry::TRUNK_ID};
use crate::{
    checks::secrets::Masker,
    sys::{
        error::{Code, Error, IoContext, Result},
        files, panics,
        paths::real,
    },
    text::note::{Note, NoteId, Resolver, is_markdown, resolve::fold},
};

impl Store {
    /// The open root with this id. `trunk` always means the folder in use as the trunk.
    pub fn root(&self, id: &str) -> Result<&Root> {
        self.roots.iter().find(|root| *root.id == *id).or((id == TRUNK_ID).then(|| self.trunk())).ok_or_else(|| {
            Error::new(Code::NotFound, format!("no root called `{id}` is open"), "Use one of these, or --trunk DIR.")
                .with_choices(self.roots.iter().map(|root| root.id.to_string()).collect())
        })
    }

    pub fn is_open(&self, note: &NoteId) -> bool {
        self.roots.iter().any(|root| root.id == note.root)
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

    fn note_on_disk(&self, typed: &str) -> Option<NoteId> {
        let file = self.paths.expand(Path::new(typed), &self.paths.cwd);
        self.note_at(&real(file.parent()?).join(file.file_name()?))
    }

    /// Picks among a resolver's notes by name, path or `ROOT:path`.
    pub fn select(&self, among: &Resolver, typed: &str) -> Result<Option<usize>> {
        let (root, name) = self.split_root(typed);
        let in_root = |at: &usize| root.is_none_or(|root| among.ids()[*at].root == root.id);
        let named: Vec<_> = among.named(name).into_iter().filter(in_root).collect();
        let those =
            |test: &dyn Fn(&str) -> bool| named.iter().copied().filter(|at| test(&among.ids()[*at].path)).collect();
        let is_path = root.is_some() || name.contains('/') || is_markdown(name);
        let tiers: [Vec<usize>; 4] = [
            those(&|path| path == name),
            those(&|path| is_path && fold(path) == fold(name)),
            self.note_on_disk(typed).and_then(|note| among.position(&note)).into_iter().collect(),
            named.clone(),
        ];
        match tiers.into_iter().find(|tier| !tier.is_empty()).as_deref() {
            None => Ok(None),
            Some([only]) => Ok(Some(*only)),
            Some(several) => {
                let choices: Vec<_> = several.iter().map(|at| among.ids()[*at].to_string()).collect();
                let message = format!("`{typed}` could be any of {} notes", choices.len());
                Err(Error::new(Code::Ambiguous, message, format!("Name one in full, as in {}.", choices[0]))
                    .with_choices(choices))
            }
        }
    }

    /// The notes that each argument names, or that lie in the folder it names. No argument means all of them.
    pub fn select_all(
        &self,
        among: &Resolver,
        typed: &[String],
        missing: impl Fn(&str) -> Error,
    ) -> Result<Vec<usize>> {
        let (ids, mut picked) = (among.ids(), std::collections::BTreeSet::new());
        for typed in typed {
            let (root, path) = self.split_root(typed);
            let is_inside = |at: &usize| {
                Path::new(&ids[*at].path).starts_with(if path == "." { "" } else { path })
                    && root.is_none_or(|root| root.id == ids[*at].root)
            };
            let found =
                self.select(among, typed)?.map_or_else(|| (0..ids.len()).filter(is_inside).collect(), |at| vec![at]);
            if found.is_empty() || typed.is_empty() {
                return Err(missing(typed));
            }
            picked.extend(found);
        }
        Ok((0..ids.len()).filter(|at| typed.is_empty() || picked.contains(at)).collect())
    }

    /// The existing file that an argument names, and why it is no note.
    pub fn left_out(&self, typed: &str) -> Option<(NoteId, corpus::Exclusion)> {
        let (root, path) = self.split_root(typed);
        let searched = if check_path(path).is_ok() { &self.roots[..] } else { &[] };
        let roots = searched.iter().filter(|other| root.is_none_or(|root| root.id == other.id));
        let mut candidates =
            roots.flat_map(|root| [root.note(path), root.note(format!("{path}.md"))]).chain(self.note_on_disk(typed));
        candidates.find_map(|note| {
            let root = self.root(&note.root).ok()?;
            root.dir.join(&note.path).symlink_metadata().ok().filter(|metadata| !metadata.is_dir())?;
            Some((note.clone(), corpus::exclusion(root, &note.path)?))
        })
    }

    pub fn no_such_note(&self, typed: &str) -> Error {
        let message = match self.left_out(typed) {
            Some((note, why)) => format!("{note} is not a note, because {why}"),
            None => format!("there is no note called `{typed}`"),
        };
        Error::new(
            Code::NotFound,
            message,
            "Find it with `brain recall WORDS` or `brain list`. If it was deleted, see `brain changes`.",
        )
    }

    /// The file of a note, refusing any path that could lead out of its root.
    pub fn file(&self, note: &NoteId) -> Result<PathBuf> {
        let root = self.root(&note.root)?;
        check_path(&note.path)?;
        let folders = note.path.match_indices('/').map(|(at, _)| &note.path[..at]);
        if let Some(linked) = folders.into_iter().find(|folder| root.dir.join(folder).is_symlink()) {
            let message = format!("{note} lies behind the link `{linked}`, which may leave the root");
            return Err(Error::new(Code::OutsideRoot, message, "Use the folder's real path, or open it as a root."));
        }
        Ok(root.dir.join(&note.path))
    }

    /// The note that a write to this one lands in: itself, or the target of its symlink if that is a note too.
    pub fn write_target(&self, note: &NoteId) -> Result<NoteId> {
        let file = self.file(note)?;
        if !file.is_symlink() {
            return Ok(note.clone());
        }
        let target = file.canonicalize().ok().and_then(|target| self.note_at(&target));
        target.filter(|target| is_markdown(&target.path)).ok_or_else(|| {
            let hint = "Edit its target directly, or add the target's folder to `roots` in the config.";
            Error::new(Code::OutsideRoot, format!("{note} is a link to something outside every root"), hint)
        })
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

fn check_path(path: &str) -> Result<()> {
    if path.starts_with('/') || path.split(['/', '\\']).any(|part| part == "..") {
        let hint = "Give a path inside the root, relative to it and without `..`.";
        return Err(Error::new(Code::OutsideRoot, format!("`{path}` leaves its root"), hint));
    }
    if path.contains('\0') || path.split('/').any(|part| matches!(part, "" | ".") || part.len() > 255) {
        return Err(Error::new(
            Code::Invalid,
            format!("`{path}` is not a usable path"),
            "Give one like `lessons/name.md`.",
        ));
    }
    Ok(())
}
