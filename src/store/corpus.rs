//! The corpus: which files of a root are notes, and why any other is not.

use std::{
    fmt,
    fs::{self, DirEntry, Metadata},
    os::unix::fs::MetadataExt,
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Root, Store, root::Scope};
use crate::{
    sys::{files, files::MAX_NOTE, parallel::InParallel, paths::real},
    text::note::{file_name, is_markdown, is_markdown_or_rule},
};

/// Top-level folders that hold something other than notes.
const RESERVED: [&str; 5] = ["sessions", "state", "config", "audits", "corpus"];
const MAX_DEPTH: usize = 64;

/// What the file system says about a file. Any edit changes it, since nobody can set `ctime`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub mtime: i64,
    ctime: i64,
    inode: u64,
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        let nanos = |seconds: i64, nanos| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
        Self {
            size: metadata.len(),
            mtime: nanos(metadata.mtime(), metadata.mtime_nsec()),
            ctime: nanos(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
        }
    }

    /// The stamp, if it can vouch for content read after `read_at`. File times move in ticks, so a file that was
    /// written in the current tick could be written again without its stamp changing.
    pub fn settled(self, read_at: SystemTime) -> Option<Self> {
        let tick = Duration::from_millis(if self.ctime % 1_000_000_000 == 0 { 2_000 } else { 12 });
        let changed = UNIX_EPOCH + Duration::from_nanos(self.ctime.max(0).unsigned_abs());
        read_at.duration_since(changed).unwrap_or_else(|ahead| ahead.duration()).gt(&tick).then_some(self)
    }

    pub fn modified(self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.mtime / 1_000_000_000).unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
