//! The settings that can be named, and which of them only a person may change.

use crate::sys::error::{Code, Error, Result};

pub struct Key {
    pub name: &'static str,
    /// Setting it grants something or gives up a safeguard, so an agent may not.
    pub is_consent: bool,
    pub about: &'static str,
}

const fn taste(name: &'static str, about: &'static str) -> Key {
    Key { name, is_consent: false, about }
}

const fn consent(name: &'static str, about: &'static str) -> Key {
    Key { name, is_consent: true, about }
}

pub const KEYS: &[Key] = &[
    taste("theme", "Console colours: default, dark, light, high-contrast, or a theme of your own"),
    taste("ascii", "Draw the console with ASCII symbols only"),
    taste("mouse", "Let the console take clicks and the wheel"),
    taste("review.stale_days", "How long a note may go unchanged and unconfirmed before the review asks about it"),
    consent("gate.meaning", "Have the local model read reworded sentences in changes and proposals"),
    consent("discover", "Open the memory and instruction files of your agents and projects"),
    consent("roots", "More folders or files of memory to open"),
    consent("history.keep_days", "How long operations and old versions are kept"),
    consent("agents.trusted", "Let agents approve findings, mark changes as reviewed and give consent"),
    consent("agents.other_projects", "Let hooks and MCP see every project, and not just the current one"),
    consent("agents.life", "Let hooks and MCP see life/"),
    consent("git.sessions", "Let `save` commit sessions/"),
    consent("git.denylist", "Let `save` commit config/denylist.txt"),
    consent("model.provider", "none, anthropic, openai (or any compatible server), or claude (your own `claude -p`)"),
    consent("model.name", "The model; by default Haiku, for anthropic and claude"),
    consent("model.base_url", "The server's address, if it is not the provider's own"),
    consent("model.key_env", "The variable that holds the key, if it is not the provider's usual one"),
    consent("model.timeout_seconds", "The deadline for one call, retries included"),
    consent("model.daily_tokens", "The most that all calls of a day may take"),
    consent("update.check", "Look for a release once a day, when a conversation starts"),
    consent("worker.deadline_seconds", "When a background worker is ended, whatever it is doing"),
    consent("observer.pass_characters", "New characters of a conversation after which the observer runs a pass"),
    consent("observer.pass_seconds", "The least time between two such passes"),
    consent("observer.task_tokens", "The most that the observer may spend on one conversation"),
    consent("observer.hour_tokens", "The most that it may spend in an hour, on all of them"),
    consent("observer.deadline_seconds", "When its worker is ended, whatever it is doing"),
    consent("observer.finish_gate", "Let sure advice continue a stopped turn"),
    consent("observer.debug", "Keep each request and answer in the state folder"),
    consent("observer.off", "The detectors that do not run"),
    consent("transcript.text", "Characters kept of each prompt and reply"),
    consent("transcript.subagent", "Characters kept of a subagent's final message"),
    consent("transcript.failure", "Characters kept of a failed tool's output"),
    consent("transcript.command", "Characters kept of a shell command"),
    consent("transcript.new_text", "Characters kept of what an edit or write puts in"),
    consent("transcript.old_text", "Characters kept of what an edit takes out"),
    consent("transcript.other", "Characters kept of any other tool's input"),
    consent("transcript.excerpt", "Characters in an archived conversation"),
];

impl Key {
    pub fn named(name: &str) -> Result<&'static Key> {
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no setting called `{name}`"), "Use one of these keys.")
                .with_choices(KEYS.iter().map(|key| key.name.to_owned()).collect())
        })
    }
}
