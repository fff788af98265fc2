//! Another agent's transcript, as steps that pass the same allowlist and limits as Claude Code's.

use std::{collections::HashMap, path::Path};

use serde_json::Value;

use super::{Cursor, Event, EventKind, keep, tools, unwrapped};
use crate::{
    checks::secrets::Masker,
    sys::{config::Transcript as Caps, error::Result},
};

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

/// Reads a whole transcript. Returns the secrets that it met.
pub fn read_steps(
    file: &Path,
    steps_in: fn(&Value) -> Vec<Step>,
    caps: Caps,
    emit: impl FnMut(Event),
) -> Result<Masker> {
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
    events.into_iter().filter(|event| !event.text.is_empty()).for_each(emit);
    Ok(masker)
}
