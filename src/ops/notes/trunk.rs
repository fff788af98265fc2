//! Creates the trunk from the skeleton.

use include_dir::{Dir, include_dir};
use serde::Serialize;

use crate::{
    store::{
        ExistingRepository, GitHistory, Store, Transaction, Write,
        history::{OperationId, OperationKind},
    },
    sys::error::Result,
    text::note::RootId,
};

static SKELETON: Dir = include_dir!("$CARGO_MANIFEST_DIR/skeleton");

#[derive(Debug, Serialize)]
pub struct Initialised {
    pub root: RootId,
    pub trunk: String,
    pub created: Vec<String>,
    pub operation: Option<OperationId>,
    pub history: GitHistory,
}

/// The files below one folder of the skeleton, by their path within it.
pub(super) fn embedded(folder: &str) -> Vec<(String, &'static [u8])> {
    let mut files = Vec::new();
    let mut dirs = Vec::from_iter(SKELETON.get_dir(folder));
    while let Some(dir) = dirs.pop() {
        dirs.extend(dir.dirs());
        for file in dir.files() {
            if let Ok(path) = file.path().strip_prefix(folder) {
                files.push((path.to_string_lossy().into_owned(), file.contents()));
            }
        }
    }
    files.sort();
    files
}

/// Adds what is missing and never overwrites, so it is safe to run again, and on a folder of existing notes.
pub fn init(store: &Store, existing: ExistingRepository) -> Result<Initialised> {
    if existing == ExistingRepository::Adopt {
        store.require_person("adopt a repository")?;
    }
    let trunk = store.trunk();
    let lock = store.lock()?;
    store.create_trunk_folders()?;
    // Under its real name, the ignore file would act on the folder that it is shipped in.
    let files = embedded("trunk").into_iter().map(|(path, bytes)| (path.replace("gitignore", ".gitignore"), bytes));
    let is_missing = |path: &str| store.file(&trunk.note(path)).is_ok_and(|file| file.symlink_metadata().is_err());
    let missing = files.filter(|(path, _)| is_missing(path));
    let writes: Vec<_> = missing.map(|(path, bytes)| Write::create(trunk.note(path), bytes)).collect();
    let created = writes.iter().map(|write| write.note.path.clone()).collect();
    let operation = store.commit_under(&lock, Transaction::new(OperationKind::Init, "Create the trunk", writes))?;
    let is_new = store.git_history() == GitHistory::NoRepository;
    store.start_git(existing)?;
    drop(lock);
    if is_new {
        store.save()?;
    }
    let location = trunk.dir.to_string_lossy().into_owned();
    Ok(Initialised { root: trunk.id.clone(), trunk: location, created, operation, history: store.git_history() })
}

/// Creates the trunk the first time that something is to be written there.
pub fn ensure(store: &Store) -> Result<()> {
    if !store.trunk().dir.exists() {
        init(store, ExistingRepository::LeaveAlone)?;
    }
    Ok(())
}
