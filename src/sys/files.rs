//! Careful file access: bounded reads that never hang, and private, atomic writes.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use jsonc_parser::ParseOptions;
use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::{
    encoding,
    error::{Code, Error, IoContext, Result},
    log::OrLog,
};

/// The largest note that is read.
pub const MAX_NOTE: u64 = 16 << 20;
/// The largest other input: a proposal, a bundle, a golden set.
pub const MAX_INPUT: u64 = 64 << 20;
/// The largest file of any kind that a transaction can replace, since it keeps the old version.
pub const MAX_FILE: u64 = 256 << 20;
/// Opening with this flag keeps a named pipe from hanging us.
const NONBLOCK: i32 = rustix::fs::OFlags::NONBLOCK.bits() as i32;

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, size) = open(path)?;
    if size > limit { Err(too_large(limit)) } else { read_stream(file, size as usize, limit) }
}

pub fn read_stream(stream: impl Read, expected: usize, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20))
}

/// Turns "no such file" into `None`.
pub fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Reads a file that a person writes, in whichever encoding they saved it. `None` if it is missing.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = optional(read(path, MAX_NOTE)).during("read", path)? else { return Ok(None) };
    let text = encoding::decode(&bytes);
    let has_classic_mac_endings = !text.contains('\n');
    Ok(Some(if has_classic_mac_endings { text.replace('\r', "\n") } else { text }))
}

/// Parses JSON as people write it: perhaps with comments, a trailing comma, or the code fence that it was pasted in.
pub fn parse_typed_json(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(text).or_else(|cause| {
        let bare = text.lines().filter(|line| !line.starts_with("```")).join("\n");
        let options =
            ParseOptions { allow_missing_commas: false, allow_non_finite_numbers: false, ..Default::default() };
        let parsed = jsonc_parser::parse_to_ast(&bare, &Default::default(), &options);
        parsed.ok().and_then(|parsed| parsed.value).map(Into::into).ok_or(cause)
    })
}

/// Another program's settings. A file that is missing or cannot be read sets nothing, as for that program.
pub fn read_settings(path: &Path) -> serde_json::Value {
    let text = read_text(path).or_log("read another program's settings").flatten();
    text.and_then(|text| parse_typed_json(&text).ok()).unwrap_or_default()
}

/// The strings of a setting that is one string, or a list of them.
pub fn strings_in(setting: &serde_json::Value) -> Vec<String> {
    let items = setting.as_array().map_or(std::slice::from_ref(setting), Vec::as_slice);
    items.iter().filter_map(|item| item.as_str()).map(str::to_owned).collect()
}

pub fn to_json(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|cause| {
        Error::new(Code::Invalid, format!("cannot write JSON: {cause}"), "Use UTF-8 folder names.").with_source(cause)
    })
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// On disk before the call returns.
    Synced,
    /// Atomic, but a power cut may lose it: for what is checked when read.
    Lazy,
    /// As `Lazy`, but a power cut may leave it empty: for the cache.
    Disposable,
}

/// Replaces a file atomically, readable by its owner alone.
pub fn write_private(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    let dir = path.parent().unwrap_or(Path::new("."));
    let write = || {
        let create = || tempfile::Builder::new().prefix(".tmp").tempfile_in(dir);
        let mut file = create().or_else(|_| create_private_dir(dir).and_then(|()| create()))?;
        file.write_all(bytes)?;
        if durability == Durability::Synced {
            file.as_file().sync_all()?;
        }
        // A rename over a file makes ext4 start writing it out, which takes longer than all the rest. An exchange
        // does not, and the old file is then deleted as the temporary one.
        let exchange = || renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE);
        if durability == Durability::Disposable && path.is_file() && exchange().is_ok() {
            return Ok(());
        }
        file.persist(path)?;
        if durability == Durability::Synced {
            sync_dir(dir);
        }
        Ok(())
    };
    write().during("write", path)
}

/// Opens a file that only its owner can read, to append to it. The file and its folder are made if they are missing.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.create(true).append(true).mode(0o600).custom_flags(NONBLOCK);
    options.open(path).or_else(|_| create_private_dir(path.parent().unwrap_or(path)).and_then(|()| options.open(path)))
}

/// Deletes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    optional(fs::remove_file(path)).map(drop).during("delete", path)
}

/// Makes a rename durable. Some file systems cannot sync a folder, and there is nothing better to do on those.
pub fn sync_dir(dir: &Path) {
    File::open(dir).and_then(|dir| dir.sync_all()).or_log("flush a folder");
}

/// The UTF-8 names in a folder, in no order. A missing folder has none.
pub fn all_names_in(dir: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

/// As [`all_names_in`], sorted, and without hidden ones.
pub fn names_in(dir: &Path) -> Vec<String> {
    all_names_in(dir).filter(|name| !name.starts_with('.')).sorted().collect()
}

/// As [`names_in`], each as a path.
pub fn paths_in(dir: &Path) -> Vec<PathBuf> {
    names_in(dir).into_iter().map(|name| dir.join(name)).collect()
}

/// The files in the folders of a folder.
pub fn grandchildren(dir: &Path) -> Vec<PathBuf> {
    paths_in(dir).iter().flat_map(|folder| paths_in(folder)).collect()
}

/// Makes everything written so far on this file system durable: cheaper than syncing thousands of files.
pub fn sync_all(dir: &Path) {
    #[cfg(target_os = "linux")]
    if File::open(dir).is_ok_and(|dir| rustix::fs::syncfs(dir).is_ok()) {
        return;
    }
    sync_dir(dir);
    rustix::fs::sync();
}

/// Deletes the files and folders in a folder that were last written more than `days` ago.
pub fn sweep(dir: &Path, days: u64) {
    for path in paths_in(dir) {
        if age(&path).is_some_and(|age| age.as_secs() > days * 86_400) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).or_log("remove an old file");
        }
    }
}

pub fn age(path: &Path) -> Option<std::time::Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Opens a regular file for reading, and returns its size too.
pub fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = File::options().read(true).custom_flags(NONBLOCK).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(io::Error::other("it is not a regular file")) }
}
