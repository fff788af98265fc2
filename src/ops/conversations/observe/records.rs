//! What the observer's small records share: their folder, their lock, and how their age is told.

use std::{path::PathBuf, time::Duration};

use jiff::Timestamp;

use crate::sys::{
    error::Result,
    paths::Paths,
    state::{Kind, Lock},
};

pub const HOUR: i64 = 3_600;
/// A hook waits for the lock, so this is well within its time.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);

/// It exists only once something has been observed.
pub fn folder(paths: &Paths) -> PathBuf {
    Kind::ObserverBudget.folder(paths)
}

/// Guards every record. It is never held across a call to the model.
pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::named(paths, "observer.lock", LOCK_TIMEOUT)
}

pub fn seconds_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.as_second() - earlier.as_second()
}
