//! A file's bytes and their text, however it was saved, with edits that leave every other byte alone.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::WINDOWS_1252;
use serde::{Deserialize, Serialize};

use crate::{
    sys::{
        encoding::{self, Encoding, characters},
        error::{Code, Error, Result},
        order::OrderBy,
    },
    text::diff,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "SerializedSource", try_from = "SerializedSource")]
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
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// The edits to `old` that make it read as `new`, whatever their line endings. They replace whole lines, ending in LF.
pub fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let [plain, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
    let (starts, new) = (diff::offsets(&diff::lines(old)), diff::lines(&new));
    let runs = diff::changed_runs(&diff::lines(&plain), &new).into_iter();
    runs.map(|(from, to)| Edit::new(starts[from.start]..starts[from.end], new[to].concat())).collect()
}

impl Source {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (encoding, bom) = encoding::detect(&bytes);
        let (text, raw) = match (encoding, bom) {
            (Encoding::Utf8, 0) => (String::from_utf8(bytes).unwrap_or_default(), None),
            _ => (encoding::decode(&bytes), Some(bytes)),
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
        if self.newline == "\r\n" {
            for edit in &mut edits {
                edit.text = edit.text.replace("\r\n", "\n").replace('\n', "\r\n");
            }
        }
        self.splice_verbatim(edits)
    }

    /// As [`Self::splice`], for text that has the endings it should have.
    pub fn splice_verbatim(&self, mut edits: Vec<Edit>) -> Result<Vec<u8>> {
        edits.order_by_key(|edit| (edit.span.start, edit.span.end));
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
        self.splice(line_edits(&self.text, text))
    }

    /// As [`Self::rewrite`], for text that takes lines from another version. Where either version mixes its line
    /// endings, no one ending is the file's, so each such line ends as it does there.
    pub fn rewrite_towards(&self, text: &str, other: &Source) -> Result<Vec<u8>> {
        if !self.has_mixed_endings() && !other.has_mixed_endings() {
            return self.rewrite(text);
        }
        let [own_text, other_text, new_text] = [&self.text, &other.text, text].map(|text| text.replace("\r\n", "\n"));
        let (new, as_written) = (diff::lines(&new_text), diff::lines(&other.text));
        let mut ended: Vec<String> = Vec::with_capacity(new.len());
        let mut copied = 0;
        for (from, to) in diff::changed_runs(&diff::lines(&other_text), &new) {
            ended.extend(as_written[copied..from.start].iter().map(|line| (*line).to_owned()));
            ended.extend(new[to].iter().map(|line| line.replace('\n', self.newline)));
            copied = from.end;
        }
        ended.extend(as_written[copied..].iter().map(|line| (*line).to_owned()));
        let starts = diff::offsets(&diff::lines(&self.text));
        let runs = diff::changed_runs(&diff::lines(&own_text), &new).into_iter();
        self.splice_verbatim(
            runs.map(|(from, to)| Edit::new(starts[from.start]..starts[from.end], ended[to].concat())).collect(),
        )
    }

    fn has_mixed_endings(&self) -> bool {
        (1..self.text.matches('\n').count()).contains(&self.text.matches("\r\n").count())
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
enum SerializedSource {
    Text(String),
    Bytes { base64: String },
}

impl From<Source> for SerializedSource {
    fn from(source: Source) -> Self {
        let bytes = source.raw.unwrap_or_else(|| source.text.into_bytes());
        String::from_utf8(bytes)
            .map_or_else(|other| Self::Bytes { base64: BASE64_STANDARD.encode(other.as_bytes()) }, Self::Text)
    }
}

impl TryFrom<SerializedSource> for Source {
    type Error = base64::DecodeError;

    fn try_from(stored: SerializedSource) -> Result<Self, Self::Error> {
        Ok(Self::new(match stored {
            SerializedSource::Text(text) => text.into_bytes(),
            SerializedSource::Bytes { base64 } => BASE64_STANDARD.decode(base64)?,
        }))
    }
}
