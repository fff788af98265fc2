//! A checkout, its past and its manifests, arranged for looking things up.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
};

use foldhash::HashMap;

use super::probes::Probes;
use crate::{
    store::past::{Past, WorkingCopy},
    sys::{encoding, order::OrderBy, paths::Paths},
    text::{
        code::{
            is_manifest,
            targets::{Runner, Targets},
            versions::{self, Version},
        },
        note::{file_name, folder},
    },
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

/// A repository with more is not judged by them, since one that was left unread might have the thing.
const MAX_MANIFESTS: usize = 2_000;

/// What all the manifests of a checkout declare, each with its path. The top folder's come first.
#[derive(Default)]
pub struct Manifests {
    pub targets: BTreeMap<Runner, Vec<(String, Targets)>>,
    pub versions: BTreeMap<String, Vec<(String, Version)>>,
    pub is_incomplete: bool,
}

impl Manifests {
    fn read(copy: &WorkingCopy) -> Self {
        let mut paths: Vec<_> = copy.files.iter().filter(|path| is_manifest(path)).collect();
        paths.order_by_key(|path| path.matches('/').count());
        let mut all = Self { is_incomplete: paths.len() > MAX_MANIFESTS, ..Self::default() };
        for path in paths.into_iter().take(MAX_MANIFESTS) {
            let Some(bytes) = copy.read(path) else {
                all.is_incomplete |= copy.has(path);
                continue;
            };
            let text = encoding::decode(&bytes);
            if let Some(runner) = Runner::of_manifest(path) {
                all.targets.entry(runner).or_default().push((path.clone(), Targets::parse(runner, &text)));
            }
            for version in versions::parser_for(path).map(|parse| parse(&text)).unwrap_or_default() {
                all.versions.entry(version.package.clone()).or_default().push((path.clone(), version));
            }
        }
        all
    }
}
