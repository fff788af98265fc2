//! The one background worker. It archives, snapshots, saves and indexes and, where it may, runs missions.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    path::PathBuf,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Job, Mission, MissionReport, MissionRequest};
use crate::{
    ops::{
        conversations::{
            archive::{self, Record},
            observe,
        },
        inbox::{self, Assessed, ProposalKind},
        share::knit::share,
    },
    search::{Index, semantic},
    store::{
        Store,
        activity::{
            background::{HookRun, RUNS, WORKER_LOCK, WorkerStatus},
            conversation::Conversation,
            usage,
            workspace::Workspace,
        },
        conversations,
        knit::provenance,
    },
    sys::{
        config::Provider,
        error::{Code, Result},
        files::{self, Durability},
        hash::Hash,
        log::{Loggable, OrLog},
        paths::Paths,
        process,
        state::{self, Kind, Lock},
    },
};

/// A conversation that the model failed on this often is left for `brain tend`.
const MAX_FAILURES: u32 = 3;

#[derive(Debug, Default, Serialize)]
pub struct Drained {
    /// False if another worker was running.
    pub ran: bool,
    pub outcomes: Vec<MissionReport>,
    pub errors: Vec<String>,
}

impl Drained {
    /// A step that fails does not stop the next.
    #[track_caller]
    fn keep_error<T>(&mut self, outcome: Result<T>) {
        if let Err(error) = outcome {
            tracing::warn!(error = error.kind_for_log(), at = %std::panic::Location::caller(), "a step failed");
            self.errors.push(error.message);
        }
    }
}

/// Its presence asks a running worker to go round once more.
fn rerun_flag(paths: &Paths) -> PathBuf {
    Kind::WorkerRerun.path(paths, "")
}

/// Starts the worker, unless one is running.
pub fn wake(store: &Store) -> Result<()> {
    files::write_private(&rerun_flag(&store.paths), b"", Durability::Lazy)?;
    if Lock::is_held(&store.paths, WORKER_LOCK) {
        return Ok(());
    }
    let trunk = store.named_trunk();
    let mut args: Vec<_> = trunk.iter().flat_map(|trunk| [OsStr::new("--trunk"), trunk.as_os_str()]).collect();
    args.push(OsStr::new("drain"));
    process::detach(&args, &store.paths.cwd)
}

/// Leaves the editor's session, so that closing the terminal does not end this worker, and ends at a deadline instead.
pub fn leave_session(deadline: Duration) {
    // It fails only for a process that leads its group, which is one that a person started from a shell.
    let _ = rustix::process::setsid();
    process::exit_after(deadline, || tracing::warn!("the worker ran out of time"));
}

pub fn drain(store: &Store) -> Result<Drained> {
    let paths = &store.paths;
    let start = Instant::now();
    let mut drained = Drained::default();
    let end = start + Duration::from_secs(store.config.worker.deadline_seconds.into());
    while !drained.ran || rerun_flag(paths).exists() && Instant::now() < end {
        // A status line that looks at the lock holds it for an instant.
        let _lock = match Lock::named(paths, WORKER_LOCK, Duration::from_millis(40)) {
            Err(error) if error.code == Code::Locked => break,
            lock => lock?,
        };
        files::optional(std::fs::remove_file(rerun_flag(paths))).or_log("clear the rerun flag");
        drained.ran = true;
        round(store, end, &mut drained);
        tracing::debug!(missions = drained.outcomes.len(), errors = drained.errors.len(), elapsed = ?start.elapsed(), "the round is done");
        WorkerStatus::announce(paths, "idle");
        let (milliseconds, error) = (start.elapsed().as_millis() as u64, drained.errors.first().cloned());
        HookRun { at: store.clock.now(), milliseconds, error }.record(paths, "worker");
    }
    Ok(drained)
}

