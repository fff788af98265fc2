//! The observer's part in each hook: spool, start a worker if a pass is due, and deliver what waits.

use std::{ffi::OsStr, path::Path};

use jiff::Timestamp;

use super::{
    Advice, Audience, Status, Task, advice::WORTH_CONTINUING, budget, consent, folder, seconds_between, task, touched,
    touched::Touch,
};
use crate::{
    agents::claude::transcript::{Event, Kind, keep},
    checks::secrets::Masker,
    ops::{
        connect::Hook,
        conversation::frame::{advisory, inert},
    },
    store::{
        Setup,
        activity::{workspace, workspace::Workspace},
    },
    sys::{config::Config, error::Result, process, state::Lock},
};

/// A worker that has not reported after this long never started.
const LAUNCH_SECONDS: i64 = 20;

/// What a hook was told.
pub struct HookEvent<'a> {
    pub hook: Hook,
    pub conversation: &'a str,
    pub transcript: &'a Path,
    /// The file that a tool has just changed.
    pub edited: Option<&'a str>,
    pub last_reply: &'a str,
    /// A hook continued this turn already.
    pub is_continued: bool,
    pub is_subagent: bool,
}

#[derive(Debug, Default)]
pub struct Delivery {
    pub for_agent: Option<String>,
    pub for_person: Option<String>,
}

pub fn observe(setup: &Setup, firing: &HookEvent) -> Result<Delivery> {
    let (paths, now, key) = (&setup.paths, setup.clock.now(), Task::key_of(firing.conversation));
    if firing.hook == Hook::SessionEnd && folder(paths).exists() {
        Task::update(paths, &key, |task| {
            task.drop_spool();
            task.waiting().for_each(|advice| advice.decide(Status::Expired, "Expired: the conversation ended."));
            (task.has_ended, task.seen) = (true, now);
        })?;
        return touched::leave(paths, &key).map(|()| Delivery::default());
    }
    // Nothing below, the transcript least of all, is opened without consent.
    let workspace = Workspace::at(paths, &paths.cwd);
    if !workspace.observe || firing.conversation.is_empty() || firing.hook == Hook::SessionEnd {
        return Ok(Delivery::default());
    }
    let (config, top) = (Config::load(paths)?, workspace::top(&paths.cwd));
    let (settings, edited) = (consent::settings(&config, &workspace), firing.edited.map(|path| paths.cwd.join(path)));
    match edited.clone() {
        Some(path) => Touch { task: key.clone(), path, at: now }.record(paths)?,
        None => touched::prune(paths, now)?,
    }

    let lock = task::lock(paths)?;
    let mut task = Task::load_or_begin(paths, &key, now);
    task.enter(&top);
    (task.trunk, task.transcript) = (setup.trunk.clone(), firing.transcript.to_owned());
    (task.seen, task.has_ended) = (now, false);
    task.spool.catch_up(&task.transcript, &top, workspace.unread_until, config.transcript)?;
    let path = edited.map(|path| keep(&mut Masker::default(), &path.to_string_lossy(), 4_000));
    if let Some(path) = path.filter(|path| task.spool.after(0).all(|event| !event.text.contains(path))) {
        task.spool.push(Event { kind: Kind::Tool, text: format!("Edited {path}") });
    }
    if firing.hook == Hook::Stop {
        task.spool.close_turn(firing.last_reply, config.transcript);
        task.is_turn_over = task.spool.latest > task.spool.sent;
    }
    task.expire(now);

    let delivery = match firing.hook {
        // The editor discards what this hook says, and a subagent is not the one to be told.
        _ if workspace.muted || firing.is_subagent || firing.hook == Hook::PreCompact => Delivery::default(),
        Hook::Stop => {
            let is_sure =
                |advice: &Advice| advice.audience == Audience::Both && advice.finding.confidence >= WORTH_CONTINUING;
            let refusal = match () {
                () if !task.waiting().any(|advice| is_sure(advice)) => {
                    Some(format!("its confidence is under {WORTH_CONTINUING}"))
                }
                () if firing.is_continued => Some("a hook has continued it already".into()),
                () if !settings.finish_gate => Some("the finish gate is off".into()),
                () => budget::continue_turn(paths, &lock, &key, now).err().map(|error| error.message),
            };
            for (advice, why) in
                task.waiting().filter(|advice| advice.audience == Audience::Both).zip(refusal.iter().cycle())
            {
                advice.decide(Status::Waiting, format!("The stopped turn was not continued: {why}."));
            }
            task.deliver(firing.hook, |advice| {
                advice.audience == Audience::Person || refusal.is_none() && is_sure(advice)
            })
        }
        hook => task.deliver(hook, |_| true),
    };

    let is_starting =
        task.launched.is_some_and(|at| (0..LAUNCH_SECONDS).contains(&seconds_between(at, Timestamp::now())));
    let launches =
        !is_starting && task.due(&settings, now).is_some() && !Lock::is_held(paths, &Task::worker_lock(&key));
    task.launched = if launches { Some(Timestamp::now()) } else { task.launched };
    task.save(paths, &lock)?;
    drop(lock);
    if launches {
        // The next hook tries again, and what is being delivered must not be lost to this.
        drop(process::detach(&["observe", "work", &key].map(OsStr::new), &task.workspace));
    }
    Ok(delivery)
}

impl Task {
    fn deliver(&mut self, hook: Hook, is_wanted: impl Fn(&Advice) -> bool) -> Delivery {
        let (mut to_agent, mut to_person) = (Vec::new(), Vec::new());
        for advice in self.waiting().filter(|advice| is_wanted(advice)).take(5) {
            let source = advice.finding.note.as_ref().map(|note| format!(" (see {note})")).unwrap_or_default();
            let line = inert(&mut Masker::default(), &format!("{}{source}", advice.finding.message), 700);
            let (to, why) = match (advice.audience, hook) {
                (Audience::Both, Hook::Stop) => {
                    ("told the agent", "Delivered by the finish gate, which continued the turn.".into())
                }
                (Audience::Both, _) => {
                    ("told the agent", format!("Delivered to the agent and you by the {} hook.", hook.name()))
                }
                _ => ("for you only", format!("Shown to you by the {} hook.", hook.name())),
            };
            to_person.push(format!("brain's observer ({to}): {line}"));
            to_agent.extend((advice.audience == Audience::Both).then_some(line));
            advice.decide(Status::Delivered, why);
        }
        Delivery { for_agent: advisory(&to_agent), for_person: (!to_person.is_empty()).then(|| to_person.join("\n")) }
    }
}
