//! What one file holds of one conversation, and how each thing that a line tells is added to that.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    agents::transcript::{Form, Sign, Typed, Used},
    sys::{
        checkout::Checkout,
        hash::Hash,
        order::OrderBy,
        paths::{Paths, real},
    },
};

/// A turn is looked for among this many of the last prompts from the queue.
const MAX_QUEUE: usize = 50;
/// Clients write some things on two lines, which are no more than this many seconds apart.
const ECHO_SECONDS: i64 = 2;

/// What the person has had forgotten, so that it is not read again: all up to a time, and single prompts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Forgotten {
    pub typed: Option<Timestamp>,
    pub uses: Option<Timestamp>,
    /// As [`Prompt::mark`] gives them.
    pub prompts: BTreeSet<u64>,
}

impl Forgotten {
    fn has(&self, prompt: &Prompt) -> bool {
        Some(prompt.time) <= self.typed || !self.prompts.is_empty() && self.prompts.contains(&prompt.mark())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    /// Its secrets are masked.
    pub text: String,
    pub time: Timestamp,
    /// It is the reason for refusing a call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_refusal: bool,
}

impl Prompt {
    /// The same for its copies in other files. It leaves digits out, since stand-ins for secrets may be numbered
    /// differently there, and so that no number can be guessed from it.
    pub(super) fn mark(&self) -> u64 {
        Hash::of(self.text.replace(|c: char| c.is_ascii_digit(), "")).number()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    /// A file of a worktree is named as in the main checkout.
    pub what: Used,
    pub time: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Talk {
    pub cwd: Option<PathBuf>,
    /// The main checkout, as found while the folder was still there.
    pub main: Option<PathBuf>,
    pub last: Timestamp,
    pub fork_of: Option<String>,
    pub has_task: bool,
    pub is_headless: bool,
    was_scripted: bool,
    /// Even its first prompt came through the queue, so an app or a script sends them.
    pub is_relayed: bool,
    pub prompts: Vec<Marked<Prompt>>,
    pub uses: Vec<Marked<Use>>,
    /// The [`name_sum`] of each skill that it was told of.
    pub listed: BTreeSet<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Marked<T> {
    pub item: T,
    /// A checksum of its line's own id, which a copy of the line in another transcript has too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// It is known from the queue alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_queued: bool,
}

/// One thing that a line tells, before it is masked.
pub struct Told {
    pub conversation: String,
    pub time: Timestamp,
    pub line: Option<u32>,
    pub what: What,
}

pub enum What {
    Typed(Typed),
    Sign(Sign),
}

impl Told {
    pub fn typed(&mut self) -> Option<&mut Typed> {
        match &mut self.what {
            What::Typed(typed) | What::Sign(Sign::Queued(typed) | Sign::Unqueued(typed)) => Some(typed),
            What::Sign(_) => None,
        }
    }
}

/// Whether two masked texts are the same. Stand-ins for secrets may be numbered differently.
fn is_same_text(one: &str, other: &str) -> bool {
    let letters = |text| str::bytes(text).filter(|byte| !byte.is_ascii_digit());
    one == other || one.contains("MASKED_") && letters(one).eq(letters(other))
}

impl Talk {
    pub fn take(&mut self, Told { time, line, what, .. }: Told) {
        self.last = self.last.max(time);
        match what {
            What::Typed(typed) => {
                self.unqueue(&typed);
                self.is_headless |= typed.is_scripted && self.prompts.iter().all(|prompt| prompt.is_queued);
                // A person may resume what a script began.
                self.is_headless &= typed.is_scripted || !self.was_scripted;
                self.was_scripted |= typed.is_scripted;
                if let Form::Command(name) = &typed.form {
                    Sign::skill(name).into_iter().for_each(|sign| self.take_sign(sign, time, line));
                }
                self.add_prompt(typed, time, line, false);
            }
            What::Sign(sign) => self.take_sign(sign, time, line),
        }
    }

    fn take_sign(&mut self, sign: Sign, time: Timestamp, line: Option<u32>) {
        match sign {
            Sign::Id(_) => {}
            Sign::Listed(names) => self.listed.extend(names.iter().map(|name| name_sum(name))),
            Sign::Folder(folder) => _ = self.cwd.get_or_insert(folder),
            Sign::Headless => self.is_headless = true,
            Sign::Scripted => _ = self.prompts.pop(),
            Sign::ForkOf(id) => _ = self.fork_of.get_or_insert(id),
            Sign::QueueUsed => self.is_relayed |= !self.has_task && self.uses.is_empty(),
            Sign::Queued(typed) => self.add_prompt(typed, time, line, true),
            Sign::Unqueued(typed) => self.unqueue(&typed),
            Sign::Used(what) => self.uses.push(Marked { item: Use { what, time }, line, is_queued: false }),
        }
    }

    fn unqueue(&mut self, typed: &Typed) {
        let is_it = |prompt: &Marked<Prompt>| prompt.is_queued && is_same_text(&prompt.item.text, &typed.text);
        let recent = self.prompts.len().saturating_sub(MAX_QUEUE);
        if let Some(at) = self.prompts[recent..].iter().position(is_it) {
            self.prompts.remove(recent + at);
        }
    }

    fn add_prompt(&mut self, typed: Typed, time: Timestamp, line: Option<u32>, is_queued: bool) {
        self.has_task |= typed.words().is_some();
        if typed.words().is_none() || typed.is_scripted || self.is_headless {
            return;
        }
        let item = Prompt { is_refusal: typed.form == Form::Refusal, text: typed.text, time };
        let is_echo = |last: &Marked<Prompt>| {
            last.item.text == item.text && (is_close(last.item.time, time) || line.is_some() && last.line == line)
        };
        if !self.prompts.last().is_some_and(is_echo) {
            self.prompts.push(Marked { item, line, is_queued });
        }
    }

    /// Puts what was just added in its final form, and drops what the person had forgotten.
    pub fn settle(&mut self, paths: &Paths, forgotten: &Forgotten) {
        let is_headless = self.is_headless;
        self.prompts.retain(|prompt| !(forgotten.has(&prompt.item) || is_headless && prompt.is_queued));
        self.prompts.order_by_key(|prompt| prompt.item.time);
        self.prompts = std::mem::take(&mut self.prompts)
            .into_iter()
            .unique_by(|it| (it.item.time, it.item.text.clone()))
            .collect();
        self.uses.retain(|used| Some(used.item.time) > forgotten.uses);
        if Some(self.last) <= forgotten.uses {
            *self = Self { is_headless, ..Self::default() };
        }
        if self.main.is_none() || !self.uses.is_empty() {
            let checkout = self.cwd.as_deref().map(|cwd| Checkout::around(&real(cwd))).unwrap_or_default();
            for used in &mut self.uses {
                if let Used::File(file) = &mut used.item.what {
                    let named = paths.expand(file, self.cwd.as_deref().unwrap_or(Path::new("/")));
                    *file = in_main_checkout(&checkout, real(&named));
                }
            }
            self.main = self.main.take().or(self.cwd.is_some().then_some(checkout.main));
        }
        self.uses.order_by(|one, other| (&one.item.what, one.item.time).cmp(&(&other.item.what, other.item.time)));
        self.uses.dedup_by(|next, last| next.item.what == last.item.what && is_close(last.item.time, next.item.time));
    }
}

fn is_close(one: Timestamp, other: Timestamp) -> bool {
    (one.as_second() - other.as_second()).abs() <= ECHO_SECONDS
}

/// The name that a worktree's file has in the main checkout.
pub fn in_main_checkout(checkout: &Checkout, file: PathBuf) -> PathBuf {
    file.strip_prefix(&checkout.top).map_or(file.clone(), |within| checkout.main.join(within))
}

pub fn name_sum(name: &str) -> u32 {
    crc32fast::hash(name.as_bytes())
}
