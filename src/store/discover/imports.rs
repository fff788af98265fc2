//! Makes notes of the files that instruction files import or point to.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    agents::{AGENT_DOCS, GLOBAL_DOCS, MAX_IMPORTS, claude},
    store::{Revision, Root, RootKind, Scope, Summaries, reach::pointers, site},
    sys::{
        files,
        parallel::InParallel,
        paths::{Paths, real},
    },
    text::note::{Imports, LinkKind, Note, is_markdown},
};

/// The furthest that any agent follows imports.
const MAX_HOPS: usize = 5;
/// How many files become notes of one root because they are pointed to.
const MAX_POINTED_TO: usize = 500;
/// These are written for people, whoever else is sent to them.
const FOR_PEOPLE: [&str; 3] = ["README", "CODE_OF_CONDUCT", "SECURITY"];

/// An `@import` that leaves a repository which is not trusted: listed, never opened.
#[derive(Debug, Clone, Serialize)]
pub struct UnreadImport {
    pub from: String,
    pub line: usize,
    pub target: String,
    pub repository: String,
}

/// The files that a text names. Whether they exist is asked anew each time.
#[derive(Default, Serialize, Deserialize)]
struct Mentions {
    /// Each `@import` as it is written, with its line.
    imports: Vec<(String, usize)>,
    pointers: Vec<PathBuf>,
}

/// `importers` are real paths, each with the position of its root.
pub fn follow(paths: &Paths, roots: &mut Vec<Root>, mut importers: Vec<(usize, PathBuf)>) -> Vec<UnreadImport> {
    let mut seen: HashSet<_> = importers.iter().map(|(_, file)| file.clone()).collect();
    let (mut unread, mut pointed_to) = (Vec::new(), Vec::new());
    let summaries = Summaries::open(paths, "mentions");
    let mentions_in = |root: &Root, file: &Path| {
        let top = root.applies_in.as_ref().unwrap_or(&root.dir);
        let read = || {
            let note = Note::parse(files::read(file, files::MAX_NOTE)?);
            let pointers = pointers::targets(paths, note.text(), file, top);
            Ok::<_, std::io::Error>(Mentions { imports: imports_of(&note), pointers })
        };
        // A file that cannot be read leads nowhere. Doctor reports it.
        let mut mentions =
            summaries.try_get_or((file, top), (Revision::of_file(file), &paths.home), read).unwrap_or_default();
        mentions.pointers = followed(paths, root, file, &mentions.pointers);
        mentions
    };
    for _ in 0..MAX_HOPS {
        let read = |(owner, file): (usize, PathBuf)| (owner, mentions_in(&roots[owner], &file), file);
        let read: Vec<_> = importers.into_iter().par_map(read);
        importers = Vec::new();
        for (owner, Mentions { imports, pointers }, file) in read {
            pointed_to.extend(pointers.into_iter().map(|target| (owner, target)));
            for (written, line) in imports {
                let target = real(&paths.expand(Path::new(&written), file.parent().unwrap_or(&file)));
                if let Some(fence) = roots[owner].fence.as_ref().filter(|fence| !target.starts_with(fence)) {
                    let (from, repository) = (paths.tilde(&file), paths.tilde(fence));
                    unread.push(UnreadImport { from, line, target: written, repository });
                    continue;
                }
                roots[owner].imported.push(target.clone());
                if is_markdown(&target.to_string_lossy()) && seen.insert(target.clone()) {
                    adopt(roots, owner, &target);
                    importers.push((owner, target));
                }
            }
        }
    }
    pointed_to.reverse();
    while let Some((owner, file)) = pointed_to.pop() {
        if roots[owner].pointed_to.len() >= MAX_POINTED_TO || !seen.insert(file.clone()) {
            continue;
        }
        let Some((holder, path)) = adopt(roots, owner, &file) else { continue };
        // A slim moves text to such a folder with the pointers that are in it.
        if AGENT_DOCS.iter().chain([&GLOBAL_DOCS]).any(|folder| Path::new(&path).starts_with(folder)) {
            let further = mentions_in(&roots[owner], &file).pointers;
            pointed_to.extend(further.into_iter().map(|target| (owner, target)));
        }
        roots[holder].pointed_to.push(path);
    }
    unread
}

/// The markdown files that an instruction file sends its agent to, within its project or, for a global one, its folder.
fn followed(paths: &Paths, root: &Root, file: &Path, pointers: &[PathBuf]) -> Vec<PathBuf> {
    let top = root.applies_in.as_ref().unwrap_or(&root.dir);
    let is_for_agents = |target: &PathBuf| {
        let name = target.file_stem().unwrap_or_default();
        !FOR_PEOPLE.iter().any(|other| name.eq_ignore_ascii_case(other))
            && !target.strip_prefix(top).unwrap_or(target).iter().any(|part| part == "node_modules" || part == ".git")
            && (!site::is_page(top, target) || AGENT_DOCS.iter().any(|folder| target.starts_with(top.join(folder))))
    };
    let targets = pointers.iter().filter(|target| target.is_file()).map(|target| real(target)).filter(is_for_agents);
    // An agent's memory of a project is that project's, whether or not it is open.
    let is_within = |target: &PathBuf| match root.applies_in {
        Some(_) => target.starts_with(top),
        None if target.starts_with(real(&claude::folders::projects(paths))) => false,
        None => {
            target.starts_with(top) || file.parent().is_some_and(|own| target.starts_with(own) && own != paths.home)
        }
    };
    targets.filter(|target| is_within(target) && is_markdown(&target.to_string_lossy())).collect()
}

fn imports_of(note: &Note) -> Vec<(String, usize)> {
    // Most `@`s are in the names of packages, which are not worth parsing the file for.
    let may_be_a_path = |rest: &str| {
        rest.starts_with(['.', '~', '/']) || rest.lines().next().is_some_and(|line| line.to_lowercase().contains(".md"))
    };
    if !note.text().split('@').skip(1).any(may_be_a_path) {
        return Vec::new();
    }
    let imports = note.links(Imports::Included).into_iter().filter(|link| link.kind == LinkKind::Import);
    imports.map(|link| (link.target, link.line)).take(MAX_IMPORTS).collect()
}

/// Makes a file a note: of the owner's root if it lies in that folder, or else as a root of its own. Returns that root's
/// position and the note's path, unless it was a note already.
fn adopt(roots: &mut Vec<Root>, owner: usize, file: &Path) -> Option<(usize, String)> {
    if roots.iter().any(|root| root.note_at(file).is_some()) {
        return None;
    }
    let Root { dir, scope, project, fence, applies_in, read_only, .. } = &mut roots[owner];
    if let (Some(path), Scope::Listed { files, .. }) = (file.strip_prefix(dir).ok().and_then(Path::to_str), scope) {
        files.push(path.to_owned());
        return Some((owner, path.to_owned()));
    }
    let (project, fence, applies_in, read_only) = (project.clone(), fence.clone(), applies_in.clone(), *read_only);
    let root = Root::of_file(RootKind::Import, file).filter(|root| root.dir.is_dir())?;
    roots.push(Root { project, fence, applies_in, read_only, ..root });
    Some((roots.len() - 1, file.file_name()?.to_str()?.to_owned()))
}
