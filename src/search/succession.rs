//! Which notes have been replaced, and by which.

use std::collections::{BTreeMap, HashSet};

use super::index::Index;
use crate::{
    store::Store,
    text::note::{LinkKind, Resolver, file_name, resolve::fold, stem},
};

/// From the slot of each replaced note to that of the last of its successors.
#[derive(Debug, Default)]
pub struct Succession(pub BTreeMap<usize, usize>);

impl Succession {
    pub fn of(store: &Store, index: &Index) -> Self {
        let lineages = || index.live().filter_map(|(slot, _, document)| Some((slot, document.lineage.as_deref()?)));
        let targets = lineages().flat_map(|(_, lineage)| lineage.replaces.iter().chain(&lineage.redirects_to));
        let wanted: HashSet<_> = targets.map(|target| fold(file_name(target))).collect();
        if wanted.is_empty() {
            return Self::default();
        }
        // Few notes are ever named, and a resolver over all of them would cost more than the query.
        let candidates = index.live().filter_map(|(slot, _, document)| {
            let aliases = document.lineage.as_ref().map_or(&[][..], |lineage| &lineage.aliases);
            let mut names = aliases.iter().map(String::as_str).chain([stem(&document.path)]);
            names.any(|name| wanted.contains(&fold(name))).then_some((slot, aliases))
        });
        let candidates: Vec<_> = candidates.collect();
        let resolver = Resolver::new(candidates.iter().map(|(slot, aliases)| (index.note(store, *slot), *aliases)));

        let declares = |(_, lineage): &(usize, &super::document::Lineage)| {
            !lineage.retired && (!lineage.replaces.is_empty() || lineage.redirects_to.is_some())
        };
        let mut declaring: Vec<_> =
            lineages().filter(declares).map(|(slot, l)| (index.note(store, slot), slot, l)).collect();
        // With two successors the choice must not depend on how the segments happen to lie.
        declaring.sort_by(|a, b| a.0.cmp(&b.0));
        let mut next = BTreeMap::new();
        for (note, slot, lineage) in declaring {
            let resolve = |target: &String| resolver.resolve(&note, LinkKind::Wiki, target).map(|at| candidates[at].0);
            // A cloned repository must not be able to hide notes in other roots.
            let in_same_root = |other: &usize| index.at(*other).0.root == index.at(slot).0.root;
            let replaced = lineage.replaces.iter().filter_map(resolve).filter(in_same_root).map(|old| (old, slot));
            let redirected = lineage.redirects_to.iter().filter_map(resolve).map(|new| (slot, new));
            next.extend(replaced.chain(redirected).filter(|(old, new)| old != new));
        }
        // Notes that replace each other in a circle have no last successor, and all stay.
        let mut ends = BTreeMap::<usize, Option<usize>>::new();
        for &old in next.keys() {
            let (mut chain, mut at) = (Vec::new(), old);
            while let Some(&new) = next.get(&at).filter(|_| !ends.contains_key(&at)) {
                // Until its end is known it has none, which is also what a circle comes back to.
                ends.insert(at, None);
                chain.push(std::mem::replace(&mut at, new));
            }
            let end = ends.get(&at).copied().unwrap_or(Some(at));
            ends.extend(chain.into_iter().map(|slot| (slot, end)));
        }
        Self(ends.into_iter().filter_map(|(old, end)| Some((old, end?))).collect())
    }
}
