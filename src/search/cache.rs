//! Where each root's index and vectors are cached. Any of it may be deleted at any moment.

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use crate::{
    store::{Root, Store},
    sys::{
        error::{IoContext, Result},
        files,
        hash::Hash,
        log::OrLog,
        paths::Paths,
    },
};

/// Changes whenever the same notes would be indexed differently.
const INDEX_FOLDER: &str = concat!("5-", env!("CARGO_PKG_VERSION"));
const TOP_FOLDER: &str = "recall";
const VECTORS_FOLDER: &str = "vectors";

/// Named by where the root is, so that it stays right even if the registry of ids is lost.
pub fn root_folder(store: &Store, root: &Root) -> PathBuf {
    let place = Hash::of(root.location().as_os_str().as_bytes()).short(16);
    store.paths.cache.join(TOP_FOLDER).join(if root.kind.holds_instructions() { place + "-rules" } else { place })
}

pub fn index_folder(root_folder: &Path) -> PathBuf {
    root_folder.join(INDEX_FOLDER)
}

pub fn vectors_folder(store: &Store, root: &Root) -> PathBuf {
    root_folder(store, root).join(VECTORS_FOLDER)
}

/// Another version's index would keep the words of old notes for ever.
pub fn remove_other_versions(root_folder: &Path) {
    for name in files::names_in(root_folder) {
        if name != INDEX_FOLDER && name != VECTORS_FOLDER {
            fs::remove_dir_all(root_folder.join(name)).or_log("remove another version's index");
        }
    }
}

/// Deletes the index of every root. The vectors took long to make, and stay.
pub fn remove_indexes(paths: &Paths) -> Result<()> {
    for folder in files::grandchildren(&paths.cache.join(TOP_FOLDER)) {
        if !folder.ends_with(VECTORS_FOLDER) {
            files::optional(fs::remove_dir_all(&folder)).during("delete", &folder)?;
        }
    }
    Ok(())
}
