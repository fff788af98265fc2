//! Each project's roots: those in its checkouts and in the folders above them, and the agents' private memory of it.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use super::Discovery;
use crate::{
    agents::{AGENTS, MemoryFolder, TOOL_MEMORY, claude},
    store::{
        Project, Root, RootKind, Scope, accounts,
        projects::{InstructionFolders, RecordedMemory},
    },
    sys::{
        checkout::{self, Checkout, folder_name},
        order::OrderBy,
        parallel::InParallel,
        paths::real,
    },
    text::note::folder,
};

/// Notes that a team keeps in its repository, and the ending of their root's id.
const COMMITTED_NOTES: (&str, &str) = (".brain", "brain");

impl Discovery<'_> {
    /// The working checkout's come first, from the top folder down.
    pub(super) fn checkout_roots(&self) -> Vec<Root> {
        let projects = self.projects;
        let mut checkouts = vec![(&projects.working, projects.checkout.clone())];
        for project in projects.open.iter().filter(|project| !project.is_gone) {
            let others = self.tops_of(project).into_iter().filter(|top| *top != projects.checkout.top);
            checkouts.extend(others.map(|top| (project, Checkout::around(&top))));
        }
        let tops: HashSet<_> = checkouts.iter().map(|(_, checkout)| checkout.top.as_path()).collect();
        let within: Vec<_> = checkouts.iter().par_map(|(project, checkout)| self.in_checkout(project, checkout));

        let mut roots = Vec::new();
        let mut seen = HashSet::new();
        for ((_, checkout), within) in checkouts.iter().zip(within) {
            let above: Vec<_> =
                checkout.top.ancestors().skip(1).filter(|dir| !tops.contains(dir) && seen.insert(*dir)).collect();
            for dir in above.into_iter().rev() {
                roots.extend(self.instructions(dir, &[]).map(|root| self.placed(root, dir, None)));
            }
            roots.extend(within);
        }
        roots
    }

    /// A worktree holds a second copy of every file, so it is open only once `brain` has run in it.
    fn tops_of(&self, project: &Project) -> Vec<PathBuf> {
        let mut tops = checkout::worktrees(&project.path);
        tops.retain(|top| self.registry.knows_instructions(top));
        let usual = project.working_folder();
        if !tops.contains(&usual) && !checkout::is_bare(&usual) {
            tops.insert(0, usual);
        }
        tops
    }

    pub(super) fn in_checkout(&self, project: &Project, checkout: &Checkout) -> Vec<Root> {
        let Discovery { paths, registry, names, .. } = *self;
        let top = &checkout.top;
        let is_home = paths.home.starts_with(top);
        let mut subfolders =
            if is_home { BTreeSet::new() } else { InstructionFolders::afresh(paths, checkout, names).folders };
        let mut on_the_way = BTreeSet::new();
        if *checkout == self.projects.checkout {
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
        let Discovery { paths, registry, names, .. } = *self;
        let (mut files, mut folders) = (names.files.clone(), names.rules.clone());
        // In the home folder, `.claude` holds the global instructions.
        let is_global = |name: &String| {
            let path =
                || real(&dir.join(name).with_file_name("")).join(Path::new(name).file_name().unwrap_or_default());
            dir == paths.home && self.agents_own.iter().any(|own| own.note_at(&path()).is_some())
        };
        files.retain(|name| !is_global(name));
        folders.retain(|name| !is_global(name));
        // The skills in the home folder are the agents' own, and may be another account's.
        if dir != paths.home {
            folders.extend(names.shelves.iter().cloned());
        }
        let exists = |name: &String| dir.join(name).symlink_metadata().is_ok();
        let mut has_any = files.iter().chain(&folders).any(exists);
        for subfolder in subfolders {
            has_any = has_any || names.any_in(&dir.join(subfolder));
            files.extend(names.files.iter().map(|name| format!("{subfolder}/{name}")));
            folders.extend(names.rules.iter().map(|name| format!("{subfolder}/{name}")));
            for shelves in names.shelves.chunk_by(|a, b| folder(a) == folder(b)) {
                if dir.join(subfolder).join(folder(&shelves[0])).is_dir() {
                    folders.extend(shelves.iter().map(|name| format!("{subfolder}/{name}")));
                }
            }
        }
        let is_project = || self.projects.open.iter().any(|project| project.path == dir);
        // A repository's top is a root from the start, so that the first file which an agent adds shows as added.
        let is_root = has_any || registry.knows_instructions(dir) || dir.join(".git/index").is_file() && is_project();
        let id = if dir == paths.home { "home-rules".into() } else { format!("{}-rules", folder_name(dir)) };
        is_root.then(|| Root::new(&id, RootKind::Instructions, dir.to_owned(), Scope::Listed { files, folders }))
    }

    /// Says where a root applies, and fences it in unless that is the person's own folder or a trusted one.
    fn placed(&self, root: Root, boundary: &Path, project: Option<&Project>) -> Root {
        Root {
            project: project.map(|project| project.id.clone()),
            applies_in: Some(boundary.to_owned()),
            fence: self.registry.fences(self.paths, boundary).then(|| boundary.to_owned()),
            ..root
        }
    }

    /// A folder that two projects lead to goes to the working one, or else to one that still exists. One that a
    /// replaced project left under its old path stays that project's.
    pub(super) fn memory_roots(&self) -> Vec<Root> {
        let working = &self.projects.working;
        let mut projects = vec![working];
        projects.extend(self.projects.open.iter().filter(|project| project.path != working.path));
        projects.order_by_key(|project| project.is_gone);
        let found: Vec<_> = projects.iter().par_flat_map(|project| self.memory_of(project));
        let mut taken: HashSet<_> = self.agents_own.iter().map(|root| root.dir.clone()).collect();
        let mut roots: Vec<_> = found.into_iter().filter(|root| taken.insert(root.dir.clone())).collect();
        roots.order_by(|a, b| a.dir.cmp(&b.dir));
        roots
    }

    fn memory_of(&self, project: &Project) -> Vec<Root> {
        let paths = self.paths;
        let is_working = project.path == self.projects.working.path;
        let mut folders = Vec::new();
        for agent in AGENTS {
            let others = agent.other_accounts(paths);
            for (paths, is_of_other_account) in [(paths, false)].into_iter().chain(others.iter().map(|it| (it, true))) {
                let ending = accounts::id_in_account("", agent, paths);
                for dir in [&project.path].into_iter().chain(is_working.then_some(&paths.cwd)) {
                    let allowed =
                        (agent.memory_of)(paths, dir).into_iter().filter(|folder| self.is_allowed(dir, folder));
                    folders.extend(allowed.map(|it| RecordedMemory {
                        agent,
                        dir: it.dir,
                        is_of_other_account,
                        ending: ending.clone(),
                    }));
                }
            }
        }
        folders.extend(self.projects.recorded_memory.get(&project.path).into_iter().flatten().cloned());
        folders.dedup_by(|a, b| a.dir == b.dir);
        // A folder that two accounts share is this one's.
        folders.order_by_key(|memory| memory.is_of_other_account);

        let mut roots = Vec::new();
        for RecordedMemory { agent, dir, is_of_other_account, ending: account } in folders {
            let dir = real(&dir);
            // One that was there before and is gone now shows as offline.
            if dir.is_dir() || self.registry.knows_folder(&dir) {
                let is_claudes = agent.id == claude::AGENT.id;
                let (kind, ending) =
                    if is_claudes { (RootKind::AutoMemory, "memory") } else { (RootKind::AgentMemory, agent.id) };
                let root = Root::new(&format!("{}-{ending}{account}", project.name), kind, dir, Scope::Whole);
                let left_by = self.projects.left_memory.iter().find(|(left, _)| *left == root.dir);
                let owner = left_by.map_or(&project.id, |(_, id)| id);
                roots.push(Root { project: Some(owner.clone()), agent: Some(agent.id), is_of_other_account, ..root });
            }
        }
        roots
    }

    /// Settings that came with a clone must not make just any folder into memory, which its agent could then search.
    fn is_allowed(&self, working_folder: &Path, folder: &MemoryFolder) -> bool {
        let Some(settings) = &folder.named_in else { return true };
        let (paths, checkout, dir) = (self.paths, Checkout::around(working_folder), real(&folder.dir));
        dir.starts_with(&checkout.top)
            || self.registry.trusts(&checkout.top)
            || InstructionFolders::in_index(paths, &checkout, self.names).is_persons_own(settings)
    }
}
