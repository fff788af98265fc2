//! What an agent's `load` function works with: where it starts, and the list of files that it is filling.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use super::context::{AgentContext, ContextFile, FileKind, When};
use crate::{
    sys::{
        checkout::Checkout,
        encoding, files,
        order::OrderBy,
        paths::{Paths, real},
    },
    text::{document::Frontmatter, note::links},
};

/// The most files that are listed from one folder, and the deepest that they may lie in it.
const MAX_FILES: usize = 5_000;
const MAX_DEPTH: usize = 16;
/// The longest chain of links that leads to a file.
const MAX_LINKS: usize = 16;
/// How many of one file's imports are followed.
pub const MAX_IMPORTS: usize = 500;

/// Which files are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Only those that arrive at the start, which is less to read.
    Start,
    /// Also the instruction files that wait or are hidden, but not the notes of its memory.
    Instructions,
    All,
}

/// Where an agent starts.
#[derive(Debug, Clone)]
pub struct StartingPlace<'a> {
    pub paths: &'a Paths,
    pub dir: &'a Path,
    pub checkout: Checkout,
    /// The folders below `dir` that hold instruction files.
    pub folders_below: Vec<PathBuf>,
    /// The folders that are not trusted. What a file in one of them leads to, outside it, is listed and not opened.
    pub fences: Vec<PathBuf>,
    /// The memory that the project's settings may name, outside those.
    pub memory_folders: Vec<PathBuf>,
    /// Texts that stand in for files, by real path. `None` is a file that is not there.
    pub drafts: &'a BTreeMap<PathBuf, Option<&'a str>>,
    /// If set, no file outside this folder counts.
    pub only_within: Option<&'a Path>,
}

pub struct Loader<'a> {
    pub place: &'a StartingPlace<'a>,
    wanted: Wanted,
    files: Vec<ContextFile>,
    /// The real paths of the files that arrive at the start.
    loaded: HashSet<PathBuf>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(place: &'a StartingPlace<'a>, wanted: Wanted) -> Self {
        Self { place, wanted, files: Vec::new(), loaded: HashSet::new() }
    }

    pub(super) fn wants_all(&self) -> bool {
        self.wanted != Wanted::Start
    }

    /// Whether there is such a file, or a draft of it.
    pub(super) fn has(&self, file: &Path) -> bool {
        self.place.find(file).is_some()
    }

    /// As [`files_below`], with the drafts in their places.
    pub(super) fn files_below(&self, dir: &Path, ending: &str) -> Vec<PathBuf> {
        let mut found = files_below(dir, ending);
        if !self.place.drafts.is_empty() {
            let real_dir = real(dir);
            let drafts = self.place.drafts.range(real_dir.clone()..);
            let within = drafts.map_while(|(file, _)| file.strip_prefix(&real_dir).ok());
            found.extend(within.filter(|path| path.to_string_lossy().ends_with(ending)).map(|path| dir.join(path)));
            found.sort();
            found.dedup();
        }
        found
    }

    /// `None` if there is no such text file, or if it is loaded already under some name.
    pub(super) fn open(&self, file: &Path) -> Option<ContextFile> {
        self.open_named_in(file, file)
    }

    /// As [`Self::open`], for a file that an import or a setting in `source` names.
    pub(super) fn open_named_in(&self, file: &Path, source: &Path) -> Option<ContextFile> {
        let (real, size, draft) = self.place.find(file)?;
        if self.loaded.contains(&real) {
            return None;
        }
        let fence = self.place.fences.iter().find(|fence| source.starts_with(fence));
        let is_unread = fence.is_some_and(|fence| !real.starts_with(fence))
            && !self.place.memory_folders.iter().any(|folder| real.starts_with(folder));
        let text = match draft {
            _ if is_unread => String::new(),
            Some(text) => text.to_owned(),
            None => encoding::decode(&files::read(file, files::MAX_NOTE).ok()?),
        };
        if text.contains('\0') {
            return None;
        }
        let (whole, unread_bytes) = (0..text.len(), is_unread.then_some(size));
        Some(ContextFile { file: file.to_owned(), real, text, kept: vec![whole], unread_bytes, ..Default::default() })
    }

    pub(super) fn add(&mut self, file: ContextFile) {
        if file.when == When::Start {
            self.loaded.insert(file.real.clone());
        }
        if file.when == When::Start || self.wants_all() {
            self.files.push(file);
        }
    }

    /// Adds the file, if it can be opened, in the way that `how` says.
    pub(super) fn add_as(&mut self, file: &Path, how: impl FnOnce(ContextFile) -> ContextFile) {
        if let Some(file) = self.open(file) {
            self.add(how(file));
        }
    }

    pub(super) fn add_at_start(&mut self, file: &Path, reason: &str) {
        self.add_as(file, |file| file.at_start(reason));
    }

    /// Adds a file that arrives by itself, once the agent works in a folder.
    pub(super) fn add_for_folder(&mut self, file: &Path, dir: &Path, reason: &str) {
        if self.wants_all() {
            self.add_as(file, |file| file.in_folder(&self.place.name(dir), reason));
        }
    }

    /// Adds the notes in a folder, which are read only when the agent asks for them.
    pub(super) fn add_notes(&mut self, dir: &Path, reason: &str) {
        for note in if self.wanted == Wanted::All { files_below(dir, ".md") } else { Vec::new() } {
            self.add_as(&note, |file| ContextFile { kind: FileKind::Memory, ..file.on_demand(reason) });
        }
    }

    pub(super) fn add_on_demand(&mut self, file: &Path, reason: &str) {
        if self.wanted == Wanted::All {
            self.add_as(file, |file| file.on_demand(reason));
        }
    }

    pub(super) fn add_never(&mut self, file: &Path, reason: &str) {
        if self.wants_all() {
            self.add_as(file, |file| file.never(reason));
        }
    }

    /// The files that a text imports in Claude Code's manner, seen from the folder of `file`.
    pub(super) fn imports_in(&self, text: &str, file: &Path) -> Vec<PathBuf> {
        let base = file.parent().unwrap_or(file);
        let found = links::imports(text, Frontmatter::parse(text).end).into_iter().take(MAX_IMPORTS);
        found.map(|link| without_dots(&self.place.paths.expand(Path::new(&link.target), base))).collect()
    }

    /// The folders from `top` down to the one where the agent starts.
    pub(super) fn folders_from(&self, top: &Path) -> Vec<&'a Path> {
        let mut folders: Vec<_> = self.place.dir.ancestors().take_while(|dir| dir.starts_with(top)).collect();
        folders.reverse();
        folders
    }

    /// A file that is listed in several ways keeps the one in which it arrives soonest.
    pub(super) fn finish(mut self) -> AgentContext {
        self.files.order_by_key(|file| file.when);
        let mut listed = self.loaded;
        self.files.retain(|file| file.when == When::Start || listed.insert(file.real.clone()));
        for file in self.files.iter_mut().filter(|file| file.when != When::Start) {
            file.depth = 0;
        }
        AgentContext { files: self.files }
    }
}

