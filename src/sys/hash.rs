//! SHA-256, the name of any stored or compared content.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use super::error::{Code, Error, Result};

/// Random bytes from the system, fit for a key.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(Code::Io, format!("the system gave no random bytes: {cause}"), "Try again."))?;
    Ok(bytes)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

impl Hash {
    /// A baseline holds two for each note, so its digits are written and read without allocating.
    fn with_hex<T>(self, read: impl FnOnce(&str) -> T) -> T {
        let mut hex = [0; 64];
        for (pair, byte) in hex.as_chunks_mut().0.iter_mut().zip(self.0) {
            *pair = [DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]];
        }
        read(str::from_utf8(&hex).unwrap_or_default())
    }

    fn from_hex(hex: &str) -> Result<Self, String> {
        let (mut bytes, mut seen) = ([0; 32], 0);
        for (byte, [high, low]) in bytes.iter_mut().zip(hex.as_bytes().as_chunks().0) {
            let (high, low) = (VALUES[usize::from(*high)], VALUES[usize::from(*low)]);
            (*byte, seen) = (high << 4 | low, seen | high | low);
        }
        if hex.len() == 64 && seen < 16 {
            Ok(Self(bytes))
        } else {
            Err(format!("`{hex}` is not a SHA-256 in 64 hex digits"))
        }
    }
}

const DIGITS: &[u8; 16] = b"0123456789abcdef";
/// Each byte's value as a hex digit, or 255. Digits are random, so a branch on them would often be mispredicted.
const VALUES: [u8; 256] = {
    let (mut values, mut at) = ([u8::MAX; 256], 0);
    while at < 16 {
        values[DIGITS[at] as usize] = at as u8;
        values[DIGITS[at].to_ascii_uppercase() as usize] = at as u8;
        at += 1;
    }
    values
};

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hash.with_hex(str::to_owned)
    }
}

impl TryFrom<String> for Hash {
    type Error = String;

    fn try_from(hex: String) -> Result<Self, String> {
        Self::from_hex(&hex)
    }
}

impl Serialize for Hash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_hex(|hex| serializer.serialize_str(hex))
    }
}

impl<'de> Deserialize<'de> for Hash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Hex;
        impl de::Visitor<'_> for Hex {
            type Value = Hash;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a SHA-256 in 64 hex digits")
            }

            fn visit_str<E: de::Error>(self, hex: &str) -> Result<Hash, E> {
                Hash::from_hex(hex).map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Hex)
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_hex(|hex| f.write_str(hex))
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short(8))
    }
}