fn round(store: &Store, end: Instant, drained: &mut Drained) {
    let paths = &store.paths;
    WorkerStatus::announce(paths, "archiving");
    drained.keep_error(store.snapshot());
    for record in Record::all(paths) {
        archive::wait_for_transcript(store, &record);
        if record.is_behind && record.transcript.exists() {
            let there = store.in_workspace(&record.workspace, record.trunk.clone());
            drained.keep_error(there.and_then(|there| archive::write(&there, &record, state::LOCK_TIMEOUT)));
        } else if !record.is_queued() && store.clock.days_since(record.ended) > store.config.history.keep_days.into() {
            record.remove(paths);
        }
    }
    let was_asked_to_save = std::fs::remove_file(Kind::WorkerSave.path(paths, "")).is_ok();
    if was_asked_to_save {
        drained.keep_error(provenance::save(store));
    }

    WorkerStatus::announce(paths, "indexing");
    drained.keep_error(Index::commit_all(store).and_then(|()| usage::fold(paths)));
    Conversation::sweep(paths);
    drained.keep_error(observe::sweep(paths, store.clock));
    conversations::expire(store).or_log("drop old prompts");
    share::revoke_expired(store);

    if store.config.model.provider != Provider::None {
        let tended = tend_workspaces(store, end, &mut drained.outcomes);
        drained.keep_error(tended);
    }
    // Last, since it may take all the time that is left. The next round goes on where it was ended.
    semantic::embed_if_installed(store).or_log("embed the notes");
}

/// Stops at the first failure, since a lack of credit or time would be the same in the next workspace.
fn tend_workspaces(store: &Store, end: Instant, outcomes: &mut Vec<MissionReport>) -> Result<()> {
    let paths = &store.paths;
    let queued = Record::all(paths).into_iter().filter(Record::is_queued);
    let mut workspaces: BTreeSet<_> = queued.map(|record| (record.workspace, record.trunk)).collect();
    workspaces.extend(Workspace::all(paths).into_keys().map(|top| (top, store.named_trunk())));
    workspaces.retain(|(top, _)| Workspace::at(paths, top).may_tend());
    workspaces.into_iter().try_for_each(|(top, trunk)| tend(&store.in_workspace(&top, trunk)?, end, outcomes))
}

/// Asks the next round to commit the trunk.
pub fn ask_to_save(paths: &Paths) -> Result<()> {
    files::write_private(&Kind::WorkerSave.path(paths, ""), b"", Durability::Lazy)
}

fn tend(store: &Store, end: Instant, outcomes: &mut Vec<MissionReport>) -> Result<()> {
    let paths = &store.paths;
    let file = RUNS.file(paths);
    let mut runs = file.load()?.unwrap_or_default();
    for Assessed { proposal, assessment } in inbox::waiting(store)?.0 {
        if proposal.kind == ProposalKind::Tend && !assessment.stale.is_empty() {
            // One that overlaps a later edit stays stale, for the person to decide.
            inbox::refresh(store, &proposal.id, inbox::Overlaps::Refuse).or_log("refresh a stale proposal");
        }
    }
    for mission in Mission::all() {
        let key = format!("{} {}", mission.name(), paths.cwd.display());
        let (last, (activity, cooldown_days)) = (runs.get(&key).copied(), mission.activity_and_cooldown());
        if last.is_some_and(|(at, _)| store.clock.days_since(at) < cooldown_days) {
            continue;
        }
        for call in MissionRequest::prepare(store, *mission)? {
            let sent = Some(Hash::of(&call.request.user));
            let is_repeat = last.is_some_and(|(_, before)| before == sent);
            let keeps_failing = matches!(&call.job, Job::Distil(job) if job.record.failures >= MAX_FAILURES);
            // Consent is read again before every call, since it may have been withdrawn meanwhile.
            if keeps_failing || is_repeat || !Workspace::at(paths, &paths.cwd).may_tend() {
                continue;
            }
            WorkerStatus::announce(paths, activity);
            let outcome = call.run(store, Some(end));
            if *mission != Mission::Distil {
                runs.insert(key.clone(), (store.clock.now(), if outcome.is_ok() { sent } else { None }));
                file.save(&runs)?;
            }
            outcomes.push(outcome?);
        }
    }
    Ok(())
}
