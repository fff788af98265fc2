//! `@imports` that load nothing.

use std::path::Path;

use super::prelude::*;
use crate::{
    agents::{AGENTS, gemini, steering::kind_in_project},
    ops::restructure::one_source,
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
    finds: "An `@import` of a missing file, one that its agent does not read as one, or one out of an untrusted repository",
    why: "What a broken @import names is never loaded, and nothing says so.",
    repair: Some("The path from its own file, the new path, or the form that the agent reads"),
    reasons: &[Minor::FoundAnyway],
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Delete],
    ..Check::DEFAULT
};

fn check(input @ CatalogInput { store, .. }: &CatalogInput, out: &mut Outcome) {
    for (root, entries) in input.by_root() {
        // In a skill, subagent or command, `@file` is a mention, and starts at the top of the project.
        for entry in entries.iter().filter(|entry| kind_in_project(&entry.id.path).is_none()) {
            let imports = entry.links.iter().filter(|link| link.kind == LinkKind::Import);
            out.findings.extend(imports.filter_map(|link| broken(store, root, entry, link)));
            out.findings.extend(without_its_sign(store, root, entry));
            out.findings.extend(with_a_stop(store, entry));
        }
    }
    for import in store.unread_imports.iter().filter(|import| looks_like_a_file(&import.target)) {
        let (target, repository) = (&import.target, &import.repository);
        let message =
            format!("@{target} leaves {repository}, which is not trusted, so it was not read; see `brain trust`");
        let finding = Finding { line: import.line, ..Finding::of_file(import.from.clone(), message) };
        out.add(finding.with_cause(repository.to_string()));
    }
}

/// A file whose whole text is another's path. A symbolic link becomes that where links cannot be made.
fn without_its_sign(store: &Store, root: &Root, entry: &Entry) -> Option<Finding> {
    const MAX_PATH: u64 = 200;
    let id = &entry.id;
    let agent = AGENTS.iter().find(|agent| agent.imports_in == Some(file_name(&id.path)))?;
    let file = root.dir.join(&id.path);
    let note = file.metadata().is_ok_and(|it| it.len() <= MAX_PATH).then(|| store.open_note(id).ok())??;
    let (text, path) = (note.text(), note.text().trim());
    let is_a_path = looks_like_a_file(path) && path != file_name(&id.path) && file.parent()?.join(path).is_file();
    is_a_path.then(|| {
        let edit = Edit::new(0..text.trim_end().len(), format!("@{}", encode_import(path)));
        let message = format!("its whole text is `{path}`, so {} gets that name and not the file", agent.name);
        Finding::fail(id, 1, message).with_repair(Repair::new(id, "make it an import", Action::Edit(vec![edit])))
    })
}

/// Gemini CLI takes all up to the next space for the path, and so a stop or comma too.
fn with_a_stop(store: &Store, entry: &Entry) -> Vec<Finding> {
    let id = &entry.id;
    let is_import = |link: &&Link| link.kind == LinkKind::Import && looks_like_a_file(&link.target);
    let imports =
        entry.links.iter().filter(|_| gemini::AGENT.imports_in == Some(file_name(&id.path))).filter(is_import);
    let note = std::cell::LazyCell::new(|| store.open_note(id).ok());
    let finding = |link: &Link| {
        let (end, after) = (link.span.end, note.as_ref()?.text().get(link.span.end..)?);
        let mark = after.chars().next().filter(|mark| ".,;:)!?".contains(*mark))?;
        let ends_line = mark == '.' && after[1..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        let edit = if ends_line { Edit::new(end..end + 1, "") } else { Edit::new(end..end, " ") };
        let message =
            format!("@{} loads nothing: Gemini CLI takes the `{mark}` for part of it", clip(&link.target, 70));
        let repair = Repair::new(id, format!("part the `{mark}` from the path"), Action::Edit(vec![edit]));
        Some(Finding::fail(id, link.line, message).with_subject(&link.target).with_repair(repair))
    };
    imports.filter_map(finding).collect()
}

/// `@types/node`, `@sam` and a folder are no imports.
fn looks_like_a_file(target: &str) -> bool {
    !target.ends_with('/') && ["./", "../", "~/"].iter().any(|start| target.starts_with(start))
        || ["md", "mdc", "txt", "json", "toml", "yaml", "yml"].contains(&&*extension(target).to_lowercase())
}

fn broken(store: &Store, root: &Root, entry: &Entry, link: &Link) -> Option<Finding> {
    // In a file that is a link, an import is looked for beside the link's target.
    let importer = real(&root.dir.join(&entry.id.path));
    let file = store.paths.expand(Path::new(&link.target), importer.parent()?);
    // Cursor's `@file` is a mention, and so is one in a file that an agent only opens and no client loads.
    if entry.id.path.ends_with(".mdc")
        || root.pointed_to.contains(&entry.id.path)
        || root.steering_kind(&entry.id.path).is_some()
    {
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
    // Both files are imported from above, so it loads, and this is a mention of it.
    if [&entry.id.path, &from_top].iter().all(|path| root.imported.contains(&root.dir.join(path))) {
        return None;
    }
    let path = encode_import(&relative(folder(&entry.id.path), &from_top));
    let about = format!("write @{path}, since an import starts at its own file");
    let is_rule = AGENTS.iter().flat_map(|agent| agent.in_projects.rules).any(|rules| from_top.contains(rules));
    // In a sentence it may be a mere mention, of a file that is too long to load.
    let stands_alone = store
        .open_note(&entry.id)
        .is_ok_and(|note| note.text().lines().nth(link.line - 1).and_then(one_source::lone_import).is_some());
    let repair = Repair::new(&entry.id, about, Action::relink(link, path)).sure_if(stands_alone);
    let finding = finding.minor_if(is_rule, Minor::FoundAnyway).with_repair(repair);
    let summary = "imports load nothing: they are written from the top of the project, and start at their own file";
    Some(finding.with_group(format!("{} from the top", entry.id), summary.into()))
}
