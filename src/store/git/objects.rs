//! Git's objects, parsed from their bytes, with ids of either hash.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const SHA1_LENGTH: usize = 20;
const SHA256_LENGTH: usize = 32;

/// The name of a commit, a tree or a blob.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id {
    bytes: [u8; SHA256_LENGTH],
    length: u8,
}

impl Id {
    pub(super) fn from_bytes(raw: &[u8]) -> Option<Self> {
        let mut bytes = [0; SHA256_LENGTH];
        bytes.get_mut(..raw.len())?.copy_from_slice(raw);
        matches!(raw.len(), SHA1_LENGTH | SHA256_LENGTH).then_some(Self { bytes, length: raw.len() as u8 })
    }

    /// From all of its hex digits.
    pub fn parse(hex: &str) -> Option<Self> {
        let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
        Self::from_bytes(&(0..hex.len()).step_by(2).map(byte).collect::<Option<Vec<_>>>()?)
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    /// The id that a blob of this content has in the repository that `self` is from.
    pub fn of_blob_alike(self, content: &[u8]) -> Option<Self> {
        if self.as_bytes().len() == SHA1_LENGTH {
            return Self::from_bytes(git2::Oid::hash_object(git2::ObjectType::Blob, content).ok()?.as_bytes());
        }
        let header = Sha256::new_with_prefix(format!("blob {}\0", content.len()));
        Self::from_bytes(&header.chain_update(content).finalize())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// When it was committed.
    pub at: Timestamp,
    pub author: String,
    pub subject: String,
}

impl Commit {
    /// Whether its subject is that of our own saves of the trunk, which take whatever anyone has written there.
    pub fn is_a_save(&self) -> bool {
        let amount = self.subject.split_once(": save ").and_then(|(_, amount)| amount.split_once(' '));
        matches!(amount, Some((number, "file" | "files")) if number.starts_with(|c: char| c.is_ascii_digit()))
    }

    pub(super) fn parse(id: Id, bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let (header, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let field = |name: &'static str| header.lines().filter_map(move |line| line.strip_prefix(name));
        let second = field("committer ").next().and_then(|line| line.rsplit(' ').nth(1)?.parse().ok());
        let first_paragraph = message.trim_start().lines().map(str::trim).take_while(|line| !line.is_empty());
        Some(Self {
            id,
            tree: Id::parse(field("tree ").next()?)?,
            parents: field("parent ").map(Id::parse).collect::<Option<_>>()?,
            at: Timestamp::from_second(second.unwrap_or_default()).unwrap_or_default(),
            author: field("author ").next().and_then(|line| line.split('<').next()).unwrap_or_default().trim().into(),
            subject: first_paragraph.collect::<Vec<_>>().join(" "),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryKind {
    File,
    Link,
    Folder,
    Submodule,
}

impl EntryKind {
    pub(super) fn of_mode(mode: u32) -> Self {
        match mode & 0o170_000 {
            0o040_000 => Self::Folder,
            0o120_000 => Self::Link,
            0o160_000 => Self::Submodule,
            _ => Self::File,
        }
    }
}

/// What a tree or the index has at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    pub kind: EntryKind,
}

impl Entry {
    /// Its blob, if it is a regular file.
    pub fn file(self) -> Option<Id> {
        (self.kind == EntryKind::File).then_some(self.id)
    }
}

/// One entry of a tree. It is parsed only when asked for, since most look-ups want one name.
pub(super) struct TreeLine<'a> {
    pub name: &'a [u8],
    mode: &'a [u8],
    id: &'a [u8],
}

/// A tree's entries, in git's order. Where it is damaged, they end with `None`.
pub(super) fn tree_lines(tree: Id, mut rest: &[u8]) -> impl Iterator<Item = Option<TreeLine<'_>>> {
    std::iter::from_fn(move || {
        let bytes = std::mem::take(&mut rest);
        let parse = || {
            let (space, end) = (memchr::memchr(b' ', bytes)?, memchr::memchr(0, bytes)?);
            let id;
            (id, rest) = bytes[end + 1..].split_at_checked(tree.length.into())?;
            Some(TreeLine { name: bytes.get(space + 1..end)?, mode: &bytes[..space], id })
        };
        (!bytes.is_empty()).then(parse)
    })
}

impl TreeLine<'_> {
    pub fn entry(&self) -> Option<Entry> {
        let mode = u32::from_str_radix(str::from_utf8(self.mode).ok()?, 8).ok()?;
        Some(Entry { id: Id::from_bytes(self.id)?, kind: EntryKind::of_mode(mode) })
    }
}
