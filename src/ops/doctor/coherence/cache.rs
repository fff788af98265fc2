//! Remembers the pairs of each batch of notes, so that an edit redoes only its own batch.

use foldhash::{HashMap, HashSet};

use super::pair::Pair;
use crate::{
    store::{Catalog, Entry, Store, Summaries, summaries::fingerprint},
    sys::files,
    text::note::{LinkKind, NoteId, Relation, RootId},
};

pub struct PairCache<'a> {
    catalog: &'a Catalog,
    imported: &'a HashSet<&'a NoteId>,
    roots: HashMap<&'a RootId, u64>,
    /// Each pair with its mark, as JSON, since postcard cannot read a pair back.
    table: Summaries<Vec<u8>>,
}

impl<'a> PairCache<'a> {
    pub fn open(store: &'a Store, catalog: &'a Catalog, imported: &'a HashSet<&'a NoteId>) -> Self {
        let roots = store.roots.iter().map(|root| (&root.id, fingerprint(root))).collect();
        Self { catalog, imported, roots, table: Summaries::of(&store.paths, "pairs", &store.trunk().dir) }
    }

    /// Covers all that a comparison reads of these notes.
    pub fn inputs(&self, notes: &[&Entry]) -> u64 {
        let of_note = |entry: &&Entry| {
            let declared = entry.links.iter().filter(|link| link.kind == LinkKind::Relation(Relation::Contradicts));
            let declared = Vec::from_iter(declared.map(|link| self.catalog.target(&entry.id, link).map(|to| &to.id)));
            let (root, is_imported) = (self.roots.get(&entry.id.root), self.imported.contains(&entry.id));
            fingerprint((&entry.id.path, entry.revision, root, is_imported, declared))
        };
        fingerprint(Vec::from_iter(notes.iter().map(of_note)))
    }

    /// A batch is known by its first note.
    pub fn get(&self, first: Option<&NoteId>, inputs: [u64; 2]) -> Option<Vec<Pair>> {
        let marked: Vec<(Pair, String)> = serde_json::from_slice(&self.table.get(first, inputs)?).ok()?;
        Some(marked.into_iter().map(|(pair, mark)| Pair { mark, ..pair }).collect())
    }

    pub fn put(&self, first: Option<&NoteId>, inputs: [u64; 2], pairs: &[Pair]) {
        if let Ok(json) = files::to_json(&Vec::from_iter(pairs.iter().map(|pair| (pair, &pair.mark)))) {
            self.table.put(first, inputs, &json);
        }
    }
}
