//! The demo: a few believable notes, an agent's edit to review, and a waiting proposal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::trunk::{self, embedded};
use crate::{
    display::count,
    error::Result,
    files,
    hash::Hash,
    inbox::{Change, Proposal, ProposalKind},
    note::folder,
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
};

/// What the demo put there, so that removing it is safe even after the shipped demo has changed.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Manifest {
    /// Every version of each note that the demo itself can leave behind.
    notes: BTreeMap<String, Vec<Hash>>,
    proposals: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Demo {
    pub operation: Option<OperationId>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Notes that were left alone, because they are or have become the user's.
    pub kept: Vec<String>,
}

impl Demo {
    pub fn sentence(&self) -> String {
        match (self.added.len(), self.removed.len()) {
            (0, 0) => "There was nothing to change.".into(),
            (added, 0) => format!("Added {}.", count(added, "demo note")),
            (_, removed) => format!("Removed {}.", count(removed, "demo note")),
        }
    }
}

fn manifest(store: &Store) -> Result<(String, Manifest)> {
    let record = format!("demo/{}.json", store.trunk().id);
    let manifest = files::read_json(&store.paths.state.join(&record))?.unwrap_or_default();
    Ok((record, manifest))
}

pub fn install(store: &Store) -> Result<Demo> {
    trunk::ensure(store)?;
    // The agent's edit can only show against a baseline.
    store.snapshot()?;
    let (trunk, lock) = (store.trunk(), store.lock()?);
    let (record, mut manifest) = manifest(store)?;
    let [reviewed, proposed] = ["demo/reviewed", "demo/proposed"].map(|folder| BTreeMap::from_iter(embedded(folder)));
    let (mut demo, mut changes) = (Demo::default(), Vec::new());
    let mut transaction = Transaction::new(OperationKind::Demo, "Add the demo", Vec::new());
    for (path, bytes) in embedded("demo/notes") {
        let note = trunk.note(&path);
        if store.file(&note)?.symlink_metadata().is_ok() {
            demo.kept.push(path);
            continue;
        }
        let (earlier, later) = (reviewed.get(&path), proposed.get(&path));
        if let Some(earlier) = earlier {
            transaction.reviewed.push((note.clone(), Some(store.version_of(earlier, 0o600)?)));
        }
        changes.extend(later.map(|later| Change::new(note.clone(), Some(bytes.to_vec()), Some(later.to_vec()))));
        manifest.notes.insert(path.clone(), [&bytes].into_iter().chain(earlier).chain(later).map(Hash::of).collect());
        transaction.writes.push(Write::create(note, bytes));
        demo.added.push(path);
    }
    if demo.added.is_empty() {
        return Ok(demo);
    }
    if !changes.is_empty() {
        let draft = Proposal::draft(store, ProposalKind::Edit, "Tighten the payment rules", changes);
        let proposal = Proposal { id: Hash::of(&record).short(6), origin: "the demo".into(), ..draft };
        transaction.records.push((Proposal::record(&proposal.id), Some(files::to_json(&proposal)?)));
        manifest.proposals = vec![proposal.id];
    }
    transaction.records.push((record, Some(files::to_json(&manifest)?)));
    Ok(Demo { operation: store.commit_under(&lock, transaction)?, ..demo })
}

/// Deletes only the notes that still hold exactly what the demo wrote.
pub fn remove(store: &Store) -> Result<Demo> {
    let lock = store.lock()?;
    let (record, manifest) = manifest(store)?;
    let (mut demo, mut transaction) =
        (Demo::default(), Transaction::new(OperationKind::Demo, "Remove the demo", Vec::new()));
    for (path, versions) in manifest.notes {
        let note = store.trunk().note(&path);
        match store.read(&note)? {
            Some(bytes) if versions.contains(&Hash::of(&bytes)) => {
                transaction.writes.push(Write::new(note, Some(&bytes), None));
                demo.removed.push(path);
            }
            Some(_) => demo.kept.push(path),
            None => {}
        }
    }
    transaction.records =
        manifest.proposals.iter().map(|id| Proposal::record(id)).chain([record]).map(|path| (path, None)).collect();
    demo.operation = store.commit_under(&lock, transaction)?;
    demo.removed
        .iter()
        .filter(|path| path.starts_with("projects/"))
        .for_each(|path| store.remove_empty_folder(folder(path)));
    Ok(demo)
}
