//! How the record is stored, and how it is cleared. It is spread over several files, so that a change rewrites little.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    source::Source,
    talk::{Forgotten, Marked, Prompt},
};
use crate::{
    checks::secrets::Masker,
    store::{Revision, Store, summaries},
    sys::{
        error::{IoContext, Result},
        files,
        parallel::InParallel,
        paths::Paths,
        state::{self, KeptCopy, Kind, Lock, Stored},
    },
};

pub const RECORD: Stored<Part> = Stored::new(Kind::TypedRecord);
pub const FORGOTTEN: Stored<Forgotten> = Stored::new(Kind::TypedForgotten);
/// The folder of the state that holds the record, and all that is derived from typed text.
const FOLDER: &str = "typed";
const PARTS: usize = 32;

/// By the path of the transcript or history, which may be gone.
#[derive(Default, Serialize, Deserialize)]
pub struct Part(BTreeMap<String, Source>);

pub struct Record {
    parts: Vec<Part>,
    changed: BTreeSet<usize>,
}

fn place_of(file: &Path) -> (usize, String) {
    let key = file.to_string_lossy().into_owned();
    (crc32fast::hash(key.as_bytes()) as usize % PARTS, key)
}

pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::named(paths, "typed.lock", state::LOCK_TIMEOUT)
}

impl Record {
    /// To change it. A damaged part is kept aside, and its transcripts are read again.
    pub fn load(paths: &Paths) -> Result<Self> {
        let load = |part: usize| Ok(RECORD.named(paths, &part.to_string()).load()?.unwrap_or_default());
        Ok(Self { parts: (0..PARTS).par_map(load).into_iter().collect::<Result<_>>()?, changed: BTreeSet::new() })
    }

    /// Only to show it.
    pub fn peek(paths: &Paths) -> Self {
        let keys = RECORD.kind.keys(paths);
        let parts = keys.iter().par_flat_map(|key| RECORD.named(paths, key).peek());
        Self { parts, changed: BTreeSet::new() }
    }

    pub fn revisions(paths: &Paths) -> Vec<Revision> {
        RECORD.all(paths).iter().map(|file| Revision::of_file(&file.path())).collect()
    }

    pub fn get(&self, file: &Path) -> Option<&Source> {
        let (part, key) = place_of(file);
        self.parts.get(part)?.0.get(&key)
    }

    pub fn put(&mut self, file: &Path, source: Source) {
        let (part, key) = place_of(file);
        self.parts[part].0.insert(key, source);
        self.changed.insert(part);
    }

    pub fn into_sources(self) -> impl Iterator<Item = (PathBuf, Source)> {
        self.parts.into_iter().flat_map(|part| part.0).map(|(file, source)| (file.into(), source))
    }

    /// Drops the past prompts of conversations that have a transcript, whose copy is whole and better masked.
    pub fn drop_repeated_history(&mut self) {
        if self.changed.is_empty() {
            return;
        }
        let sources = self.parts.iter().flat_map(|part| part.0.values()).filter(|source| !source.is_history);
        let talks = sources.flat_map(|source| &source.talks).filter(|(_, talk)| !talk.prompts.is_empty());
        let transcribed: HashSet<String> = talks.map(|(id, _)| id.clone()).collect();
        for (number, part) in self.parts.iter_mut().enumerate() {
            let talks = part.0.values_mut().filter(|source| source.is_history).flat_map(|source| &mut source.talks);
            for (_, talk) in talks.filter(|(id, talk)| !talk.prompts.is_empty() && transcribed.contains(*id)) {
                talk.prompts.clear();
                self.changed.insert(number);
            }
        }
    }

    /// Drops the prompts that have been kept for as long as the settings allow. The counts of use stay.
    pub fn expire(&mut self, store: &Store) {
        let (clock, days) = (store.clock, i64::from(store.config.conversations.keep_days));
        for (number, part) in self.parts.iter_mut().enumerate() {
            for source in part.0.values_mut() {
                let (is_new, since) = (source.since.is_none(), *source.since.get_or_insert(clock.now()));
                let is_old = |prompt: &mut Marked<Prompt>| clock.days_since(prompt.item.time.max(since)) >= days;
                let expired: usize =
                    source.talks.values_mut().map(|it| it.prompts.extract_if(.., is_old).count()).sum();
                self.changed.extend((is_new || expired > 0).then_some(number));
            }
        }
    }

