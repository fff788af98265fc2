//! Finds what is on a shelf. Many agents and projects share a shelf, so each is read once.

use std::{
    collections::HashMap,
    hash::Hash,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use serde_json::Value;

use super::{Listing, header::Header};
use crate::{
    agents::{
        loader::{StartingPlace, files_below},
        steering::{Kind, SKILL_FILE, Shelf},
    },
    sys::{encoding, files, order::OrderBy, paths::real},
};

/// How deep in a shelf skills are looked for, and how many folders are opened for it.
const MAX_DEPTH: usize = 6;
const MAX_FOLDERS: usize = 5_000;

#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub file: PathBuf,
    pub real: PathBuf,
    /// Its path in the shelf, without the file's ending or, of a skill, the file's name.
    pub slot: String,
    pub header: Header,
    /// A repository that is not trusted links to it, so it was not opened.
    pub is_unread: bool,
}

/// Gives a file's header, from a cache or else from the function.
pub type HeaderCache<'a> = dyn Fn(&Path, &dyn Fn() -> Header) -> Header + Sync + 'a;

/// A shelf's folder, the ending of its files, and the folder that its links may not leave.
type ShelfKey = (PathBuf, &'static str, Option<PathBuf>);

pub struct Library<'a> {
    cache: Box<HeaderCache<'a>>,
    shelves: Once<ShelfKey, Vec<Arc<Entry>>>,
    settings: Once<PathBuf, Arc<Value>>,
    /// By the agent's id and the folder where it starts.
    pub(in crate::agents) listings: Once<(&'static str, PathBuf), Arc<Listing>>,
}

/// Values that are each computed once, whichever thread asks first.
pub struct Once<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Once<K, V> {
    pub fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}

impl<'a> Library<'a> {
    pub fn new(cache: Box<HeaderCache<'a>>) -> Self {
        Self {
            cache,
            shelves: Once(Mutex::default()),
            settings: Once(Mutex::default()),
            listings: Once(Mutex::default()),
        }
    }

    /// A file of settings, in JSON or TOML. One that cannot be read sets nothing.
    pub(super) fn settings(&self, file: &Path) -> Arc<Value> {
        let from_toml = || toml::from_str(&files::read_text(file).ok()??).ok();
        self.settings.get_or(file.to_owned(), || {
            Arc::new(if is_toml(file) { from_toml().unwrap_or_default() } else { files::read_settings(file) })
        })
    }

    /// In the order of their paths, with the place's drafts standing in.
    pub(super) fn entries(&self, dir: &Path, shelf: &Shelf, place: &StartingPlace) -> Vec<Arc<Entry>> {
        let ending = if shelf.kind == Kind::Skill { "/SKILL.md" } else { shelf.ending };
        let slot = |file: &Path| Some(file.strip_prefix(dir).ok()?.to_str()?.strip_suffix(ending)?.to_owned());
        let fence = place.fences.iter().find(|fence| dir.starts_with(fence));
        let open = |file: PathBuf| {
            let (slot, real) = (slot(&file)?, real(&file));
            let is_unread = fence.is_some_and(|fence| !real.starts_with(fence));
            let read = || {
                let bytes = files::read(&real, files::MAX_NOTE).unwrap_or_default();
                Header::of(&encoding::decode(&bytes), is_toml(&file))
            };
            let header = if is_unread { Header::default() } else { (self.cache)(&real, &read) };
            Some(Arc::new(Entry { file, real, slot, header, is_unread }))
        };
        let mut entries = self.shelves.get_or((dir.to_owned(), ending, fence.cloned()), || {
            let found = if shelf.kind == Kind::Skill { skills_in(dir) } else { files_below(dir, ending) };
            found.into_iter().filter_map(open).collect()
        });
        if place.drafts.is_empty() {
            return entries;
        }
        let real_dir = real(dir);
        for (path, draft) in place.drafts {
            let known = entries.iter().position(|entry| entry.real == *path).map(|at| entries.remove(at).file.clone());
            let file = known.or_else(|| Some(dir.join(path.strip_prefix(&real_dir).ok()?)));
            if let (Some(file), Some(text)) = (file, draft)
                && let Some(slot) = slot(&file)
            {
                let header = Header::of(text, is_toml(&file));
                entries.push(Arc::new(Entry { file, real: path.clone(), slot, header, is_unread: false }));
            }
        }
        entries.order_by(|a, b| a.file.cmp(&b.file));
        entries
    }
}

pub(super) fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "toml")
}

/// What lies inside a skill's folder is that skill's own.
fn skills_in(shelf: &Path) -> Vec<PathBuf> {
    let (mut found, mut level) = (Vec::new(), vec![shelf.to_owned()]);
    for _ in 0..MAX_DEPTH {
        let below = level.iter().flat_map(|dir| files::paths_in(dir)).filter(|dir| !dir.ends_with("node_modules"));
        let (skills, others): (Vec<_>, _) = below.take(MAX_FOLDERS).partition(|dir| dir.join(SKILL_FILE).is_file());
        found.extend(skills.iter().map(|dir| dir.join(SKILL_FILE)));
        level = others;
    }
    found.sort();
    found
}
