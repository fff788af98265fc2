//! The edits of markdown files that an agent's transcripts record, in terms that belong to no one agent.

mod outline;
pub mod patch;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

pub use self::outline::{Outline, Reading};
use super::transcript::{Signs, Typed};
use crate::sys::{files, paths::Paths};

/// How to read one agent's transcripts, which are files of JSON lines.
#[derive(Debug)]
pub struct Transcripts {
    pub list: fn(&Paths) -> Vec<PathBuf>,
    /// What the person typed, if a line holds that.
    pub typed: fn(&Value) -> Option<Typed>,
    pub signs: Signs,
    /// Tells a reading of the edits in one line.
    pub read_line: fn(&mut Reading, &Value),
    /// Once the first prompt is known, only lines with this text are parsed, since a transcript can be huge.
    pub edit_marker: &'static str,
    /// While a call waits for its result, lines with this text are parsed too.
    pub result_marker: Option<&'static str>,
    /// The id of the conversation, for a transcript whose lines give none.
    pub id_in_path: fn(&Path) -> Option<String>,
    /// For a subagent's transcript, that of the conversation which started it.
    pub parent: fn(&Path) -> Option<PathBuf>,
    /// What resumes a conversation, when its id follows.
    pub resume: &'static str,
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

/// The files of JSON lines in a folder, in no order.
pub(super) fn transcripts_in(dir: &Path) -> Vec<PathBuf> {
    files::all_names_in(dir).filter(|name| name.ends_with(".jsonl")).map(|name| dir.join(name)).collect()
}

impl Transcripts {
    /// The line for a shell that resumes a conversation, in its folder if that is given.
    pub fn resume_command(&self, id: &str, folder: Option<&Path>) -> Option<String> {
        let id = shlex::try_quote(id).ok().filter(|_| !id.starts_with('-'))?;
        let command = format!("{}{id}", self.resume);
        let Some(folder) = folder.filter(|folder| folder.is_absolute()) else { return Some(command) };
        Some(format!("cd {} && {command}", shlex::try_quote(folder.to_str()?).ok()?))
    }
}
