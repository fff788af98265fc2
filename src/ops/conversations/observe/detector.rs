//! Detectors: small TOML files, ours and the person's own. None is ever read from a repository.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{
    Task,
    task::{Observation, Touch, live_touches},
};
use crate::{
    agents::transcript::{Event, EventKind},
    store::{Store, activity::workspace::Grant},
    sys::{
        display::one_line,
        error::Result,
        files,
        paths::{Paths, real},
    },
};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/skeleton/detectors");

/// A check that needs no model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    RepeatedFailure,
    SharedFile,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Detector {
    #[serde(skip_deserializing)]
    pub name: String,
    pub about: String,
    /// It has exactly one of a question for the model, a rule, and a pattern for the conversation's turns.
    pub question: Option<String>,
    pub rule: Option<Rule>,
    pub pattern: Option<String>,
    /// What a rule or pattern advises, and how surely.
    pub message: String,
    pub confidence: Option<f64>,
    /// How often a failure must recur.
    pub times: Option<usize>,
    pub at_turn_end: bool,
    /// The model is shown the notes that recall finds, and must cite one.
    pub memory: bool,
    /// What it asks to read and run. Without a grant it gets neither.
    pub reads: Vec<String>,
    pub runs: Vec<String>,
}

impl Detector {
    fn parse(name: &str, text: &str) -> Result<Self, String> {
        let detector: Self = toml::from_str(text).map_err(|cause| one_line(cause.message()))?;
        let kinds = [detector.question.is_some(), detector.rule.is_some(), detector.pattern.is_some()];
        if kinds.into_iter().filter(|has| *has).count() != 1 {
            return Err("it needs exactly one of `question`, `rule` and `pattern`".into());
        }
        if detector.question.is_none() && detector.message.trim().is_empty() {
            return Err("it needs a `message`".into());
        }
        if let Some(Err(cause)) = detector.pattern.as_deref().map(regex::Regex::new) {
            return Err(one_line(&cause.to_string()));
        }
        Ok(Self { name: name.into(), ..detector })
    }

    pub fn asks_for(&self) -> Grant {
        Grant { reads: self.reads.clone(), runs: self.runs.clone() }
    }
}

#[derive(Debug, Default)]
pub struct Detectors {
    pub all: Vec<Detector>,
    /// The files that could not be used, each with the cause.
    pub faults: Vec<String>,
}

impl Detectors {
    /// A file of the person's replaces the shipped one of its name.
    pub fn load(paths: &Paths) -> Self {
        let dir = paths.config.join("detectors");
        let shipped = SHIPPED.files().filter_map(|file| Some((file.path().to_str()?.to_owned(), file.contents_utf8())));
        let own = files::names_in(&dir).into_iter().map(|file| (file, None));
        let mut detectors = Self::default();
        for (file, shipped) in shipped.chain(own).collect::<BTreeMap<_, _>>() {
            let Some(name) = file.strip_suffix(".toml") else { continue };
            let text = shipped.map_or_else(|| files::read_text(&dir.join(&file)), |text| Ok(Some(text.into())));
            match text.map_err(|error| error.message).and_then(|text| Detector::parse(name, &text.unwrap_or_default()))
            {
                Ok(detector) => detectors.all.push(detector),
                Err(cause) => detectors.faults.push(format!("{} is left out: {cause}", paths.tilde(&dir.join(&file)))),
            }
        }
        detectors
    }
}

/// How many of the latest events are searched for repeated failures.
const WINDOW: usize = 60;
const MAX_EVIDENCE: usize = 160;

/// What a detector finds by its rule or pattern, with no model.
pub(super) fn apply_rule(store: &Store, task: &Task, detector: &Detector) -> Vec<Observation> {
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
        ..Observation::default()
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
    words.filter(|word| !word.is_empty() && !word.starts_with(|c: char| c.is_ascii_digit())).join(" ")
}

fn repeated_failures(task: &Task, least: usize) -> Vec<(String, usize)> {
    let events = &task.spool.events;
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
        live_touches(&store.paths, store.clock.now()).into_iter().partition(|touch| touch.task == task.key);
    let is_shared = |touch: &&Touch| others.iter().any(|other| real(&other.path) == real(&touch.path));
    let shared = own.iter().filter(is_shared).map(|touch| touch.path.display().to_string());
    // An overlap stays on record for many passes, and is advised of once.
    let is_new = |path: &String| task.advice.iter().all(|advice| advice.finding.evidence != *path);
    shared.filter(is_new).map(|path| (path, 1)).collect()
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
