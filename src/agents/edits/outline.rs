//! Where in a transcript its first prompt and its edits are, so that only those lines need be read again.
//!
//! An outline is cached, so it holds positions and paths and never text, which may be secret.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Effect, FileEdit, Transcripts};
use crate::{
    agents::transcript::lines::{self, Bookmark, Lines},
    sys::{files, hash::Hash, order::OrderBy},
};

/// Of one transcript's edits, only the latest are read whose lines add up to this many bytes.
const MAX_EDIT_BYTES: u64 = 20 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Line {
    start: u64,
    length: u64,
}

impl Line {
    fn bytes(self, file: &File) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.start).map(|()| bytes)
    }

    fn parse(self, file: &File) -> Option<Value> {
        lines::parse(&self.bytes(file).ok()?)
    }
}

/// An edit that succeeded.
#[derive(Debug, Serialize, Deserialize)]
struct EditPlace {
    at: Timestamp,
    /// The line of its call, if that is an earlier one.
    call: Option<Line>,
    result: Line,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub conversation: Option<String>,
    pub folder: Option<PathBuf>,
    prompt: Option<Line>,
    /// By the edited file, as the transcript names it.
    edits: BTreeMap<PathBuf, Vec<EditPlace>>,
    /// The calls that have no result yet, by their ids.
    open_calls: BTreeMap<String, Line>,
    /// Hashes of the ids that [`Reading::is_first`] was given.
    seen: BTreeSet<u64>,
    read: Bookmark,
}

impl Outline {
    /// The outline of the transcript as it is now. If that has only grown, just its new end is read.
    pub fn updated(self, format: &Transcripts, path: &Path) -> io::Result<Self> {
        let (file, _) = files::open(path)?;
        let metadata = file.metadata()?;
        let mut reading =
            Reading::new(&file, if self.read.holds_for(&file, &metadata) { self } else { Self::default() });
        let mut lines = Lines::starting_at(&file, reading.outline.read.offset)?;
        while let Some((start, bytes)) = lines.read()? {
            let outline = &reading.outline;
            let result_marker = format.result_marker.filter(|_| !outline.open_calls.is_empty());
            let is_wanted = outline.prompt.is_none()
                || [format.edit_marker].into_iter().chain(result_marker).any(|marker| lines::has(bytes, marker));
            if let Some(parsed) = is_wanted.then(|| lines::parse(bytes)).flatten() {
                reading.take(format, Line { start, length: bytes.len() as u64 }, &parsed);
            }
            reading.edits.clear();
        }
        Ok(Self { read: Bookmark::at(&file, &metadata, lines.offset)?, ..reading.outline })
    }

    pub fn edited_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.edits.keys()
    }

    /// What the person first typed. It is not masked.
    pub fn prompt(&self, format: &Transcripts, path: &Path) -> io::Result<Option<String>> {
        Ok(self.read_again(format, path, self.prompt.into_iter().collect())?.0)
    }

    /// The edits that pass a test of their file and time, the oldest first.
    pub fn edits(
        &self,
        format: &Transcripts,
        path: &Path,
        is_wanted: impl Fn(&Path, Timestamp) -> bool,
    ) -> io::Result<Vec<FileEdit>> {
        let mut places = Vec::new();
        for (file, all) in &self.edits {
            places.extend(all.iter().filter(|place| is_wanted(file, place.at)));
        }
        places.order_by_key(|place| place.result);
        let (mut lines, mut bytes) = (BTreeSet::new(), 0);
        while let Some(place) = places.pop().filter(|_| bytes < MAX_EDIT_BYTES) {
            let new = place.call.into_iter().chain([place.result]).filter(|line| lines.insert(*line));
            bytes += new.map(|line| line.length).sum::<u64>();
        }
        let (_, mut edits) = self.read_again(format, path, lines)?;
        edits.retain(|edit| is_wanted(&edit.file, edit.at));
        Ok(edits)
    }

    /// The prompt and the edits that these lines hold.
    fn read_again(
        &self,
        format: &Transcripts,
        path: &Path,
        lines: BTreeSet<Line>,
    ) -> io::Result<(Option<String>, Vec<FileEdit>)> {
        if lines.is_empty() {
            return Ok((None, Vec::new()));
        }
        let (file, _) = files::open(path)?;
        let mut reading = Reading::new(&file, Self { folder: self.folder.clone(), ..Self::default() });
        for (line, parsed) in lines.into_iter().filter_map(|line| Some((line, line.parse(&file)?))) {
            reading.take(format, line, &parsed);
        }
        Ok((reading.prompt, reading.edits))
    }
}

/// One pass over some lines of a transcript, to which an agent's `read_line` reports.
pub struct Reading<'a> {
    file: &'a File,
    pub outline: Outline,
    line: Line,
    /// The line of the call that the present line answers.
    call: Option<Line>,
    prompt: Option<String>,
    edits: Vec<FileEdit>,
}

impl<'a> Reading<'a> {
    fn new(file: &'a File, outline: Outline) -> Self {
        Self { file, outline, line: Line::default(), call: None, prompt: None, edits: Vec::new() }
    }

    fn take(&mut self, format: &Transcripts, line: Line, parsed: &Value) {
        (self.line, self.call) = (line, None);
        if self.outline.prompt.is_none()
            && let Some(typed) = (format.typed)(parsed).filter(|typed| typed.words().is_some())
        {
            (self.outline.prompt, self.prompt) = (Some(line), Some(typed.line()));
        }
        (format.read_line)(self, parsed);
    }

    /// The present line makes a call that edits a file, and a later one says whether it succeeded.
    pub fn open_call(&mut self, id: &str) {
        self.outline.open_calls.insert(id.to_owned(), self.line);
    }

    /// The line that opened a call, which the present line answers.
    pub fn close_call(&mut self, id: &str) -> Option<Value> {
        self.call = self.outline.open_calls.remove(id);
        self.call?.parse(self.file)
    }

    /// Whether no earlier line had this id, for an agent that writes a call several times.
    pub fn is_first(&mut self, id: &str) -> bool {
        self.outline.seen.insert(Hash::of(id).number())
    }

    /// A call with no time, or about a file that cannot be a note, is passed over.
    pub fn add_edit(&mut self, file: Option<&str>, time: &Value, effect: Option<Effect>) {
        let (Some(file), Some(effect)) = (file.filter(|file| crate::agents::steering::may_be_note(file)), effect)
        else {
            return;
        };
        let file = self.outline.folder.clone().unwrap_or_default().join(file);
        if let Some(at) = time.as_str().and_then(|time| time.parse().ok()).filter(|_| file.is_absolute()) {
            let place = EditPlace { at, call: self.call, result: self.line };
            self.outline.edits.entry(file.clone()).or_default().push(place);
            self.edits.push(FileEdit { file, at, effect });
        }
    }
}
