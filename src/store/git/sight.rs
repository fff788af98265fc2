//! Whether git sees a file, and so who could come to read it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use super::{MAX_LINKS, backend::IndexEntry, ignores::Ignores, objects::EntryKind, repository::Repository};
use crate::{
    store::{Store, corpus::Stamp},
    sys::{
        checkout,
        error::{Code, Error, Result},
        paths::{Paths, real},
    },
    text::note::NoteId,
};

/// How long a repository's settings are taken to stay the same. Its index and ignore files are looked at every time.
const VIEW_LIFE: Duration = Duration::from_secs(2);
/// Where people keep a bare repository whose checkout is their home folder.
const BARE_DOTFILES: [&str; 8] =
    [".dotfiles", ".dotfiles.git", "dotfiles", "dotfiles.git", ".cfg", ".myconf", ".dot", ".local/share/yadm/repo.git"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// It is in the index, whatever the ignore rules say.
    Tracked,
    /// `git add -A` would add it.
    Untracked,
    Ignored,
    /// It is in no repository.
    Outside,
    /// It is in a repository that cannot be read.
    Unknown,
}

/// What a repository tracks and ignores.
struct View {
    index: Vec<IndexEntry>,
    ignores: Ignores,
}

struct KeptView {
    read_at: Instant,
    index_stamp: Option<Stamp>,
    /// It is read outside the lock, so that one repository does not wait for another.
    view: Arc<OnceLock<Result<Option<Arc<View>>>>>,
}

impl View {
    fn of(paths: &Paths, top: &Path) -> Result<Option<Arc<Self>>> {
        static KEPT: Mutex<BTreeMap<PathBuf, KeptView>> = Mutex::new(BTreeMap::new());
        let Some(git_dir) = checkout::git_dir(top) else { return Ok(None) };
        let index_stamp = git_dir.join("index").metadata().ok().map(|metadata| Stamp::of(&metadata));
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|own, kept| kept.read_at.elapsed() < VIEW_LIFE && (own != top || kept.index_stamp == index_stamp));
        let fresh = || KeptView { read_at: Instant::now(), index_stamp, view: Arc::default() };
        let view = kept.entry(top.to_owned()).or_insert_with(fresh).view.clone();
        drop(kept);
        let read = |git: Repository| Ok(Arc::new(Self { index: git.index()?, ignores: Ignores::of(&git, paths)? }));
        view.get_or_init(|| Repository::open(top).and_then(|repository| repository.map(read).transpose())).clone()
    }

    fn first_from(&self, path: &str) -> Option<&IndexEntry> {
        self.index.get(self.index.partition_point(|entry| entry.path.as_str() < path))
    }

    /// The file at this path or, for a folder, the first below it.
    fn entry(&self, path: &str) -> Option<&IndexEntry> {
        let folder = format!("{path}/");
        let is_alike = |entry: &&IndexEntry| entry.path.eq_ignore_ascii_case(path);
        (self.first_from(path).filter(|entry| entry.path == path))
            .or_else(|| self.first_from(&folder).filter(|entry| entry.path.starts_with(&folder)))
            .or_else(|| self.ignores.ignores_case.then(|| self.index.iter().find(is_alike))?)
    }
}

