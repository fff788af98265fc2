//! The one background worker. It archives, snapshots, saves and indexes and, where it may, runs missions.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    path::PathBuf,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Mission, report::MissionReport, request::MissionRequest};
use crate::{
    ops::{
        conversation::{archive, queue::Record},
        inbox,
        inbox::ProposalKind,
        knit::provenance,
        observe,
    },
    search::Index,
    store::{
        Store,
        activity::{
            conversation::Conversation,
            hook_runs::HookRun,
            missions::RUNS,
            usage,
            worker_status::{WORKER_LOCK, WorkerStatus},
            workspace::Workspace,
        },
    },
    sys::{
        config::Provider,
        error::{Code, Result},
        files,
        files::Durability,
        hash::Hash,
        paths::Paths,
        process, state,
        state::{Kind, Lock},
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
    let trunk = (!store.discovers).then(|| [OsStr::new("--trunk"), store.trunk().dir.as_os_str()]);
    process::detach(&trunk.into_iter().flatten().chain([OsStr::new("drain")]).collect::<Vec<_>>(), &store.paths.cwd)
}

/// Leaves the editor's session, so that closing the terminal does not end this worker, and ends at a deadline instead.
pub fn leave_session(deadline: Duration) {
    // It fails only for a process that leads its group, which is one that a person started from a shell.
    let _ = rustix::process::setsid();
    process::exit_after(deadline, || tracing::warn!("the worker ran out of time"));
}

pub fn drain(store: &Store) -> Result<Drained> {
    let (paths, start, mut drained) = (&store.paths, Instant::now(), Drained::default());
    let end = start + Duration::from_secs(store.config.worker.deadline_seconds.into());
    while !drained.ran || rerun_flag(paths).exists() && Instant::now() < end {
        // A status line that looks at the lock holds it for an instant.
        let _lock = match Lock::named(paths, WORKER_LOCK, Duration::from_millis(40)) {
            Err(error) if error.code == Code::Locked => break,
            lock => lock?,
        };
        drop(std::fs::remove_file(rerun_flag(paths)));
        drained.ran = true;
        round(store, end, &mut drained);
        WorkerStatus::announce(paths, "idle");
        HookRun {
            at: store.clock.now(),
            milliseconds: start.elapsed().as_millis() as u64,
            error: drained.errors.first().cloned(),
        }
        .record(paths, "worker");
    }
    Ok(drained)
}

fn round(store: &Store, end: Instant, drained: &mut Drained) {
    let (paths, own_trunk) = (&store.paths, store.named_trunk());
    let mut note = |outcome: Result<()>| drained.errors.extend(outcome.err().map(|error| error.message));
    WorkerStatus::announce(paths, "archiving");
    note(store.snapshot().map(drop));
    let unsaved = Kind::WorkerSave.path(paths, "");
    for record in Record::all(paths) {
        if record.is_behind && record.transcript.exists() {
            note(
                store
                    .in_workspace(&record.workspace, record.trunk.clone())
                    .and_then(|store| archive::write(&store, &record, state::LOCK_TIMEOUT)),
            );
        } else if !record.is_queued() && store.clock.days_since(record.ended) > store.config.history.keep_days.into() {
            record.remove(paths);
        }
    }
    if std::fs::remove_file(&unsaved).is_ok() {
        note(provenance::save(store).map(drop));
    }
    WorkerStatus::announce(paths, "indexing");
    note(Index::open(store, &|_, _| {}).map(drop).and_then(|()| usage::fold(paths)));
    Conversation::sweep(paths);
    note(observe::sweep(paths, store.clock));
    if store.config.model.provider == Provider::None {
        return;
    }
    let queued =
        Record::all(paths).into_iter().filter(Record::is_queued).map(|record| (record.workspace, record.trunk));
    let here = Workspace::all(paths).into_keys().map(|top| (top, own_trunk.clone()));
    for (workspace, trunk) in
        queued.chain(here).filter(|(top, _)| Workspace::at(paths, top).may_tend()).collect::<BTreeSet<_>>()
    {
        if let Err(error) =
            store.in_workspace(&workspace, trunk).and_then(|store| tend(&store, end, &mut drained.outcomes))
        {
            // What failed here, such as credit or time, would fail in the next workspace too.
            return drained.errors.push(error.message);
        }
    }
}

/// Asks the next round to commit the trunk.
pub fn ask_to_save(paths: &Paths) -> Result<()> {
    files::write_private(&Kind::WorkerSave.path(paths, ""), b"", Durability::Lazy)
}

fn tend(store: &Store, end: Instant, outcomes: &mut Vec<MissionReport>) -> Result<()> {
    let (paths, file) = (&store.paths, RUNS.file(&store.paths));
    let mut runs = file.load()?.unwrap_or_default();
    for waiting in inbox::waiting(store)?
        .0
        .iter()
        .filter(|waiting| waiting.proposal.kind == ProposalKind::Tend && !waiting.assessment.stale.is_empty())
    {
        // One that overlaps a later edit stays stale, for the person to decide.
        drop(inbox::refresh(store, &waiting.proposal.id, false));
    }
    for mission in Mission::all() {
        let key = format!("{} {}", mission.name(), paths.cwd.display());
        let last = runs.get(&key).copied();
        if last.is_some_and(|(at, _)| store.clock.days_since(at) < mission.cooldown_days()) {
            continue;
        }
        for call in MissionRequest::prepare(store, *mission)? {
            let sent = Some(Hash::of(&call.request.user));
            let is_hopeless = call.failures() >= MAX_FAILURES;
            // Consent is read again before every call, since it may have been withdrawn meanwhile.
            if is_hopeless
                || last.is_some_and(|(_, before)| before == sent)
                || !Workspace::at(paths, &paths.cwd).may_tend()
            {
                continue;
            }
            WorkerStatus::announce(paths, mission.activity());
            let outcome = call.run(store, Some(end));
            if *mission != Mission::Distil {
                runs.insert(key.clone(), (store.clock.now(), sent.filter(|_| outcome.is_ok())));
                file.save(&runs)?;
            }
            outcomes.push(outcome?);
        }
    }
    Ok(())
}
