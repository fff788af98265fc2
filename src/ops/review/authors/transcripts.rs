//! Finds the transcripts that edited some files. Which files each one edited is cached, so that most are never opened.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    agents::{AGENTS, Agent, edits::Transcript},
    store::Store,
    sys::{files, log::OrLog, paths::real},
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Listed {
    size: u64,
    edited: BTreeSet<PathBuf>,
}

/// `wanted` holds real paths, and so do the edits that come back.
pub fn editing(store: &Store, wanted: &BTreeSet<PathBuf>) -> Vec<(&'static Agent, Transcript)> {
    let cache = store.paths.cache.join("projects/edits.json");
    let stored = files::read_cache(&cache);
    let stored: BTreeMap<PathBuf, Listed> = stored.unwrap_or_default();
    let mut all = Vec::new();
    for agent in AGENTS {
        if let Some(transcripts) = &agent.transcripts {
            all.extend((transcripts.list)(&store.paths).into_iter().map(|file| (*agent, transcripts.read, file)));
        }
    }
    let look = |(agent, read, file): (&'static Agent, fn(&std::path::Path) -> Transcript, PathBuf)| {
        let metadata = file.metadata().ok()?;
        let age = metadata.modified().ok()?.elapsed().unwrap_or_default();
        if age.as_secs() / 86_400 > store.config.history.keep_days.into() {
            return None;
        }
        let known = stored.get(&file).filter(|listed| listed.size == metadata.len());
        if let Some(listed) = known.filter(|listed| listed.edited.is_disjoint(wanted)) {
            return Some(((file, listed.clone()), None));
        }
        let mut transcript = read(&file);
        for edit in &mut transcript.edits {
            edit.file = real(&edit.file);
        }
        let edited = transcript.edits.iter().map(|edit| edit.file.clone()).collect();
        transcript.edits.retain(|edit| wanted.contains(&edit.file));
        let is_useful = !transcript.edits.is_empty() && !transcript.conversation.is_empty();
        Some(((file, Listed { size: metadata.len(), edited }), is_useful.then_some((agent, transcript))))
    };
    let (listed, found): (BTreeMap<_, _>, Vec<_>) = all.into_par_iter().filter_map(look).unzip();
    if listed != stored {
        files::write_cache(&cache, &listed).or_log("cache what the transcripts edited");
    }
    found.into_iter().flatten().collect()
}
