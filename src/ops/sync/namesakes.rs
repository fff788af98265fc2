//! Keeps two machines' projects of one name apart in the trunk. The first to push a folder claims it, and the other
//! moves its own notes out of the way before it merges.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashSet},
};

use super::exchange::notes_in;
use crate::{
    ops::organise::{Drafts, Renaming},
    store::{Catalog, Claim, Project, Remote, Store, Transaction, Write, history::OperationKind},
    sys::{display::count, error::Result, files},
};

fn folders(store: &Store) -> Vec<String> {
    if store.discovers { files::names_in(&store.trunk().dir.join("projects")) } else { Vec::new() }
}

fn owners(store: &Store, folder: &str) -> Vec<Project> {
    let projects = &store.projects;
    projects.open.iter().chain(&projects.hidden).filter(|project| project.owns_folder(folder)).cloned().collect()
}

fn write(store: &Store, folder: &str, claim: &Claim) -> Result<Write> {
    let note = store.trunk().note(Claim::path(folder));
    Ok(Write::new(note.clone(), store.read(&note)?.as_deref(), Some(files::to_json(claim)?)))
}

/// Claims each folder for the projects that have it here, unless most of its notes came from another machine.
pub fn record_claims(store: &Store) -> Result<()> {
    let before = Claim::all(&store.trunk().dir);
    let arrived = LazyCell::new(|| {
        let syncs =
            store.history.newest_first().flatten().filter(|(operation, _)| operation.kind == OperationKind::Sync);
        let created = syncs.flat_map(|(operation, _)| operation.files).filter(|step| step.before.is_none());
        HashSet::<_>::from_iter(created.map(|step| step.note))
    });
    let mut claims = before.clone();
    for folder in folders(store) {
        let is_written_here = || {
            let prefix = format!("projects/{folder}/");
            let notes = notes_in(store, &prefix);
            let brought = notes.iter().filter(|path| arrived.contains(&store.trunk().note(prefix.clone() + path)));
            !notes.is_empty() && brought.count() * 2 <= notes.len()
        };
        let key = Project::key(&folder);
        for project in owners(store, &folder).iter().filter(|project| project.repository.has_evidence()) {
            if before.get(&key).map_or_else(is_written_here, |claim| claim.admits(project)) {
                let new = || Claim { name: project.name.clone(), repositories: Vec::new() };
                let (known, own) =
                    (&mut claims.entry(key.clone()).or_insert_with(new).repositories, &project.repository);
                if !known.iter().any(|other| other.address() == own.address() && other.matches(own)) {
                    known.push(own.portable());
                }
            }
        }
    }
    let changed = claims.iter().filter(|(folder, claim)| before.get(*folder) != Some(claim));
    let writes: Vec<_> = changed.map(|(folder, claim)| write(store, folder, claim)).collect::<Result<_>>()?;
    if !writes.is_empty() {
        store.commit(Transaction::new(OperationKind::Upkeep, "Record whose each project's folder is", writes))?;
    }
    Ok(())
}

/// Moves the notes that only this machine has out of each folder which the remote claims for another repository.
/// Returns a sentence about each such folder.
pub fn make_way(store: &Store, remote: &Remote) -> Result<Vec<String>> {
    let Some(divergence) = store.divergence(remote)? else { return Ok(Vec::new()) };
    let claim_in =
        |path: &str, bytes: &Option<Vec<u8>>| Some((Claim::folder_at(path)?.to_owned(), Claim::parse(bytes.as_ref()?)));
    let incoming: BTreeMap<_, _> =
        divergence.files.iter().filter_map(|file| claim_in(&file.path, &file.theirs)).collect();
    let mut claims = Claim::all(&store.trunk().dir);
    claims.extend(incoming.clone());
    let catalog = LazyCell::new(|| Catalog::load(store));
    let (mut moves, mut writes, mut sentences) = (BTreeMap::new(), Vec::new(), Vec::new());
    for folder in folders(store) {
        let Some(claim) = incoming.get(&Project::key(&folder)) else { continue };
        let owners = owners(store, &folder);
        let Some(project) = owners.first().filter(|_| !owners.iter().any(|owner| claim.admits(owner))) else {
            continue;
        };
        let is_taken = |id: &str| {
            let prefix = format!("projects/{id}/");
            store.trunk().dir.join(&prefix).exists()
                || store.projects.open.iter().any(|other| other.path != project.path && Project::key(&other.id) == id)
                || !claims.contains_key(id) && divergence.files.iter().any(|file| file.path.starts_with(&prefix))
        };
        let (prefix, to) = (format!("projects/{folder}/"), Claim::other_folder(&claims, project, is_taken));
        let before = moves.len();
        for id in catalog.notes.iter().map(|entry| &entry.id).filter(|id| id.root == store.trunk().id) {
            if let Some(within) = id.path.strip_prefix(&prefix)
                && !store.was_in_common(&divergence, &id.path)?
            {
                moves.insert(id.clone(), store.trunk().note(format!("projects/{to}/{within}")));
            }
        }
        if moves.len() > before {
            let notes = count(moves.len() - before, "note");
            sentences.push(format!(
                "{prefix} is another repository's on another machine, so {notes} moved to projects/{to}/."
            ));
            if project.repository.has_evidence() && !claims.contains_key(&to) {
                let claim = Claim { name: project.name.clone(), repositories: vec![project.repository.portable()] };
                writes.push(write(store, &to, &claim)?);
                claims.insert(to, claim);
            }
        }
    }
    if moves.is_empty() {
        return Ok(sentences);
    }
    let (renaming, mut drafts) = (Renaming::new(store, &catalog, &moves), Drafts::new(store));
    for id in renaming.affected() {
        let content = renaming.rewrite(id, &drafts.open(id)?)?;
        drafts.set(id, Some(content))?;
    }
    for (from, to) in &moves {
        drafts.move_to(from, to)?;
    }
    writes.extend(drafts.into_writes());
    store.commit(Transaction::new(OperationKind::Move, "Keep two projects of one name apart", writes))?;
    Ok(sentences)
}
