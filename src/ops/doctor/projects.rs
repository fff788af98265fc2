//! Checks that projects are kept apart, and that no limit cuts what an agent loads in one.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Finding, Topic, collector::Collector};
use crate::{
    agents::{AGENTS, claude},
    ops::context,
    store::{Claim, Project, Store},
    sys::{display::count, files},
    text::note::slug,
};

pub fn check(store: &Store, collector: &mut Collector) {
    let projects: Vec<_> = store.projects.open.iter().filter(|project| !project.is_gone).collect();
    shared_memory(store, &projects, collector);
    unowned_folders(store, &projects, collector);
    if store.discovers {
        cuts(store, collector);
    }
}

/// Claude Code drops every letter that is not ASCII from the name of a project's folder.
fn shared_memory(store: &Store, projects: &[&Project], collector: &mut Collector) {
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
            collector.add(Finding::of_file(Topic::Projects, store.paths.tilde(&folder), message));
        }
    }
}

/// A folder of the trunk with a name that several projects have is given to none of their agents.
fn unowned_folders(store: &Store, projects: &[&Project], collector: &mut Collector) {
    let parent = store.trunk().dir.join("projects");
    let namesakes: Vec<_> = projects.iter().filter(|project| project.id != project.name).collect();
    for name in files::names_in(&parent) {
        let named = namesakes.iter().filter(|project| slug(&project.name) == slug(&name));
        let folders: Vec<_> = named.map(|project| format!("projects/{}/", project.id)).collect();
        let has_notes = || !files::names_in(&parent.join(&name)).is_empty();
        let is_claimed = || store.trunk().dir.join(Claim::path(&name)).exists();
        if !folders.is_empty()
            && !is_claimed()
            && store.projects.open.iter().all(|project| !project.owns_folder(&name))
            && has_notes()
        {
            let message = format!(
                "several projects are called {name}, so no agent is given these notes; move each to {} with `brain mv`",
                folders.join(" or ")
            );
            collector.add(Finding::of_file(Topic::Projects, store.paths.tilde(&parent.join(&name)), message));
        }
    }
}

/// Claude Code's limit on an index is checked with each note, since it has a repair.
fn cuts(store: &Store, collector: &mut Collector) {
    let has_files = |project: &&Project| {
        store.roots.iter().any(|root| root.applies_in.is_some() && root.project.as_ref() == Some(&project.id))
    };
    let folders: Vec<_> =
        store.projects.open.iter().filter(has_files).map(|project| store.folder_of(project)).collect();
    let in_folder = |dir: &std::path::PathBuf| {
        let others = AGENTS.iter().filter(|agent| agent.has_size_limit);
        others
            .flat_map(|agent| context::at_start(store, dir, agent).files)
            .filter(|file| file.cut.is_some())
            .collect::<Vec<_>>()
    };
    let cut: BTreeMap<_, _> =
        folders.par_iter().flat_map_iter(in_folder).map(|file| (file.real.clone(), file)).collect();
    for (path, file) in cut {
        let (Some(note), Some(cut), Some(line)) = (store.note_at(&path), &file.cut, file.cut_at_line()) else {
            continue;
        };
        if store.require_writable(&note).is_ok() {
            let lost = count(file.text[cut.span.clone()].lines().count(), "line");
            collector.add(Finding::warn(
                Topic::LoadLimit,
                &note,
                line,
                format!("{}, so it misses {lost} from here on", cut.limit),
            ));
        }
    }
}
