//! The status line and the capsule: the same pulse, in each bar's format.

use serde_json::{Value, json};

use crate::{
    store::activity::{conversation::Conversation, worker_status::WorkerStatus},
    sys::{display::count, paths::Paths},
};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Tmux,
    Waybar,
    Swiftbar,
}

pub fn status_line(paths: &Paths, input: &Value, wants_json: bool) -> String {
    let (pulse, Conversation { added, removed, .. }) =
        (WorkerStatus::read(paths), Conversation::load(paths, input["session_id"].as_str().unwrap_or_default()));
    let line = format!(
        "brain {}{}",
        pulse.line(),
        if added + removed > 0 { format!(" · +{added} −{removed}") } else { String::new() }
    );
    if wants_json {
        json!({ "activity": pulse.activity, "inbox": pulse.inbox, "added": added, "removed": removed, "text": line })
            .to_string()
    } else {
        line
    }
}

pub fn capsule(pulse: &WorkerStatus, format: Format) -> String {
    let (text, waiting) =
        (format!("brain {}", pulse.line()), format!("{} in the inbox", count(pulse.inbox, "proposal")));
    let (class, colour) = match (pulse.is_idle(), pulse.inbox) {
        (false, _) => ("working", "cyan"),
        (_, 1..) => ("waiting", "yellow"),
        _ => ("idle", "default"),
    };
    match format {
        Format::Text => text,
        Format::Tmux => format!("#[fg={colour}]{text}#[default]"),
        Format::Waybar => json!({ "text": text, "alt": class, "class": class, "tooltip": waiting }).to_string(),
        Format::Swiftbar => format!("{text}\n---\n{waiting}\nRefresh | refresh=true"),
    }
}
