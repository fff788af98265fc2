//! A checkout and its past, arranged for looking things up by the end of a path.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::manifests::Manifests;
use crate::{
    store::past::{Past, WorkingCopy},
    sys::paths::Paths,
    text::{
        code::ending,
        note::{file_name, folder},
    },
};

/// A question whose answer can change while `HEAD`, the index and the note stay the same.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Probe {
    /// Whether something is on disk at this path of the checkout.
    Exists(String),
    Ignored(String),
    /// Whether a link from the note to this target reaches another note.
    ReachesNote(String),
}

pub struct Code<'a> {
    pub paths: &'a Paths,
    pub copy: &'a WorkingCopy,
    pub past: &'a Past,
    pub present: Endings<'a>,
    /// The files that are gone, and their folders, which may still be there.
    pub gone: Endings<'a>,
    /// What was asked of the disk, with each answer. Findings stand for as long as the answers do.
    pub probes: RefCell<BTreeMap<Probe, bool>>,
    manifests: OnceCell<Manifests>,
    file_endings: OnceCell<HashSet<&'a str>>,
}

impl<'a> Code<'a> {
    pub fn new(paths: &'a Paths, copy: &'a WorkingCopy, past: &'a Past) -> Self {
        let (present, gone) = (Endings::new(copy.files.iter()), Endings::new(past.files.keys()));
        Self {
            paths,
            copy,
            past,
            present,
            gone,
            probes: RefCell::default(),
            manifests: OnceCell::new(),
            file_endings: OnceCell::new(),
        }
    }

    /// Whether the name of some file ends or ended so after its dot.
    pub fn has_had_ending(&self, wanted: &str) -> bool {
        let files = self.copy.files.iter().chain(self.past.files.keys());
        !wanted.is_empty()
            && self.file_endings.get_or_init(|| files.map(|path| ending(path)).collect()).contains(wanted)
    }

    /// Whether a file or folder is there, or would be in a whole checkout.
    pub fn has(&self, path: &str) -> bool {
        let is_on_disk =
            *self.probes.borrow_mut().entry(Probe::Exists(path.into())).or_insert_with(|| self.copy.is_on_disk(path));
        is_on_disk || self.copy.leaves_out(path)
    }

    /// Whether git would ignore a file or a folder at this path, as it does what a build makes.
    pub fn ignores(&self, path: &str) -> bool {
        *self
            .probes
            .borrow_mut()
            .entry(Probe::Ignored(path.into()))
            .or_insert_with(|| self.copy.ignores(self.paths, path))
    }

    pub fn manifests(&self) -> &Manifests {
        self.manifests.get_or_init(|| Manifests::read(self.copy))
    }
}

/// Files and their folders, by their name up to its first dot.
pub struct Endings<'a>(HashMap<&'a str, Vec<&'a str>>);

fn key(path: &str) -> &str {
    file_name(path).trim_start_matches('.').split('.').next().unwrap_or_default()
}

fn ends_in(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

impl<'a> Endings<'a> {
    /// The files come sorted.
    fn new(files: impl Iterator<Item = &'a String>) -> Self {
        let (mut by_name, mut previous) = (HashMap::<_, Vec<_>>::default(), "");
        for file in files {
            let mut path = file.as_str();
            let is_listed = |path| previous.strip_prefix(path).is_some_and(|rest: &str| rest.starts_with('/'));
            while !path.is_empty() && !is_listed(path) {
                by_name.entry(key(path)).or_default().push(path);
                path = folder(path);
            }
            previous = file;
        }
        Self(by_name)
    }

    fn alike(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.0.get(key(ending)).into_iter().flatten().copied()
    }

    /// The paths whose last parts are these.
    pub fn ending_in(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.alike(ending).filter(move |path| ends_in(path, ending))
    }

    /// The files whose last parts are these but for the ending of their name, which an import leaves out.
    pub fn imported_as(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.alike(ending).filter(move |path| path.rsplit_once('.').is_some_and(|(start, _)| ends_in(start, ending)))
    }

    /// Whether a file or folder has this name, with any ending.
    pub fn has_name(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