/// With every link resolved, even one whose target does not exist yet.
fn destination(file: &Path) -> PathBuf {
    let follow = |file: &PathBuf| {
        let (link, target) = file.ancestors().find_map(|above| Some((above, above.read_link().ok()?)))?;
        Some(real(&link.with_file_name("").join(target).join(file.strip_prefix(link).ok()?)))
    };
    std::iter::successors(Some(real(file)), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn path_in(top: &Path, file: &Path) -> String {
    file.strip_prefix(top).unwrap_or(file).to_string_lossy().into_owned()
}

/// The tops of the checkouts around a file, the nearest first.
fn tops_around(file: &Path) -> impl Iterator<Item = &Path> {
    file.ancestors().skip(1).filter(|dir| dir.join(".git").symlink_metadata().is_ok())
}

fn is_sparse(top: &Path) -> bool {
    checkout::git_dir(top).is_some_and(|dir| dir.join("info/sparse-checkout").exists())
}

impl Store {
    /// Whether a folder is in a sparse checkout. Ask it once before asking about many files of that folder.
    pub fn is_in_sparse_checkout(&self, dir: &Path) -> bool {
        tops_around(&real(dir).join(".git")).any(is_sparse)
    }

    /// For any absolute path, which need not exist. Links are resolved.
    pub fn git_sight(&self, file: &Path) -> Sight {
        self.try_git_sight(file).unwrap_or(Sight::Unknown)
    }

    /// As [`Self::git_sight`], with the cause and its cure in place of [`Sight::Unknown`].
    pub fn try_git_sight(&self, file: &Path) -> Result<Sight> {
        let (file, home) = (destination(file), &self.paths.home);
        let mut sight = Sight::Outside;
        for top in tops_around(&file) {
            let path = path_in(top, &file);
            match View::of(&self.paths, top) {
                Ok(Some(view)) if view.entry(&path).is_some() => return Ok(Sight::Tracked),
                // A repository further out can still track the file, but would never add it.
                _ if sight != Sight::Outside => {}
                Ok(Some(view)) if view.ignores.ignore(&path, file.is_dir())? => sight = Sight::Ignored,
                Ok(Some(_)) if Path::new(&path).starts_with(".git") => sight = Sight::Ignored,
                Ok(Some(_)) => sight = Sight::Untracked,
                Ok(None) => {}
                Err(error) => return Err(error),
            }
        }
        let bare = BARE_DOTFILES.iter().map(|name| home.join(name));
        for dir in bare.filter(|dir| file.starts_with(home) && checkout::is_bare(dir)) {
            if View::of(&self.paths, &dir)?.is_some_and(|view| view.entry(&path_in(home, &file)).is_some()) {
                return Ok(Sight::Tracked);
            }
        }
        Ok(sight)
    }

    /// Whether git is known to leave a file out.
    pub fn git_ignores(&self, file: &Path) -> bool {
        self.git_sight(file) == Sight::Ignored
    }

    /// Whether a file or folder is missing only because a sparse checkout leaves it out.
    pub fn is_outside_sparse_checkout(&self, file: &Path) -> bool {
        let file = &destination(file);
        let Some(top) = tops_around(file).next().filter(|_| !file.exists()) else { return false };
        // Most checkouts are whole, and their index need not be read.
        if !is_sparse(top) {
            return false;
        }
        let leaves_it_out = |view: Arc<View>| view.entry(&path_in(top, file)).is_some_and(|entry| entry.is_sparse);
        View::of(&self.paths, top).ok().flatten().is_some_and(leaves_it_out)
    }

    /// Refuses to copy a note that git ignores, or may ignore, to where git would see it, or might.
    pub fn require_as_private(&self, from: &NoteId, to: &NoteId) -> Result<()> {
        let (source, target) = (self.try_git_sight(&self.file(from)?), self.try_git_sight(&self.file(to)?));
        let (message, hint) = match (source, target) {
            (Ok(Sight::Tracked | Sight::Untracked | Sight::Outside), _) | (_, Ok(Sight::Ignored)) => return Ok(()),
            (Err(cause), _) | (_, Err(cause)) => {
                (format!("{} may be private, and {}", self.label(from), cause.message), cause.hint)
            }
            _ => (
                format!("git ignores {}, but would see it as {}", self.label(from), to.path),
                "Add the new place to .gitignore, or take the old one out.".into(),
            ),
        };
        Err(Error::new(Code::Declined, message, hint))
    }

    /// Whether the repository around `file` has it in a commit, or holds any of these texts under any name. One that
    /// cannot be read may.
    pub fn git_holds(&self, file: &Path, texts: &[Vec<u8>]) -> bool {
        let search = || {
            let Some(git) = Repository::around(file)? else { return Ok(false) };
            let commits = git.commits(None, None, usize::MAX)?;
            let any_id = commits.first().copied().or(git.index()?.first().map(|tracked| tracked.entry.id));
            let mut blobs = texts.iter().filter_map(|text| any_id?.of_blob_alike(text));
            if blobs.any(|id| git.blob(id).is_ok()) {
                return Ok(true);
            }
            for id in commits {
                let entry = git.entry(git.commit(id)?.tree, path_in(&git.top, file).as_ref())?;
                if entry.is_some_and(|entry| entry.kind != EntryKind::Folder) {
                    return Ok(true);
                }
            }
            Ok::<_, Error>(false)
        };
        search().unwrap_or(true)
    }
}
