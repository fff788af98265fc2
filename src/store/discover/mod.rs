//! Finds the memory that a person already has, without writing to any of it.
//!
//! This file makes the roots of the agents' own folders and of the config, and `memory` and `checkouts` make each
//! project's. `names` then settles which of a file's several names is its note, and `imports` adds what is imported or pointed to.

mod checkouts;
mod imports;
mod memory;
mod names;

use std::collections::HashSet;

pub use self::imports::UnreadImport;
use super::{
    Root, RootKind, Scope,
    projects::{InstructionNames, Projects},
    registry::Registry,
};
use crate::{
    agents::{AGENTS, OwnContent},
    sys::{
        config::Config,
        paths::{Paths, real},
    },
    text::note::is_markdown,
};

/// Where a team that commits Claude Code's auto memory keeps it.
pub const COMMITTED_MEMORY: &str = ".claude/memory";

pub struct Discovery<'a> {
    pub paths: &'a Paths,
    pub registry: &'a Registry,
    pub projects: &'a Projects,
    pub names: &'a InstructionNames,
}

impl Discovery<'_> {
    /// Adds the configured and discovered roots to `roots`, each with the id that it would like.
    pub fn add_roots(&self, config: &Config, roots: &mut Vec<Root>) -> Vec<UnreadImport> {
        let mut found = Vec::new();
        if config.discover {
            let own = agents_own(self.paths);
            found.extend(memory::roots(self, &own));
            let in_checkouts = checkouts::roots(self, &own);
            found.extend(own.into_iter().chain(in_checkouts));
        }
        for location in config.roots.iter().map(|typed| real(&self.paths.expand(typed, &self.paths.home))) {
            if is_markdown(&location.to_string_lossy()) && !location.is_dir() {
                found.extend(Root::of_file(RootKind::Configured, &location));
            } else {
                found.push(Root::named_after_folder(RootKind::Configured, location));
            }
        }
        let place = |root: &Root| (root.location(), root.kind.holds_instructions());
        let mut taken: HashSet<_> = roots.iter().map(place).collect();
        roots.extend(found.into_iter().filter(|root| taken.insert(place(root))));
        let instructions = names::settle(roots);
        imports::follow(self.paths, roots, instructions)
    }

    /// Adds only what the working checkout itself holds.
    pub fn add_committed(&self, roots: &mut Vec<Root>) {
        let top = &self.projects.checkout.top;
        roots.extend(checkouts::in_working_checkout(self));
        let memory = Root::new("memory", RootKind::AutoMemory, real(&top.join(COMMITTED_MEMORY)), Scope::Whole);
        if memory.dir.is_dir() && memory.dir.starts_with(top) {
            roots.push(memory);
        }
        let instructions = names::settle(roots);
        imports::follow(self.paths, roots, instructions);
        roots.retain(|root| root.dir.starts_with(top));
        for root in roots.iter_mut().skip(1) {
            (root.project, root.applies_in) = (Some(self.projects.working.id.clone()), Some(top.clone()));
        }
    }
}

/// What the agents keep outside any project.
fn agents_own(paths: &Paths) -> Vec<Root> {
    let mut roots = Vec::new();
    for agent in AGENTS {
        for folder in (agent.own_folders)(paths).into_iter().filter(|folder| folder.dir.is_dir()) {
            let (kind, scope) = match folder.content {
                OwnContent::Instructions { files, rules } => {
                    let folders = rules.iter().map(|name| (*name).to_owned()).collect();
                    (RootKind::Global, Scope::Listed { files, folders })
                }
                OwnContent::SharedMemory => (RootKind::AutoMemory, Scope::Whole),
                OwnContent::PrivateMemory => (RootKind::AgentMemory, Scope::Whole),
            };
            let root = Root::new(folder.id, kind, real(&folder.dir), scope);
            roots.push(Root { agent: Some(agent.id), read_only: folder.read_only, ..root });
        }
    }
    roots
}
