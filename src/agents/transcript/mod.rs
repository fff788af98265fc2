//! The projection of a conversation: the only way that a transcript is read. It is an allowlist, so whatever it does
//! not know is dropped, and so are successful tool output, thinking, and what hooks injected.
//!
//! A [`Cursor`] reads Claude Code's layout. The other agents turn theirs into [`Step`]s. [`lines`] walks the file, `typed`
//! tells the person's own words from the rest, and `signs` is what the record of conversations takes from a line.

pub mod claude;
mod excerpt;
pub mod lines;
mod signs;
#[cfg(test)]
mod tests;
mod tools;
mod typed;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::lines::Lines;
pub use self::{
    excerpt::Excerpt,
    signs::{History, PastPrompt, Sign, Signs, Used},
    typed::{Form, Typed, unwrapped},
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

/// The tag around everything that we inject.
pub const FRAME: &str = "brain-memory";
/// Stands for a refused call that has a turn of its own already.
const LAST_CALL: &str = "the call above";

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
    /// A call that the person refused.
    Declined,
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
        let (opened, size) = files::open(file).during("read", file)?;
        if size < self.offset {
            *self = Self::default();
        }
        let mut lines = Lines::starting_at(&opened, self.offset).during("read", file)?;
        while let Some((_, line)) = lines.read().during("read", file)? {
            if let Some(parsed) = words.iter().any(|word| lines::has(line, word)).then(|| lines::parse(line)).flatten()
            {
                take(self, &parsed);
            }
            self.offset = lines.offset;
        }
        self.offset = lines.offset;
        Ok(())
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
            for answer in self.background_answers(&text_in(content)) {
                send(EventKind::Subagent, keep(masker, &unwrapped(answer.to_owned()), caps.subagent));
            }
        }
        if is_notification || line["isMeta"] == true || line["isVisibleInTranscriptOnly"] == true {
            return;
        }
        self.cwd = self.cwd.take().or_else(|| line["cwd"].as_str().map(PathBuf::from));
        let blocks = || content.as_array().into_iter().flatten();
        // A plan that opens a conversation is the agent's, from the one before.
        if kind == EventKind::Reply || line["planContent"].is_string() {
            send(EventKind::Reply, keep(masker, &text_in(content), caps.text));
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
                    if claude::is_refused(line, block) {
                        send(EventKind::Declined, LAST_CALL.into());
                    } else if block["is_error"] == true {
                        send(EventKind::Failure, keep(masker, &unwrapped(text_in(&block["content"])), caps.failure));
                    } else if is_subagents {
                        let answer = text_in(&block["content"]);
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
        if let Some(typed) = claude::in_line(line) {
            send(EventKind::Prompt, keep(masker, &typed.line(), caps.text));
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
    Prompt(Typed),
    Reply(String),
    /// With the name and arguments that Claude Code's like tool has, if there is one.
    Call(String, Value),
    Failure(String),
    /// The person refused this call, or else the last one.
    Declined(Option<(String, Value)>),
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
                Content::Prompt(typed) => (EventKind::Prompt, keep(&mut masker, &typed.line(), caps.text)),
                Content::Declined(None) => (EventKind::Declined, LAST_CALL.into()),
                Content::Declined(Some((name, input))) => {
                    (EventKind::Declined, tools::describe(&name, &input, caps, &mut masker))
                }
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

/// A message's content, which is a string or a list of blocks.
pub(super) fn text_in(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten();
    let blocks = blocks.filter(|block| block.get("type").is_none_or(|kind| kind == "text" || kind == "Text"));
    let blocks = blocks.filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// Masks before it cuts, since half a secret has no shape to be found by.
pub fn keep(masker: &mut Masker, text: &str, limit: usize) -> String {
    let within_sight = &text[..text.floor_char_boundary(limit.saturating_mul(4).saturating_add(8_000))];
    head(&masker.mask(within_sight), limit).replace(|c| is_active(c) && !matches!(c, '\n' | '\t'), "")
}
