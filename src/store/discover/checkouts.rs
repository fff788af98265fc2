//! The roots in each project's checkouts, and in the folders above them.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::Discovery;
use crate::{
    agents::{AGENTS, TOOL_MEMORY},
    store::{Project, Root, RootKind, Scope, projects::InstructionFolders},
    sys::{
        checkout::{self, Checkout, folder_name},
        paths::real,
    },
};

/// Notes that a team keeps in its repository, and the ending of their root's id.
const COMMITTED_NOTES: (&str, &str) = (".brain", "brain");

/// The working checkout's come first, from the top folder down.
pub fn roots(discovery: &Discovery, agents_own: &[Root]) -> Vec<Root> {
    let projects = discovery.projects;
    let mut checkouts = vec![(&projects.working, projects.checkout.clone())];
    for project in projects.open.iter().filter(|project| !project.is_gone) {
        let others = tops_of(discovery, project).into_iter().filter(|top| *top != projects.checkout.top);
        checkouts.extend(others.map(|top| (project, Checkout::around(&top))));
    }
    let tops: HashSet<_> = checkouts.iter().map(|(_, checkout)| checkout.top.as_path()).collect();
    let finder = Finder { discovery, agents_own };
    let within: Vec<_> =
        checkouts.par_iter().map(|(project, checkout)| finder.in_checkout(project, checkout)).collect();

    let mut roots = Vec::new();
    let mut seen = HashSet::new();
    for ((_, checkout), within) in checkouts.iter().zip(within) {
        let above: Vec<_> =
            checkout.top.ancestors().skip(1).filter(|dir| !tops.contains(dir) && seen.insert(*dir)).collect();
        for dir in above.into_iter().rev() {
            roots.extend(finder.instructions(dir, &[]).map(|root| finder.placed(root, dir, None)));
        }
        roots.extend(within);
    }
    roots
}

pub fn in_working_checkout(discovery: &Discovery) -> Vec<Root> {
    let projects = discovery.projects;
    Finder { discovery, agents_own: &[] }.in_checkout(&projects.working, &projects.checkout)
}

/// A worktree holds a second copy of every file, so it is open only once `brain` has run in it.
fn tops_of(discovery: &Discovery, project: &Project) -> Vec<PathBuf> {
    let mut tops = checkout::worktrees(&project.path);
    tops.retain(|top| discovery.registry.knows_instructions(top));
    let usual = project.working_folder();
    if !tops.contains(&usual) && !checkout::is_bare(&usual) {
        tops.insert(0, usual);
    }
    tops
}

struct Finder<'a> {
    discovery: &'a Discovery<'a>,
    agents_own: &'a [Root],
}

impl Finder<'_> {
    fn in_checkout(&self, project: &Project, checkout: &Checkout) -> Vec<Root> {
        let Discovery { paths, registry, names, .. } = *self.discovery;
        let top = &checkout.top;
        let is_home = paths.home.starts_with(top);
        let mut subfolders =
            if is_home { BTreeSet::new() } else { InstructionFolders::afresh(paths, checkout, names).folders };
        let mut on_the_way = BTreeSet::new();
        if *checkout == self.discovery.projects.checkout {
            let within = paths.cwd.ancestors().filter_map(|dir| dir.strip_prefix(top).ok()?.to_str());
            on_the_way.extend(within.filter(|folder| !folder.is_empty()).map(str::to_owned));
        }
        subfolders.extend(on_the_way.iter().cloned());

        // A subfolder that is registered as a root stays one, since its history and the person's scripts use that id.
        let is_new = !registry.knows_instructions(top);
        let is_own_root = |folder: &String| {
            registry.knows_instructions(&top.join(folder)) || (is_new || is_home) && on_the_way.contains(folder)
        };
        let (apart, mut nested): (Vec<_>, Vec<_>) = subfolders.into_iter().partition(is_own_root);
        nested.retain(|folder| real(&top.join(folder)) == top.join(folder));
        let mut roots = Vec::from_iter(self.instructions(top, &nested));
        roots.extend(apart.iter().filter_map(|folder| self.instructions(&top.join(folder), &[])));

        let of_agents = AGENTS.iter().flat_map(|agent| agent.in_projects.memory);
        for (folder, ending) in [&COMMITTED_NOTES].into_iter().chain(of_agents).chain(TOOL_MEMORY) {
            let dir = top.join(folder);
            // A folder stays a root after it is deleted, so that the deletion can be reviewed.
            if (dir.is_dir() || registry.knows_folder(&dir)) && self.agents_own.iter().all(|own| own.dir != dir) {
                let id = format!("{}-{ending}", folder_name(top));
                roots.push(Root::new(&id, RootKind::Repository, real(&dir), Scope::Whole));
            }
        }
        let placed = roots.into_iter().map(|root| self.placed(root, top, (!is_home).then_some(project)));
        placed.filter(|root| root.fence.as_ref().is_none_or(|fence| root.dir.starts_with(fence))).collect()
    }

    /// The instruction files of a folder and of these subfolders, if there are or were any.
    fn instructions(&self, dir: &Path, subfolders: &[String]) -> Option<Root> {
        if self.agents_own.iter().any(|own| own.dir == dir) {
            return None;
        }
        let Discovery { paths, registry, names, .. } = *self.discovery;
        let (mut files, mut folders) = (names.files.clone(), names.rules.clone());
        // In the home folder, `.claude` holds the global instructions.
        let is_global = |name: &String| {
            let path =
                || real(&dir.join(name).with_file_name("")).join(Path::new(name).file_name().unwrap_or_default());
            dir == paths.home && self.agents_own.iter().any(|own| own.note_at(&path()).is_some())
        };
        files.retain(|name| !is_global(name));
        folders.retain(|name| !is_global(name));
        let exists = |name: &String| dir.join(name).symlink_metadata().is_ok();
        let mut has_any = files.iter().chain(&folders).any(exists);
        for subfolder in subfolders {
            has_any = has_any || names.any_in(&dir.join(subfolder));
            files.extend(names.files.iter().map(|name| format!("{subfolder}/{name}")));
            folders.extend(names.rules.iter().map(|name| format!("{subfolder}/{name}")));
        }
        // A repository's top is a root from the start, so that the first file which an agent adds shows as added.
        let is_root =
            has_any || registry.knows_instructions(dir) || dir.join(".git/index").is_file() && self.is_project(dir);
        let id = if dir == paths.home { "home-rules".into() } else { format!("{}-rules", folder_name(dir)) };
        is_root.then(|| Root::new(&id, RootKind::Instructions, dir.to_owned(), Scope::Listed { files, folders }))
    }

    fn is_project(&self, dir: &Path) -> bool {
        self.discovery.projects.open.iter().any(|project| project.path == dir)
    }

    /// Says where a root applies, and fences it in unless that is the person's own folder or a trusted one.
    fn placed(&self, root: Root, boundary: &Path, project: Option<&Project>) -> Root {
        Root {
            project: project.map(|project| project.id.clone()),
            applies_in: Some(boundary.to_owned()),
            fence: self.discovery.registry.fences(self.discovery.paths, boundary).then(|| boundary.to_owned()),
            ..root
        }
    }
}
