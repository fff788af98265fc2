//! Files in a root that are not read as notes.

use std::{collections::BTreeSet, path::Path};

use super::prelude::*;
use crate::{
    agents::AGENTS,
    store::corpus::Exclusion,
    sys::error::{Code, Error},
    text::note::is_markdown,
};

pub const CHECK: Check = Check {
    id: "corpus",
    title: "Left out",
    finds: "A file left out by accident. What is left out by design is named, and is no finding.",
    why: "These files are not notes, so they are never recalled, checked or reviewed.",
    runs: &[Run::Catalog(check), Run::Setup(check_names)],
    ..Check::DEFAULT
};

/// What is left out by accident is a finding. What is left out by design is only named.
fn check(CatalogInput { store, catalog, .. }: &CatalogInput, out: &mut Outcome) {
    const MAX_NAMED: usize = 8;
    let mut by_design = Vec::new();
    for (id, why) in &catalog.left_out {
        match why {
            Exclusion::HiddenFolder | Exclusion::Reserved
                if !is_markdown(&id.path) && [".git", "config", "sessions"].contains(&id.path.as_str()) => {}
            Exclusion::NotMarkdown
            | Exclusion::NotCovered
            | Exclusion::HiddenFolder
            | Exclusion::Dependencies
            | Exclusion::Reserved
            | Exclusion::Ignored
            | Exclusion::LinkedFolder => {
                by_design.push(format!("{} ({why})", store.label(id)));
            }
            _ => out.add(Finding::warn(id, 1, why.to_string())),
        }
    }
    if by_design.is_empty() {
        return;
    }
    let (named, others) = by_design.split_at(by_design.len().min(MAX_NAMED));
    let mut remark = format!("left out by design: {}", named.join("; "));
    if !others.is_empty() {
        remark += &format!("; and {}", count(others.len(), "other"));
    }
    out.remark(remark);
}

fn check_names(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let tops = store.projects.open.iter().map(|project| project.working_folder());
    let tops = BTreeSet::from_iter(tops.chain([store.projects.checkout.top.clone()]));
    let of_projects = tops.iter().filter(|top| !store.paths.home.starts_with(top));
    out.findings.extend(of_projects.filter_map(|top| in_wrong_case(store, top)));
}

/// A project whose only instructions have a name such as `Claude.md`, on a disk that tells capitals apart.
fn in_wrong_case(store: &Store, top: &Path) -> Option<Finding> {
    let mut names = AGENTS.iter().flat_map(|agent| agent.in_projects.files);
    if names.clone().any(|name| top.join(name).exists()) {
        return None;
    }
    let files: Vec<_> = std::fs::read_dir(top).ok()?.flatten().map(|file| file.file_name()).collect();
    let (file, name) =
        names.find_map(|name| Some((files.iter().find(|file| file.eq_ignore_ascii_case(name))?, name)))?;
    let file = file.to_str()?;
    let message = format!("most agents load it only as {name}; rename it with `git mv {file} {name}`");
    Some(Finding::at(store, &top.join(file), message))
}

/// The finding for a note that could not be read, or on which some check panicked.
pub fn not_checked(id: &NoteId, error: Error) -> Finding {
    match error.code {
        Code::Bug => Finding::warn(id, 1, format!("it was not checked: {}", error.message)),
        _ => Finding::fail(id, 1, error.message),
    }
}
