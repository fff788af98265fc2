//! Replaces one file while other programs may be writing to it.
//!
//! The new and the old file trade places in one system call, so whatever was written up to that instant is in the file
//! that came out. Lines that were appended to it are carried over; any other edit puts it back.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
};

use rustix::{
    fs::{CWD, RenameFlags, XattrFlags, renameat_with},
    io::Errno,
};

use super::{
    history::{Version, same_content},
    objects::Objects,
};
use crate::sys::{
    error::{Error, IoContext, Result},
    files,
    hash::Hash,
    log::OrLog,
};

/// What is at a path now, without following a link.
pub fn inspect(path: &Path) -> Result<Option<(Version, Vec<u8>)>> {
    let read = || {
        let metadata = fs::symlink_metadata(path)?;
        let link = metadata.is_symlink();
        let bytes =
            if link { fs::read_link(path)?.into_os_string().into_vec() } else { files::read(path, files::MAX_FILE)? };
        Ok((Version { sha256: Hash::of(&bytes), mode: metadata.mode() & 0o7777, link }, bytes))
    };
    files::optional(read()).during("read", path)
}

pub struct Swap {
    pub path: PathBuf,
    /// Beside `path`, so that the rename stays on one file system. It holds the new file, and afterwards the old.
    pub staged: PathBuf,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum SwitchResult {
    Done,
    /// Another program had changed the file, which is as that program left it.
    Refused,
}

/// The bytes of a version. A new one is stored without waiting for the disk, so a power cut may have lost it, and the
/// rollback that follows must manage without.
fn stored(objects: &Objects, version: Version) -> Option<Vec<u8>> {
    objects.get(version.sha256).or_log("read a version to compare with")
}

/// Whether the file at a path is a version, with or without more at its end.
fn extends(path: &Path, objects: &Objects, version: Option<Version>) -> Result<bool> {
    Ok(match (inspect(path)?, version) {
        (Some((found, bytes)), Some(version)) if found.sha256 != version.sha256 && !found.link && !version.link => {
            stored(objects, version).is_some_and(|start| !start.is_empty() && bytes.starts_with(&start))
        }
        (found, version) => same_content(found.map(|(found, _)| found), version),
    })
}

/// Not every file system has these renames. On one that lacks them, only the look just before guards the file.
fn rename(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    match renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(from, to),
        outcome => Ok(outcome?),
    }
}

impl Swap {
    pub fn holds(&self, version: Option<Version>) -> Result<bool> {
        Ok(same_content(inspect(&self.path)?.map(|(found, _)| found), version))
    }

    /// As [`Self::holds`], although another program may have appended to it.
    pub fn extends(&self, objects: &Objects, version: Option<Version>) -> Result<bool> {
        extends(&self.path, objects, version)
    }

    /// Whether the file begins with `one`, and that is known to be longer than `other`.
    pub fn is_nearer(&self, objects: &Objects, one: Option<Version>, other: Option<Version>) -> Result<bool> {
        let (Some(one), Some(other)) = (one, other) else { return Ok(false) };
        if !self.extends(objects, Some(one))? {
            return Ok(false);
        }
        let versions = stored(objects, one).zip(stored(objects, other));
        Ok(versions.is_some_and(|(one, other)| one.len() > other.len()))
    }

    pub fn stage(&self, objects: &Objects, version: Version) -> Result<()> {
        let bytes = objects.get(version.sha256)?;
        let write = || {
            files::optional(fs::remove_file(&self.staged))?;
            if version.link {
                return std::os::unix::fs::symlink(OsStr::from_bytes(&bytes), &self.staged);
            }
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&self.staged)?;
            file.write_all(&bytes)?;
            if let Ok(old) = fs::metadata(&self.path) {
                // Only a privileged process can give a file away, and only it would otherwise take one over.
                let _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()));
                copy_attributes(&self.path, &file);
            }
            file.set_permissions(Permissions::from_mode(version.mode))?;
            file.sync_all()
        };
        write().during("write", &self.path)
    }

    /// Moves from one state to the other in a single system call. What came out stays staged, for [`Self::rescue`].
    pub fn switch(&self, objects: &Objects, from: Option<Version>, to: Option<Version>) -> Result<SwitchResult> {
        let (source, target, flags) = match (from, to) {
            (_, None) => (&self.path, &self.staged, RenameFlags::NOREPLACE),
            (None, _) => (&self.staged, &self.path, RenameFlags::NOREPLACE),
            _ => (&self.staged, &self.path, RenameFlags::EXCHANGE),
        };
        super::fault::step().during("write", &self.path)?;
        match rename(source, target, flags) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound) => {
                return Ok(SwitchResult::Refused);
            }
            outcome => outcome.during("write", &self.path)?,
        }
        let came_out = || match to {
            Some(_) => extends(&self.staged, objects, from),
            None => inspect(&self.staged).map(|found| same_content(found.map(|(found, _)| found), from)),
        };
        if self.staged.symlink_metadata().is_err()
            || came_out().or_log("check the file that was swapped out") == Some(true)
        {
            return Ok(SwitchResult::Done);
        }
        match rename(target, source, flags) {
            // A new file has taken its place already, and `rescue` keeps this one.
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(SwitchResult::Refused),
            Err(cause) => Err(Error::io("restore", &self.path, cause)),
            Ok(()) => Ok(SwitchResult::Refused),
        }
    }

    /// Carries over what was appended to the staged file. Returns it whole if it holds an edit that cannot be carried.
    pub fn rescue(&self, objects: &Objects) -> Result<Option<Vec<u8>>> {
        let Some((found, bytes)) = inspect(&self.staged)? else { return Ok(None) };
        let ours = [self.before, self.after].into_iter().flatten();
        if ours.clone().any(|version| version.sha256 == found.sha256) {
            return Ok(None);
        }
        let ours = ours.filter_map(|version| stored(objects, version)).collect::<Vec<_>>();
        // Staging was cut short.
        if ours.iter().any(|own| own.starts_with(&bytes)) {
            return Ok(None);
        }
        let appended = ours.iter().filter_map(|own| bytes.strip_prefix(&own[..])).min_by_key(|tail| tail.len());
        if let Some(tail) = appended
            && self.append(tail).or_log("carry over appended lines").is_some()
        {
            tracing::debug!(bytes = tail.len(), "carried over what another program appended");
            return Ok(None);
        }
        Ok(Some(bytes))
    }

    /// The staged file is deleted next, so these bytes must be on disk first.
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().append(true).open(&self.path)?;
        file.write_all(bytes)?;
        file.sync_data()
    }
}

/// Copies a file's extended attributes, its access list among them, as far as the file system and our rights allow.
fn copy_attributes(from: &Path, to: &File) {
    /// The most that Linux allows for the list of names, and for one value.
    const MAX_BYTES: usize = 1 << 16;
    let mut names = vec![0; MAX_BYTES];
    let length = rustix::fs::listxattr(from, &mut names[..]).unwrap_or(0);
    for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
        let mut value = vec![0; MAX_BYTES];
        rustix::fs::getxattr(from, name, &mut value[..])
            .and_then(|length| rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty()))
            .map_err(io::Error::from)
            .during("copy the attributes of", from)
            .or_log("copy an extended attribute");
    }
}
