//! A pass: the detectors over what is new, with at most one call to the model. And the worker that runs passes.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Advice, Task, budget,
    detector::{Detector, Detectors, apply_rule},
    lock,
    request::{self, PreparedRequest},
    seconds_between, settings_in,
    task::{Observation, Pass, Trigger},
};
use crate::{
    agents::{
        claude::folders,
        transcript::{Cursor, EventKind},
    },
    llm::{Client, Request},
    store::{
        Store,
        activity::workspace::{self, Workspace},
    },
    sys::{
        config::Observer as Settings,
        error::{Code, Error, Result},
        files,
        paths::real,
        state::{Kind, Lock},
    },
};

impl Task {
    /// Why a pass should run now, if one should.
    pub(super) fn due(&self, settings: &Settings, now: Timestamp) -> Option<Trigger> {
        let last = self.passes.last();
        let has_rested = last.is_none_or(|last| seconds_between(last.at, now) >= settings.pass_seconds.into());
        // After a call that failed, even a turn's end waits.
        let has_failed = last.is_some_and(|last| last.called && last.silence.is_some());
        if self.is_turn_over && self.spool.latest > self.spool.sent && (has_rested || !has_failed) {
            return Some(Trigger::TurnEnd);
        }
        let new = self.spool.characters_after(self.spool.checked);
        (has_rested && new >= settings.pass_characters.max(1)).then_some(Trigger::Size)
    }

    fn detectors(&self, store: &Store, settings: &Settings, trigger: Trigger) -> Vec<Detector> {
        let has_replied = self.spool.after(0).next_back().is_some_and(|last| last.kind == EventKind::Reply);
        let is_turn_over = has_replied && trigger != Trigger::Size;
        let all = Detectors::load(&store.paths).all.into_iter();
        all.filter(|one| !settings.off.contains(&one.name) && (is_turn_over || !one.at_turn_end)).collect()
    }
}

/// How long whatever runs passes may take.
pub fn time_limit(store: &Store) -> Duration {
    let settings = settings_in(&store.config, &Workspace::at(&store.paths, &store.paths.cwd));
    Duration::from_secs(settings.deadline_seconds.into())
}

/// The worker that a hook starts. It runs the passes that are due, and ends.
pub fn work(store: &Store, key: &str, time_limit: Duration) -> Result<()> {
    let paths = &store.paths;
    let start = Instant::now();
    if !key.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Error::new(Code::Invalid, "that is no task", "Use `brain observe run`."));
    }
    loop {
        // A hook that looks at the lock holds it for an instant.
        let mut lock = Some(Lock::named(paths, &Kind::ObserverLock.name(key), Duration::from_millis(200))?);
        let next = Task::update(paths, key, |task| {
            let settings = settings_in(&store.config, &Workspace::at(paths, &task.workspace));
            let has_time = start.elapsed() < time_limit / 2;
            let trigger = if has_time { task.due(&settings, store.clock.now()) } else { None };
            task.launched = None;
            // The worker's lock is released within this update, so that a hook never counts on a worker that is ending.
            if trigger.is_none() {
                drop(lock.take());
            }
            trigger
        })?;
        let Some(trigger) = next.flatten() else { return Ok(()) };
        if !pass(store, key, trigger, start + time_limit)? {
            return Ok(());
        }
    }
}

#[derive(Debug, Serialize)]
pub struct PassReport {
    pub task: String,
    pub pass: Option<Pass>,
    /// What this pass found.
    pub advice: Vec<Advice>,
}

