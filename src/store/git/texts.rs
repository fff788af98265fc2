//! The text of a note in a commit, and the markdown that differs from a commit.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Component, Path, PathBuf},
};

use super::{
    MAX_LINKS,
    objects::{Entry, EntryKind, Id},
    repository::Repository,
    trees::TreeReader,
    working::{Filter, Now, Submodule, WorkingChange},
};
use crate::{
    store::git_program::{self, GitTarget, NO_CONFIGURED_PROGRAMS},
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        order::OrderBy,
        paths::{Paths, real},
    },
    text::note::{Source, is_markdown_or_rule},
};

const MAX_FETCHES: usize = 200;
const FETCH_DEADLINE: std::time::Duration = std::time::Duration::from_secs(60);

/// A file that differs from a commit. A link stands for the text that it leads to.
#[derive(Debug)]
pub struct ChangedFile {
    /// From the top of the checkout.
    pub name: String,
    /// `None` is a file that is not there, or a link that leads nowhere.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file that `before` is from, if that is not `name`, which was then a link or lay behind one.
    pub linked_to: Option<String>,
}

#[derive(Debug, Default)]
pub struct ChangedFiles {
    pub files: Vec<ChangedFile>,
    /// The files that changed, but whose old or new text is unknown, and why.
    pub unread: Vec<(String, Error)>,
}

fn leaves_repository(path: &Path) -> Error {
    let message = format!("{} is or was a link out of the repository", path.display());
    Error::new(Code::Untrusted, message, "Compare the two versions yourself.")
}

impl Repository {
    /// A blob, if it can be a note. What a filter such as git-crypt or LFS stores is not the text.
    pub fn text_blob(&self, id: Id) -> Result<Vec<u8>> {
        let bytes = self.blob(id)?;
        let why = if bytes.len() as u64 > files::MAX_NOTE {
            "is too large to be a note"
        } else if bytes.starts_with(b"\0GITCRYPT") || bytes.starts_with(b"version https://git-lfs") {
            "is stored through git-crypt or LFS"
        } else {
            return Ok(bytes);
        };
        Err(Error::new(Code::Git, format!("the committed version {why}"), "Compare it yourself, with `git diff`."))
    }

    /// A file that is not there is empty.
    pub fn text(&self, blob: Option<Id>) -> Result<String> {
        blob.map_or(Ok(String::new()), |blob| Ok(Source::new(self.text_blob(blob)?).into_text()))
    }

