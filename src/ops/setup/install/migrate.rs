//! Numbered migrations of our own files. Each runs once, and is safe to repeat.

use serde::Serialize;

use crate::sys::{
    error::Result,
    files::{self, Durability},
    paths::Paths,
    state::{self, Kind, Lock},
};

/// They get paths and no store, so none can reach a note. Add at the end, and never renumber.
const MIGRATIONS: &[fn(&Paths) -> Result<()>] = &[
    // This one deleted an early index, which the index sees to by itself. It keeps its number.
    |_| Ok(()),
    // Nothing reads this cache any more, and it quotes notes.
    |paths| files::remove(&paths.pairs_cache()),
];

#[derive(Debug, Serialize)]
pub struct Migrated {
    /// The numbers of those that ran.
    pub applied: Vec<usize>,
}

pub fn run(paths: &Paths) -> Result<Migrated> {
    state::check_format(paths)?;
    let _lock = Lock::named(paths, "migrations.lock", state::LOCK_TIMEOUT)?;
    let mut applied = Vec::new();
    for (migration, number) in MIGRATIONS.iter().zip(1..) {
        let marker = Kind::Migration.path(paths, &number.to_string());
        if !marker.exists() {
            tracing::debug!(number, "migrating");
            migration(paths)?;
            files::write_private(&marker, b"", Durability::Synced)?;
            applied.push(number);
        }
    }
    Ok(Migrated { applied })
}
