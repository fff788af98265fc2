//! Notes of memory that no link leads to.

use super::prelude::*;
use crate::ops::restructure::wash::index::wants_pointer;

pub const CHECK: Check = Check {
    id: "orphans",
    title: "Orphans",
    finds: "A note that nothing links to, unless `index` reports it",
    why: "Nothing links to these notes, so only a search can find them.",
    reasons: &[Minor::AgentsOwnForm],
    needs: Some(Need::MemoryLayout),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Archive],
    ..Check::DEFAULT
};

fn check(input @ CatalogInput { store, catalog, .. }: &CatalogInput, out: &mut Outcome) {
    for entry in catalog.notes.iter().filter(|entry| input.is_memory(&entry.id) && wants_pointer(entry)) {
        let id = &entry.id;
        if catalog.backlinks(id).next().is_none() && !input.superseded.contains(id) && !input.unlisted.contains_key(id)
        {
            let is_minor = store.root(&id.root).is_ok_and(is_kept_by_agent);
            out.add(Finding::warn(id, 1, "nothing links to it").minor_if(is_minor, Minor::AgentsOwnForm));
        }
    }
}
