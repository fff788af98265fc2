//! Projects whose memory is not kept apart.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::{
    agents::claude,
    store::{Claim, Project},
    sys::files,
    text::note::slug,
};

pub const CHECK: Check = Check {
    id: "projects",
    title: "Projects",
    finds: "Two projects that Claude Code gives one memory folder; a trunk folder that several could own",
    why: "Memory that two projects share by accident gives one's notes to the other's agent.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let projects: Vec<_> = store.projects.open.iter().filter(|project| !project.is_gone).collect();
    shared_memory(store, &projects, out);
    unowned_folders(store, &projects, out);
}

/// Claude Code drops every letter that is not ASCII from the name of a project's folder.
fn shared_memory(store: &Store, projects: &[&Project], out: &mut Outcome) {
    let mut by_slug = BTreeMap::<_, Vec<_>>::new();
    for project in projects {
        by_slug.entry(claude::slug::slug(&project.path)).or_default().push(*project);
    }
    for sharing in by_slug.into_values().filter(|sharing| sharing.len() > 1) {
        let memory_of =
            |project: &Project| Some((claude::AGENT.memory_of)(&store.paths, &project.path).first()?.dir.clone());
        let Some(folder) = memory_of(sharing[0]) else { continue };
        let same = sharing.iter().filter(|project| memory_of(project).as_ref() == Some(&folder));
        let places: Vec<_> = same.map(|project| store.paths.tilde(&project.path)).collect();
        if places.len() > 1 {
            let message = format!(
                "Claude Code keeps one memory for {}; rename one, or give it its own autoMemoryDirectory",
                places.join(" and ")
            );
            out.add(Finding::at(store, &folder, message));
        }
    }
}

/// A folder of the trunk with a name that several projects have is given to none of their agents.
fn unowned_folders(store: &Store, projects: &[&Project], out: &mut Outcome) {
    let parent = store.trunk().dir.join("projects");
    let namesakes: Vec<_> = projects.iter().filter(|project| project.id != project.name).collect();
    for name in files::names_in(&parent) {
        let named = namesakes.iter().filter(|project| slug(&project.name) == slug(&name));
        let folders: Vec<_> = named.map(|project| format!("projects/{}/", project.id)).collect();
        let has_notes = || !files::names_in(&parent.join(&name)).is_empty();
        let is_claimed = || store.trunk().dir.join(Claim::path(&name)).exists();
        let is_owned = || store.projects.open.iter().any(|project| project.owns_folder(&name));
        if !folders.is_empty() && !is_claimed() && !is_owned() && has_notes() {
            let message = format!(
                "several projects are called {name}, so no agent is given these notes; move each to {} with `brain mv`",
                folders.join(" or ")
            );
            out.add(Finding::at(store, &parent.join(&name), message));
        }
    }
}