/// Runs a pass now, on the transcript's conversation or else the latest one here.
pub fn run_pass(store: &Store, transcript: Option<&Path>) -> Result<PassReport> {
    let paths = &store.paths;
    let workspace = Workspace::at(paths, &paths.cwd);
    let time_limit = time_limit(store);
    let end = Instant::now() + time_limit;
    if !workspace.observe {
        let hint = "Run `brain observe enable`. `brain observe preview` shows what would be sent.";
        return Err(Error::new(Code::Declined, "the observer is off in this workspace", hint));
    }
    let earlier: Vec<_> = Task::all(paths).into_iter().flat_map(|task| task.advice).map(|advice| advice.id).collect();
    let key = {
        let lock = lock(paths)?;
        let mut task = caught_up(store, transcript, &workspace::top(&paths.cwd), &workspace)?;
        task.save(paths, &lock)?;
        task.key
    };
    let _lock = Lock::named(paths, &Kind::ObserverLock.name(&key), time_limit / 2)?;
    pass(store, &key, Trigger::Run, end)?;
    let mut task = Task::load(paths, &key).unwrap_or_default();
    task.advice.retain(|advice| !earlier.contains(&advice.id));
    Ok(PassReport { pass: task.passes.pop(), task: task.key, advice: task.advice })
}

/// The request that a pass would send. It is empty if there is nothing new.
#[derive(Debug, Default, Serialize)]
pub struct PassPreview {
    pub system: Option<String>,
    pub text: Option<String>,
    pub schema: Option<Value>,
    pub most_tokens: usize,
}

/// The request that a pass would send now. Nothing is stored.
pub fn preview(store: &Store, transcript: Option<&Path>) -> Result<PassPreview> {
    let mut cursor = Cursor::default();
    if let Some(file) = transcript {
        cursor.read(file, store.config.transcript, drop)?;
    }
    let top = workspace::top(&cursor.cwd.filter(|dir| dir.is_dir()).unwrap_or(store.paths.cwd.clone()));
    let workspace = Workspace::at(&store.paths, &top);
    let settings = settings_in(&store.config, &workspace);
    let task = caught_up(store, transcript, &top, &workspace)?;
    let detectors = task.detectors(store, &settings, Trigger::Run);
    let there = store.in_workspace(&top, task.trunk.clone())?;
    let end = Instant::now() + Duration::from_secs(settings.deadline_seconds.into());
    let Some(PreparedRequest { request, .. }) = request::prepare(&there, &task, &detectors, end)? else {
        return Ok(PassPreview::default());
    };
    let Request { system, user, schema, .. } = (*request).clone();
    Ok(PassPreview { system: Some(system), text: Some(user), schema: Some(schema), most_tokens: request.most_tokens() })
}

/// The task of a transcript, or else the latest one in the workspace, with what is new read into its spool.
fn caught_up(store: &Store, transcript: Option<&Path>, top: &Path, workspace: &Workspace) -> Result<Task> {
    let paths = &store.paths;
    let named = transcript.map(|typed| real(&paths.expand(typed, &paths.cwd)));
    let mut known = Task::all(paths).into_iter().filter(|task| task.workspace == top && !task.has_ended);
    let live = known.find(|task| named.as_ref().is_none_or(|named| real(&task.transcript) == *named));
    let mut task = match (live, named.or_else(|| folders::latest_transcript(&store.paths))) {
        (Some(task), _) => task,
        (None, Some(transcript)) => {
            files::open(&transcript)
                .map_err(|cause| Error { code: Code::NotFound, ..Error::io("read", &transcript, cause) })?;
            let key = Task::key_of(&transcript.file_stem().unwrap_or_default().to_string_lossy());
            let mut task = Task::load_or_begin(paths, &key);
            task.enter(top);
            Task { transcript, trunk: store.named_trunk(), has_ended: false, ..task }
        }
        (None, None) => {
            let hint = "Start one, or name a transcript.";
            return Err(Error::new(Code::NotFound, "there is no conversation in this workspace", hint));
        }
    };
    task.seen = store.clock.now();
    task.spool.catch_up(&task.transcript, top, workspace.unread_until, store.config.transcript)?;
    Ok(task)
}

