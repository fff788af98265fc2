//! Link resolution: which note a name or path means, seen from the note that links.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{LinkKind, NoteId, folder};

/// Resolves links among a fixed list of notes, to positions in that list.
#[derive(Debug, Default)]
pub struct Resolver {
    ids: Vec<NoteId>,
    /// By file name, and by each longer ending of the path.
    by_ending: HashMap<String, Vec<usize>>,
    /// By [`fold_loosely`]. A file name of several words is here too.
    by_alias: HashMap<String, Vec<usize>>,
}

/// How names compare: without case, composition or the `.md` ending.
pub fn fold(name: &str) -> String {
    folded(name).into_owned()
}

fn folded(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return name.strip_suffix(".md").unwrap_or(name).into();
    }
    let mut folded = if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() };
    folded.truncate(folded.strip_suffix(".md").unwrap_or(&folded).len());
    folded.into()
}

/// Agents write `no-mocks`, `no_mocks` and `No mocks` for one note.
fn fold_loosely(name: &str) -> String {
    folded(name).replace(['_', ' '], "-")
}

/// `path` seen from `dir`, with `.` and `..` worked out. `None` if it climbs out of the root.
pub fn join(dir: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    let start = if path.starts_with('/') { "" } else { dir };
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from `dir` to `path`, both relative to one root.
pub fn relative(dir: &str, path: &str) -> String {
    let from: Vec<_> = dir.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<_> = path.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

impl Resolver {
    /// Takes each note with the names that it declares besides its file name.
    pub fn new<'a>(notes: impl IntoIterator<Item = (NoteId, &'a [String])>) -> Self {
        let (notes, mut resolver) = (notes.into_iter(), Self::default());
        resolver.by_ending.reserve(3 * notes.size_hint().0);
        resolver.by_alias.reserve(notes.size_hint().0);
        for (at, (id, aliases)) in notes.enumerate() {
            let folded = folded(&id.path);
            for start in folded.match_indices('/').map(|(slash, _)| slash + 1).chain([0]) {
                // Nearly every ending belongs to one note.
                resolver.by_ending.entry(folded[start..].to_owned()).or_insert_with(|| Vec::with_capacity(1)).push(at);
            }
            let own = Some(super::stem(&id.path)).filter(|stem| stem.contains(['-', '_', ' ']));
            for alias in aliases.iter().map(String::as_str).chain(own) {
                let named = resolver.by_alias.entry(fold_loosely(alias)).or_insert_with(|| Vec::with_capacity(1));
                if named.last() != Some(&at) {
                    named.push(at);
                }
            }
            resolver.ids.push(id);
        }
        resolver
    }

    /// A resolver that knows file names only.
    pub fn of_paths(ids: impl IntoIterator<Item = NoteId>) -> Self {
        Self::new(ids.into_iter().map(|id| (id, &[][..])))
    }

    pub fn ids(&self) -> &[NoteId] {
        &self.ids
    }

    pub fn position(&self, id: &NoteId) -> Option<usize> {
        self.by_ending.get(&*folded(&id.path))?.iter().copied().find(|at| self.ids[*at] == *id)
    }

    pub fn resolve(&self, from: &NoteId, kind: LinkKind, target: &str) -> Option<usize> {
        let at_path = |dir: &str| {
            let path = join(dir, target)?;
            let is_whole =
                |id: &NoteId| id.root == from.root && id.path.matches('/').count() == path.matches('/').count();
            let found = self.by_ending.get(&*folded(&path))?.iter().copied().filter(|at| is_whole(&self.ids[*at]));
            found.min_by_key(|at| self.ids[*at].path != path)
        };
        let nearest = |candidates: Vec<usize>| {
            candidates.into_iter().min_by_key(|at| {
                let id = &self.ids[*at];
                let shared = from.path.split('/').zip(folder(&id.path).split('/')).take_while(|(a, b)| a == b).count();
                (id.root != from.root, std::cmp::Reverse(shared), id.path.matches('/').count(), id)
            })
        };
        let beside = || at_path(folder(&from.path));
        match kind {
            LinkKind::Import => beside(),
            // Obsidian writes markdown links by bare file name when that is unique.
            LinkKind::Path => beside().or_else(|| at_path("")).or_else(|| {
                if !super::is_markdown(target) {
                    return None;
                }
                let by_name = self.by_ending.get(&*folded(target))?;
                nearest(by_name.iter().copied().filter(|at| self.ids[*at].root == from.root).collect())
            }),
            _ if target.contains('/') => at_path("").or_else(beside).or_else(|| nearest(self.named(target))),
            // Nearly every name is one note's, and then its folder does not matter.
            _ if let Some(&[only]) = self.by_ending.get(&*folded(target)).map(Vec::as_slice)
                && self.ids[only].root == from.root =>
            {
                Some(only)
            }
            _ => beside().or_else(|| {
                let own_alias = || {
                    let found = self.by_alias.get(&fold_loosely(target))?.iter().copied();
                    nearest(found.filter(|at| self.ids[*at].root == from.root).collect())
                };
                let found = nearest(self.named(target))?;
                Some(if self.ids[found].root == from.root { found } else { own_alias().unwrap_or(found) })
            }),
        }
    }

    /// Every note that goes by this name, or whose path ends this way. File names come before aliases.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let by_file = self.by_ending.get(folded(name).trim_start_matches('/'));
        by_file.or_else(|| self.by_alias.get(&fold_loosely(name))).cloned().unwrap_or_default()
    }
}
