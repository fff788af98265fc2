//! Applies recorded edits to an old text, to learn who made which part of the way to a new one.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;

use super::{Author, Via, events::Event};
use crate::{
    agents::edits::{Effect, Replacement},
    text::diff,
};

/// Only the latest edits of a note are replayed, since each takes a diff.
const MAX_EVENTS: usize = 300;

/// One author's edit. Its texts have Unix line endings.
#[derive(Debug, Clone)]
pub struct Stage {
    pub author: Author,
    pub before: Arc<str>,
    pub after: Arc<str>,
    /// `before` is only the last text that is known, so the stage may take in edits that others made since.
    pub is_guess: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Authorship {
    /// The oldest first.
    pub stages: Vec<Stage>,
    /// Some of the change is by nobody known.
    pub has_unknown: bool,
    /// The stages lead to the very text, with no edit by the person among them.
    is_complete: bool,
    /// The position of the stage that added each new line, or took out each one that is gone.
    credits: HashMap<String, usize>,
}

pub fn with_unix_endings(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// For each line, how many more times the second text has it.
fn surplus<'a>(before: &'a str, after: &'a str) -> HashMap<&'a str, isize> {
    let mut counts = HashMap::default();
    for (text, sign) in [(before, -1), (after, 1)] {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            *counts.entry(line).or_default() += sign;
        }
    }
    counts.retain(|_, count| *count != 0);
    counts
}

/// The text before and after an event, if it can have happened to the current one.
fn outcome(event: &Event, current: &Arc<str>, last: &str, reviewed_at: Timestamp) -> Option<(Arc<str>, Arc<str>)> {
    match &event.effect {
        Effect::Replace(replacements) => {
            let mut text = current.to_string();
            for Replacement { old, new, everywhere } in replacements {
                let replacement =
                    Replacement { old: with_unix_endings(old), new: with_unix_endings(new), everywhere: *everywhere };
                let is_there_already = replacement.new.contains(&replacement.old) && text.contains(&replacement.new);
                if !is_there_already && let Some(replaced) = replacement.apply(&text) {
                    text = replaced;
                }
            }
            Some((current.clone(), text.into()))
        }
        Effect::Whole { before, after } | Effect::Overwrite { seen: before, after } => {
            let (before, after) = (before.as_deref().map(with_unix_endings), with_unix_endings(after));
            let merged = before.as_ref().map(|before| diff::merge(before, current, &after));
            // An edit that does not fit may be older than the text that it is applied to.
            let is_recent = event.at >= reviewed_at || after == last;
            match (merged, before) {
                (Some(merged), _) if merged.overlaps.is_empty() => Some((current.clone(), merged.text.into())),
                // Git knows no earlier text of a file that took the place of a link.
                (_, Some(before)) if before.is_empty() && after == last => Some((current.clone(), after.into())),
                (_, Some(before)) => (is_recent && after != **current).then(|| (before.into(), after.into())),
                (_, None) => (is_recent || current.is_empty()).then(|| (current.clone(), after.into())),
            }
        }
    }
}

/// Whether an effect wrote a whole text over one that nobody recorded.
fn is_guess(effect: &Effect, known_before: &str) -> bool {
    match effect {
        Effect::Overwrite { .. } => true,
        // A deletion leaves nothing of anyone else's, and a new file has nothing.
        Effect::Whole { before: None, after } => !after.is_empty() && !known_before.is_empty(),
        Effect::Whole { .. } | Effect::Replace(_) => false,
    }
}

impl Authorship {
    /// `reviewed_at` is a time at which the note is known to have been `first`, or not to have reached it yet.
    pub fn of(first: &str, last: &str, events: &[Event], reviewed_at: Timestamp) -> Self {
        if events.is_empty() {
            return Self { has_unknown: true, ..Self::default() };
        }
        let (first, last): (Arc<str>, _) = (with_unix_endings(first).into(), with_unix_endings(last));
        let (mut current, mut applied) = (first.clone(), Vec::<(&Event, Arc<str>, Arc<str>)>::new());
        for event in &events[events.len().saturating_sub(MAX_EVENTS)..] {
            // A commit changes no file. It answers only for a text that nothing else does.
            if event.author.as_ref().is_some_and(|author| author.via == Via::Commit)
                && let Effect::Whole { after, .. } = &event.effect
                && let committed = with_unix_endings(after).into()
                && (first == committed || applied.iter().any(|(_, old, new)| [old, new].contains(&&committed)))
            {
                continue;
            }
            let Some((before, after)) = outcome(event, &current, &last, reviewed_at) else { continue };
            if after == first {
                applied.clear();
            } else if before != after {
                applied.push((event, before, after.clone()));
            }
            current = after;
        }

        // The last edit to add or remove a line answers for it.
        let mut latest = HashMap::default();
        for (at, (_, before, after)) in applied.iter().enumerate() {
            latest.extend(surplus(before, after).into_iter().map(|(line, count)| (line, (at, count.signum()))));
        }
        let (mut has_unknown, mut credited) = (false, Vec::new());
        for (line, count) in surplus(&first, &last) {
            match latest.get(line).filter(|(_, sign)| *sign == count.signum()) {
                Some((at, _)) => credited.push((line, *at)),
                None => has_unknown = true,
            }
        }
        // Lines that only changed places leave no surplus.
        let explains_all = *current == last;
        let groups: foldhash::HashSet<_> =
            credited.iter().filter_map(|(_, at)| Some(&applied[*at].0.author.as_ref()?.group)).collect();

        let (mut stages, mut positions) = (Vec::new(), HashMap::default());
        for (at, (event, before, after)) in applied.iter().enumerate() {
            let Some(author) = &event.author else { continue };
            if groups.contains(&author.group) || explains_all && credited.is_empty() {
                positions.insert(at, stages.len());
                let is_guess = is_guess(&event.effect, before);
                stages.push(Stage { author: author.clone(), before: before.clone(), after: after.clone(), is_guess });
            }
        }
        let credits =
            credited.iter().filter_map(|(line, at)| Some(((*line).to_owned(), *positions.get(at)?))).collect();
        let is_complete = explains_all && stages.len() == applied.len();
        Self { has_unknown: has_unknown || stages.is_empty(), is_complete, stages, credits }
    }