/// Returns false if the task is gone, or no longer observed.
fn pass(store: &Store, key: &str, trigger: Trigger, end: Instant) -> Result<bool> {
    let paths = &store.paths;
    let taken = Task::update(paths, key, |task| {
        task.is_turn_over = false;
        task.clone()
    });
    let Some(task) = taken? else { return Ok(false) };
    let workspace = Workspace::at(paths, &task.workspace);
    if !workspace.observe {
        return Ok(false);
    }
    let store = &store.in_workspace(&task.workspace, task.trunk.clone())?;
    let settings = settings_in(&store.config, &workspace);
    let detectors = task.detectors(store, &settings, trigger);
    let events = &task.spool.events;
    let characters = task.spool.characters_after(task.spool.checked);
    // This stands if the worker is ended during the call.
    let silence = Some("none has come".into());
    let mut entry = Pass { at: store.clock.now(), trigger, characters, called: false, tokens: 0, silence };

    // The rules' findings are stored first, so that they do not wait for the model.
    let found = detectors.iter().flat_map(|detector| apply_rule(store, &task, detector)).collect();
    Task::update(paths, key, |stored| {
        stored.spool.checked = stored.spool.checked.max(task.spool.latest);
        stored.passes.push(Pass { called: true, ..entry.clone() });
        stored.weigh(found, events, entry.at);
    })?;
    let answered = ask(store, &task, &detectors, end, &mut entry);
    entry.silence = answered.as_ref().err().map(|error| error.message.clone());
    tracing::debug!(?trigger, characters, entry.called, entry.tokens, answered = answered.is_ok(), "ran a pass");
    let stored = Task::update(paths, key, |stored| {
        stored.passes.pop();
        stored.passes.push(entry);
        if let Ok(found) = answered {
            stored.spool.sent = stored.spool.sent.max(task.spool.latest);
            stored.weigh(found, events, store.clock.now());
        }
    });
    Ok(stored?.is_some())
}

/// Makes the pass's call to the model, and enters its cost in `entry`.
fn ask(store: &Store, task: &Task, detectors: &[Detector], end: Instant, entry: &mut Pass) -> Result<Vec<Observation>> {
    let paths = &store.paths;
    let allowed = || match Workspace::at(paths, &task.workspace) {
        workspace if workspace.observe && !workspace.muted => Ok(workspace),
        _ => Err(Error::new(Code::Declined, "the workspace is muted", "Run `brain observe unmute`.")),
    };
    let (settings, client) = (&settings_in(&store.config, &allowed()?), Client::new(store)?.until(Some(end)));
    // With the budget spent, no granted command is run for nothing.
    budget::Budget::load(paths)?.allows(settings, &task.key, store.clock.now(), request::MAX_ANSWER)?;
    let Some(prepared) = request::prepare(store, task, detectors, end)? else { return Ok(Vec::new()) };
    let request = &prepared.request;
    // Preparing takes a while, in which consent may have been withdrawn.
    allowed()?;
    budget::reserve(paths, settings, &task.key, store.clock.now(), request.most_tokens())?;
    Task::update(paths, &task.key, |task| task.last_sent = (!task.has_ended).then(|| request.user.clone()))?;
    let answer = client.ask::<serde_json::Value>(request);
    entry.called = !answer.as_ref().is_err_and(|error| error.code == Code::Budget);
    entry.tokens = client.used.get();
    budget::settle(paths, &task.key, entry.tokens)?;
    if settings.debug {
        let Request { system, user, .. } = &**request;
        let dump = json!({ "system": system, "text": user, "answer": answer.as_ref().ok() });
        let file = Kind::ObserverDebug.path(paths, &task.key).join(format!("{}.json", task.spool.latest));
        files::write_private(&file, &files::to_json(&dump)?, files::Durability::Lazy)?;
    }
    let malformed =
        Error::new(Code::Model, "the model's answer is not the JSON that was asked for", "Try another model.");
    Ok(prepared.findings(serde_json::from_value(answer?).map_err(|cause| malformed.with_source(cause))?))
}
