//! Notes of one root that share a name.

use std::{cell::LazyCell, collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};

use super::prelude::*;
use crate::{
    store::Catalog,
    sys::order::Ordered,
    text::note::{is_index, original_of_conflicted_copy, resolve::fold},
};

pub const CHECK: Check = Check {
    id: "names",
    title: "Duplicate names",
    finds: "Two notes of one name that a link could mistake; in an agent's memory, any two outside separate projects",
    why: "A link to a name that two notes share may reach the wrong one. Rename one with `brain mv`.",
    reasons: &[Minor::UnlinkedName],
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Archive],
    ..Check::DEFAULT
};

fn check(input: &CatalogInput, out: &mut Outcome) {
    for (root, entries) in input.by_root() {
        check_root(input, root, entries, out);
    }
}

fn check_root(input: &CatalogInput, root: &Root, entries: &[Arc<Entry>], out: &mut Outcome) {
    let has_memory_layout = input.memory_roots.contains(&root.id);
    let linked_from_afar = LazyCell::new(|| names_linked_from_afar(input.catalog, root, entries));
    let mut named = HashMap::<_, Vec<&Entry>>::default();
    let may_share_its_name = |path: &str| {
        root.steering_kind(path).is_some()
            || is_index(path)
            || file_name(path) == "README.md"
            || original_of_conflicted_copy(path).is_some()
    };
    for entry in entries.iter().filter(|entry| !may_share_its_name(&entry.id.path)) {
        let (own, declared) = (fold(file_name(&entry.id.path)), fold(&entry.meta.name));
        if own != declared {
            named.entry(declared).or_default().push(entry);
        }
        named.entry(own).or_default().push(entry);
    }
    let linked = LazyCell::new(|| {
        let links = entries.iter().flat_map(|entry| &entry.links).filter(|link| link.kind != LinkKind::Path);
        HashSet::from_iter(links.map(|link| fold(&link.target)))
    });
    for (name, twins) in named.iter().filter(|(_, twins)| twins.len() > 1).ordered_by_key(|(name, _)| *name) {
        // Each project may have its own `overview`.
        let place = |entry: &Entry| root.project_of(&entry.id.path).map(str::to_owned);
        let is_per_project = twins.iter().all(|twin| place(twin).is_some());
        let mut first = BTreeMap::new();
        for twin in twins {
            // Two notes clash only within one scope; `None` is the whole root.
            let scope = match has_memory_layout {
                _ if linked_from_afar.contains(name) => None,
                true => place(twin).filter(|_| is_per_project),
                false => Some(fold(&twin.id.path)),
            };
            let other = *first.entry(scope).or_insert(twin);
            if other.id != twin.id {
                let message = format!("{} is called `{name}` too", other.id.path);
                let is_minor = has_memory_layout && root.kind != RootKind::Trunk && !linked.contains(name);
                out.add(Finding::warn(&twin.id, 1, message).minor_if(is_minor, Minor::UnlinkedName));
            }
        }
    }
}

/// The bare names by which links reach a note in another folder and project, where a twin can be mistaken for it.
fn names_linked_from_afar(catalog: &Catalog, root: &Root, entries: &[Arc<Entry>]) -> HashSet<String> {
    let mut names = HashSet::default();
    for entry in entries {
        let is_by_name =
            |link: &&Link| !matches!(link.kind, LinkKind::Path | LinkKind::Import) && !link.target.contains('/');
        for link in entry.links.iter().filter(is_by_name) {
            let Some(target) = catalog.target(&entry.id, link) else { continue };
            let (from, to) = (&entry.id.path, &target.id.path);
            if folder(from) != folder(to)
                && root.project_of(to).is_none_or(|project| root.project_of(from) != Some(project))
            {
                names.insert(fold(&link.target));
            }
        }
    }
    names
}
