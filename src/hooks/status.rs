//! The status line, and the capsule that shows the same counts in a prompt or a bar.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    store::activity::{background::WorkerStatus, conversation::Conversation},
    sys::{display::count, paths::Paths},
};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Tmux,
    Waybar,
    Swiftbar,
}

#[derive(Debug, Serialize)]
pub struct Capsule {
    activity: String,
    inbox: usize,
    pub text: String,
}

pub(super) fn status_line(paths: &Paths, input: &Value, wants_json: bool) -> String {
    let mut status = capsule(paths, Format::Text);
    let Conversation { added, removed, .. } =
        Conversation::load(paths, input["session_id"].as_str().unwrap_or_default());
    if added + removed > 0 {
        status.text += &format!(" · +{added} −{removed}");
    }
    let mut report = json!(status);
    // The lines that the agent has changed in this conversation.
    (report["added"], report["removed"]) = (added.into(), removed.into());
    if wants_json { report.to_string() } else { status.text }
}

/// The worker's status, in the format of a bar.
pub fn capsule(paths: &Paths, format: Format) -> Capsule {
    let status = WorkerStatus::read(paths);
    let line = format!("brain {}", status.line());
    let waiting = format!("{} in the inbox", count(status.inbox, "proposal"));
    let (class, colour) = if !status.is_idle() {
        ("working", "cyan")
    } else if status.inbox > 0 {
        ("waiting", "yellow")
    } else {
        ("idle", "default")
    };
    let text = match format {
        Format::Text => line,
        Format::Tmux => format!("#[fg={colour}]{line}#[default]"),
        Format::Waybar => json!({ "text": line, "alt": class, "class": class, "tooltip": waiting }).to_string(),
        Format::Swiftbar => format!("{line}\n---\n{waiting}\nRefresh | refresh=true"),
    };
    Capsule { activity: status.activity, inbox: status.inbox, text }
}
