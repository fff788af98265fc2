//! What the person hears about updates without asking: that one waits, and how an unwatched one ended.

use std::ffi::OsStr;

use super::{
    Layout, Receipt,
    attempt::{ATTEMPT, LOCK, Step},
    release::{Release, Signature, UpdateCheck},
};
use crate::{
    store::Store,
    sys::{
        error::Result,
        files,
        files::Durability,
        paths::Paths,
        process,
        state::{Kind, Lock},
    },
};

/// How an update ended that nobody saw end. It is told once.
pub fn take_ending(paths: &Paths) -> Option<String> {
    let attempt = ATTEMPT.file(paths).load().ok()?.filter(|_| !Lock::is_held(paths, LOCK))?;
    ATTEMPT.file(paths).remove().ok()?;
    let (now, to, step) = (Layout::of(paths).version()?, attempt.to, attempt.step);
    attempt.ending.or(Some(match step {
        Step::Switch | Step::Replay if now.to_string() == to => format!("The update to {to} was interrupted after the switch. Finish it with `brain install --yes`, or go back with `brain update --rollback`."),
        _ => format!("The update to {to} was interrupted at the step \"{}\". Version {now} is still in use; `brain update` tries again.", step.label()),
    }))
}

/// A release that could be installed, and that the person has not gone back from.
pub fn waiting(paths: &Paths) -> Option<Release> {
    let (release, receipt) = (UpdateCheck::load(paths)?.release?, Receipt::load(paths).ok()??);
    (!matches!(release.signature, Signature::Refused(_)) && !receipt.shuns(&release.version)).then_some(release)
}

/// For the session-start hook: launches the day's check, and returns what the agent should pass on.
pub fn at_session_start(store: &Store) -> Result<Option<String>> {
    let (paths, today) = (&store.paths, store.clock.date(store.clock.now()));
    let Some(receipt) =
        super::update::managed(paths)?.filter(|receipt| receipt.source.is_some() && store.config.update.check)
    else {
        return Ok(None);
    };
    let (release, sighting, is_silent) =
        (waiting(paths), UpdateCheck::load(paths).unwrap_or_default(), receipt.auto && receipt.signers.is_some());
    if store.clock.days_since(sighting.at) >= 1 {
        UpdateCheck { at: store.clock.now(), ..sighting }.save(paths)?;
        process::detach(&["update", if is_silent { "--unattended" } else { "--check" }].map(OsStr::new), &paths.home)?;
    }
    let Some(release) = release.filter(|release| !super::update::may_be_silent(&receipt, release)) else {
        return Ok(None);
    };
    let (file, told) = (Kind::UpdateTold.path(paths, ""), format!("{} {today}", release.version));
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
