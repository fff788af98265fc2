//! Makes notes of the files that instruction files import.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use serde::Serialize;

use crate::{
    agents::MAX_IMPORTS,
    store::{Root, RootKind, Scope},
    sys::{
        files,
        paths::{Paths, real},
    },
    text::note::{Imports, Link, LinkKind, Note, is_markdown},
};

/// The furthest that any agent follows imports.
const MAX_HOPS: usize = 5;

/// An `@import` that leaves a repository which is not trusted: listed, never opened.
#[derive(Debug, Clone, Serialize)]
pub struct UnreadImport {
    pub from: String,
    pub line: usize,
    pub target: String,
    pub repository: String,
}

/// `importers` are real paths, each with the position of its root.
pub fn follow(paths: &Paths, roots: &mut Vec<Root>, mut importers: Vec<(usize, PathBuf)>) -> Vec<UnreadImport> {
    let mut seen: HashSet<_> = importers.iter().map(|(_, file)| file.clone()).collect();
    let mut unread = Vec::new();
    for _ in 0..MAX_HOPS {
        let read: Vec<_> = importers.into_par_iter().map(|(owner, file)| (owner, imports_of(&file), file)).collect();
        importers = Vec::new();
        for (owner, links, file) in read {
            for link in links {
                let target = real(&paths.expand(Path::new(&link.target), file.parent().unwrap_or(&file)));
                if let Some(fence) = roots[owner].fence.as_ref().filter(|fence| !target.starts_with(fence)) {
                    let (from, repository) = (paths.tilde(&file), paths.tilde(fence));
                    unread.push(UnreadImport { from, line: link.line, target: link.target, repository });
                } else if is_markdown(&target.to_string_lossy()) && seen.insert(target.clone()) {
                    adopt(roots, owner, &target);
                    importers.push((owner, target));
                }
            }
        }
    }
    unread
}

fn imports_of(file: &Path) -> Vec<Link> {
    let Ok(bytes) = files::read(file, files::MAX_NOTE) else { return Vec::new() };
    let note = Note::parse(bytes);
    // Every command comes here, and most `@`s are in the names of packages, which are not worth parsing the file for.
    let may_be_a_path = |rest: &str| {
        rest.starts_with(['.', '~', '/']) || rest.lines().next().is_some_and(|line| line.to_lowercase().contains(".md"))
    };
    if !note.text().split('@').skip(1).any(may_be_a_path) {
        return Vec::new();
    }
    note.links(Imports::Included).into_iter().filter(|link| link.kind == LinkKind::Import).take(MAX_IMPORTS).collect()
}

/// Makes an imported file a note: of the importing root if it lies in that folder, or else as a root of its own.
fn adopt(roots: &mut Vec<Root>, owner: usize, file: &Path) {
    if roots.iter().any(|root| root.note_at(file).is_some()) {
        return;
    }
    let Root { dir, scope, project, fence, applies_in, read_only, .. } = &mut roots[owner];
    match (file.strip_prefix(dir).ok().and_then(Path::to_str), scope) {
        (Some(path), Scope::Listed { files, .. }) => files.push(path.to_owned()),
        _ => {
            let (project, fence, applies_in, read_only) =
                (project.clone(), fence.clone(), applies_in.clone(), *read_only);
            let root = Root::of_file(RootKind::Import, file).filter(|root| root.dir.is_dir());
            roots.extend(root.map(|root| Root { project, fence, applies_in, read_only, ..root }));
        }
    }
}
