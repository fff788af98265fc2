//! The first baseline of a file that git tracks is its version in `HEAD`, so that an edit which came before is seen.

use std::{collections::BTreeSet, path::Path};

use git2::{ObjectType, Repository, Status, Tree, TreeWalkMode, TreeWalkResult};

use super::{
    Root, RootKind, Scope, Store,
    baseline::Baseline,
    commits::{LINK_MODE, is_filtered},
    corpus,
    history::Version,
};
use crate::sys::{checkout::Checkout, error::Result, files, files::Durability, hash::Hash, log::OrLog, paths::real};

impl Store {
    /// Sets the reviewed version of those notes that pass a test, and that differ from `HEAD` or are missing.
    pub(super) fn start_from_head(
        &self,
        root: &Root,
        baseline: &mut Baseline,
        is_new: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        if root.kind == RootKind::Trunk || root.read_only.is_some() {
            return Ok(());
        }
        let own = Head::around(&root.dir);
        let mut paths: BTreeSet<_> = baseline.notes.keys().cloned().collect();
        paths.extend(own.iter().flat_map(|head| head.missing_notes(root)));
        for path in paths.into_iter().filter(|path| is_new(path)) {
            let linked = root.link_targets.iter().find(|(_, name)| *name == path).map(|(target, _)| target);
            let elsewhere = linked.and_then(|target| Head::around(target));
            let head = if linked.is_some() { elsewhere.as_ref() } else { own.as_ref() };
            let file = linked.cloned().unwrap_or_else(|| root.dir.join(&path));
            let seen = baseline.notes.get(&path).and_then(|tracked| tracked.seen);
            if let Some(bytes) = head.and_then(|head| head.version_before_edit(&file, seen)) {
                let sha256 = self.objects.put(&bytes, Durability::Synced)?;
                let mode = seen.map_or(0o644, |seen| seen.mode);
                baseline.notes.entry(path).or_default().reviewed = Some(Version { sha256, mode, link: false });
            }
        }
        Ok(())
    }
}

struct Head {
    checkout: Checkout,
    repository: Repository,
}

impl Head {
    fn around(path: &Path) -> Option<Self> {
        let checkout = Checkout::around(path);
        checkout.git_dir.as_ref()?;
        Some(Self { repository: Repository::open(&checkout.top).or_log("open a repository")?, checkout })
    }

    fn tree(&self) -> Option<Tree<'_>> {
        self.repository.head().ok()?.peel_to_tree().ok()
    }

    /// The root's notes that are committed, and not on disk.
    fn missing_notes(&self, root: &Root) -> Vec<String> {
        let (Some(tree), Ok(base)) = (self.tree(), root.dir.strip_prefix(&self.checkout.top)) else {
            return Vec::new();
        };
        let (mut paths, folders) = match &root.scope {
            Scope::Whole => (Vec::new(), vec![String::new()]),
            Scope::Listed { files, folders } => {
                (files.clone(), folders.iter().map(|folder| format!("{folder}/")).collect())
            }
        };
        for folder in folders {
            let within = base.join(&folder).components().collect::<std::path::PathBuf>();
            let subtree = if within.as_os_str().is_empty() {
                Ok(tree.clone())
            } else {
                tree.get_path(&within).and_then(|entry| self.repository.find_tree(entry.id()))
            };
            let Ok(subtree) = subtree else { continue };
            let walked = subtree.walk(TreeWalkMode::PreOrder, |parent, entry| {
                if entry.kind() == Some(ObjectType::Blob) {
                    paths.push(format!("{folder}{parent}{}", String::from_utf8_lossy(entry.name_bytes())));
                }
                TreeWalkResult::Ok
            });
            walked.or_log("list the committed notes");
        }
        let is_missing = |path: &String| root.dir.join(path).symlink_metadata().is_err();
        paths.retain(|path| is_missing(path) && corpus::exclusion(root, path).is_none());
        paths
    }

    /// The committed text, if the file has been edited or deleted since.
    fn version_before_edit(&self, file: &Path, seen: Option<Version>) -> Option<Vec<u8>> {
        let file = real(file);
        let path = file.strip_prefix(&self.checkout.top).ok()?;
        let entry = self.tree()?.get_path(path).ok().filter(|entry| entry.filemode() != LINK_MODE)?;
        let blob = self.repository.find_blob(entry.id()).ok().filter(|blob| blob.size() as u64 <= files::MAX_NOTE)?;
        let committed = blob.content();
        if is_filtered(committed) || seen.is_some_and(|seen| seen.sha256 == Hash::of(committed)) {
            return None;
        }
        // Git knows of sparse checkouts, and of line endings that it converts.
        if self.repository.status_file(path).ok()? == Status::CURRENT {
            return None;
        }
        let has_crlf = |bytes: &[u8]| memchr::memmem::find(bytes, b"\r\n").is_some();
        let converts = files::read(&file, files::MAX_NOTE).is_ok_and(|now| has_crlf(&now)) && !has_crlf(committed);
        Some(match std::str::from_utf8(committed) {
            Ok(text) if converts => text.replace('\n', "\r\n").into_bytes(),
            _ => committed.to_vec(),
        })
    }
}