impl<'a> StartingPlace<'a> {
    /// A file's real path and size and, if a draft stands in for it, that text.
    fn find(&self, file: &Path) -> Option<(PathBuf, u64, Option<&'a str>)> {
        if self.only_within.is_some_and(|dir| !file.starts_with(dir)) {
            return None;
        }
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        if size.is_none() && self.drafts.is_empty() {
            return None;
        }
        // A draft may replace or remove a link, so each name on the way to the file is looked up.
        let mut name = real(file.parent()?).join(file.file_name()?);
        for _ in 0..MAX_LINKS {
            if let Some(draft) = self.drafts.get(&name) {
                return draft.map(|text| (name, text.len() as u64, Some(text)));
            }
            let Ok(target) = name.read_link() else {
                return Some((real(&name), size?, None));
            };
            let target = name.parent()?.join(target);
            name = real(target.parent()?).join(target.file_name()?);
        }
        None
    }

    /// The real path and the text of a file that `source` names. `None` if it is not there, or may not be opened.
    pub fn read(&self, file: &Path, source: &Path) -> Option<(PathBuf, String)> {
        let opened = Loader::new(self, Wanted::Start).open_named_in(file, source)?;
        opened.unread_bytes.is_none().then_some((opened.real, opened.text))
    }

    /// From the top of the checkout if it lies there, and otherwise from the home folder.
    pub fn name(&self, path: &Path) -> String {
        match path.strip_prefix(&self.checkout.top) {
            Ok(within) if !self.paths.home.starts_with(&self.checkout.top) => within.display().to_string(),
            _ => self.paths.tilde(path),
        }
    }
}

/// The files in a folder and its subfolders whose names end so, in the order of their paths. Links are followed.
pub fn files_below(dir: &Path, ending: &str) -> Vec<PathBuf> {
    if !dir.is_dir() {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false).follow_links(true).max_depth(Some(MAX_DEPTH)).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| entry.file_name() != ".git");
    let paths = walk.build().flatten().take(MAX_FILES).map(ignore::DirEntry::into_path);
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

/// The nearest folder from `dir` up that holds one of the markers of a setting, by default `.git`. Otherwise `dir`.
pub(super) fn project_root<'a>(dir: &'a Path, markers: Option<&serde_json::Value>) -> &'a Path {
    let markers = markers.map_or_else(|| vec![".git".into()], files::strings_in);
    dir.ancestors().find(|above| markers.iter().any(|marker| above.join(marker).exists())).unwrap_or(dir)
}

/// The path with `..` worked out by its spelling, as agents do.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// The patterns under a key of the frontmatter, which may be a list or one text.
pub(super) fn patterns_in(text: &str, key: &str) -> Vec<String> {
    let frontmatter = Frontmatter::parse(text);
    frontmatter.list(key).map(|pattern| pattern.trim().to_owned()).filter(|pattern| !pattern.is_empty()).collect()
}
