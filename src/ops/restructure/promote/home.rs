//! The file that an agent loads for every project, for one, or for some of its files.

use super::{PromoteRequest, Reach};
use crate::{
    agents::{claude, codex, is_instruction_name},
    ops::{
        context,
        restructure::{
            extract::checked_pattern,
            placing::{Addition, Homes, Origin},
        },
    },
    store::{Root, RootKind, Scope, Store},
    sys::{
        error::{Code, Error, Result},
        paths::real,
    },
    text::note::{NoteId, is_markdown_or_rule, privacy::is_local_name, stem},
};

/// The agent's usual file first. Then come those that it loads now, in case the usual one is hidden or would hide them.
pub fn candidates(
    store: &Store,
    origin: &Origin,
    request: &PromoteRequest,
    homes: &mut Homes,
) -> Result<Vec<Addition>> {
    let agent = request.agent;
    let root = if request.reach == Reach::User { user_root(store, request)? } else { project_root(store, origin)? };
    let mut dir = String::new();
    if let Some(pattern) = &request.pattern {
        if let Some(rule) = homes.rule(origin, root, agent, stem(&origin.id.path), checked_pattern(pattern)?) {
            return Ok(vec![rule]);
        }
        dir = format!("{}/", homes.folder_of(root, pattern)?);
    }
    let own: Vec<_> = match &root.scope {
        Scope::Listed { files, .. } if root.kind == RootKind::Global => files.iter().map(String::as_str).collect(),
        _ => agent.in_projects.files.to_vec(),
    };
    let is_usual = |name: &&str| is_markdown_or_rule(name) && !is_local_name(name) && !name.contains(".override.");
    // Most agents read the common file where they have none of their own, and a new one of their own would hide it.
    let common = codex::AGENT.in_projects.files[0];
    let reads_common = root.kind != RootKind::Global && (agent.id == claude::AGENT.id || !own.iter().any(is_usual));
    let names = own.iter().copied().filter(is_usual).chain(reads_common.then_some(common));
    let files: Vec<_> = names.map(|name| format!("{dir}{name}")).collect();
    let path = files.iter().find(|path| root.dir.join(path).exists()).or(files.first());
    let note = root.note(path.map_or(common, String::as_str));
    let mut notes = vec![store.note_at(&real(&store.file(&note)?)).unwrap_or(note)];
    if request.pattern.is_none() {
        let loaded = context::at_start(store, root.applies_in.as_ref().unwrap_or(&store.paths.home), agent);
        let is_as_wide = |note: &NoteId| {
            store.root(&note.root).is_ok_and(|other| {
                other.read_only.is_none() && (other.id == root.id || [other.kind, root.kind] == [RootKind::Global; 2])
            })
        };
        let own = loaded.at_start().filter(|file| file.depth == 0).filter_map(|file| store.note_at(&file.real));
        notes.extend(own.filter(|note| is_as_wide(note) && is_instruction_name(&note.path)));
    }
    Ok(notes.into_iter().map(|note| Addition { note, head: String::new() }).collect())
}

fn user_root<'a>(store: &'a Store, request: &PromoteRequest) -> Result<&'a Root> {
    let is_its = |root: &&Root| {
        root.kind == RootKind::Global && root.agent == Some(request.agent.id) && root.read_only.is_none()
    };
    store.roots.iter().find(is_its).ok_or_else(|| {
        let message = format!("{} has no folder here for rules in every project", request.agent.name);
        Error::new(Code::NotFound, message, "Start it once, or choose another with --agent.")
    })
}

/// That of the note's own project or, for a note of none, of the working one.
fn project_root<'a>(store: &'a Store, origin: &Origin) -> Result<&'a Root> {
    let projects = &store.projects;
    let project =
        projects.open.iter().find(|project| store.belongs_to(&origin.id, project)).unwrap_or(&projects.working);
    let top =
        if project.path == projects.working.path { projects.checkout.top.clone() } else { project.working_folder() };
    let is_its = |root: &&Root| root.kind == RootKind::Instructions && root.dir == top && root.project.is_some();
    let is_known = store.project_of(&origin.id).is_none() || store.belongs_to(&origin.id, project);
    store.roots.iter().find(is_its).filter(|_| is_known).ok_or_else(|| {
        let message = format!("no checkout is known for {}", store.label(&origin.id));
        Error::new(Code::NotFound, message, "Run this in the project's repository.")
    })
}
