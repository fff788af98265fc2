//! From what a person types to a note. A name that several notes have means the one nearest the working directory.

use std::path::Path;

use super::{Store, corpus, locate::check_path};
use crate::{
    sys::{
        error::{Code, Error, Result},
        paths::real,
    },
    text::note::{NoteId, Resolver, is_markdown, resolve::fold},
};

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

    /// Picks among a resolver's notes by name, path or `ROOT:path`.
    pub fn select(&self, among: &Resolver, typed: &str) -> Result<Option<usize>> {
        let (ids, (root, name)) = (among.ids(), self.split_root(typed));
        let on_disk = self.note_on_disk(typed);
        let at_hand = on_disk.as_ref().and_then(|note| among.position(note));
        let is_instruction = |at: &usize| self.root(&ids[*at].root).is_ok_and(|root| root.kind.holds_instructions());
        if let Some(at) = at_hand.filter(is_instruction) {
            return Ok(Some(at));
        }

        let mut named = among.named(name);
        named.retain(|at| root.is_none_or(|root| ids[*at].root == root.id));
        // The file here is meant, even when only its namesake in another project is among those to pick from.
        if on_disk.is_some_and(|note| self.file(&note).is_ok_and(|file| file.is_file())) && root.is_none() {
            named.retain(|at| self.distance(&ids[*at]) != Distance::Elsewhere);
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
                let choices: Vec<_> = matches.iter().map(|at| ids[*at].to_string()).collect();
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
            let mut found: Vec<_> =
                self.select(among, typed)?.map_or_else(|| (0..ids.len()).filter(is_inside).collect(), |at| vec![at]);
            let is_elsewhere = |at: &usize| self.distance(&ids[*at]) == Distance::Elsewhere;
            if !found.iter().all(is_elsewhere) {
                found.retain(|at| !is_elsewhere(at));
            }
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
        let message = match self.left_out(typed) {
            Some((note, why)) => format!("{note} is not a note, because {why}"),
            None => format!("there is no note called `{typed}`"),
        };
        let hint = "Find it with `brain recall WORDS` or `brain list`. If it was deleted, see `brain changes`.";
        Error::new(Code::NotFound, message, hint)
    }
}