pub struct NoteFile {
    pub path: String,
    pub stamp: Stamp,
    /// It is a link, or lies behind one.
    pub is_link: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exclusion {
    NotMarkdown,
    NotCovered,
    OtherName,
    HiddenFolder,
    Dependencies,
    Reserved,
    Ignored,
    LinkedFolder,
    LeavesRepository,
    NameNotUtf8,
    NotAFile,
    TooLarge,
    TooDeep,
    Unreadable(String),
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotMarkdown => write!(f, "it is not a markdown (.md) file"),
            Self::NotCovered => write!(f, "it is not one of this root's instruction files"),
            Self::OtherName => write!(f, "it is only another name of a note"),
            Self::HiddenFolder => write!(f, "it is in a hidden folder"),
            Self::Dependencies => write!(f, "it is in node_modules"),
            Self::Reserved => write!(f, "it is in a top-level folder that holds no notes ({})", RESERVED.join(", ")),
            Self::Ignored => write!(f, ".brainignore names it"),
            Self::LinkedFolder => write!(f, "it is in a linked folder"),
            Self::LeavesRepository => write!(f, "it links out of a repository that is not trusted"),
            Self::NameNotUtf8 => write!(f, "its name is not UTF-8"),
            Self::NotAFile => write!(f, "it is not a regular file"),
            Self::TooLarge => write!(f, "it is larger than the limit of {} MB", MAX_NOTE >> 20),
            Self::TooDeep => write!(f, "it is more than {MAX_DEPTH} folders deep"),
            Self::Unreadable(cause) => write!(f, "it cannot be read: {cause}"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Walk {
    /// In no particular order.
    pub notes: Vec<NoteFile>,
    /// Markdown files and whole folders.
    pub left_out: Vec<(String, Exclusion)>,
}

impl Walk {
    fn join(mut self, mut other: Self) -> Self {
        if self.notes.len() < other.notes.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.notes.append(&mut other.notes);
        self.left_out.append(&mut other.left_out);
        self
    }

    fn add(&mut self, path: String, outcome: Result<(Stamp, bool), Exclusion>) {
        match outcome {
            Ok((stamp, is_link)) => self.notes.push(NoteFile { path, stamp, is_link }),
            Err(why) => self.left_out.push((path, why)),
        }
    }
}

/// One walk of every open root, for the catalog and the snapshot to share.
pub struct Listing {
    /// In the order of the store's roots, each with its notes in the order of their paths.
    pub walks: Vec<Walk>,
    /// Whatever is read for this listing is read after this time.
    pub started: SystemTime,
}

impl Listing {
    pub fn of(store: &Store) -> Self {
        let started = SystemTime::now();
        let sorted = |root: &Root| {
            let mut walk = walk(root);
            walk.notes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            walk
        };
        Self { walks: store.roots.iter().par_map(sorted), started }
    }
}

/// Lists a root's notes without opening any.
pub fn walk(root: &Root) -> Walk {
    let rules = InclusionRules::of(root);
    let Scope::Listed { files, folders } = &root.scope else { return rules.folder("", Links::Refused) };
    let mut walk = Walk::default();
    // Most of these folders are missing, and so is what they would be in.
    let mut last_parent = ("", true);
    for folder in folders {
        let parent = crate::text::note::folder(folder);
        if parent != last_parent.0 {
            last_parent = (parent, root.dir.join(parent).is_dir());
        }
        let dir = root.dir.join(folder);
        if last_parent.1 && dir.is_dir() {
            let list = if real(&dir) == dir { InclusionRules::folder } else { InclusionRules::linked_folder };
            walk = walk.join(list(&rules, folder, Links::Followed));
        }
    }
    for path in files {
        if let Ok(metadata) = fs::symlink_metadata(root.dir.join(path)) {
            let is_behind_link = path.contains('/') && real(&root.dir.join(path)) != root.dir.join(path);
            let outcome = rules.file(path, Ok(metadata));
            walk.add(path.clone(), outcome.map(|(stamp, is_link)| (stamp, is_link || is_behind_link)));
        }
    }
    walk.notes.retain(|note| !root.is_other_name(&note.path));
    walk
}

/// Why the file at `path` is not a note, or would not be one if it were written.
pub fn exclusion(root: &Root, path: &str) -> Option<Exclusion> {
    let rules = InclusionRules::of(root);
    let start = match &root.scope {
        _ if root.is_other_name(path) => return Some(Exclusion::OtherName),
        Scope::Listed { files, .. } if files.iter().any(|file| file == path) => path.len(),
        _ if !rules.is_note_name(path) => return Some(Exclusion::NotMarkdown),
        Scope::Whole => 0,
        Scope::Listed { folders, .. } => match folders.iter().find(|folder| Path::new(path).starts_with(folder)) {
            Some(folder) => folder.len() + 1,
            None => return Some(Exclusion::NotCovered),
        },
    };
    let mut folders = path.match_indices('/').filter(|(at, _)| *at >= start).map(|(at, _)| &path[..at]);
    let is_link = |folder: &str| match root.dir.join(folder).symlink_metadata().ok()? {
        found if found.is_symlink() => (root.scope == Scope::Whole).then_some(Exclusion::LinkedFolder),
        found => (!found.is_dir()).then(|| Exclusion::Unreadable(format!("{folder} is not a folder"))),
    };
    let of_file = || match files::optional(fs::symlink_metadata(root.dir.join(path))).transpose() {
        Some(metadata) => rules.file(path, metadata).err(),
        None => rules.is_ignored(path, false).then_some(Exclusion::Ignored),
    };
    folders.find_map(|folder| rules.refuse_folder(folder).or_else(|| is_link(folder))).or_else(of_file)
}

/// Whether the root's `.brainignore` names a file.
pub fn is_ignored(root: &Root, path: &str) -> bool {
    InclusionRules::of(root).is_ignored(path, false)
}

/// Whether a link to a folder is entered. Agents follow links among their rules, and we follow one below the top.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Links {
    Followed,
    Refused,
}

struct InclusionRules<'a> {
    root: &'a Root,
    ignore: Option<Gitignore>,
}

impl<'a> InclusionRules<'a> {
    fn of(root: &'a Root) -> Self {
        let ignore = files::read_text(&root.dir.join(".brainignore")).ok().flatten().and_then(|text| {
            let mut builder = GitignoreBuilder::new(".");
            for line in text.lines() {
                // As in git, a line that is no valid pattern matches nothing.
                let _ = builder.add_line(None, line);
            }
            builder.build().ok()
        });
        Self { root, ignore }
    }

    fn is_ignored(&self, path: &str, is_dir: bool) -> bool {
        self.ignore.as_ref().is_some_and(|ignore| ignore.matched(path, is_dir).is_ignore())
    }

