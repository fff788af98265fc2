//! The projection of a conversation: the only way that a transcript is read. It is an allowlist, so whatever it does
//! not know is dropped, and so are successful tool output, thinking, and what hooks injected.
//!
//! This file reads Claude Code's layout, and `steps` that of the other agents.

mod excerpt;
mod steps;
#[cfg(test)]
mod tests;
mod tools;

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::{
    excerpt::Excerpt,
    steps::{Content, Step, read_steps},
};
use crate::{
    checks::secrets::Masker,
    sys::{
        config::Transcript as Caps,
        display::{head, is_active},
        error::{IoContext, Result},
        files,
    },
};

/// A longer line is a tool's output or an image, and is passed over unread.
const MAX_LINE: u64 = 16 << 20;
/// Blocks that the editor writes into the person's turn.
const WRAPPERS: [&str; 16] = [
    "system-reminder",
    "bash-stdout",
    "bash-stderr",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "task-notification",
    "user-prompt-submit-hook",
    "session-start-hook",
    "ide_selection",
    "ide_opened_file",
    "persisted-output",
    "session_context",
    "hook_context",
    "user_shell_command",
    FRAME,
];
/// The tag around everything that we inject.
pub const FRAME: &str = "brain-memory";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Prompt,
    Reply,
    Tool,
    Failure,
    Subagent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub text: String,
}

impl EventKind {
    pub const ALL: [Self; 5] = [Self::Prompt, Self::Reply, Self::Tool, Self::Failure, Self::Subagent];

    pub fn label(self) -> &'static str {
        ["User: ", "Agent: ", "Tool: ", "Failed: ", "Subagent: "][self as usize]
    }
}

impl std::fmt::Display for Event {
    /// Later lines are indented, so that no text can pose as another speaker's turn.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}{}", self.kind.label(), self.text.replace('\n', "\n  "))
    }
}

/// How far a transcript has been read. It can be stored, to go on from later.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// The calls to subagents. One that runs in the background answers many lines later, and may answer again.
    subagents: BTreeSet<String>,
    /// Where the conversation ran.
    pub cwd: Option<PathBuf>,
}

impl Cursor {
    /// Reads on to the last whole line. Returns the secrets that it met: an earlier event may hold one with no hint.
    pub fn read(&mut self, file: &Path, caps: Caps, emit: impl FnMut(Event)) -> Result<Masker> {
        self.read_where(file, caps, |_, _| true, emit)
    }

    /// As [`Self::read`], without the lines whose working directory and time fail a test.
    pub fn read_where(
        &mut self,
        file: &Path,
        caps: Caps,
        mut is_wanted: impl FnMut(Option<&Path>, Option<Timestamp>) -> bool,
        mut emit: impl FnMut(Event),
    ) -> Result<Masker> {
        let mut masker = Masker::default();
        self.each_line(file, &["\"user\"", "\"assistant\"", "\"queued_command\""], |cursor, line| {
            if is_wanted(line["cwd"].as_str().map(Path::new), line["timestamp"].as_str().and_then(|at| at.parse().ok()))
            {
                cursor.project(line, caps, &mut masker, &mut emit);
            }
        })?;
        Ok(masker)
    }

