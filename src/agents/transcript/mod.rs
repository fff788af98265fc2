//! The projection of a conversation: the only way that a transcript is read. It is an allowlist, so whatever it does
//! not know is dropped, and so are successful tool output, thinking, and what hooks injected.
//!
//! A [`Cursor`] reads Claude Code's layout. The other agents turn theirs into [`Step`]s.

mod excerpt;
#[cfg(test)]
mod tests;
mod tools;

use std::{
    collections::{BTreeSet, HashMap},
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::excerpt::Excerpt;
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

/// Each is displayed as the label of its turn in an excerpt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    #[strum(serialize = "User")]
    Prompt,
    #[strum(serialize = "Agent")]
    Reply,
    Tool,
    #[strum(serialize = "Failed")]
    Failure,
    Subagent,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub text: String,
}

impl std::fmt::Display for Event {
    /// Later lines are indented, so that no text can pose as another speaker's turn.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}: {}", self.kind, self.text.replace('\n', "\n  "))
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
        let is_notification = line["origin"]["kind"] == "task-notification";
        if is_notification || line["type"] == "attachment" {
            for answer in self.background_answers(&text_of(content)) {
                send(EventKind::Subagent, keep(masker, &unwrapped(answer.to_owned()), caps.subagent));
            }
        }
        if is_notification || line["isMeta"] == true || line["isVisibleInTranscriptOnly"] == true {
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

pub struct Step {
    /// A step that is written again under the same id takes the earlier one's place.
    pub id: Option<String>,
    pub content: Content,
}

/// There is no way to hand over the output of a tool that succeeded.
pub enum Content {
    Prompt(String),
    Reply(String),
    /// With the name and arguments that Claude Code's like tool has, if there is one.
    Call(String, Value),
    Failure(String),
}

impl From<Content> for Step {
    fn from(content: Content) -> Self {
        Self { id: None, content }
    }
}

/// Reads all of another agent's transcript, through the same limits as Claude Code's. Returns the secrets that it met.
pub fn read_steps(file: &Path, steps_in: fn(&Value) -> Vec<Step>, caps: Caps, into: &mut Excerpt) -> Result<Masker> {
    let mut masker = Masker::default();
    let (mut events, mut positions) = (Vec::new(), HashMap::new());
    Cursor::default().each_line(file, &["\"type\""], |_, line| {
        for Step { id, content } in steps_in(line) {
            let (kind, text) = match content {
                Content::Prompt(text) => (EventKind::Prompt, keep(&mut masker, &unwrapped(text), caps.text)),
                Content::Reply(text) => (EventKind::Reply, keep(&mut masker, &text, caps.text)),
                Content::Call(name, input) => (EventKind::Tool, tools::describe(&name, &input, caps, &mut masker)),
                Content::Failure(text) => (EventKind::Failure, keep(&mut masker, &unwrapped(text), caps.failure)),
            };
            let event = Event { kind, text: text.trim().to_owned() };
            let at = id.map_or(events.len(), |id| *positions.entry(id).or_insert(events.len()));
            match events.get_mut(at) {
                Some(earlier) => *earlier = event,
                None => events.push(event),
            }
        }
    })?;
    events.into_iter().filter(|event| !event.text.is_empty()).for_each(|event| into.add(event));
    Ok(masker)
}

/// Whether a subagent's result says only that it has started in the background.
fn is_launch_notice(result: &Value, text: &str) -> bool {
    result["isAsync"] == true
        || result["status"] == "async_launched"
        || text.trim_start().starts_with("Async agent launched")
}

fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    let blocks = blocks.filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// The text without the editor's blocks. A block may quote its own closing tag, so it runs to the last one, or to the end.
pub fn unwrapped(mut text: String) -> String {
    for tag in WRAPPERS {
        let (open, close) = (format!("<{tag}"), format!("</{tag}>"));
        let Some((before, rest)) = text.split_once(&open) else { continue };
        let is_balanced = text.matches(&open).count() == text.matches(&close).count();
        let between: Option<String> = rest.split(&open).map(|block| Some(block.split_once(&close)?.1)).collect();
        let after_last = rest.rsplit_once(&close).and_then(|(_, after)| after.split(&open).next());
        text = [before, between.as_deref().filter(|_| is_balanced).or(after_last).unwrap_or_default()].concat();
    }
    text
}

/// Masks before it cuts, since half a secret has no shape to be found by.
pub fn keep(masker: &mut Masker, text: &str, limit: usize) -> String {
    let within_sight = &text[..text.floor_char_boundary(limit.saturating_mul(4).saturating_add(8_000))];
    head(&masker.mask(within_sight), limit).replace(|c| is_active(c) && !matches!(c, '\n' | '\t'), "")
}
