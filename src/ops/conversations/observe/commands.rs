//! The observer's commands that change its set-up or run a pass, each with its report.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::{
    advice::Advice,
    consent, pass,
    report::ObserverStatus,
    task,
    task::{Pass, Task},
};
use crate::{
    store::{
        Store,
        activity::{workspace, workspace::Grant},
    },
    sys::error::Result,
};

/// A change to how the observer is set up in this workspace.
#[derive(Debug, Clone)]
pub enum ObserverChange {
    Enable,
    Disable,
    Mute,
    Unmute,
    /// With no value, the global setting applies again.
    Set {
        key: String,
        value: Option<String>,
    },
    Grant(GrantPlan),
    Revoke {
        detector: String,
    },
}

pub fn configure(store: &Store, change: ObserverChange) -> Result<ObserverStatus> {
    match change {
        ObserverChange::Enable => consent::enable(store),
        ObserverChange::Disable => consent::disable(store),
        ObserverChange::Mute => consent::mute(store),
        ObserverChange::Unmute => consent::unmute(store),
        ObserverChange::Set { key, value } => consent::set(store, &key, value.as_deref()),
        ObserverChange::Grant(plan) => consent::grant(store, &plan.detector, plan.grant),
        ObserverChange::Revoke { detector } => consent::revoke(store, &detector),
    }?;
    Ok(ObserverStatus::of(store))
}

/// What a detector asks to read and run. Exactly this is granted, even if its file changes while the person decides.
#[derive(Debug, Clone)]
pub struct GrantPlan {
    detector: String,
    grant: Grant,
}

impl GrantPlan {
    pub fn prepare(store: &Store, detector: &str) -> Result<Self> {
        Ok(Self { detector: detector.into(), grant: consent::asked_by(store, detector)? })
    }

    /// `None` if the detector asks for nothing.
    pub fn question(&self) -> Option<String> {
        let mut wants: Vec<_> = self.grant.reads.iter().map(|path| format!("read {path}")).collect();
        wants.extend(self.grant.runs.iter().map(|line| format!("run `{line}`")));
        if wants.is_empty() {
            return None;
        }
        Some(format!("Let {} {} here, and send the result to the model?", self.detector, wants.join(", ")))
    }
}

/// The request that a pass would send. It is empty if there is nothing new.
#[derive(Debug, Default, Serialize)]
pub struct PassPreview {
    pub system: Option<String>,
    pub text: Option<String>,
    pub schema: Option<Value>,
    pub most_tokens: usize,
}

pub fn preview(store: &Store, transcript: Option<&Path>) -> Result<PassPreview> {
    let Some(request) = pass::preview(store, transcript)? else { return Ok(PassPreview::default()) };
    Ok(PassPreview {
        system: Some(request.system.clone()),
        text: Some(request.user.clone()),
        schema: Some(request.schema.clone()),
        most_tokens: request.most_tokens(),
    })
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
    let earlier: Vec<_> =
        Task::all(&store.paths).into_iter().flat_map(|task| task.advice).map(|advice| advice.id).collect();
    let mut task = pass::run(store, transcript)?;
    task.advice.retain(|advice| !earlier.contains(&advice.id));
    Ok(PassReport { pass: task.passes.pop(), task: task.key, advice: task.advice })
}

#[derive(Debug, Clone, Copy)]
pub enum ForgetScope {
    ThisWorkspace,
    Everywhere,
}

#[derive(Debug, Serialize)]
pub struct ForgottenLedgers {
    pub forgotten: usize,
}

pub fn forget(store: &Store, scope: ForgetScope) -> Result<ForgottenLedgers> {
    let top = match scope {
        ForgetScope::ThisWorkspace => Some(workspace::top(&store.paths.cwd)),
        ForgetScope::Everywhere => None,
    };
    Ok(ForgottenLedgers { forgotten: task::forget(&store.paths, top.as_deref())? })
}
