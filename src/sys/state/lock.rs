//! The state's format version, and the locks that writers queue for.

use std::{
    fs::{File, TryLockError},
    time::{Duration, Instant},
};

use super::Kind;
use crate::sys::{
    error::{Code, Error, IoContext, Result},
    files::{self, Durability},
    paths::Paths,
};

pub const FORMAT: u32 = 1;
/// How long a writer waits for its turn.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// Refuses state from a later version, which this one could misread or damage.
pub fn check_format(paths: &Paths) -> Result<()> {
    let stored = files::read_text(&Kind::Format.path(paths, "")).ok().flatten();
    let found = stored.and_then(|text| text.trim().parse::<u32>().ok());
    let Some(found) = found.filter(|found| *found > FORMAT) else { return Ok(()) };
    let message = format!("{} is in format {found}, and this version reads {FORMAT}", paths.tilde(&paths.state));
    Err(Error::new(Code::TooNew, message, "Install a newer brain. Nothing was changed."))
}

/// Held until dropped. The system releases it when a process dies, so it never goes stale.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// The lock on notes, history and the inbox.
    pub fn writer(paths: &Paths, timeout: Duration) -> Result<Self> {
        Self::named(paths, "lock", timeout)
    }

    /// Whether some process holds it now. Looking creates nothing.
    pub fn is_held(paths: &Paths, name: &str) -> bool {
        files::open(&paths.state.join(name))
            .is_ok_and(|(file, _)| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// For long work that one process does at a time. A second one is told that `work` is running, and does not queue.
    pub fn for_work(paths: &Paths, name: &str, work: &str) -> Result<Self> {
        Self::named(paths, name, Duration::from_millis(100)).map_err(|error| match error.code {
            Code::Locked => Error::new(Code::Locked, format!("another {work} is running"), "Wait for it to finish."),
            _ => error,
        })
    }

    pub fn named(paths: &Paths, name: &str, timeout: Duration) -> Result<Self> {
        let format = Kind::Format.path(paths, "");
        if !format.exists() {
            files::write_private(&format, format!("{FORMAT}\n").as_bytes(), Durability::Synced)?;
        }
        let path = paths.state.join(name);
        let file = files::open_to_append(&path).during("open", &path)?;
        let deadline = Instant::now() + timeout;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path, cause)),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(Error::new(Code::Locked, "another brain process is writing", "Try again in a moment."));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(4)),
            }
        }
    }
}
