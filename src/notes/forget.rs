//! `forget`: purges a note's old versions, and says where copies remain.

use serde::Serialize;

use crate::{
    display::count,
    error::Result,
    inbox::Proposal,
    note::{NoteId, Resolver},
    recall,
    store::{Catalog, Store},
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
        [purged, git.into()].into_iter().chain(proposals).collect()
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
    recall::clear_cache(store, store.root(&note.root)?)?;
    let holding = Proposal::all(store)
        .into_iter()
        .filter(|proposal| proposal.notes().iter().any(|note| purged.names.contains(note)));
    Ok(Forgotten {
        note: note.clone(),
        versions: purged.versions,
        in_git: purged.names.iter().flat_map(|name| store.file(name)).any(|file| store.git_holds(&file)),
        in_proposals: holding.map(|proposal| proposal.id).collect(),
    })
}