    /// Where a path leads in a tree once its links are followed, and what is there.
    pub fn follow(&self, tree: Id, path: &Path) -> Result<Option<(PathBuf, Entry)>> {
        let mut rest = path.to_owned();
        'links: for _ in 0..MAX_LINKS {
            let (mut at, mut parts) = (PathBuf::new(), rest.components());
            while let Some(part) = parts.next() {
                match part {
                    Component::Normal(name) => at.push(name),
                    Component::CurDir => {}
                    Component::ParentDir if at.pop() => {}
                    _ => return Err(leaves_repository(path)),
                }
                if let Some(link) = self.entry(tree, &at)?.filter(|entry| entry.kind == EntryKind::Link) {
                    rest = at.with_file_name("").join(OsStr::from_bytes(&self.blob(link.id)?)).join(parts.as_path());
                    continue 'links;
                }
            }
            return Ok(self.entry(tree, &at)?.map(|entry| (at, entry)));
        }
        Ok(None)
    }

    /// The markdown, and the files for which `is_instructions` holds, that differ from a commit or else from `HEAD`.
    /// Those that git ignores are left out, and one that a sparse checkout leaves out is as `HEAD` has it.
    /// A submodule is looked into if `is_instructions` holds for its path with a slash, which is also its name if unread.
    pub fn changed_markdown(&self, paths: &Paths, since: Option<Id>, is_instructions: Filter) -> Result<ChangedFiles> {
        let since = if since.is_some() { since } else { self.head()? };
        let tree = since.map(|id| self.commit(id)).transpose()?.map(|commit| commit.tree);
        let mut changed = ChangedFiles::default();
        let is_wanted = |path: &str| is_markdown_or_rule(path) || is_instructions(path);
        let (changes, submodules) = self.changes_and_submodules(paths, since, &is_wanted)?;
        for submodule in submodules.iter().filter(|submodule| is_instructions(&format!("{}/", submodule.path))) {
            let named = |name: &str| format!("{}/{name}", submodule.path);
            match self.changed_within(paths, submodule, &|name| is_instructions(&named(name))) {
                Ok(ChangedFiles { files, unread }) => {
                    changed.unread.extend(unread.into_iter().map(|(name, cause)| (named(&name), cause)));
                    changed.files.extend(files.into_iter().map(|file| ChangedFile {
                        name: named(&file.name),
                        linked_to: file.linked_to.as_deref().map(named),
                        ..file
                    }));
                }
                Err(cause) => changed.unread.push((named(""), cause)),
            }
        }
        for change in changes {
            match self.read_change(tree, &change) {
                Ok(files) => changed.files.extend(files.into_iter().filter(|file| file.before != file.after)),
                Err(cause) => changed.unread.push((change.path, cause)),
            }
        }
        // A file that took the place of a link to its folder is listed for itself, and again for the link.
        changed.files.order_by(|a, b| (&a.name, a.before.is_none()).cmp(&(&b.name, b.before.is_none())));
        changed.files.dedup_by(|later, first| later.name == first.name);
        Ok(changed)
    }

    fn changed_within(&self, paths: &Paths, submodule: &Submodule, is_instructions: Filter) -> Result<ChangedFiles> {
        let Submodule { path, before, now } = submodule;
        let is_unmoved = *now == Some(*before);
        let why = match Self::open(&self.top.join(path))? {
            None if is_unmoved => return Ok(ChangedFiles::default()),
            None if now.is_none() => "is gone",
            None => "is not checked out",
            Some(git) if !is_unmoved && now.is_some() && git.head()? != *now => "is checked out at another commit",
            Some(git) if !git.has_commit(&before.to_string())? => "lacks its earlier commit",
            Some(git) => return git.changed_markdown(paths, Some(*before), is_instructions),
        };
        let hint = "Run `git submodule update --init`, without `--depth`, or compare the two versions yourself.";
        Err(Error::new(Code::NotFound, format!("the submodule {path} changed, and {why}"), hint))
    }

    /// As [`Self::changed_markdown`]. In a partial clone, git first fetches the old texts, as it would for `git diff`.
    pub fn fetch_changed_markdown(&self, paths: &Paths, since: Id, is_instructions: Filter) -> Result<ChangedFiles> {
        let changed = self.changed_markdown(paths, Some(since), is_instructions)?;
        let fetch = |(name, _): &&(String, Error)| {
            let object = format!("{since}:{name}");
            let args = [&NO_CONFIGURED_PROGRAMS[..], &["cat-file", "-e", &object]].concat();
            git_program::run(GitTarget::Checkout(&self.top), &args, FETCH_DEADLINE)
                .is_ok_and(|finished| finished.succeeded)
        };
        // A remote that fails once would fail for each file.
        let missing = changed.unread.iter().filter(|(_, cause)| cause.code == Code::Git).take(MAX_FETCHES);
        match Self::open(&self.top)?.filter(|_| missing.take_while(fetch).count() > 0) {
            Some(with_more) => with_more.changed_markdown(paths, Some(since), is_instructions),
            None => Ok(changed),
        }
    }

    /// A link to a folder stands for the markdown in it.
    fn read_change(&self, tree: Option<Id>, change: &WorkingChange) -> Result<Vec<ChangedFile>> {
        let name = &change.path;
        let old = tree.filter(|_| change.before.is_some()).map(|tree| self.follow(tree, name.as_ref())).transpose()?;
        let read = |name: String, old: Option<(PathBuf, Entry)>, now| {
            Ok(ChangedFile {
                before: old.as_ref().map(|(_, entry)| self.text(Some(entry.id))).transpose()?,
                after: self.text_now(&name, now)?,
                linked_to: old.map(|(path, _)| path.to_string_lossy().into_owned()).filter(|path| *path != name),
                name,
            })
        };
        match old.flatten() {
            Some((folder, entry)) if entry.kind == EntryKind::Folder => {
                let files = TreeReader::new(self).changes(None, Some(entry.id))?;
                let files = files.iter().filter(|file| is_markdown_or_rule(&file.path));
                let within = |path: &String| {
                    let old = tree.map(|tree| self.follow(tree, &folder.join(path))).transpose()?;
                    read(format!("{name}/{path}"), old.flatten(), Now::OnDisk)
                };
                files.map(|file| within(&file.path)).collect()
            }
            old => Ok(vec![read(name.clone(), old, change.now)?]),
        }
    }

    fn text_now(&self, name: &str, now: Now) -> Result<Option<String>> {
        let file = real(&self.top.join(name));
        match now {
            Now::Gone => Ok(None),
            Now::LeftOut => {
                let Some(head) = self.head()? else { return Ok(None) };
                let found = self.follow(self.commit(head)?.tree, name.as_ref())?;
                found.and_then(|(_, entry)| entry.file()).map(|blob| self.text(Some(blob))).transpose()
            }
            Now::OnDisk if !file.starts_with(&self.top) => Err(leaves_repository(name.as_ref())),
            Now::OnDisk if file.is_dir() => Ok(None),
            Now::OnDisk => {
                let bytes = files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)?;
                Ok(bytes.map(|bytes| Source::new(bytes).into_text()))
            }
        }
    }
}