    /// Reads on to the last whole line, and parses only those that hold one of `words`.
    fn each_line(&mut self, file: &Path, words: &[&str], mut take: impl FnMut(&mut Self, &Value)) -> Result<()> {
        let (mut opened, size) = files::open(file).during("read", file)?;
        if size < self.offset {
            *self = Self::default();
        }
        opened.seek(SeekFrom::Start(self.offset)).during("read", file)?;
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, opened), Vec::new());
        loop {
            line.clear();
            let mut length = reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).during("read", file)?;
            let is_cut = length as u64 == MAX_LINE && !line.ends_with(b"\n");
            if is_cut {
                length += reader.skip_until(b'\n').during("read", file)?;
            }
            let has_speaker = words.iter().any(|word| memchr::memmem::find(&line, word.as_bytes()).is_some());
            let text = (has_speaker && !is_cut).then(|| String::from_utf8_lossy(&line));
            let parsed = text.and_then(|text| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok());
            // A line that is still being written is read the next time.
            if length == 0 || !line.ends_with(b"\n") && !is_cut && parsed.is_none() {
                return Ok(());
            }
            self.offset += length as u64;
            if let Some(parsed) = parsed {
                take(self, &parsed);
            }
        }
    }

    fn project(&mut self, line: &Value, caps: Caps, masker: &mut Masker, emit: &mut impl FnMut(Event)) {
        if ["isSidechain", "isCompactSummary", "isApiErrorMessage"].iter().any(|flag| line[flag] == true) {
            return;
        }
        let (kind, content) = match line["type"].as_str() {
            Some("user") => (EventKind::Prompt, &line["message"]["content"]),
            Some("assistant") => (EventKind::Reply, &line["message"]["content"]),
            Some("attachment") if line["attachment"]["type"] == "queued_command" => {
                (EventKind::Prompt, &line["attachment"]["prompt"])
            }
            _ => return,
        };
        let mut send = |kind, text: String| {
            if !text.trim().is_empty() {
                emit(Event { kind, text: text.trim().to_owned() })
            }
        };
        let is_notification = line["origin"]["kind"] == "task-notification" || line["type"] == "attachment";
        if is_notification {
            for answer in self.background_answers(&text_of(content)) {
                send(EventKind::Subagent, keep(masker, &unwrapped(answer.to_owned()), caps.subagent));
            }
        }
        if line["origin"]["kind"] == "task-notification"
            || line["isMeta"] == true
            || line["isVisibleInTranscriptOnly"] == true
        {
            return;
        }
        self.cwd = self.cwd.take().or_else(|| line["cwd"].as_str().map(PathBuf::from));
        let blocks = || content.as_array().into_iter().flatten();
        // Text beside a tool's result is the editor's, or more of that result.
        if !blocks().any(|block| block["type"] == "tool_result") {
            let text = text_of(content);
            send(kind, keep(masker, &if kind == EventKind::Prompt { unwrapped(text) } else { text }, caps.text));
        }
        for block in blocks() {
            match block["type"].as_str() {
                Some("tool_use") if kind == EventKind::Reply => {
                    let name = block["name"].as_str().unwrap_or("tool");
                    self.subagents.extend(block["id"].as_str().filter(|_| tools::is_subagent(name)).map(str::to_owned));
                    send(EventKind::Tool, tools::describe(name, &block["input"], caps, masker));
                }
                Some("tool_result") => {
                    let is_subagents = self.subagents.contains(block["tool_use_id"].as_str().unwrap_or_default());
                    if block["is_error"] == true {
                        send(EventKind::Failure, keep(masker, &unwrapped(text_of(&block["content"])), caps.failure));
                    } else if is_subagents {
                        let answer = text_of(&block["content"]);
                        if !is_launch_notice(&line["toolUseResult"], &answer) {
                            send(EventKind::Subagent, keep(masker, &unwrapped(answer), caps.subagent));
                        }
                    } else if let Some(place) = tools::edited_line(&line["toolUseResult"]) {
                        send(EventKind::Tool, masker.mask(&place));
                    }
                }
                _ => {}
            }
        }
    }

    /// What subagents answered in the editor's notifications. One about any other task holds a tool's output.
    fn background_answers<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let answer = |notification: &'a str| {
            let (head, rest) = notification.split_once("<result>")?;
            let (call, _) = head.split_once("<tool-use-id>")?.1.split_once("</tool-use-id>")?;
            self.subagents.contains(call.trim()).then_some(rest.rsplit_once("</result>")?.0)
        };
        text.split("<task-notification>").skip(1).filter_map(answer).collect()
    }
}

/// Whether a subagent's result says only that it has started in the background.
fn is_launch_notice(result: &Value, text: &str) -> bool {
    result["isAsync"] == true
        || result["status"] == "async_launched"
        || text.trim_start().starts_with("Async agent launched")
}

/// The secrets in what is kept of a whole transcript. One that cannot be read has none to give away.
pub fn secrets_in(file: &Path, caps: Caps) -> Masker {
    Cursor::default().read(file, caps, drop).unwrap_or_default()
}

fn text_of(content: &Value) -> String {
    let blocks = content
        .as_array()
        .into_iter()
        .flatten()
        .filter(|block| block["type"] == "text")
        .filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// The text without the editor's blocks. A block may quote its own closing tag, so it runs to the last one, or to the end.
pub fn unwrapped(mut text: String) -> String {
    for tag in WRAPPERS {
        if let Some(start) = text.find(&format!("<{tag}")) {
            let close = format!("</{tag}>");
            let is_balanced = text.matches(&format!("<{tag}")).count() == text.matches(&close).count();
            let pieces: Vec<_> = text
                .split(&format!("<{tag}"))
                .skip(1)
                .map(|piece| piece.split_once(&close).map(|(_, after)| after))
                .collect();
            text = match pieces.into_iter().collect::<Option<String>>().filter(|_| is_balanced) {
                Some(between) => text[..start].to_owned() + &between,
                None => {
                    text[..start].to_owned()
                        + text[start..]
                            .rsplit_once(&close)
                            .map_or("", |(_, after)| after.split(&format!("<{tag}")).next().unwrap_or_default())
                }
            };
        }
    }
    text
}

/// Masks before it cuts, since half a secret has no shape to be found by.
pub fn keep(masker: &mut Masker, text: &str, limit: usize) -> String {
    let within_sight = &text[..text.floor_char_boundary(limit.saturating_mul(4).saturating_add(8_000))];
    head(&masker.mask(within_sight), limit).replace(|c| is_active(c) && !matches!(c, '\n' | '\t'), "")
}