    /// Each conversation or commit once, with the time of its last edit, the oldest first.
    pub fn authors(&self) -> Vec<Author> {
        let mut authors: Vec<Author> = Vec::new();
        for Stage { author, .. } in &self.stages {
            authors.retain(|known| (&known.group, &known.commit) != (&author.group, &author.commit));
            authors.push(author.clone());
        }
        authors
    }

    pub fn includes(&self, group: &str) -> bool {
        self.stages.iter().any(|stage| stage.author.group == group)
    }

    /// Whether what is credited to a group may take in edits by others, which a revert would then remove.
    pub fn is_guessed_for(&self, group: &str) -> bool {
        self.stages.iter().any(|stage| stage.is_guess && stage.author.group == group)
    }

    /// Whether nobody else had a hand in the change.
    pub fn is_all_by(&self, group: &str) -> bool {
        self.is_complete && self.stages.iter().all(|stage| stage.author.group == group)
    }

    pub fn author_of_line(&self, line: &str) -> Option<&Author> {
        Some(&self.stages[*self.credits.get(line.trim())?].author)
    }

    /// Who took out some text, which stood in these lines.
    pub fn remover_of(&self, text: &str, lines: &[&str]) -> Option<&Author> {
        let text = with_unix_endings(text);
        // One sentence may have left a line long after another edit first changed it.
        let taker = self.stages.iter().rfind(|stage| stage.before.contains(&text) && !stage.after.contains(&text));
        let first = lines.iter().filter_map(|line| self.credits.get(line.trim())).min()?;
        Some(&taker.unwrap_or(&self.stages[*first]).author)
    }

    /// The present text without one group's edits. `None` if another edit has changed the same lines since.
    pub fn without(&self, group: &str, present: &str) -> Option<String> {
        let mut own = self.stages.iter().rev().filter(|stage| stage.author.group == group);
        own.try_fold(with_unix_endings(present), |text, stage| merged(&stage.after, &text, &stage.before))
    }

    /// The old text with only one group's edits. `None` if they build on another's.
    pub fn only(&self, group: &str, old: &str) -> Option<String> {
        let mut own = self.stages.iter().filter(|stage| stage.author.group == group);
        own.try_fold(with_unix_endings(old), |text, stage| merged(&stage.before, &text, &stage.after))
    }
}

fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let merged = diff::merge(base, ours, theirs);
    merged.overlaps.is_empty().then_some(merged.text)
}
