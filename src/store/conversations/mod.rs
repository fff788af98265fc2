//! The record of conversations: what the person typed to each agent, and which notes and skills each conversation used.
//!
//! It is state and not cache, since it outlives the transcripts that clients delete. [`read`] brings it up to date, and
//! [`known`] gives it as it stands. `source` reads what is new in one file into a `talk`, and `revealed` finds the secrets that the rest
//! of that file gives away. `record` stores the result, and `joined` makes one list of it in which nothing counts twice.
//! `tally` counts the use of a file in that list.
//!
//! A process that an agent started is never given typed text. Whatever else is derived from that text belongs in a
//! kind of state under `typed/`, or in the cache: [`forget`] and the setting that turns this off clear both.

mod joined;
mod record;
mod revealed;
mod sample;
mod source;
mod talk;
mod tally;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use self::{
    joined::{Conversation, Reading},
    record::{FORGOTTEN, RECORD, clear, expire, forget, forget_prompts},
    source::Skipped,
    tally::{Audience, Tally, Usage},
};
use self::{record::Record, source::Origin};
use super::{Store, history::Actor, summaries::fingerprint};
pub use crate::agents::transcript::Used;
use crate::{
    checks::secrets::Masker,
    sys::{
        config::Config,
        error::{Code, Error, Result},
        log::OrLog,
    },
};

/// Refuses an agent what was typed. No setting lifts this, since what an agent reads goes to its provider.
pub fn require_person(store: &Store) -> Result<()> {
    if store.actor == Actor::Person {
        return Ok(());
    }
    let hint = "Ask the user to run this in their own terminal.";
    Err(Error::new(Code::NeedsPerson, "an agent may not see what was typed in conversations", hint))
}

/// If the setting is off, this also clears what was kept.
pub fn is_off(store: &Store) -> bool {
    let is_on = store.config.conversations.read;
    // The setting may have been changed in an editor.
    if !is_on {
        clear(&store.paths).or_log("clear the record of conversations");
    }
    !is_on || !store.discovers || !store.config.discover
}

/// The record as it stands. It opens no transcript, and waits for nothing.
pub fn known(store: &Store) -> Reading {
    if is_off(store) {
        return Reading { is_off: true, ..Reading::default() };
    }
    joined::reading(store, Record::peek(&store.paths))
}

/// Changes whenever [`known`] would give something else.
pub fn revision(store: &Store) -> u64 {
    let projects = Vec::from_iter(store.projects.open.iter().map(|project| (&project.id, &project.path)));
    fingerprint((is_off(store), store.actor == Actor::Person, Record::revisions(&store.paths), projects))
}

/// Reads what is new in every watched account. `progress` is told how many files of how many are done.
pub fn read(store: &Store, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Reading> {
    if is_off(store) || store.actor != Actor::Person {
        return Ok(known(store));
    }
    let (paths, origins) = (&store.paths, Origin::all(&store.paths));
    if origins.is_empty() {
        expire(store).or_log("drop old prompts");
        return Ok(known(store));
    }
    // Without the lock, as in a state that cannot be written, the answer is the same and nothing is kept.
    let lock = record::lock(paths).or_log("lock the record of conversations");
    if !Config::load(paths)?.conversations.read {
        return Ok(Reading { is_off: true, ..Reading::default() });
    }
    let (mut record, forgotten) = (Record::load(paths)?, FORGOTTEN.file(paths).load()?.unwrap_or_default());
    let behind = Vec::from_iter(origins.iter().filter(|origin| !origin.is_read(record.get(&origin.file))));
    let done = AtomicUsize::new(0);
    let catch_up = |origin: &&Origin| {
        let source = origin.read(store, record.get(&origin.file), &forgotten).or_log("read a transcript");
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, behind.len());
        source
    };
    let sources: Vec<_> = behind.par_iter().with_max_len(1).map(catch_up).collect();
    let unread = sources.iter().filter(|source| source.is_none()).count();
    let mut of_all = Masker::default();
    for (origin, read) in behind.iter().zip(sources) {
        let Some((source, masker)) = read else { continue };
        record.put(&origin.file, source);
        of_all.learn_from(masker);
    }
    record.drop_repeated_history();
    record.expire(store);
    record.mask(&mut of_all);
    if let Some(lock) = &lock {
        record.save(paths, lock).or_log("save the record of conversations");
    }
    let mut reading = joined::reading(store, record);
    reading.skipped.files = unread;
    Ok(reading)
}