    /// macOS leaves a binary `._name.md` beside each file on foreign disks.
    fn is_note_name(&self, path: &str) -> bool {
        let is_text = if self.root.kind.holds_instructions() { is_markdown_or_rule(path) } else { is_markdown(path) };
        (is_text || path.ends_with(".toml") && self.root.steering_kind(path).is_some())
            && !file_name(path).starts_with("._")
    }

    fn linked_folder(&self, path: &str, links: Links) -> Walk {
        let (link, mut walk) = (self.root.dir.join(path), Walk::default());
        let target = real(&link);
        if self.root.fence.as_ref().is_some_and(|fence| !target.starts_with(fence)) {
            walk.add(path.into(), Err(Exclusion::LeavesRepository));
        } else if real(link.parent().unwrap_or(&link)).starts_with(&target) {
            walk.add(path.into(), Err(Exclusion::LinkedFolder));
        } else {
            walk = self.folder(path, links);
        }
        for note in &mut walk.notes {
            note.is_link = true;
        }
        walk
    }

    fn refuse_folder(&self, path: &str) -> Option<Exclusion> {
        match file_name(path) {
            name if name.starts_with('.') => Some(Exclusion::HiddenFolder),
            "node_modules" => Some(Exclusion::Dependencies),
            _ if RESERVED.contains(&path) => Some(Exclusion::Reserved),
            _ if self.is_ignored(path, true) => Some(Exclusion::Ignored),
            _ if path.matches('/').count() >= MAX_DEPTH => Some(Exclusion::TooDeep),
            _ => None,
        }
    }

    fn file(&self, path: &str, metadata: std::io::Result<Metadata>) -> Result<(Stamp, bool), Exclusion> {
        let unreadable = |cause: std::io::Error| Exclusion::Unreadable(cause.to_string());
        if self.is_ignored(path, false) {
            return Err(Exclusion::Ignored);
        }
        if self.root.fence.as_ref().is_some_and(|fence| !real(&self.root.dir.join(path)).starts_with(fence)) {
            return Err(Exclusion::LeavesRepository);
        }
        let own = metadata.map_err(unreadable)?;
        let is_link = own.is_symlink();
        let follow = || match files::optional(fs::metadata(self.root.dir.join(path))).map_err(unreadable)? {
            Some(target) => Ok(target),
            None => Err(Exclusion::Unreadable("it is a link to a file that does not exist".into())),
        };
        match if is_link { follow()? } else { own } {
            target if !target.is_file() => Err(Exclusion::NotAFile),
            target if target.len() > MAX_NOTE => Err(Exclusion::TooLarge),
            target => Ok((Stamp::of(&target), is_link)),
        }
    }

    fn folder(&self, path: &str, links: Links) -> Walk {
        match fs::read_dir(self.root.dir.join(path)) {
            Ok(entries) => {
                let entries: Vec<_> = entries.flatten().collect();
                let visit = |walk, entry| self.entry(walk, path, entry, links);
                entries.par_iter().fold(Walk::default, visit).reduce(Walk::default, Walk::join)
            }
            Err(_) if path.is_empty() => Walk::default(),
            Err(cause) => {
                Walk { notes: vec![], left_out: vec![(path.into(), Exclusion::Unreadable(cause.to_string()))] }
            }
        }
    }

    fn entry(&self, mut walk: Walk, folder: &str, entry: &DirEntry, links: Links) -> Walk {
        let name = entry.file_name();
        let path = [folder, if folder.is_empty() { "" } else { "/" }, &name.to_string_lossy()].concat();
        let Ok(kind) = entry.file_type() else { return walk };
        if !kind.is_dir() && !self.is_note_name(&path) {
            if kind.is_symlink() && entry.path().is_dir() {
                if links == Links::Followed && self.refuse_folder(&path).is_none() {
                    return walk.join(self.linked_folder(&path, Links::Refused));
                }
                walk.add(path, Err(Exclusion::LinkedFolder));
            }
        } else if name.to_str().is_none() {
            walk.add(path, Err(Exclusion::NameNotUtf8));
        } else if !kind.is_dir() {
            let outcome = self.file(&path, entry.metadata());
            walk.add(path, outcome);
        } else if let Some(why) = self.refuse_folder(&path) {
            walk.add(path, Err(why));
        } else {
            return walk.join(self.folder(&path, links));
        }
        walk
    }
}
