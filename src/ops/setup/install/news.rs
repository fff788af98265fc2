//! What the person hears about updates without asking: that one waits, and how an unwatched one ended.

use std::ffi::OsStr;

use super::{
    Receipt,
    attempt::{ATTEMPT, Attempt, LOCK, UpdateStep},
    release::{Release, Signature, UpdateCheck},
    update,
};
use crate::{
    store::Store,
    sys::{
        error::Result,
        files,
        files::Durability,
        installation::Layout,
        log::OrLog,
        paths::Paths,
        process,
        state::{Kind, Lock},
    },
};

/// How an update ended that nobody saw end. It is told once.
pub fn take_ending(paths: &Paths) -> Option<String> {
    // Every command comes here, so a damaged record is left for doctor to report.
    let Attempt { to, step, ending } = ATTEMPT.file(paths).load().ok()??;
    if Lock::is_held(paths, LOCK) {
        return None;
    }
    ATTEMPT.file(paths).remove().or_log("remove the record of an update")?;
    let installed = Layout::of(paths).version()?;
    if ending.is_some() {
        return ending;
    }
    Some(if matches!(step, UpdateStep::Switch | UpdateStep::Replay) && installed.to_string() == to {
        format!(
            "The update to {to} was interrupted after the switch. \
             Finish it with `brain install --yes`, or go back with `brain update --rollback`."
        )
    } else {
        format!(
            "The update to {to} was interrupted at the step \"{}\". \
             Version {installed} is still in use; `brain update` tries again.",
            step.label()
        )
    })
}

/// A release that could be installed, and that the person has not gone back from.
pub fn waiting(paths: &Paths) -> Option<Release> {
    let release = UpdateCheck::load(paths)?.release?;
    let receipt = Receipt::load(paths).or_log("read the receipt")??;
    (!matches!(release.signature, Signature::Refused(_)) && !receipt.was_rolled_back(&release.version))
        .then_some(release)
}

/// For the session-start hook: launches the day's check, and returns what the agent should pass on.
pub fn at_session_start(store: &Store) -> Result<Option<String>> {
    let paths = &store.paths;
    let Some(receipt) = update::managed(paths)? else { return Ok(None) };
    if receipt.source.is_none() || !store.config.update.check {
        return Ok(None);
    }
    let release = waiting(paths);
    let last_check = UpdateCheck::load(paths).unwrap_or_default();
    if store.clock.days_since(last_check.at) >= 1 {
        UpdateCheck { at: store.clock.now(), ..last_check }.save(paths)?;
        let mode = if receipt.auto && receipt.signers.is_some() { "--unattended" } else { "--check" };
        process::detach(&["update", mode].map(OsStr::new), &paths.home)?;
    }
    let Some(release) = release.filter(|release| !update::may_be_silent(&receipt, release)) else { return Ok(None) };
    // Each release is mentioned once a day.
    let file = Kind::UpdateTold.path(paths, "");
    let told = format!("{} {}", release.version, store.clock.date(store.clock.now()));
    if files::read_text(&file).ok().flatten().as_ref() == Some(&told) {
        return Ok(None);
    }
    files::write_private(&file, told.as_bytes(), Durability::Lazy)?;
    Ok(Some(format!(
        "Version {} of brain, the user's memory tool, is available. {} The user has not been asked yet; if they agree, `brain update --yes` installs it.",
        release.version,
        release.signature.words()
    )))
}
