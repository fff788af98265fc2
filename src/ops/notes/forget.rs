//! `forget`: purges a note's old versions, and says where copies remain.

use std::path::PathBuf;

use serde::Serialize;

use crate::{
    ops::inbox::Proposal,
    search,
    store::{Catalog, Store},
    sys::{
        display::count,
        error::Result,
        files,
        state::{KeptCopy, Kind},
    },
    text::note::{Link, NoteId, Resolver, file_name, is_index, stem},
};

#[derive(Debug, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub note: NoteId,
    pub versions: usize,
    /// Whether a commit of the surrounding git repository holds the file.
    pub in_git: bool,
    /// Waiting proposals that hold its text.
    pub in_proposals: Vec<String>,
    /// Indexes, drafts and rescued copies that may quote it.
    pub in_files: Vec<String>,
    pub was_unreviewed: bool,
}

impl Forgotten {
    pub fn sentences(&self, store: &Store) -> Vec<String> {
        let purged = format!("Purged {} of {}.", count(self.versions, "old version"), store.label(&self.note));
        let git = match self.in_git {
            true => "Git history still holds it; rewrite that with a tool such as git-filter-repo.",
            false => "No git commit holds it.",
        };
        let proposals = self
            .in_proposals
            .iter()
            .map(|id| format!("Proposal {id} still holds its text: settle it, then forget again."));
        let files =
            self.in_files.iter().map(|file| format!("{file} may still quote it: check that, then forget again."));
        let unreviewed =
            self.was_unreviewed.then(|| "A change to it was unreviewed, and can no longer be reverted.".into());
        [purged, git.into()].into_iter().chain(unreviewed).chain(proposals).chain(files).collect()
    }
}

/// The note that an argument names, which may have been deleted.
pub fn find(store: &Store, typed: &str) -> Result<NoteId> {
    let mut known = store.remembered()?;
    known.extend(Catalog::load(store).notes.iter().map(|entry| entry.id.clone()));
    let among = Resolver::of_paths(known);
    Ok(among.ids()[store.select(&among, typed)?.ok_or_else(|| store.no_such_note(typed))?].clone())
}

pub fn forget(store: &Store, note: &NoteId) -> Result<Forgotten> {
    store.require_person("purge history")?;
    let purged = store.purge(note)?;
    search::forget(store, &Vec::from_iter(purged.names.iter().cloned()))?;
    let holding = Proposal::all(store)
        .into_iter()
        .filter(|proposal| proposal.notes().iter().any(|note| purged.names.contains(note)));
    let catalog = Catalog::load(store);
    let points_there = |link: &Link| purged.names.iter().any(|name| stem(&name.path) == stem(&link.target));
    let indexes = catalog.notes.iter().filter(|entry| is_index(&entry.id.path) && entry.links.iter().any(points_there));
    let has_its_name = |file: &PathBuf| purged.names.iter().any(|name| file.ends_with(file_name(&name.path)));
    let copies =
        [Kind::Draft, Kind::Rescued].into_iter().flat_map(|kind| files::grandchildren(&kind.folder(&store.paths)));
    let names_it = |file: &PathBuf| {
        let text = files::read_text(file).ok().flatten().unwrap_or_default();
        purged.names.iter().any(|name| text.contains(&name.path))
    };
    let damaged = KeptCopy::all(&store.paths).into_iter().map(|copy| copy.file).filter(names_it);
    let copies = copies.filter(has_its_name).chain(damaged);
    Ok(Forgotten {
        note: note.clone(),
        versions: purged.versions,
        was_unreviewed: purged.was_unreviewed,
        in_git: purged.names.iter().flat_map(|name| store.file(name)).any(|file| store.git_holds(&file, &purged.texts)),
        in_proposals: holding.map(|proposal| proposal.id).collect(),
        in_files: indexes
            .map(|entry| store.label(&entry.id))
            .chain(copies.map(|file| store.paths.tilde(&file)))
            .collect(),
    })
}
