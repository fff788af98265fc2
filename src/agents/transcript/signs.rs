//! What a line of any agent's records tells of its conversation: what was typed, and which notes and skills were used.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::typed::{Typed, is_name};
use crate::{agents::steering::may_be_note, sys::paths::Paths};

/// Programs that show the files which they are given.
const READERS: [&str; 11] = ["cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "grep", "rg"];

/// How to read one agent's records for the record of conversations.
#[derive(Debug)]
pub struct Signs {
    /// Whether a line surely tells nothing, by a look at its bytes. Most of a transcript is never parsed.
    pub is_idle: fn(&[u8]) -> bool,
    /// How the `type` of each known line begins.
    pub kinds: &'static [&'static str],
    /// What a line tells besides what was typed.
    pub in_line: fn(&Value) -> Vec<Sign>,
    /// Its lists of past prompts, which outlive its transcripts.
    pub histories: fn(&Paths) -> Vec<History>,
    /// Reads one entry of such a list.
    pub in_history: fn(&Value) -> Option<PastPrompt>,
    /// The person's own commands, if it records their whole text as though it had been typed.
    pub templates: fn(&Paths) -> Vec<String>,
}

#[derive(Debug)]
pub struct History {
    pub file: PathBuf,
    /// Where the list is in a file that is one JSON value. Otherwise each line is an entry.
    pub pointer: Option<&'static str>,
    /// The folder that all its conversations ran in, and the one that holds their transcripts. A conversation there
    /// which the list lacks was headless.
    pub covers: Option<(PathBuf, PathBuf)>,
}

pub struct PastPrompt {
    pub typed: Typed,
    pub conversation: Option<String>,
    pub time: Option<Timestamp>,
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sign {
    Id(String),
    Folder(PathBuf),
    /// No person takes part: a script or another agent started it.
    Headless,
    /// The last prompt was a script's.
    Scripted,
    /// It opens with a copy of the conversation that has this id.
    ForkOf(String),
    /// Typed while the agent was busy. If it is sent as a turn of its own, a later line has it again.
    Queued(Typed),
    /// Something entered the queue. The line may not say what.
    QueueUsed,
    /// This text is no longer in the queue.
    Unqueued(Typed),
    Used(Used),
    /// The agent was told of these skills, so they existed then.
    Listed(Vec<String>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Used {
    File(PathBuf),
    /// A skill or a command, by the name that the client lists.
    Skill(String),
    Subagent(String),
}

impl Sign {
    pub fn folder(path: &Value) -> Option<Self> {
        path.as_str().map(PathBuf::from).filter(|path| path.is_absolute()).map(Self::Folder)
    }

    pub fn file(path: &Value) -> Option<Self> {
        path.as_str().filter(|path| may_be_note(path)).map(|path| Self::Used(Used::File(path.into())))
    }

    pub fn skill(name: &str) -> Option<Self> {
        let name = name.split_whitespace().next()?.trim_start_matches('/');
        is_name(name).then(|| Self::Used(Used::Skill(name.into())))
    }

    pub fn subagent(name: &Value) -> Option<Self> {
        let name = name.as_str().filter(|name| name.split(' ').all(is_name))?;
        Some(Self::Used(Used::Subagent(name.into())))
    }

    /// The notes that a line for the shell reads. They are relative to `folder`, and that to the conversation's.
    pub fn files_read_by(command: &Value, folder: &Value) -> Vec<Self> {
        let mut folder = PathBuf::from(folder.as_str().unwrap_or_default());
        let mut signs = Vec::new();
        // What follows the start of a here-document is text.
        let command = command.as_str().and_then(|command| command.split("<<").next()).unwrap_or_default();
        for part in command.split(['\n', ';', '|', '&']) {
            let words = Vec::from_iter(shlex::Shlex::new(part).take_while(|word| !word.starts_with('>')));
            let within = |path: &str| if path.starts_with('~') { Path::new(path).into() } else { folder.join(path) };
            match words.as_slice() {
                [program, to] if program == "cd" => folder = within(to),
                [program, rest @ ..] if READERS.contains(&program.as_str()) => {
                    let notes = rest.iter().filter(|word| may_be_note(word));
                    signs.extend(notes.map(|note| Self::Used(Used::File(within(note)))));
                }
                _ => {}
            }
        }
        signs
    }
}
