//! `@imports` that load nothing.

use std::path::Path;

use super::prelude::*;
use crate::{
    sys::paths::real,
    text::{
        code::extension,
        note::{
            links::encode_import,
            resolve::{join, relative},
        },
    },
};

pub const CHECK: Check = Check {
    id: "imports",
    title: "Broken imports",
    finds: "An `@import` of a missing file, or out of an untrusted repository",
    why: "What a broken @import names is never loaded, and nothing says so.",
    repair: Some("The path from its own file, or the new path"),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Delete],
    ..Check::DEFAULT
};

fn check(input @ CatalogInput { store, .. }: &CatalogInput, out: &mut Outcome) {
    for (root, entries) in input.by_root() {
        for entry in entries {
            let imports = entry.links.iter().filter(|link| link.kind == LinkKind::Import);
            out.findings.extend(imports.filter_map(|link| broken(store, root, entry, link)));
        }
    }
    for import in store.unread_imports.iter().filter(|import| looks_like_a_file(&import.target)) {
        let (target, repository) = (&import.target, &import.repository);
        let message =
            format!("@{target} leaves {repository}, which is not trusted, so it was not read; see `brain trust`");
        out.add(Finding { line: import.line, ..Finding::of_file(import.from.clone(), message) });
    }
}

/// `@types/node` and `@sam` are no imports.
fn looks_like_a_file(target: &str) -> bool {
    ["./", "../", "~/"].iter().any(|start| target.starts_with(start))
        || ["md", "mdc", "txt", "json", "toml", "yaml", "yml"].contains(&&*extension(target).to_lowercase())
}

fn broken(store: &Store, root: &Root, entry: &Entry, link: &Link) -> Option<Finding> {
    // In a file that is a link, an import is looked for beside the link's target.
    let importer = real(&root.dir.join(&entry.id.path));
    let file = store.paths.expand(Path::new(&link.target), importer.parent()?);
    // Cursor's `@file` is a mention, and so is one in a file that an agent only opens and no client loads.
    if entry.id.path.ends_with(".mdc") || root.pointed_to.contains(&entry.id.path) {
        return None;
    }
    let is_fenced_off = root.fence.as_ref().is_some_and(|fence| !real(&file).starts_with(fence));
    if !looks_like_a_file(&link.target) || is_fenced_off || file.exists() || store.is_outside_sparse_checkout(&file) {
        return None;
    }
    let finding = Finding::fail(&entry.id, link.line, format!("@{} is no file", clip(&link.target, 70)))
        .with_subject(&link.target);
    // People write the path from the top of the project, and the agent looks beside the file that has the import.
    let above = Path::new(folder(&entry.id.path)).ancestors().filter_map(Path::to_str);
    let mut meant = above.filter_map(|top| join(top, &link.target)).filter(|_| !link.target.starts_with('/'));
    let from_top = meant.find(|path| root.dir.join(path).is_file());
    let Some(from_top) = from_top.filter(|_| importer.starts_with(&root.dir)) else {
        return Some(finding.with_group(entry.id.to_string(), "imports name no file".into()));
    };
    let path = encode_import(&relative(folder(&entry.id.path), &from_top));
    let about = format!("write @{path}, since an import starts at its own file");
    let finding = finding.with_repair(Repair::new(&entry.id, about, Action::relink(link, path)));
    let summary = "imports load nothing: they are written from the top of the project, and start at their own file";
    Some(finding.with_group(format!("{} from the top", entry.id), summary.into()))
}
