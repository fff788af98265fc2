//! The roots of the agents' private memory of each project.

use std::{collections::HashSet, path::Path};

use rayon::prelude::*;

use super::Discovery;
use crate::{
    agents::{AGENTS, Agent, MemoryFolder, claude},
    store::{Project, Root, RootKind, Scope, projects::InstructionFolders},
    sys::{checkout::Checkout, paths::real},
};

/// A folder that two projects lead to goes to the working one, or else to one that still exists. One that a
/// replaced project left under its old path stays that project's.
pub fn roots(discovery: &Discovery, agents_own: &[Root]) -> Vec<Root> {
    let working = &discovery.projects.working;
    let mut projects = vec![working];
    projects.extend(discovery.projects.open.iter().filter(|project| project.path != working.path));
    projects.sort_by_key(|project| project.is_gone);
    let found: Vec<_> = projects.par_iter().flat_map_iter(|project| of_project(discovery, project)).collect();
    let mut taken: HashSet<_> = agents_own.iter().map(|root| root.dir.clone()).collect();
    let mut roots: Vec<_> = found.into_iter().filter(|root| taken.insert(root.dir.clone())).collect();
    roots.sort_by(|a, b| a.dir.cmp(&b.dir));
    roots
}

fn of_project(discovery: &Discovery, project: &Project) -> Vec<Root> {
    let paths = discovery.paths;
    let is_working = project.path == discovery.projects.working.path;
    let mut folders: Vec<(&Agent, _)> = Vec::new();
    for agent in AGENTS {
        for dir in [&project.path].into_iter().chain(is_working.then_some(&paths.cwd)) {
            let allowed = (agent.memory_of)(paths, dir).into_iter().filter(|folder| is_allowed(discovery, dir, folder));
            folders.extend(allowed.map(|folder| (*agent, folder.dir)));
        }
    }
    let recorded = discovery.projects.recorded_memory.get(&project.path).into_iter().flatten();
    folders.extend(recorded.map(|memory| (memory.agent, memory.dir.clone())));
    folders.dedup_by(|a, b| a.1 == b.1);

    let mut roots = Vec::new();
    for (agent, dir) in folders {
        let dir = real(&dir);
        // One that was there before and is gone now shows as offline.
        if dir.is_dir() || discovery.registry.knows_folder(&dir) {
            let is_claudes = agent.id == claude::AGENT.id;
            let (kind, ending) =
                if is_claudes { (RootKind::AutoMemory, "memory") } else { (RootKind::AgentMemory, agent.id) };
            let root = Root::new(&format!("{}-{ending}", project.name), kind, dir, Scope::Whole);
            let left_by = discovery.projects.left_memory.iter().find(|(left, _)| *left == root.dir);
            let owner = left_by.map_or(&project.id, |(_, id)| id);
            roots.push(Root { project: Some(owner.clone()), agent: Some(agent.id), ..root });
        }
    }
    roots
}

/// Settings that came with a clone must not make just any folder into memory, which its agent could then search.
fn is_allowed(discovery: &Discovery, working_folder: &Path, folder: &MemoryFolder) -> bool {
    let Some(settings) = &folder.named_in else { return true };
    let (paths, checkout, dir) = (discovery.paths, Checkout::around(working_folder), real(&folder.dir));
    dir.starts_with(&checkout.top)
        || discovery.registry.trusts(&checkout.top)
        || InstructionFolders::in_index(paths, &checkout, discovery.names).is_persons_own(settings)
}
