//! What has been read of a running conversation, and how much of it the detectors have seen.

use std::{
    cell::Cell,
    collections::HashMap,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    agents::transcript::{Cursor, Event, EventKind, keep},
    checks::secrets::Masker,
    store::activity::workspace,
    sys::{config::Transcript as Caps, error::Result, files, paths::real},
};

/// Past this many bytes the oldest events go, the person's own words last.
const MAX_HELD: usize = 160_000;
/// A hook reads no more of a transcript than this at once.
const MAX_READ: u64 = 4 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spool {
    pub cursor: Cursor,
    /// Each with its number, which counts from 1 and is never used twice.
    pub events: Vec<(usize, Event)>,
    pub latest: usize,
    /// The last event that a pass looked at, and the last that the model answered on.
    pub checked: usize,
    pub sent: usize,
    /// A reply that a hook handed over before the transcript had it.
    early: Option<String>,
    /// The transcript has named a folder of this machine, or several folders.
    names_folders: bool,
}

impl Spool {
    /// Reads on, without the turns that took place in another workspace, or while the observer was off.
    pub fn catch_up(&mut self, transcript: &Path, top: &Path, since: Option<Timestamp>, caps: Caps) -> Result<()> {
        let Ok((_, size)) = files::open(transcript) else { return Ok(()) };
        self.cursor.offset = self.cursor.offset.max(size.saturating_sub(MAX_READ));
        // `None` for a folder that is gone, and was not within this workspace.
        let judge = |dir: &Path| {
            if dir.is_dir() { Some(workspace::top(dir) == top) } else { real(dir).starts_with(top).then_some(true) }
        };
        let mut fresh = Vec::new();
        let mut verdicts = HashMap::<PathBuf, Option<bool>>::new();
        // Whether the folder of the turn that is being read could be judged.
        let is_placed = Cell::new(true);
        let is_wanted = |dir: Option<&Path>, at: Option<Timestamp>| {
            let verdict = dir.map_or(Some(true), |dir| *verdicts.entry(dir.to_owned()).or_insert_with(|| judge(dir)));
            is_placed.set(verdict.is_some());
            verdict != Some(false) && at.zip(since).is_none_or(|(at, since)| at >= since)
        };
        self.cursor.read_where(transcript, caps, is_wanted, |event| fresh.push((event, is_placed.get())))?;
        // A transcript that names no folder of this machine was written in a container, and is all of one place.
        self.names_folders |= verdicts.len() > 1 || verdicts.values().any(Option::is_some);
        fresh.retain(|(_, is_placed)| *is_placed || !self.names_folders);
        for (event, _) in fresh {
            if self.early.take_if(|early| event.kind == EventKind::Reply && *early == event.text).is_none() {
                self.push(event);
            }
        }
        self.trim();
        Ok(())
    }

    pub fn push(&mut self, event: Event) {
        self.latest += 1;
        self.events.push((self.latest, event));
    }

    /// Adds a turn's last reply, since the transcript lags behind the hook that ends the turn.
    pub fn close_turn(&mut self, reply: &str, caps: Caps) {
        let text = keep(&mut Masker::default(), reply, caps.text).trim().to_owned();
        if !text.is_empty() && self.events.last().is_none_or(|(_, last)| last.text != text) {
            self.early = Some(text.clone());
            self.push(Event { kind: EventKind::Reply, text });
        }
    }

    fn trim(&mut self) {
        let mut held: usize = self.events.iter().map(|(_, event)| event.text.len()).sum();
        let goal = self.events.iter().find(|(_, event)| event.kind == EventKind::Prompt).map(|(number, _)| *number);
        // Prompts are spared only while they leave room for what is happening now.
        for (spares_prompts, keeps_from) in [(true, self.latest.saturating_sub(40)), (false, self.latest)] {
            self.events.retain(|(number, event)| {
                let is_spared = Some(*number) == goal || spares_prompts && event.kind == EventKind::Prompt;
                let stays = held <= MAX_HELD || is_spared || *number >= keeps_from;
                if !stays {
                    held -= event.text.len();
                }
                stays
            });
        }
    }

    /// Drops the events, and keeps the position in the transcript.
    pub fn clear(&mut self) {
        self.events.clear();
        self.early = None;
        self.checked = self.latest;
        self.sent = self.latest;
    }

    pub fn after(&self, number: usize) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().filter(move |(own, _)| *own > number).map(|(_, event)| event)
    }

    pub fn characters_after(&self, number: usize) -> usize {
        self.after(number).map(|event| event.text.chars().count()).sum()
    }
}
