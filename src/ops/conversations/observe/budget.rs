//! What the observer may still spend. It is synced to disk before a call, and neither a crash nor `forget` refills it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{HOUR, lock, seconds_between};
use crate::sys::{
    config::Observer as Settings,
    display::grouped,
    error::{Code, Error, Result},
    paths::Paths,
    state::{Kind, Lock, Stored},
};

pub const BUDGET: Stored<Budget> = Stored::new(Kind::ObserverBudget);
/// How often a task's stopped turn may be continued.
const MAX_CONTINUATIONS: usize = 3;
/// An editor can resume a conversation for about this long.
const KEEP_SECONDS: i64 = 30 * 24 * HOUR;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct TaskAccount {
    tokens: usize,
    at: Timestamp,
    continuations: Vec<Timestamp>,
    /// How far the transcript had been read when its ledger was deleted, so that nothing is sent twice.
    offset: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    tasks: BTreeMap<String, TaskAccount>,
    /// The calls of the last hour: when, for which task, and their tokens.
    calls: Vec<(Timestamp, String, usize)>,
}

impl Budget {
    /// A damaged budget file is an error, which turns the observer off.
    pub fn load(paths: &Paths) -> Result<Self> {
        Ok(BUDGET.file(paths).load()?.unwrap_or_default())
    }

    pub fn of_task(&self, task: &str) -> usize {
        self.tasks.get(task).map_or(0, |account| account.tokens)
    }

    pub fn offset(&self, task: &str) -> u64 {
        self.tasks.get(task).map_or(0, |account| account.offset)
    }

    pub fn allows(&self, settings: &Settings, task: &str, now: Timestamp, tokens: usize) -> Result<()> {
        let limits =
            [("task", self.of_task(task), settings.task_tokens), ("hour", self.of_hour(now), settings.hour_tokens)];
        let exceeded = limits.into_iter().find(|(_, spent, limit)| spent.saturating_add(tokens) > *limit);
        let Some((span, spent, limit)) = exceeded else { return Ok(()) };
        let left = grouped(limit.saturating_sub(spent));
        let message = format!("the {left} tokens that are left of the {span}'s budget are too few");
        Err(Error::new(Code::Budget, message, format!("Raise `observer.{span}_tokens`.")))
    }

    pub fn of_hour(&self, now: Timestamp) -> usize {
        let recent = self.calls.iter().filter(|(at, ..)| seconds_between(*at, now) < HOUR);
        recent.fold(0, |sum, (.., tokens)| sum.saturating_add(*tokens))
    }
}

/// Books the most that a call can take.
pub fn reserve(paths: &Paths, settings: &Settings, task: &str, now: Timestamp, tokens: usize) -> Result<()> {
    BUDGET.file(paths).update(&lock(paths)?, |budget| {
        budget.allows(settings, task, now, tokens)?;
        let account = budget.tasks.entry(task.into()).or_default();
        account.tokens += tokens;
        account.at = now;
        budget.calls.retain(|(at, ..)| seconds_between(*at, now) < HOUR);
        budget.calls.push((now, task.into(), tokens));
        Ok(())
    })
}

/// Puts what the task's latest call took in the place of what was booked.
pub fn settle(paths: &Paths, task: &str, used: usize) -> Result<()> {
    BUDGET.file(paths).update(&lock(paths)?, |budget| {
        let call = budget.calls.iter_mut().rfind(|(_, own, _)| own == task);
        if let Some(((.., booked), account)) = call.zip(budget.tasks.get_mut(task)) {
            account.tokens = account.tokens.saturating_sub(*booked).saturating_add(used);
            *booked = used;
        }
        Ok(())
    })
}

/// Books the continuation of a stopped turn, or says why there can be none.
pub fn continue_turn(paths: &Paths, lock: &Lock, task: &str, now: Timestamp) -> Result<()> {
    BUDGET.file(paths).update(lock, |budget| {
        let account = budget.tasks.entry(task.into()).or_default();
        let refusal = |why: &str| Err(Error::new(Code::Budget, why, "The advice waits for the next hook."));
        match &account.continuations[..] {
            all if all.len() >= MAX_CONTINUATIONS => return refusal("three turns of this task were continued already"),
            [.., last] if seconds_between(*last, now) < HOUR => return refusal("a turn was continued within the hour"),
            _ => account.continuations.push(now),
        }
        account.at = now;
        Ok(())
    })
}

/// Keeps how far a transcript was read, before its ledger is deleted.
pub fn bookmark(paths: &Paths, lock: &Lock, task: &str, at: Timestamp, offset: u64) -> Result<()> {
    BUDGET.file(paths).update(lock, |budget| {
        let account = budget.tasks.entry(task.into()).or_default();
        account.at = account.at.max(at);
        account.offset = offset;
        Ok(())
    })
}

pub fn prune(paths: &Paths, now: Timestamp) -> Result<()> {
    let is_old = |account: &TaskAccount| seconds_between(account.at, now) > KEEP_SECONDS;
    if !Budget::load(paths).is_ok_and(|budget| budget.tasks.values().any(is_old)) {
        return Ok(());
    }
    BUDGET.file(paths).update(&lock(paths)?, |budget| {
        budget.tasks.retain(|_, account| !is_old(account));
        Ok(())
    })
}
