//! Tells a lock that a dead git left in the trunk's repository from one that is in use.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    store::Store,
    sys::{
        error::{IoContext, Result},
        files::{self, Durability},
        state::{Kind, Lock},
    },
};

/// A program that uses git as a library holds a lock for less than this.
const LIBRARY_LOCK_AGE: Duration = Duration::from_secs(2);
/// Where running programs cannot be seen, only age says that a lock was abandoned.
const ABANDONED_LOCK_AGE: Duration = Duration::from_hours(1);

/// Whether git is running in a folder. `None` if the system does not say.
fn is_git_running_in(dir: &Path) -> Option<bool> {
    let is_git = |process: &Path| fs::read_to_string(process.join("comm")).is_ok_and(|name| name.starts_with("git"));
    let is_inside = |process: &Path| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(dir));
    let mut processes = fs::read_dir("/proc").ok()?.flatten().map(|entry| entry.path());
    Some(processes.any(|process| is_git(&process) && is_inside(&process)))
}

impl Store {
    /// The lock files in the trunk's repository. One that a killed commit left would block every later one.
    pub fn git_locks(&self) -> Vec<PathBuf> {
        let git = self.trunk().dir.join(".git");
        let files = [files::paths_in(&git), files::paths_in(&git.join("refs/heads"))].into_iter().flatten();
        files.filter(|file| file.extension().is_some_and(|ending| ending == "lock")).collect()
    }

    /// Runs a write to the repository, after removing the locks whose owner is gone.
    pub(in crate::store) fn write_git<T>(&self, _lock: &Lock, write: impl FnOnce() -> Result<T>) -> Result<T> {
        // We hold the writers' lock, so a marker that is there already is a dead process's.
        let marker = Kind::GitWrite.path(&self.paths, &self.trunk().id);
        let was_killed = marker.exists();
        for lock in self.git_locks() {
            let is_running = is_git_running_in(&self.trunk().dir);
            if !was_killed && is_running == Some(false) {
                std::thread::sleep(LIBRARY_LOCK_AGE.saturating_sub(files::age(&lock).unwrap_or(LIBRARY_LOCK_AGE)));
            }
            let least_age = if is_running.is_some() { LIBRARY_LOCK_AGE } else { ABANDONED_LOCK_AGE };
            if is_running != Some(true) && (was_killed || files::age(&lock).is_some_and(|age| age >= least_age)) {
                files::remove(&lock)?;
                self.notify(format!("Removed {}, which an interrupted commit had left.", self.paths.tilde(&lock)));
            }
        }
        files::write_private(&marker, b"", Durability::Lazy)?;
        let outcome = write();
        fs::remove_file(&marker).during("delete", &marker)?;
        outcome
    }
}
