//! Who changed a note: an agent's conversation, a git commit, or nobody known.
//!
//! `events` gathers every recorded change to the notes in question, from hooks, our own history and git, and from the
//! agents' transcripts. `replay` applies those to the old text, and credits an [`Author`] only with lines that really
//! differ now, so an edit that failed, was undone or came earlier is nobody's.

mod events;
mod replay;
use jiff::Timestamp;
use serde::Serialize;

pub use self::{
    events::Events,
    replay::{Authorship, with_unix_endings},
};
use crate::{
    agents,
    store::git::Id,
    sys::{clock::Clock, display::clip},
};

#[cfg(test)]
mod tests;

/// How a change reached a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    #[default]
    Conversation,
    /// An agent ran one of our commands or MCP tools.
    Brain,
    Sync,
    Commit,
    Pull,
    Checkout,
}

#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize)]
pub struct Author {
    pub via: Via,
    /// What `--conversation` takes: the conversation's id, the commit that git moved to, or our operation.
    pub group: String,
    pub agent: Option<&'static str>,
    pub conversation: Option<String>,
    pub commit: Option<String>,
    /// When the change reached this machine.
    pub time: Timestamp,
    /// The conversation's first, masked and cut short.
    pub prompt: Option<String>,
    /// The command that resumes the conversation.
    pub resume: Option<String>,
    /// A commit's author and subject, or an operation's title.
    pub summary: Option<String>,
    /// Where `HEAD` was before.
    #[serde(skip)]
    pub moved_from: Option<Id>,
}

impl Author {
    pub(super) fn new(via: Via, group: String, time: Timestamp) -> Self {
        Self { via, group, time, ..Self::default() }
    }

    /// `Claude Code`, `git pull`
    pub fn name(&self) -> &'static str {
        match self.via {
            Via::Conversation => self.agent.and_then(agents::named).map_or("An agent", |agent| agent.name),
            Via::Brain => "An agent, through brain",
            Via::Sync => "brain sync",
            Via::Commit => "git commit",
            Via::Pull => "git pull",
            Via::Checkout => "git checkout",
        }
    }

    /// Enough of its group to type.
    pub fn short_id(&self) -> &str {
        let is_long = self.group.len() > 30;
        if is_long { &self.group[..self.group.floor_char_boundary(13)] } else { &self.group }
    }

    /// `git commit (Shorten the rules)`. It is stored and an agent may read it, so it never holds a prompt.
    pub fn in_title(&self) -> String {
        let subject = self.summary.as_deref().filter(|_| self.via != Via::Conversation && self.via != Via::Brain);
        format!("{} ({})", self.name(), clip(subject.unwrap_or(self.short_id()), 70))
    }

    /// `Claude Code, 2 h ago, "slim the rules"`
    pub fn describe(&self, clock: Clock) -> String {
        let about = match (&self.prompt, &self.summary) {
            (Some(prompt), _) => format!(", \"{}\"", clip(prompt, 140)),
            (_, Some(summary)) => format!(", {}", clip(summary, 140)),
            _ => String::new(),
        };
        format!("{}, {}{about}", self.name(), clock.ago(self.time))
    }
}
