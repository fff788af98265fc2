//! The edits of markdown files that an agent's transcripts record, in terms that belong to no one agent.

pub mod patch;

use std::{
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde_json::Value;

use crate::{
    sys::{files, log::OrLog, paths::Paths},
    text::note::is_markdown_or_rule,
};

/// A longer line is a tool's output or an image.
const MAX_LINE: u64 = 16 << 20;

/// How to read one agent's transcripts.
#[derive(Debug)]
pub struct Transcripts {
    pub list: fn(&Paths) -> Vec<PathBuf>,
    pub read: fn(&Path) -> Transcript,
    /// What resumes a conversation, when its id follows.
    pub resume: &'static str,
}

#[derive(Debug, Default)]
pub struct Transcript {
    pub conversation: String,
    pub folder: Option<PathBuf>,
    /// What the person first typed. It is not masked.
    pub prompt: Option<String>,
    /// Only those that succeeded.
    pub edits: Vec<FileEdit>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileEdit {
    pub file: PathBuf,
    pub at: Timestamp,
    pub effect: Effect,
}

/// A file that is not there counts as empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// The whole text, and the one that it replaced. A tool that makes new files does not tell if it replaced any.
    Whole { before: Option<String>, after: String },
    /// The whole text, over one that nobody recorded. The text that was last `seen` there may lack later edits.
    Overwrite { seen: Option<String>, after: String },
    /// In order.
    Replace(Vec<Replacement>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl Replacement {
    /// Those that an editing tool was given, under any agent's names for them.
    pub(super) fn in_arguments(arguments: &Value) -> Option<Vec<Self>> {
        let edits = arguments["edits"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
        let replacement = |edit: &Value| {
            let text = |names: [&str; 2]| names.iter().find_map(|name| edit[name].as_str()).map(str::to_owned);
            let (old, new) = (text(["old_string", "old_str"])?, text(["new_string", "new_str"])?);
            Some(Self { old, new, everywhere: edit["replace_all"] == true })
        };
        edits.iter().map(replacement).collect()
    }

    /// `None` if the text lacks what it replaces.
    pub fn apply(&self, text: &str) -> Option<String> {
        if self.old.is_empty() {
            return text.is_empty().then(|| self.new.clone());
        }
        let times = if self.everywhere { usize::MAX } else { 1 };
        text.contains(&self.old).then(|| text.replacen(&self.old, &self.new, times))
    }
}

impl Effect {
    pub(super) fn whole(before: &Value, after: &Value) -> Option<Self> {
        Some(Self::Whole { before: before.as_str().map(str::to_owned), after: after.as_str()?.into() })
    }

    /// The same, with what it is said to have replaced taken as no more than a guess.
    pub fn over_unknown_text(self) -> Self {
        match self {
            Self::Whole { before, after } => Self::Overwrite { seen: before, after },
            other => other,
        }
    }
}

impl Transcript {
    /// A call with no time, or about a file that cannot be a note, is passed over.
    pub(super) fn add_edit(&mut self, file: Option<&str>, time: &Value, effect: Option<Effect>) {
        let (Some(file), Some(effect)) = (file.filter(|file| is_markdown_or_rule(file)), effect) else { return };
        let file = self.folder.clone().unwrap_or_default().join(file);
        if let Some(at) = time.as_str().and_then(|time| time.parse().ok()).filter(|_| file.is_absolute()) {
            self.edits.push(FileEdit { file, at, effect });
        }
    }

    pub(super) fn add_prompt(&mut self, text: &str) {
        if self.prompt.is_none() && !text.trim().is_empty() {
            self.prompt = Some(text.trim().to_owned());
        }
    }
}

/// Reads a file of JSON lines. Once the first prompt is known, only lines that hold one of `words` are parsed, since
/// a transcript can be hundreds of megabytes.
pub(super) fn read_lines(file: &Path, words: &[&str], mut take: impl FnMut(&mut Transcript, &Value)) -> Transcript {
    let mut transcript = Transcript::default();
    let Some((file, _)) = files::open(file).or_log("open a transcript") else { return transcript };
    let finders: Vec<_> = words.iter().map(Finder::new).collect();
    let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let is_wanted = transcript.prompt.is_none() || finders.iter().any(|finder| finder.find(&line).is_some());
        // A line that is cut off or still being written says nothing.
        if is_wanted && let Ok(parsed) = serde_json::from_slice(&line) {
            take(&mut transcript, &parsed);
        }
        line.clear();
    }
    transcript
}

/// A message's content, which is a string or a list of blocks.
pub(super) fn text_in(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten();
    let blocks = blocks.filter(|block| block.get("type").is_none_or(|kind| kind == "text" || kind == "Text"));
    let blocks = blocks.filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}
