//! Records which repository each folder of the trunk's `projects/` is for, before the folder is pushed.

use std::collections::BTreeSet;

use crate::{
    store::{
        Claim, Fingerprint, Project, Remote, Store, Transaction, Write,
        history::OperationKind,
        sharing::{carried::notes_in, unconfirmed::Namesakes, writers::Writers},
    },
    sys::{error::Result, files},
};

pub fn folders(store: &Store) -> Vec<String> {
    if store.discovers { files::names_in(&store.trunk().dir.join("projects")) } else { Vec::new() }
}

/// The projects that have a folder on this machine.
pub fn owners<'a>(store: &'a Store, folder: &str) -> Vec<&'a Project> {
    let projects = &store.projects;
    projects.open.iter().chain(&projects.hidden).filter(|project| project.owns_folder(folder)).collect()
}

pub fn write(store: &Store, folder: &str, claim: &Claim) -> Result<Write> {
    let note = store.trunk().note(Claim::path(folder));
    Ok(Write::new(note.clone(), store.read(&note)?.as_deref(), Some(files::to_json(claim)?)))
}

/// Adds a project to a claim, and confirms the notes that it is known to have written.
pub fn join(store: &Store, remote: &Remote, folder: &str, claim: &mut Claim, project: &Project) -> Result<()> {
    claim.add(project);
    if project.is_said_to_be(&Fingerprint::UNKNOWN) {
        claim.unconfirmed.clear();
    } else if !claim.unconfirmed.is_empty() {
        let Writers { created_here, .. } = store.writers(remote, folder)?;
        claim.unconfirmed.retain(|path| !created_here.contains_key(path));
    }
    Ok(())
}

/// `None` if this machine wrote none of the folder's notes.
fn first_claim(store: &Store, remote: &Remote, folder: &str, project: &Project) -> Result<Option<Claim>> {
    let (prefix, writers) = (format!("projects/{folder}/"), store.writers(remote, folder)?);
    let arrived = Namesakes::file(store).load()?.unwrap_or_default().arrived;
    let notes = notes_in(store, &prefix).into_iter().map(|path| prefix.clone() + &path);
    let (unconfirmed, others): (BTreeSet<_>, BTreeSet<_>) = notes.partition(|path| arrived.contains(path));
    let on_remote = store.files_at(store.tip(remote)?, &prefix)?;
    let was_shared = others.iter().any(|path| on_remote.contains_key(path));
    let is_written_here = others.iter().any(|path| writers.is_own(path));
    Ok(is_written_here.then(|| Claim { unconfirmed, was_shared, ..Claim::of(project) }))
}

/// Claims each folder for the projects that have it here.
pub fn record_claims(store: &Store, remote: &Remote) -> Result<()> {
    let before = Claim::all(&store.trunk().dir);
    let mut claims = before.clone();
    for folder in folders(store) {
        let key = Project::key(&folder);
        for project in owners(store, &folder).into_iter().filter(|project| project.repository.has_evidence()) {
            if !claims.contains_key(&key) {
                claims.extend(first_claim(store, remote, &folder, project)?.map(|claim| (key.clone(), claim)));
            }
            if let Some(claim) = claims.get_mut(&key)
                && before.get(&key).is_none_or(|claim| claim.admits(project))
            {
                claim.unconfirmed.retain(|path| store.trunk().dir.join(path).exists());
                join(store, remote, &folder, claim, project)?;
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
