//! Finds the memory that a person already has, without writing to any of it.

use std::{
    collections::{HashSet, VecDeque},
    path::Path,
};

use serde::Serialize;

use super::{Root, RootKind, corpus, project::Project, registry::Registry, root::Scope};
use crate::{
    agents::{AGENTS, claude::folders::IMPORT_HOPS},
    sys::{
        config::Config,
        files,
        paths::{Paths, real},
    },
    text::note::{Imports, LinkKind, Note, is_markdown},
};

/// How many of one file's imports are followed.
const MAX_IMPORTS: usize = 500;

/// An `@import` that leaves a repository which is not trusted: listed, never opened.
#[derive(Debug, Clone, Serialize)]
pub struct UnreadImport {
    pub from: String,
    pub line: usize,
    pub target: String,
    pub repository: String,
}

/// Adds the configured and discovered roots to `roots`.
pub fn discover(paths: &Paths, config: &Config, registry: &Registry, roots: &mut Vec<Root>) -> Vec<UnreadImport> {
    let mut found = Vec::new();
    if config.discover {
        found.extend(auto_memory(paths, registry));
        found.extend(instructions(paths, registry));
    }
    for location in config.roots.iter().map(|typed| real(&paths.expand(typed, &paths.home))) {
        if is_markdown(&location.to_string_lossy()) && !location.is_dir() {
            found.extend(Root::of_file(RootKind::Configured, &location));
        } else {
            found.push(Root::new(RootKind::Configured, location, Scope::Whole));
        }
    }
    for root in found {
        if !roots.iter().any(|other| other.dir == root.dir && other.scope == root.scope) {
            roots.push(root);
        }
    }
    follow_imports(paths, roots)
}

fn auto_memory(paths: &Paths, registry: &Registry) -> Vec<Root> {
    let mut dirs = Vec::new();
    for memory in AGENTS.iter().filter_map(|agent| (agent.auto_memory)(paths)) {
        dirs.extend(memory.folders.iter().filter(|dir| dir.is_dir()).map(|dir| real(dir)));
        // One that was there before and is gone now shows as offline.
        for known in &registry.roots {
            if known.auto_memory && known.location.starts_with(&memory.parent) {
                dirs.push(known.location.clone());
            }
        }
    }
    dirs.into_iter().map(|dir| Root::new(RootKind::AutoMemory, dir, Scope::Whole)).collect()
}

/// Every agent's global instructions, then those from the top folder down to the working directory, then `.brain/`.
fn instructions(paths: &Paths, registry: &Registry) -> Vec<Root> {
    let mut roots = Vec::new();
    for (dir, global) in AGENTS.iter().filter_map(|agent| (agent.global_instructions)(paths)) {
        if dir.is_dir() {
            let files = global.files.into_iter().map(String::from).collect();
            roots.push(Root::new(RootKind::Global, dir, Scope::Listed { files, folder: global.rules }));
        }
    }

    let project = Project::of(&paths.cwd);
    let with_project = |mut root: Root, dir: &Path| {
        let inside = dir.starts_with(&project.top);
        let boundary = if inside { &project.top } else { dir };
        let is_own = paths.home.starts_with(boundary);
        root.project = (inside && !is_own).then(|| project.name.clone());
        root.fence = (!is_own && !registry.trusts(boundary)).then(|| boundary.to_owned());
        root
    };
    let mut dirs: Vec<_> = paths.cwd.ancestors().filter(|dir| roots.iter().all(|global| global.dir != *dir)).collect();
    dirs.reverse();
    for dir in dirs {
        let (files, folder) = instruction_files(paths, dir);
        let exists = files.iter().map(String::as_str).chain(folder).any(|name| dir.join(name).exists());
        let root = Root::new(RootKind::Instructions, dir.to_owned(), Scope::Listed { files, folder });
        // A folder stays a root after its last file is deleted, so that the deletion can be reviewed.
        if exists || registry.knows(&root).is_some() {
            roots.push(with_project(root, dir));
        }
    }

    let committed = real(&project.top.join(".brain"));
    let root = with_project(Root::new(RootKind::Repository, committed, Scope::Whole), &project.top);
    if root.dir.is_dir() && root.fence.as_ref().is_none_or(|fence| root.dir.starts_with(fence)) {
        roots.push(root);
    }
    roots
}

/// The files that any agent loads from a folder, those at its top first, and its folder of rules. A root has only one.
fn instruction_files(paths: &Paths, dir: &Path) -> (Vec<String>, Option<&'static str>) {
    let mut files: Vec<String> = Vec::new();
    let mut rules = None;
    for agent in AGENTS {
        let loaded = (agent.folder_instructions)(paths, dir);
        for file in loaded.files {
            if !files.iter().any(|listed| listed == file) {
                files.push(file.into());
            }
        }
        rules = rules.or(loaded.rules);
    }
    files.sort_by_key(|file| file.contains('/'));
    (files, rules)
}

fn follow_imports(paths: &Paths, roots: &mut Vec<Root>) -> Vec<UnreadImport> {
    let mut queue = VecDeque::new();
    for (at, root) in roots.iter().enumerate().filter(|(_, root)| root.kind.holds_instructions()) {
        queue.extend(corpus::walk(root).notes.into_iter().map(|note| (at, root.dir.join(note.path), 0)));
    }
    let mut seen = HashSet::new();
    let mut unread = Vec::new();
    while let Some((owner, file, hops)) = queue.pop_front() {
        if hops == IMPORT_HOPS || !seen.insert(file.clone()) {
            continue;
        }
        let Ok(bytes) = files::read(&file, files::MAX_NOTE) else { continue };
        let links = if bytes.contains(&b'@') { Note::parse(bytes).links(Imports::Included) } else { continue };
        for link in links.into_iter().filter(|link| link.kind == LinkKind::Import).take(MAX_IMPORTS) {
            let target = real(&paths.expand(Path::new(&link.target), file.parent().unwrap_or(&file)));
            if let Some(fence) = roots[owner].fence.as_ref().filter(|fence| !target.starts_with(fence)) {
                let (from, repository) = (paths.tilde(&file), paths.tilde(fence));
                unread.push(UnreadImport { from, line: link.line, target: link.target, repository });
            } else if is_markdown(&target.to_string_lossy()) {
                adopt(roots, owner, &target);
                queue.push_back((owner, target, hops + 1));
            }
        }
    }
    unread
}

/// Makes an imported file a note: of the importing root if it lies in that folder, or else as a root of its own.
fn adopt(roots: &mut Vec<Root>, owner: usize, file: &Path) {
    if roots.iter().any(|root| root.note_at(file).is_some()) {
        return;
    }
    let Root { dir, scope, project, fence, .. } = &mut roots[owner];
    match (file.strip_prefix(dir).ok().and_then(Path::to_str), scope) {
        (Some(path), Scope::Listed { files, .. }) => files.push(path.to_owned()),
        _ => {
            let (project, fence) = (project.clone(), fence.clone());
            let root = Root::of_file(RootKind::Import, file).filter(|root| root.dir.is_dir());
            roots.extend(root.map(|root| Root { project, fence, ..root }));
        }
    }
}
