//! The one way to walk a file of JSON lines, in flat memory, and to go on later from where a walk ended.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    os::unix::fs::FileExt,
    path::Path,
    time::SystemTime,
};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;

use crate::sys::{files, hash::Hash};

/// A longer line is a tool's output or an image, and is passed over unread.
const MAX_LINE: usize = 16 << 20;
const MAX_HEAD: u64 = 1 << 20;
/// A file has only grown if this many bytes at each end of the part that was read are the same.
const EDGE: u64 = 1 << 10;

pub struct Lines<'a> {
    reader: BufReader<&'a File>,
    /// A line that did not lie whole in the reader's buffer.
    bytes: Vec<u8>,
    /// The length of the last line, if it was lent from that buffer.
    lent: usize,
    /// Where the next line starts.
    pub offset: u64,
    /// How many lines were too long to read.
    pub huge: usize,
    /// The walk ended at a line that is still being written, or was cut off.
    pub is_cut_off: bool,
}

impl<'a> Lines<'a> {
    pub fn starting_at(mut file: &'a File, offset: u64) -> io::Result<Self> {
        file.seek(SeekFrom::Start(offset))?;
        let reader = BufReader::with_capacity(1 << 16, file);
        Ok(Self { reader, bytes: Vec::new(), lent: 0, offset, huge: 0, is_cut_off: false })
    }

    /// The next whole line, with the place where it starts.
    pub fn read(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        self.reader.consume(std::mem::take(&mut self.lent));
        if let Some(end) = memchr::memchr(b'\n', self.reader.fill_buf()?) {
            let start = self.offset;
            (self.lent, self.offset) = (end + 1, start + end as u64 + 1);
            return Ok(Some((start, &self.reader.buffer()[..=end])));
        }
        loop {
            let (start, (length, is_ended)) = (self.offset, self.fill()?);
            let is_huge = length > MAX_LINE;
            if !is_ended && (is_huge || serde_json::from_slice::<IgnoredAny>(&self.bytes).is_err()) {
                self.is_cut_off |= is_huge || !self.bytes.trim_ascii().is_empty();
                return Ok(None);
            }
            self.offset += length as u64;
            if !is_huge {
                return Ok(Some((start, &self.bytes)));
            }
            self.huge += 1;
        }
    }

    /// Takes in one line. Returns its length, and whether it has its line break.
    fn fill(&mut self) -> io::Result<(usize, bool)> {
        self.bytes.clear();
        let mut length = 0;
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr(b'\n', buffer);
            let taken = end.map_or(buffer.len(), |end| end + 1);
            length += taken;
            if length <= MAX_LINE {
                self.bytes.extend_from_slice(&buffer[..taken]);
            }
            self.reader.consume(taken);
            if end.is_some() || taken == 0 {
                return Ok((length, end.is_some()));
            }
        }
    }
}

/// The first lines of a transcript, which name its folder and hold what came before the first answer.
pub fn at_head(transcript: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let opened = files::open(transcript).ok().into_iter();
    opened.flat_map(|(file, _)| BufReader::new(file.take(MAX_HEAD)).split(b'\n').map_while(Result::ok))
}

/// Tolerates a byte order mark, and bytes that are not UTF-8.
pub fn parse(line: &[u8]) -> Option<Value> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    match str::from_utf8(line) {
        Ok(text) => serde_json::from_str(text).ok(),
        Err(_) => serde_json::from_str(&String::from_utf8_lossy(line)).ok(),
    }
}

/// Whether a line holds a text, which is far quicker to find out than what it says.
pub fn has(line: &[u8], text: &str) -> bool {
    memchr::memmem::find(line, text.as_bytes()).is_some()
}

/// How much of a file has been read, and how to tell that this part is still the same.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// The size and time of the file when it was read.
    stamp: Option<(u64, SystemTime)>,
    pub offset: u64,
    edges: Option<Hash>,
}

impl Bookmark {
    /// Take the metadata before reading, so that a later write shows.
    pub fn at(file: &File, metadata: &std::fs::Metadata, offset: u64) -> io::Result<Self> {
        Ok(Self { stamp: stamp(metadata), offset, edges: Some(edges(file, offset)?) })
    }

    pub fn is_current(&self, metadata: &std::fs::Metadata) -> bool {
        self.stamp.is_some() && self.stamp == stamp(metadata)
    }

    /// Whether the file is as it was, or has only grown.
    pub fn holds_for(&self, file: &File, metadata: &std::fs::Metadata) -> bool {
        (self.is_current(metadata) || self.stamp.is_some_and(|(size, _)| size < metadata.len()))
            && self.edges == edges(file, self.offset).ok()
    }
}

fn stamp(metadata: &std::fs::Metadata) -> Option<(u64, SystemTime)> {
    Some((metadata.len(), metadata.modified().ok()?.max(SystemTime::UNIX_EPOCH)))
}

/// The hash of the two ends of a file's first `length` bytes.
fn edges(file: &File, length: u64) -> io::Result<Hash> {
    let mut ends = [0, length.saturating_sub(EDGE)].map(|start| (start, vec![0; length.min(EDGE) as usize]));
    for (start, bytes) in &mut ends {
        file.read_exact_at(bytes, *start)?;
    }
    Ok(Hash::of(ends.map(|(_, bytes)| bytes).concat()))
}
