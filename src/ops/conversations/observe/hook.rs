//! The observer's part in each hook: spool, start a worker if a pass is due, and deliver what waits.

use std::{ffi::OsStr, path::Path};

use jiff::Timestamp;

use super::{
    budget,
    gate::MIN_TO_CONTINUE,
    has_records, lock, seconds_between, settings_in,
    task::{Advice, AdviceStatus, Audience, Task, Touch, update_touches},
};
use crate::{
    agents::{
        hook::{Hook, HookEvent, HookReply},
        transcript::{Event, EventKind, keep},
    },
    checks::secrets::Masker,
    ops::conversations::frame::{advisory, inert},
    store::{
        Setup,
        activity::workspace::{self, Workspace},
    },
    sys::{
        config::Config,
        error::Result,
        log::OrLog,
        paths::Paths,
        process,
        state::{Kind, Lock},
    },
};

/// A worker that has not reported after this long never started.
const LAUNCH_SECONDS: i64 = 20;
/// Pieces of advice in one reply.
const MAX_DELIVERED: usize = 5;

fn say_nothing(reason: &'static str) -> HookReply {
    tracing::debug!(reason, "the observer says nothing");
    HookReply::default()
}

pub fn observe(setup: &Setup, event: &HookEvent, transcript: &Path) -> Result<HookReply> {
    let paths = &setup.paths;
    let now = setup.clock.now();
    let key = Task::key_of(event.conversation);
    if event.hook == Hook::SessionEnd {
        if has_records(paths) {
            end_task(paths, &key, now)?;
        }
        return Ok(say_nothing("the conversation has ended"));
    }
    // Nothing below, the transcript least of all, is opened without consent.
    let workspace = Workspace::at(paths, &paths.cwd);
    if !workspace.observe {
        return Ok(say_nothing("it is off in this workspace"));
    }
    if event.conversation.is_empty() {
        return Ok(say_nothing("the conversation has no id"));
    }
    let config = Config::load(paths)?;
    let settings = settings_in(&config, &workspace);
    let top = workspace::top(&paths.cwd);
    let edited = event.edited_file().map(|path| paths.cwd.join(path));
    update_touches(paths, now, |all| {
        all.retain(|touch| touch.task != key || Some(&touch.path) != edited.as_ref());
        all.extend(edited.clone().map(|path| Touch { task: key.clone(), path, at: now }));
    })?;

    let lock = lock(paths)?;
    let mut task = Task::load_or_begin(paths, &key);
    task.enter(&top);
    task.trunk = setup.trunk.clone();
    task.transcript = transcript.to_owned();
    task.seen = now;
    task.has_ended = false;
    task.spool.catch_up(transcript, &top, workspace.unread_until, config.transcript)?;
    if let Some(path) = edited {
        // The transcript may lag behind the hook.
        let path = keep(&mut Masker::default(), &path.to_string_lossy(), 4_000);
        if task.spool.after(0).all(|event| !event.text.contains(&path)) {
            task.spool.push(Event { kind: EventKind::Tool, text: format!("Edited {path}") });
        }
    }
    if event.hook == Hook::Stop {
        task.spool.close_turn(event.last_reply, config.transcript);
        task.is_turn_over = task.spool.latest > task.spool.sent;
    }
    task.expire(now);

    let reply = if workspace.muted {
        say_nothing("the workspace is muted")
    } else if event.is_subagent {
        say_nothing("a subagent is not the one to be told")
    } else if event.hook == Hook::PreCompact {
        say_nothing("the agent discards what this hook says")
    } else if event.hook == Hook::Stop {
        let continued = if !task.waiting().any(|advice| is_worth_continuing(advice)) {
            Err(format!("its confidence is under {MIN_TO_CONTINUE}"))
        } else if event.is_continued {
            Err("a hook has continued it already".into())
        } else if !settings.finish_gate {
            Err("`observer.finish_gate` is off".into())
        } else {
            budget::continue_turn(paths, &lock, &key, now).map_err(|error| error.message)
        };
        deliver_at_turn_end(&mut task, continued)
    } else {
        deliver(&mut task, event.hook, |_| true)
    };

    let is_starting =
        task.launched.is_some_and(|at| (0..LAUNCH_SECONDS).contains(&seconds_between(at, Timestamp::now())));
    let needs_worker =
        !is_starting && task.due(&settings, now).is_some() && !Lock::is_held(paths, &Kind::ObserverLock.name(&key));
    if needs_worker {
        task.launched = Some(Timestamp::now());
    }
    task.save(paths, &lock)?;
    drop(lock);
    tracing::debug!(task = key, events = task.spool.latest, needs_worker, "observed");
    if needs_worker {
        // The next hook tries again, and what is being delivered must not be lost to this.
        process::detach(&["observe", "work", &key].map(OsStr::new), &task.workspace).or_log("start the observer");
    }
    Ok(reply)
}

fn end_task(paths: &Paths, key: &str, now: Timestamp) -> Result<()> {
    Task::update(paths, key, |task| {
        task.stop_reading("Expired: the conversation ended.");
        task.has_ended = true;
        task.seen = now;
    })?;
    update_touches(paths, now, |all| all.retain(|touch| touch.task != key))
}

fn is_worth_continuing(advice: &Advice) -> bool {
    advice.audience == Audience::Both && advice.finding.confidence >= MIN_TO_CONTINUE
}

/// Telling the agent anything here continues its turn, so unless that was allowed, its advice waits for the next hook.
fn deliver_at_turn_end(task: &mut Task, continued: Result<(), String>) -> HookReply {
    if let Err(why) = &continued {
        for advice in task.waiting().filter(|advice| advice.audience == Audience::Both) {
            advice.decide(AdviceStatus::Waiting, format!("The stopped turn was not continued: {why}."));
        }
    }
    deliver(task, Hook::Stop, |advice| {
        advice.audience == Audience::Person || continued.is_ok() && is_worth_continuing(advice)
    })
}

fn deliver(task: &mut Task, hook: Hook, is_wanted: impl Fn(&Advice) -> bool) -> HookReply {
    let mut to_agent = Vec::new();
    let mut to_person = Vec::new();
    for advice in task.waiting().filter(|advice| is_wanted(advice)).take(MAX_DELIVERED) {
        let source = advice.finding.note.as_ref().map(|note| format!(" (see {note})")).unwrap_or_default();
        let line = inert(&mut Masker::default(), &format!("{}{source}", advice.finding.message), 700);
        if advice.audience != Audience::Both {
            to_person.push(format!("brain's observer (for you only): {line}"));
            advice.decide(AdviceStatus::Delivered, format!("Shown to you by the {hook} hook."));
            continue;
        }
        to_person.push(format!("brain's observer (told the agent): {line}"));
        to_agent.push(line);
        let why = match hook {
            Hook::Stop => "Delivered when the agent stopped, which continued the turn.".into(),
            _ => format!("Delivered to the agent and you by the {hook} hook."),
        };
        advice.decide(AdviceStatus::Delivered, why);
    }
    if to_person.is_empty() {
        return say_nothing("no advice is due");
    }
    HookReply { for_agent: advisory(&to_agent), for_person: Some(to_person.join("\n")) }
}
