//! The demo: a few believable notes, an agent's edit to review, a rewrite, a teammate's facts, and a small
//! project. Its instructions are too long and cite a file that has moved, and its skill was given a new tool.
//! The demo's conversations are in `store/conversations/sample.rs`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::trunk::{self, embedded};
use crate::{
    ops::inbox::{Change, Proposal, ProposalKind, Question, QuestionKind},
    store::{
        Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
    sys::{
        display::count,
        error::Result,
        files,
        hash::Hash,
        ids::ProposalId,
        state::{Kind, Stored},
    },
    text::{
        document::Document,
        note::{NoteId, folder},
    },
};

pub const MANIFEST: Stored<Manifest> = Stored::new(Kind::Demo);

/// What the demo put there, so that removing it is safe even after the shipped demo has changed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// Every version of each note that the demo itself can leave behind.
    notes: BTreeMap<String, Vec<Hash>>,
    proposals: Vec<ProposalId>,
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

/// The manifest's path in the state folder, and what it holds.
fn load_manifest(store: &Store) -> Result<(String, Manifest)> {
    let file = MANIFEST.named(&store.paths, &store.trunk().id);
    Ok((file.name.clone(), file.load()?.unwrap_or_default()))
}

pub fn install(store: &Store) -> Result<Demo> {
    trunk::ensure(store)?;
    // The agent's edit can only show against a baseline.
    store.snapshot()?;
    let trunk = store.trunk();
    let lock = store.lock()?;
    let (record, mut manifest) = load_manifest(store)?;
    let folders = ["demo/reviewed", "demo/proposed", "demo/shared", "demo/teammate"];
    let [reviewed, proposed, shared, teammate] = folders.map(|folder| BTreeMap::from_iter(embedded(folder)));
    let mut demo = Demo::default();
    let mut proposals = Vec::new();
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
        let change = |content: &[u8]| vec![Change::new(note.clone(), Some(bytes.to_vec()), Some(content.to_vec()))];
        if let Some(later) = later {
            proposals.push(Proposal::draft(store, ProposalKind::Edit, "Tighten the payment rules", change(later)));
        }
        if let Some((base, theirs)) = shared.get(&path).zip(teammate.get(&path)) {
            let draft = Proposal::draft(store, ProposalKind::Knit, "demo-shop, from Sam", change(bytes));
            proposals.push(Proposal { questions: questions(&note, [base, bytes, theirs]), ..draft });
        }
        manifest.notes.insert(path.clone(), [&bytes].into_iter().chain(earlier).chain(later).map(Hash::of).collect());
        transaction.writes.push(Write::create(note, bytes));
        demo.added.push(path);
    }
    if demo.added.is_empty() {
        return Ok(demo);
    }
    let is_project_new = store.discovers && store.make_sample_project(&project_files("demo/project"))?;
    for draft in proposals {
        let id = Hash::of_parts(&[&record, &draft.title]).short(6).into();
        let proposal = Proposal { id, origin: "the demo".into(), ..draft };
        transaction.records.push((Proposal::record(&proposal.id), Some(files::to_json(&proposal)?)));
        if !manifest.proposals.contains(&proposal.id) {
            manifest.proposals.push(proposal.id);
        }
    }
    transaction.records.push((record, Some(files::to_json(&manifest)?)));
    demo.operation = store.commit_under(&lock, transaction)?;
    drop(lock);
    if is_project_new {
        // Only now is the project open, and can get the baseline against which the edit shows.
        store.in_folder(&store.paths.demo_project())?.snapshot()?;
        store.write_sample_files(&project_files("demo/project-edited"))?;
    }
    Ok(demo)
}

/// The skeleton has these under other names, or agents that work on this program would load them.
fn project_files(folder: &str) -> Vec<(String, &'static [u8])> {
    let real_name = |path: String| path.replace("instructions.md", "CLAUDE.md").replace("skills/", ".claude/skills/");
    embedded(folder).into_iter().map(|(path, bytes)| (real_name(path), bytes)).collect()
}

/// The demo's base, mine and theirs list their facts in the same order.
fn questions(note: &NoteId, sides: [&[u8]; 3]) -> Vec<Question> {
    let [base, mine, theirs] = sides.map(|bytes| {
        let text = String::from_utf8_lossy(bytes);
        let document = Document::of(&text);
        document.facts.iter().map(|fact| document.place(fact)).collect::<Vec<_>>()
    });
    let ask = |(at, fact)| {
        let kind = if at < mine.len() { QuestionKind::Conflict } else { QuestionKind::Add };
        Question { base: base.get(at).cloned(), ..Question::new(kind, note.clone(), mine.get(at).cloned(), fact) }
    };
    theirs.into_iter().enumerate().map(ask).collect()
}

/// Deletes only the notes that still hold exactly what the demo wrote. Its project is closed, and its
/// folder stays, so that an undo brings all of it back.
pub fn remove(store: &Store) -> Result<Demo> {
    let lock = store.lock()?;
    let (record, manifest) = load_manifest(store)?;
    let mut demo = Demo::default();
    let mut transaction = Transaction::new(OperationKind::Demo, "Remove the demo", Vec::new());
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
    // What was proposed for the demo while trying it out could never be settled afterwards.
    let is_demos = |note: &NoteId| {
        note.root == store.trunk().id && demo.removed.contains(&note.path)
            || store.root(&note.root).is_ok_and(|root| root.dir.starts_with(store.paths.demo_project()))
    };
    let tried =
        Proposal::all(store).into_iter().filter(|one| !one.changes.is_empty() && one.notes().iter().all(is_demos));
    let proposals: BTreeSet<_> = tried.map(|one| one.id).chain(manifest.proposals).collect();
    transaction.records =
        proposals.iter().map(|id| Proposal::record(id)).chain([record]).map(|path| (path, None)).collect();
    demo.operation = store.commit_under(&lock, transaction)?;
    for path in demo.removed.iter().filter(|path| path.starts_with("projects/")) {
        store.remove_empty_folder(folder(path));
    }
    Ok(demo)
}