    /// Masks what one file showed to be secret, wherever else it was typed bare.
    pub fn mask(&mut self, masker: &mut Masker) {
        for (number, part) in self.parts.iter_mut().enumerate() {
            let talks = part.0.values_mut().flat_map(|source| source.talks.values_mut());
            for text in talks.flat_map(|talk| &mut talk.prompts).map(|prompt| &mut prompt.item.text) {
                if masker.recognises(text) {
                    *text = masker.mask(text);
                    self.changed.insert(number);
                }
            }
        }
    }

    pub fn save(&self, paths: &Paths, _lock: &Lock) -> Result<()> {
        self.changed
            .par_iter()
            .try_for_each(|part| RECORD.named(paths, &part.to_string()).save_lazily(&self.parts[*part]))
    }
}

/// As [`Record::expire`], without reading any transcript.
pub fn expire(store: &Store) -> Result<()> {
    if RECORD.kind.keys(&store.paths).is_empty() {
        return Ok(());
    }
    let lock = lock(&store.paths)?;
    let mut record = Record::load(&store.paths)?;
    record.expire(store);
    record.save(&store.paths, &lock)
}

/// Clears what was kept, and never takes from a transcript again what it held until now. Returns how many prompts went.
pub fn forget(store: &Store) -> Result<usize> {
    let (paths, lock) = (&store.paths, lock(&store.paths)?);
    let talks = Record::peek(paths).into_sources().flat_map(|(_, source)| source.talks.into_values());
    let prompts = talks.map(|talk| talk.prompts.len()).sum();
    let now = Some(store.clock.exactly_now().max(Timestamp::now()));
    FORGOTTEN.file(paths).update(&lock, |forgotten| {
        (forgotten.typed, forgotten.uses) = (now, now);
        Ok(())
    })?;
    remove_all(paths)?;
    Ok(prompts)
}

/// Clears the prompts that pass a test, for good, and the whole cache. Returns how many went.
pub fn forget_prompts(store: &Store, is_unwanted: impl Fn(&str) -> bool) -> Result<usize> {
    let (paths, lock) = (&store.paths, lock(&store.paths)?);
    let (mut record, mut marks) = (Record::load(paths)?, Vec::new());
    for (number, part) in record.parts.iter_mut().enumerate() {
        let talks = part.0.values_mut().flat_map(|source| source.talks.values_mut());
        for prompt in talks.flat_map(|talk| talk.prompts.extract_if(.., |prompt| is_unwanted(&prompt.item.text))) {
            marks.push(prompt.item.mark());
            record.changed.insert(number);
        }
    }
    if !marks.is_empty() {
        FORGOTTEN.file(paths).update(&lock, |forgotten| {
            forgotten.prompts.extend(&marks);
            Ok(())
        })?;
    }
    record.save(paths, &lock)?;
    remove_copies(paths)?;
    Ok(marks.len())
}

/// Clears what was kept. A later reading starts afresh, from the transcripts that are still there.
pub fn clear(paths: &Paths) -> Result<()> {
    if paths.state.join(FOLDER).exists() {
        let _lock = lock(paths)?;
        remove_all(paths)?;
    }
    Ok(())
}

/// Deletes the cache, and what was kept of damaged files.
fn remove_copies(paths: &Paths) -> Result<()> {
    summaries::clear(paths)?;
    for copy in KeptCopy::all(paths).iter().filter(|copy| Path::new(&copy.original).starts_with(FOLDER)) {
        files::remove(&copy.file)?;
    }
    Ok(())
}

fn remove_all(paths: &Paths) -> Result<()> {
    remove_copies(paths)?;
    let folder = paths.state.join(FOLDER);
    files::optional(fs::remove_dir_all(&folder)).during("delete", &folder).map(drop)
}
