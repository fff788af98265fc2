//! A file's bytes and their text, however it was saved, with edits that leave every other byte alone.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::WINDOWS_1252;
use serde::{Deserialize, Serialize};

use crate::{
    diff,
    error::{Code, Error, Result},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// Latin-1, read as its superset Windows-1252.
    Latin1,
    /// UTF-8 with stray Latin-1 bytes, as appending to a file from two programs leaves it.
    Mixed,
    Utf16 {
        big_endian: bool,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Source {
    text: String,
    /// The bytes, unless they are the text's own.
    raw: Option<Vec<u8>>,
    encoding: Encoding,
    /// How many bytes the byte order mark takes.
    bom: usize,
    #[serde(skip)]
    newline: &'static str,
}

/// Replaces a span of a source's text.
#[derive(Debug, Clone)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

impl Source {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (encoding, bom) = sniff(&bytes);
        let (text, raw) = match (encoding, bom) {
            (Encoding::Utf8, 0) => (String::from_utf8(bytes).unwrap_or_default(), None),
            (Encoding::Utf8, _) => (String::from_utf8_lossy(&bytes[bom..]).into_owned(), Some(bytes)),
            _ => (characters(&bytes[bom..], encoding).into_iter().map(|(c, _)| c).collect(), Some(bytes)),
        };
        let mut source = Self { text, raw, encoding, bom, newline: "\n" };
        match source.text.find('\n') {
            Some(at) if source.text[..at].ends_with('\r') => source.newline = "\r\n",
            None if source.text.contains('\r') => {
                // Classic Mac endings. Both characters are one byte, so offsets stay true.
                source.raw = Some(source.bytes().to_vec());
                source.text = source.text.replace('\r', "\n");
                source.newline = "\r";
            }
            _ => {}
        }
        source
    }

    /// The text, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn has_bom(&self) -> bool {
        self.bom > 0
    }

    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The bytes with the edits made, whose lines take this file's endings. Spans must not overlap.
    pub fn splice(&self, mut edits: Vec<Edit>) -> Result<Vec<u8>> {
        for edit in edits.iter_mut().filter(|_| self.newline == "\r\n") {
            edit.text = edit.text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        self.splice_verbatim(edits)
    }

    /// As [`Self::splice`], for text that has the endings it should have.
    pub fn splice_verbatim(&self, mut edits: Vec<Edit>) -> Result<Vec<u8>> {
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        let bytes = self.bytes();
        let widths =
            if self.encoding == Encoding::Utf8 { vec![] } else { characters(&bytes[self.bom..], self.encoding) };
        let (mut widths, mut text_at, mut byte_at) = (widths.into_iter(), 0, self.bom);
        let mut locate = |offset: usize| {
            while text_at < offset
                && let Some((c, width)) = widths.next()
            {
                text_at += c.len_utf8();
                byte_at += width;
            }
            if self.encoding == Encoding::Utf8 { self.bom + offset } else { byte_at }
        };
        let (mut result, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for edit in edits {
            result.extend(&bytes[copied..locate(edit.span.start).max(copied)]);
            result.extend(self.encode(&edit.text)?);
            copied = locate(edit.span.end).max(copied);
        }
        result.extend(&bytes[copied..]);
        Ok(result)
    }

    /// The bytes for a new version of the text. Lines that read the same keep their bytes, endings included.
    pub fn rewrite(&self, text: &str) -> Result<Vec<u8>> {
        let (old_text, new_text) = (self.text.replace("\r\n", "\n"), text.replace("\r\n", "\n"));
        let new = diff::lines(&new_text);
        let starts = diff::offsets(&diff::lines(&self.text));
        let runs = diff::changed_runs(&diff::lines(&old_text), &new).into_iter();
        self.splice(runs.map(|(from, to)| Edit::new(starts[from.start]..starts[from.end], new[to].concat())).collect())
    }

    /// This version with the changes from `base` to `other` merged in, and the lines where they overlap with its own.
    pub fn merge_over(&self, base: &Source, other: &Source) -> Result<(Vec<u8>, Vec<usize>)> {
        let [base, ours, theirs] = [base, self, other].map(|source| source.text.replace("\r\n", "\n"));
        let merged = diff::merge(&base, &ours, &theirs);
        Ok((self.rewrite(&merged.text)?, merged.overlaps))
    }

    /// As [`Self::merge_over`], or `None` if anything overlaps.
    pub fn merge(&self, base: &Source, other: &Source) -> Option<Vec<u8>> {
        self.merge_over(base, other).ok().filter(|(_, overlaps)| overlaps.is_empty()).map(|(bytes, _)| bytes)
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let text = if self.newline == "\r" { &text.replace("\r\n", "\r").replace('\n', "\r") } else { text };
        Ok(match self.encoding {
            Encoding::Utf8 | Encoding::Mixed => text.into(),
            Encoding::Utf16 { big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf16 { big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Latin1 => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => bytes.into_owned(),
                _ => {
                    let message = "the note is saved as Latin-1, which cannot hold some of the new text";
                    return Err(Error::new(Code::Invalid, message, "Save the note as UTF-8 in your editor first."));
                }
            },
        })
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

/// In JSON a source is a string if its bytes are UTF-8, and otherwise holds them encoded.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes { base64: String },
}

impl From<Source> for Stored {
    fn from(source: Source) -> Self {
        let bytes = source.raw.unwrap_or_else(|| source.text.into_bytes());
        String::from_utf8(bytes)
            .map_or_else(|other| Self::Bytes { base64: BASE64_STANDARD.encode(other.as_bytes()) }, Self::Text)
    }
}

impl TryFrom<Stored> for Source {
    type Error = base64::DecodeError;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        Ok(Self::new(match stored {
            Stored::Text(text) => text.into_bytes(),
            Stored::Bytes { base64 } => BASE64_STANDARD.decode(base64)?,
        }))
    }
}

fn sniff(bytes: &[u8]) -> (Encoding, usize) {
    let head = &bytes[..bytes.len().min(256)];
    let zeros = |parity| head.iter().skip(parity).step_by(2).filter(|byte| **byte == 0).count();
    let unmarked = |parity| head.len() >= 4 && zeros(parity) * 3 > head.len() && zeros(1 - parity) == 0;
    let bom = match bytes {
        [0xff, 0xfe, ..] => return (Encoding::Utf16 { big_endian: false }, 2),
        [0xfe, 0xff, ..] => return (Encoding::Utf16 { big_endian: true }, 2),
        [0xef, 0xbb, 0xbf, ..] => 3,
        _ if unmarked(1) => return (Encoding::Utf16 { big_endian: false }, 0),
        _ if unmarked(0) => return (Encoding::Utf16 { big_endian: true }, 0),
        _ => 0,
    };
    if std::str::from_utf8(bytes).is_ok() {
        (Encoding::Utf8, bom)
    } else if bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) {
        (Encoding::Latin1, bom)
    } else {
        (Encoding::Mixed, bom)
    }
}

/// Each character with the number of bytes that it came from.
fn characters(bytes: &[u8], encoding: Encoding) -> Vec<(char, usize)> {
    let mut found = Vec::with_capacity(bytes.len());
    if let Encoding::Utf16 { big_endian } = encoding {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let (pairs, odd) = bytes.as_chunks();
        let decoded = char::decode_utf16(pairs.iter().copied().map(unit));
        found.extend(decoded.map(|c| c.map_or((char::REPLACEMENT_CHARACTER, 2), |c| (c, 2 * c.len_utf16()))));
        found.extend(odd.iter().map(|_| (char::REPLACEMENT_CHARACTER, 1)));
        return found;
    }
    for chunk in bytes.utf8_chunks() {
        found.extend(chunk.valid().chars().map(|c| (c, c.len_utf8())));
        found.extend(WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0.chars().map(|c| (c, 1)));
    }
    found
}
