//! From what a person types to a note, from a note to a file that is safe to touch, and back.

use std::path::{Path, PathBuf};

use super::{Root, RootKind, Scope, Store, corpus, root::TRUNK_ID};
use crate::{
    agents::steering,
    checks::secrets::Masker,
    sys::{
        error::{Code, Error, IoContext, Result},
        files, panics,
        paths::real,
    },
    text::note::{Note, NoteId, Resolver, folder, is_markdown, resolve::fold},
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

    /// See [`Root::steering_kind`].
    pub fn steering_kind(&self, note: &NoteId) -> Option<steering::Kind> {
        self.root(&note.root).ok()?.steering_kind(&note.path)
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
            let message = format!("{} lies behind the link `{linked}`, which may leave the root", self.label(note));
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
        let target = file.canonicalize().ok().filter(|target| steering::may_be_note(&target.to_string_lossy()));
        target.and_then(|target| self.note_at(&target)).ok_or_else(|| {
            let hint = "Edit its target directly, or add the target's folder to `roots` in the config.";
            Error::new(
                Code::OutsideRoot,
                format!("{} is a link to something outside every root", self.label(note)),
                hint,
            )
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
            Some(why) => {
                Err(Error::new(Code::Declined, format!("{} is read-only: {}", self.label(note), why.reason), why.hint))
            }
            None => Ok(()),
        }
    }

    /// A note's bytes, or `None` if there is no such file.
    pub fn read(&self, note: &NoteId) -> Result<Option<Vec<u8>>> {
        let file = self.file(note)?;
        files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)
    }

    pub fn open_note(&self, note: &NoteId) -> Result<Note> {
        self.read(note)?.map(Note::parse).ok_or_else(|| self.no_such_note(&self.label(note)))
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
}

fn check_path(path: &str) -> Result<()> {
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

/// How far a note is from the working directory. A name is looked for further away only if nothing nearer has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Near,
    /// Another agent's or tool's, so it never takes a name from one of the person's own notes.
    Beside,
    /// In a checkout that the working directory is not in.
    Elsewhere,
}

impl Store {
    fn distance(&self, note: &NoteId) -> Distance {
        match self.root(&note.root) {
            Ok(root) if !root.applies_at(&self.paths.cwd) => Distance::Elsewhere,
            Ok(root) if !root.is_primary_note(&note.path) => Distance::Beside,
            _ => Distance::Near,
        }
    }

    /// The note that a path names, seen from the working directory or from the top of a root.
    fn note_on_disk(&self, typed: &str) -> Option<NoteId> {
        let file = match self.split_root(typed) {
            (Some(root), path) => root.dir.join(path),
            (None, _) => self.paths.expand(Path::new(typed), &self.paths.cwd),
        };
        self.note_at(&real(file.parent()?).join(file.file_name()?)).or_else(|| self.note_at(&real(&file)))
    }

    /// Picks among a resolver's notes by name, path or label. Of namesakes, the nearest is meant.
    /// An agent finds only those that it may read.
    pub fn select(&self, among: &Resolver, typed: &str) -> Result<Option<usize>> {
        let (ids, (root, name)) = (among.ids(), self.split_root(typed));
        let on_disk = self.note_on_disk(typed);
        let at_hand = on_disk.as_ref().filter(|note| !self.withholds(note)).and_then(|note| among.position(note));
        let is_instruction = |at: &usize| self.root(&ids[*at].root).is_ok_and(|root| root.kind.holds_instructions());
        if let Some(at) = at_hand.filter(is_instruction) {
            return Ok(Some(at));
        }

        let mut named = among.named(name);
        named.retain(|at| root.is_none_or(|root| ids[*at].root == root.id) && !self.withholds(&ids[*at]));
        // A path means that very note, even when only a namesake of it is among those to pick from.
        let existing = |note: &NoteId| self.file(note).ok().filter(|file| file.is_file()).map(|file| real(&file));
        let in_trunk = self.trunk().note(name);
        if let Some(file) = on_disk.as_ref().and_then(existing) {
            named.retain(|at| existing(&ids[*at]).as_ref() == Some(&file));
        } else if root.is_some() && is_markdown(name) {
            named.retain(|at| fold(&ids[*at].path) == fold(name));
        } else if root.is_none() && existing(&in_trunk).is_some() {
            let is_own = |note: &NoteId| note.path == name && self.belongs_to(note, &self.projects.working);
            named.retain(|at| ids[*at] == in_trunk || is_own(&ids[*at]));
        }
        let nearest = named.iter().map(|at| self.distance(&ids[*at])).min();
        named.retain(|at| root.is_some() || Some(self.distance(&ids[*at])) == nearest);

        let those = |test: &dyn Fn(&NoteId) -> bool| named.iter().copied().filter(|at| test(&ids[*at])).collect();
        let is_path = root.is_some() || name.contains('/') || is_markdown(name);
        let tiers: [Vec<usize>; 4] = [
            those(&|note| note.path == name),
            those(&|note| is_path && fold(&note.path) == fold(name)),
            Vec::from_iter(at_hand),
            named.clone(),
        ];
        let Some(matches) = tiers.into_iter().find(|tier| !tier.is_empty()) else { return Ok(None) };
        let is_here = |at: &usize| self.belongs_to(&ids[*at], &self.projects.working);
        let here: Vec<_> = matches.iter().copied().filter(is_here).collect();
        match (&matches[..], &here[..]) {
            ([only], _) | (_, [only]) => Ok(Some(*only)),
            _ => {
                let choices: Vec<_> = matches.iter().map(|at| self.full_label(&ids[*at])).collect();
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
        let readable = || (0..ids.len()).filter(|at| !self.withholds(&ids[*at]));
        for typed in typed {
            let (root, path) = self.split_root(typed);
            let is_inside = |at: &usize| {
                Path::new(folder(&ids[*at].path)).starts_with(if path == "." { "" } else { path })
                    && root.is_none_or(|root| root.id == ids[*at].root)
            };
            let mut found: Vec<_> =
                self.select(among, typed)?.map_or_else(|| readable().filter(is_inside).collect(), |at| vec![at]);
            let is_elsewhere = |at: &usize| self.distance(&ids[*at]) == Distance::Elsewhere;
            if !found.iter().all(is_elsewhere) {
                found.retain(|at| !is_elsewhere(at));
            }
            if found.is_empty() || typed.is_empty() {
                return Err(missing(typed));
            }
            picked.extend(found);
        }
        Ok(readable().filter(|at| typed.is_empty() || picked.contains(at)).collect())
    }

    /// The existing file that an argument names, and why it is no note.
    pub fn left_out(&self, typed: &str) -> Option<(NoteId, corpus::Exclusion)> {
        let (root, path) = self.split_root(typed);
        let searched = if check_path(path).is_ok() { &self.roots[..] } else { &[] };
        let roots =
            searched.iter().filter(|other| root.map_or(other.applies_at(&self.paths.cwd), |root| root.id == other.id));
        let mut candidates =
            roots.flat_map(|root| [root.note(path), root.note(format!("{path}.md"))]).chain(self.note_on_disk(typed));
        candidates.find_map(|note| {
            let root = self.root(&note.root).ok()?;
            root.dir.join(&note.path).symlink_metadata().ok().filter(|metadata| !metadata.is_dir())?;
            Some((note.clone(), corpus::exclusion(root, &note.path)?))
        })
    }

    pub fn no_such_note(&self, typed: &str) -> Error {
        // Commands that change notes do not look among plugins'.
        let is_plugins = |note: &NoteId| {
            self.root(&note.root).is_ok_and(|root| root.kind == RootKind::Plugins && !root.is_of_other_account)
                && self.file(note).is_ok_and(|file| file.is_file())
        };
        if let Some(Err(refusal)) = self.note_on_disk(typed).filter(is_plugins).map(|it| self.require_writable(&it)) {
            return refusal;
        }
        let message = match self.left_out(typed) {
            Some((note, why)) => format!("{} is not a note, because {why}", self.label(&note)),
            None => format!("there is no note called `{typed}`"),
        };
        let hint = "Find it with `brain recall WORDS` or `brain list`. If it was deleted, see `brain changes`.";
        Error::new(Code::NotFound, message, hint)
    }
}
