//! The pairs of the last comparison, which stand for as long as no note changes.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::pair::Pair;
use crate::{
    store::{Catalog, Store},
    sys::{files, hash::Hash, log::OrLog},
};

/// Comparing fewer notes than this takes no time worth saving.
const MIN_NOTES: usize = 500;

#[derive(Serialize, Deserialize)]
struct Cached {
    fingerprint: Hash,
    /// Each with its mark.
    pairs: Vec<(Pair, String)>,
}

/// `None` if a note is too fresh for its stamp to vouch for it.
fn fingerprint(store: &Store, catalog: &Catalog) -> Option<Hash> {
    let now = SystemTime::now();
    // Another build of the program may compare in another way.
    let mut all = format!("{:?}", std::env::current_exe().ok()?.metadata().ok()?.modified().ok()?);
    for entry in &catalog.notes {
        all += &format!("{}\0{:?}\0{:?}\0", entry.id, store.project_of(&entry.id), entry.stamp.settled(now)?);
    }
    Some(Hash::of(&all))
}

pub fn cached_or(store: &Store, catalog: &Catalog, compare: impl FnOnce() -> Vec<Pair>) -> Vec<Pair> {
    let Some(fingerprint) = (catalog.notes.len() >= MIN_NOTES).then(|| fingerprint(store, catalog)).flatten() else {
        return compare();
    };
    let stored = files::read_cache(&store.paths.pairs_cache());
    if let Some(cached) = stored.filter(|cached: &Cached| cached.fingerprint == fingerprint) {
        return cached.pairs.into_iter().map(|(pair, mark)| Pair { mark, ..pair }).collect();
    }
    let pairs = compare();
    let cached = Cached { fingerprint, pairs: pairs.iter().map(|pair| (pair.clone(), pair.mark.clone())).collect() };
    files::write_cache(&store.paths.pairs_cache(), &cached).or_log("cache the pairs");
    pairs
}
