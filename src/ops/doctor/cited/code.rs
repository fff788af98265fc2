//! A checkout and its past, arranged for looking things up by the end of a path.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::{manifests::Manifests, probes::Probes};
use crate::{
    store::past::{Past, WorkingCopy},
    sys::paths::Paths,
    text::note::{file_name, folder},
};

pub struct Code<'a> {
    pub paths: &'a Paths,
    pub copy: &'a WorkingCopy,
    pub past: &'a Past,
    pub present: PathIndex<'a>,
    /// The files that are gone, and their folders, which may still be there.
    pub gone: PathIndex<'a>,
    /// What the checks of the current note have asked of the disk.
    pub probes: RefCell<Probes>,
    manifests: OnceCell<Manifests>,
}

impl<'a> Code<'a> {
    pub fn new(paths: &'a Paths, copy: &'a WorkingCopy, past: &'a Past) -> Self {
        let (present, gone) = (PathIndex::new(copy.files.iter()), PathIndex::new(past.files.keys()));
        Self { paths, copy, past, present, gone, probes: RefCell::default(), manifests: OnceCell::new() }
    }

    /// Whether a file or folder is there, or would be in a whole checkout.
    pub fn has(&self, path: &str) -> bool {
        self.probes.borrow_mut().is_on_disk(self.copy, path) || self.copy.leaves_out(path)
    }

    /// Whether git would ignore a file or a folder at this path, as it does what a build makes.
    pub fn ignores(&self, path: &str) -> bool {
        self.probes.borrow_mut().is_ignored(self.paths, self.copy, path)
    }

    pub fn manifests(&self) -> &Manifests {
        self.manifests.get_or_init(|| Manifests::read(self.copy))
    }
}

/// Files and their folders, by their name up to its first dot.
pub struct PathIndex<'a>(HashMap<&'a str, Vec<&'a str>>);

fn key(path: &str) -> &str {
    file_name(path).trim_start_matches('.').split('.').next().unwrap_or_default()
}

fn ends_in(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

impl<'a> PathIndex<'a> {
    /// `files` must be sorted.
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

    fn with_same_stem(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.0.get(key(ending)).into_iter().flatten().copied()
    }

    /// The paths that end in these whole components: `src/pay/card.ts` for `pay/card.ts`.
    pub fn ending_in(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.with_same_stem(ending).filter(move |path| ends_in(path, ending))
    }

    /// Like [`Self::ending_in`], but ignores the extension, which an import statement leaves out.
    pub fn imported_as(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        self.with_same_stem(ending)
            .filter(move |path| path.rsplit_once('.').is_some_and(|(start, _)| ends_in(start, ending)))
    }

    /// Whether a file or folder has this name, with any extension.
    pub fn has_name(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
