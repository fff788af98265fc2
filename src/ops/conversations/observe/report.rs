//! What the observer has done, for its commands and the console.

use std::{collections::BTreeMap, path::PathBuf};

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use strum::VariantArray;

use super::{
    Advice, AdviceStatus, Task,
    budget::Budget,
    detector::{Detector, Detectors},
    settings_in,
    task::{Pass, Trigger},
};
use crate::{
    llm::Client,
    ops::notes::{
        Written,
        remember::{Memory, remember},
    },
    store::{
        Store,
        activity::workspace::{self, Workspace},
    },
    sys::{
        checkout::Checkout,
        config::Observer as Settings,
        display::{count, grouped},
        error::{Code, Error, Result},
        log::OrLog,
    },
    text::note::NoteType,
};

#[derive(Debug, Serialize)]
pub struct DetectorStatus {
    #[serde(flatten)]
    pub detector: Detector,
    pub on: bool,
    /// False while it asks for something that it has not been granted here.
    pub granted: bool,
}

/// How the observer is set up in this workspace.
#[derive(Debug, Serialize)]
pub struct ObserverStatus {
    pub workspace: PathBuf,
    pub enabled: bool,
    pub muted: bool,
    /// Where requests go, if a model is configured.
    pub model: Option<String>,
    pub settings: Settings,
    pub detectors: Vec<DetectorStatus>,
    pub warnings: Vec<String>,
}

impl ObserverStatus {
    pub fn of(store: &Store) -> Self {
        let here = Workspace::at(&store.paths, &store.paths.cwd);
        let detectors = Detectors::load(&store.paths);
        let settings = settings_in(&store.config, &here);
        let list = |detector: Detector| DetectorStatus {
            on: !settings.off.contains(&detector.name),
            granted: here.grants.get(&detector.name).cloned().unwrap_or_default().covers(&detector.asks_for()),
            detector,
        };
        Self {
            workspace: workspace::top(&store.paths.cwd),
            enabled: here.observe,
            muted: here.muted,
            model: Client::new(store).ok().map(|client| client.destination()),
            detectors: detectors.all.into_iter().map(list).collect(),
            settings,
            warnings: detectors.faults,
        }
    }

    pub fn word(&self) -> &'static str {
        match (self.enabled, self.muted) {
            (false, _) => "off",
            (true, true) => "muted",
            (true, false) => "on",
        }
    }

    /// What that means for the person's conversations.
    pub fn consequence(&self) -> String {
        match (self.enabled, self.muted, &self.model) {
            (_, true, _) => {
                "No background model call is made here, for distilling either, and no advice is delivered.".into()
            }
            (false, ..) => "It reads no conversation here.".into(),
            (_, _, Some(model)) => format!("The projection of its conversations, and related notes, go to {model}."),
            (_, _, None) => "No model is set up, so nothing is sent and only the detectors that need none run.".into(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct TaskLedger {
    pub id: String,
    pub project: String,
    pub workspace: PathBuf,
    pub seen: Timestamp,
    pub live: bool,
    pub tokens: usize,
    pub passes: Vec<Pass>,
    pub advice: Vec<Advice>,
    pub last_sent: Option<String>,
}

impl TaskLedger {
    /// The latest first.
    pub fn all(store: &Store) -> Vec<Self> {
        let budget = Budget::load(&store.paths).or_log("read the budget").unwrap_or_default();
        let ledger = |mut task: Task| {
            task.expire(store.clock.now());
            let Task { key, workspace, seen, has_ended, passes, advice, last_sent, .. } = task;
            let (tokens, project) = (budget.of_task(&key), Checkout::around(&workspace).name());
            Self { id: key, project, workspace, seen, live: !has_ended, tokens, passes, advice, last_sent }
        };
        Task::all(&store.paths).into_iter().map(ledger).collect()
    }
}

impl Pass {
    pub fn words(&self) -> String {
        let cause = match self.trigger {
            Trigger::Size => "as the conversation grew",
            Trigger::TurnEnd => "at a turn's end",
            Trigger::Run => "on request",
        };
        let outcome = match &self.silence {
            Some(why) if self.called => format!("no answer: {why}"),
            Some(why) => format!("local checks only, since {why}"),
            None if self.called => count(self.tokens, "token"),
            None => "nothing to ask the model".into(),
        };
        format!("Pass {cause}, over {} new characters; {outcome}", grouped(self.characters))
    }
}

#[derive(Debug, Serialize)]
pub struct Stats {
    pub tasks: usize,
    pub passes: usize,
    pub calls: usize,
    pub tokens: usize,
    pub tokens_this_hour: usize,
    /// How many pieces have each status.
    pub advice: BTreeMap<String, usize>,
}

impl Stats {
    pub fn of(store: &Store, ledgers: &[TaskLedger]) -> Self {
        let passes = || ledgers.iter().flat_map(|ledger| &ledger.passes);
        let advice = || ledgers.iter().flat_map(|ledger| &ledger.advice);
        let tally = |status: &AdviceStatus| (status.to_string(), advice().filter(|one| one.status == *status).count());
        let budget = Budget::load(&store.paths).or_log("read the budget").unwrap_or_default();
        Self {
            tasks: ledgers.len(),
            passes: passes().count(),
            calls: passes().filter(|pass| pass.called).count(),
            tokens: ledgers.iter().fold(0, |sum, ledger| sum.saturating_add(ledger.tokens)),
            tokens_this_hour: budget.of_hour(store.clock.now()),
            advice: AdviceStatus::VARIANTS.iter().map(tally).collect(),
        }
    }

    pub fn work(&self) -> String {
        let passes = format!("{} {}", grouped(self.passes), if self.passes == 1 { "pass" } else { "passes" });
        format!("{passes} and {} in {}", count(self.calls, "call"), count(self.tasks, "conversation"))
    }

    pub fn spend(&self, settings: &Settings) -> String {
        let [hour, limit] = [self.tokens_this_hour, settings.hour_tokens].map(grouped);
        format!("{}; {hour} of {limit} this hour", count(self.tokens, "token"))
    }

    pub fn outcomes(&self) -> String {
        let statuses = AdviceStatus::VARIANTS.iter().map(ToString::to_string);
        statuses.map(|status| format!("{} {status}", self.advice.get(&status).unwrap_or(&0))).join(", ")
    }
}

#[derive(Debug, Serialize)]
pub struct Ledgers {
    /// The latest first.
    pub tasks: Vec<TaskLedger>,
}

/// `observe why`: every pass and piece of advice that is still kept.
pub fn why(store: &Store) -> Result<Ledgers> {
    super::sweep(&store.paths, store.clock)?;
    Ok(Ledgers { tasks: TaskLedger::all(store) })
}

/// `observe stats`.
pub fn stats(store: &Store) -> Result<Stats> {
    Ok(Stats::of(store, &why(store)?.tasks))
}

/// Writes a piece of advice as a note of its project.
pub fn keep(store: &Store, id: &str) -> Result<Written> {
    let ledgers = TaskLedger::all(store);
    let found = ledgers.iter().find_map(|ledger| Some((ledger, ledger.advice.iter().find(|advice| advice.id == id)?)));
    let (ledger, Advice { finding, .. }) = found.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no advice `{id}`"), "`brain observe why` lists the ids.")
    })?;
    let there = store.in_workspace(&ledger.workspace, store.named_trunk())?;
    let project = Some(store.trunk_folder_of(&there.projects.working));
    let text = format!("{}\n\n> {}", finding.message, finding.evidence);
    Ok(remember(store, &Memory { text, project, kind: Some(NoteType::Reference), ..Memory::default() })?.written)
}
