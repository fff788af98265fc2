//! Lets tests interrupt a debug build at each step of a transaction or an update. A release build has no such switch.

/// `BRAIN_FAULT=kill:N`, `stop:N` or `fail:N` kills the process, stops it, or fails the write at the Nth step.
pub fn step() -> std::io::Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rustix::process::{Signal, getpid, kill_process};

    static STEPS: AtomicUsize = AtomicUsize::new(0);
    let Some(Ok(fault)) = cfg!(debug_assertions).then(|| std::env::var("BRAIN_FAULT")) else { return Ok(()) };
    match fault.strip_suffix(&format!(":{}", STEPS.fetch_add(1, Ordering::Relaxed))) {
        Some("kill") => Ok(kill_process(getpid(), Signal::KILL)?),
        Some("stop") => Ok(kill_process(getpid(), Signal::STOP)?),
        Some("fail") => Err(std::io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    }
}

/// `BRAIN_FAULT=no-effects` lets every write through unjudged, so that a test can show what that check prevents.
pub fn skips_effects() -> bool {
    cfg!(debug_assertions) && std::env::var_os("BRAIN_FAULT").is_some_and(|fault| fault == "no-effects")
}
