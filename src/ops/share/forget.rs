//! `forget`: purges a note's old versions, and says where copies remain.

use std::path::PathBuf;

use serde::Serialize;

use crate::{
    ops::{inbox::Proposal, share::knit::erase::erase},
    search,
    store::{Catalog, Store, sharing::carried, summaries},
    sys::{
        display::count,
        error::{IoContext, Result},
        files,
        ids::ProposalId,
        log::OrLog,
        state::{KeptCopy, Kind},
    },
    text::note::{Link, NoteId, Resolver, Source, file_name, is_index, stem},
};

#[derive(Debug, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub note: NoteId,
    pub versions: usize,
    /// Whether a commit of the surrounding git repository holds the file.
    pub in_git: bool,
    /// Waiting proposals that hold its text.
    pub in_proposals: Vec<ProposalId>,
    /// Indexes, drafts and rescued copies that may quote it.
    pub in_files: Vec<String>,
    pub was_unreviewed: bool,
}

impl Forgotten {
    pub fn sentences(&self, store: &Store) -> Vec<String> {
        let mut sentences =
            vec![format!("Purged {} of {}.", count(self.versions, "old version"), store.label(&self.note))];
        if self.in_git {
            sentences.push("Git history still holds it; rewrite that with a tool such as git-filter-repo.".into());
        } else {
            sentences.push("No git commit holds it.".into());
        }
        if self.was_unreviewed {
            sentences.push("A change to it was unreviewed, and can no longer be reverted.".into());
        }
        for id in &self.in_proposals {
            sentences.push(format!("Proposal {id} still holds its text: settle it, then forget again."));
        }
        for file in &self.in_files {
            sentences.push(format!("{file} may still quote it: check that, then forget again."));
        }
        sentences
    }
}

/// A purge that is yet to be confirmed.
#[derive(Debug, Clone)]
pub struct ForgetPlan {
    pub note: NoteId,
}

impl ForgetPlan {
    /// `typed` is a name, a path or `ROOT:path`. The note may have been deleted.
    pub fn new(store: &Store, typed: &str) -> Result<Self> {
        let mut known = store.remembered()?;
        known.extend(Catalog::load(store).notes.iter().map(|entry| entry.id.clone()));
        let resolver = Resolver::of_paths(known);
        let position = store.select(&resolver, typed)?.ok_or_else(|| store.no_such_note(typed))?;
        Ok(Self { note: resolver.ids()[position].clone() })
    }

    pub fn question(&self, store: &Store) -> String {
        format!("Purge the old versions of {}? This cannot be undone.", store.label(&self.note))
    }

    pub fn commit(&self, store: &Store) -> Result<Forgotten> {
        forget(store, &self.note)
    }
}

pub fn forget(store: &Store, note: &NoteId) -> Result<Forgotten> {
    store.require_person("purge history")?;
    let purged = store.purge(note)?;
    search::forget(store, &Vec::from_iter(purged.names.iter().cloned()))?;
    let now = store.read(note)?.map(Source::new);
    let ledgers = erase(store, &purged.names, now.as_ref().map_or("", Source::text))?;
    if !ledgers.is_empty() {
        store.purge_records(&ledgers)?;
    }
    let copies_in_trunk = carried::copies_of(store, &purged.names);
    for copy in &copies_in_trunk {
        store.purge(copy)?;
    }
    let pairs = store.paths.pairs_cache();
    files::optional(std::fs::remove_file(&pairs)).during("delete", &pairs)?;
    let holding = Proposal::all(store)
        .into_iter()
        .filter(|proposal| proposal.notes().iter().any(|note| purged.names.contains(note)));
    let catalog = Catalog::load(store);
    summaries::clear(&store.paths)?;
    let points_there = |link: &Link| purged.names.iter().any(|name| stem(&name.path) == stem(&link.target));
    let indexes = catalog.notes.iter().filter(|entry| is_index(&entry.id.path) && entry.links.iter().any(points_there));
    let has_its_name = |file: &PathBuf| purged.names.iter().any(|name| file.ends_with(file_name(&name.path)));
    let copies =
        [Kind::Draft, Kind::Rescued].into_iter().flat_map(|kind| files::grandchildren(&kind.folder(&store.paths)));
    let names_it = |file: &PathBuf| {
        let text = files::read_text(file).or_log("read a kept copy").flatten().unwrap_or_default();
        purged.names.iter().any(|name| text.contains(&name.path))
    };
    let damaged = KeptCopy::all(&store.paths).into_iter().map(|copy| copy.file).filter(names_it);
    let copies = copies.filter(has_its_name).chain(damaged);
    Ok(Forgotten {
        note: note.clone(),
        versions: purged.versions,
        was_unreviewed: purged.was_unreviewed,
        in_git: purged
            .names
            .iter()
            .chain(&copies_in_trunk)
            .flat_map(|name| store.file(name))
            .any(|file| store.git_holds(&file, &purged.texts)),
        in_proposals: holding.map(|proposal| proposal.id).collect(),
        in_files: indexes
            .map(|entry| store.label(&entry.id))
            .chain(copies.map(|file| store.paths.tilde(&file)))
            .collect(),
    })
}
