//! SHA-256, the name of any stored or compared content.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::error::{Code, Error, Result};

/// Random bytes from the system, fit for a key.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(Code::Io, format!("the system gave no random bytes: {cause}"), "Try again."))?;
    Ok(bytes)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash([u8; 32]);

impl Hash {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes several texts so that moving a boundary between them gives another hash.
    pub fn of_parts(parts: &[&str]) -> Self {
        Self::of(parts.join("\0"))
    }

    /// [`Self::of_parts`] for many lists that differ only in their last part. The others are read once.
    pub fn with_prefix(parts: &[&str]) -> impl Fn(&str) -> Self + use<> {
        let prefix = Sha256::new_with_prefix(parts.join("\0") + "\0");
        move |last| Self(prefix.clone().chain_update(last).finalize().into())
    }

    /// The first eight bytes, for a key in a table.
    pub fn number(self) -> u64 {
        self.0.first_chunk().copied().map_or(0, u64::from_be_bytes)
    }

    /// The first `digits` hex digits, for ids that people type.
    pub fn short(self, digits: usize) -> String {
        let mut hex = String::from(self);
        hex.truncate(digits);
        hex
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
        hash.0.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
    }
}

impl TryFrom<String> for Hash {
    type Error = String;

    fn try_from(hex: String) -> Result<Self, String> {
        let invalid = || format!("`{hex}` is not a SHA-256 in 64 hex digits");
        if hex.len() != 64 {
            return Err(invalid());
        }
        let mut bytes = [0; 32];
        for (at, digit) in hex.chars().enumerate() {
            bytes[at / 2] = bytes[at / 2] << 4 | digit.to_digit(16).ok_or_else(invalid)? as u8;
        }
        Ok(Self(bytes))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from(*self))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short(8))
    }
}
