//! Which notes have been replaced, and by which.

use std::collections::{BTreeMap, HashSet};

use super::document::Document;
use crate::{
    store::Store,
    text::note::{LinkKind, Resolver, file_name, resolve::fold, stem},
};

/// From the slot of each replaced note to that of the last of its successors.
pub fn successors(store: &Store, documents: &[Document]) -> BTreeMap<usize, usize> {
    last_successors(&direct_successors(store, documents))
}

fn direct_successors(store: &Store, documents: &[Document]) -> BTreeMap<usize, usize> {
    let mut declaring = Vec::new();
    let mut named = HashSet::new();
    for (slot, document) in documents.iter().enumerate() {
        let Some(lineage) = &document.lineage else { continue };
        named.extend(lineage.replaces.iter().chain(&lineage.redirects_to).map(|target| fold(file_name(target))));
        if !lineage.retired && (!lineage.replaces.is_empty() || lineage.redirects_to.is_some()) {
            declaring.push((document.id(store), slot, lineage));
        }
    }
    let mut successors = BTreeMap::new();
    if declaring.is_empty() {
        return successors;
    }
    // With two successors the choice must not depend on how the segments happen to lie.
    declaring.sort_by(|a, b| a.0.cmp(&b.0));

    // Few notes are ever named, and a resolver over all of them would cost more than the query.
    let mut candidates = Vec::new();
    for (slot, document) in documents.iter().enumerate() {
        let aliases = document.lineage.as_ref().map_or(&[][..], |lineage| &lineage.aliases);
        let mut names = aliases.iter().map(String::as_str).chain([stem(&document.path)]);
        if names.any(|name| named.contains(&fold(name))) {
            candidates.push((slot, aliases));
        }
    }
    let resolver = Resolver::new(candidates.iter().map(|(slot, aliases)| (documents[*slot].id(store), *aliases)));

    for (note, slot, lineage) in declaring {
        let resolve = |target: &String| resolver.resolve(&note, LinkKind::Wiki, target).map(|at| candidates[at].0);
        for old in lineage.replaces.iter().filter_map(resolve) {
            // A cloned repository must not be able to hide notes in other roots.
            if old != slot && documents[old].root == documents[slot].root {
                successors.insert(old, slot);
            }
        }
        if let Some(new) = lineage.redirects_to.as_ref().and_then(resolve)
            && new != slot
        {
            successors.insert(slot, new);
        }
    }
    successors
}

/// Follows each chain to its end. Notes that replace each other in a circle have no last successor, and all stay.
fn last_successors(direct: &BTreeMap<usize, usize>) -> BTreeMap<usize, usize> {
    let mut ends = BTreeMap::<usize, Option<usize>>::new();
    for &old in direct.keys() {
        let mut chain = Vec::new();
        let mut at = old;
        while !ends.contains_key(&at)
            && let Some(&new) = direct.get(&at)
        {
            // Until its end is known it has none, which is also what a circle comes back to.
            ends.insert(at, None);
            chain.push(at);
            at = new;
        }
        let end = ends.get(&at).copied().unwrap_or(Some(at));
        ends.extend(chain.into_iter().map(|slot| (slot, end)));
    }
    ends.into_iter().filter_map(|(old, end)| Some((old, end?))).collect()
}
