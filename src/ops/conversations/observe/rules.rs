//! The detectors that need no model.

use std::collections::BTreeMap;

use regex::Regex;

use super::{
    Task,
    advice::Observation,
    detector::{Detector, Rule},
    touched,
    touched::Touch,
};
use crate::{
    agents::transcript::{Event, EventKind},
    store::Store,
    sys::{display::one_line, paths::real},
};

/// A failure further back than this many events is another matter.
const WINDOW: usize = 60;
const MAX_EVIDENCE: usize = 160;

pub fn apply(store: &Store, task: &Task, detector: &Detector) -> Vec<Observation> {
    let found = match (detector.rule, &detector.pattern) {
        (Some(Rule::RepeatedFailure), _) => repeated_failures(task, detector.times.unwrap_or(3).max(2)),
        (Some(Rule::SharedFile), _) => shared_files(store, task),
        (None, Some(pattern)) => matches(task, pattern),
        (None, None) => Vec::new(),
    };
    let finding = |(evidence, times): (String, usize)| Observation {
        detector: detector.name.clone(),
        message: detector.message.replace("{times}", &times.to_string()).replace("{evidence}", &evidence),
        evidence,
        confidence: detector.confidence.unwrap_or(0.7),
        note: None,
        fault: None,
    };
    found.into_iter().take(3).map(finding).collect()
}

/// The start of a text, on one line.
fn as_evidence(text: &str) -> String {
    one_line(text).chars().take(MAX_EVIDENCE).collect()
}

/// A failure without the numbers that differ from run to run.
fn signature(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty() && !word.starts_with(|c: char| c.is_ascii_digit()))
        .collect::<Vec<_>>()
        .join(" ")
}

fn repeated_failures(task: &Task, least: usize) -> Vec<(String, usize)> {
    let events = task.spool.numbered();
    let recent = &events[events.len().saturating_sub(WINDOW)..];
    // By signature: how often it failed, and the number and event of the last time.
    let mut failures = BTreeMap::<String, (usize, usize, &Event)>::new();
    let mut call = "";
    for (number, event) in recent {
        match event.kind {
            EventKind::Tool => call = &event.text,
            EventKind::Failure => {
                // A bare exit code says nothing, so such failures are the same only if their calls are.
                let own = signature(&event.text);
                let key = if own.split(' ').count() < 3 { format!("{call} {own}") } else { own };
                let known = failures.entry(key).or_insert((0, 0, event));
                *known = (known.0 + 1, *number, event);
            }
            _ => {}
        }
    }
    let recurring = failures.into_values().filter(|(times, last, _)| *times >= least && *last > task.spool.checked);
    let quoted =
        |event: &Event| as_evidence(&if event.text.len() < 12 { event.to_string() } else { event.text.clone() });
    recurring.map(|(times, _, event)| (quoted(event), times)).collect()
}

fn shared_files(store: &Store, task: &Task) -> Vec<(String, usize)> {
    let (own, others): (Vec<Touch>, Vec<Touch>) =
        touched::live(&store.paths, store.clock.now()).into_iter().partition(|touch| touch.task == task.key);
    let is_shared = |touch: &&Touch| others.iter().any(|other| real(&other.path) == real(&touch.path));
    let shared = own.iter().filter(is_shared).map(|touch| touch.path.display().to_string());
    // The index holds the overlap for many passes, and the ledger needs it once.
    shared
        .filter(|path| task.advice.iter().all(|advice| advice.finding.evidence != *path))
        .map(|path| (path, 1))
        .collect()
}

fn matches(task: &Task, pattern: &str) -> Vec<(String, usize)> {
    let Ok(pattern) = Regex::new(pattern) else { return Vec::new() };
    let turns = task.spool.after(task.spool.checked).map(Event::to_string);
    let lines = turns.filter_map(|turn| {
        let at = pattern.find(&turn)?.start();
        Some(as_evidence(&turn[turn.ceil_char_boundary(at.saturating_sub(40))..]))
    });
    lines.map(|evidence| (evidence, 1)).collect()
}
