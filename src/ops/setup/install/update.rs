//! `update`: decides whether a release may be installed, whether the person is asked first, and what they hear unasked:
//! that one waits, and how an unwatched update ended.

use std::ffi::OsStr;

use serde::Serialize;

pub use super::switch::{ATTEMPT, UpdateOutcome, UpdateProgress, UpdateStep};
use super::{
    Receipt,
    release::{self, Release, Signature, UpdateCheck},
    switch::{self, Attempt, LOCK, OnProgress, lock},
};
use crate::{
    store::Store,
    sys::{
        error::{Code, Error, Result},
        files::{self, Durability},
        installation::Layout,
        log::OrLog,
        paths::Paths,
        process,
        state::{Kind, Lock},
    },
};

pub const UNMANAGED: &str = "This copy was not put in place by install.sh, so it does not update itself. \
    Run the `cargo install` command again with --force --locked, or run ./install.sh from a checkout.";

#[derive(Debug, Serialize)]
pub struct UpdateReport {
    /// Whether the installer put this copy in place. No other is ever changed.
    managed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated: Option<bool>,
    #[serde(flatten)]
    pub outcome: UpdateOutcome,
}

impl From<UpdateOutcome> for UpdateReport {
    fn from(outcome: UpdateOutcome) -> Self {
        let updated = match outcome {
            UpdateOutcome::Updated { .. } => Some(true),
            UpdateOutcome::Unmanaged { .. } | UpdateOutcome::Checked { .. } => Some(false),
            UpdateOutcome::AutoSet { .. } | UpdateOutcome::RolledBack { .. } => None,
        };
        Self { managed: !matches!(outcome, UpdateOutcome::Unmanaged { .. }), updated, outcome }
    }
}

impl UpdateReport {
    fn unmanaged(paths: &Paths) -> Self {
        let installed = Layout::of(paths).program();
        let message = if installed.exists() {
            format!("This is not the installed copy, so nothing was done. Run {} instead.", paths.tilde(&installed))
        } else {
            UNMANAGED.into()
        };
        UpdateOutcome::Unmanaged { current: env!("CARGO_PKG_VERSION"), message }.into()
    }

    /// One line, but for a release that waits, whose notes follow.
    pub fn text(&self) -> String {
        match &self.outcome {
            UpdateOutcome::Unmanaged { message, .. } => message.clone(),
            UpdateOutcome::AutoSet { auto: true } => "Signed releases will be installed without asking.".into(),
            UpdateOutcome::AutoSet { auto: false } => "Updates will ask first.".into(),
            UpdateOutcome::Checked { current, release: None } => format!("Version {current} is the newest."),
            UpdateOutcome::Checked { current, release: Some(release) } => announcement(release, current),
            UpdateOutcome::Updated { current, from, .. } => {
                format!("Updated from {from} to {current}. `brain update --rollback` goes back.")
            }
            UpdateOutcome::RolledBack { current, from } => format!("Went back from {from} to {current}."),
        }
    }
}

fn announcement(release: &Release, current: &str) -> String {
    let Release { version, signature, notes, .. } = release;
    format!("Version {version} is available; you have {current}. {signature}\n\n{notes}").trim_end().into()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UpdateMode {
    /// The person is asked, and watches.
    Attended,
    /// Only what `--auto-on` allows is installed, and the next start tells how it went.
    Unattended,
}

#[derive(Debug)]
pub enum UpdatePlan {
    NothingToInstall(UpdateReport),
    Ready(PendingUpdate),
}

/// A release that may be installed. No lock is held while the person decides.
#[derive(Debug)]
pub struct PendingUpdate {
    pub release: Release,
    current: String,
    mode: UpdateMode,
}

/// Looks for a newer release, and installs nothing.
pub fn check(store: &Store) -> Result<UpdateReport> {
    let Some(receipt) = managed(&store.paths)? else { return Ok(UpdateReport::unmanaged(&store.paths)) };
    let _lock = lock(&store.paths)?;
    let release = release::check_for_release(store, &receipt)?;
    Ok(UpdateOutcome::Checked { current: Layout::of(&store.paths).version_text(), release }.into())
}

/// Looks for a newer release. One whose signature is refused is an error, unless nobody is there to hear it.
pub fn plan(store: &Store, mode: UpdateMode) -> Result<UpdatePlan> {
    let report = check(store)?;
    let UpdateOutcome::Checked { current, release: Some(release) } = &report.outcome else {
        return Ok(UpdatePlan::NothingToInstall(report));
    };
    if mode == UpdateMode::Unattended && !may_be_silent(&Receipt::load(&store.paths)?.unwrap_or_default(), release) {
        return Ok(UpdatePlan::NothingToInstall(report));
    }
    release.require_trusted()?;
    Ok(UpdatePlan::Ready(PendingUpdate { release: release.clone(), current: current.clone(), mode }))
}

impl PendingUpdate {
    /// The version, who signed it, and its notes.
    pub fn announcement(&self) -> String {
        announcement(&self.release, &self.current)
    }

    pub fn question(&self) -> String {
        let is_unpinned = self.release.signature == Signature::Unpinned;
        let caution = if is_unpinned { ", with no signer pinned to verify it" } else { "" };
        format!("Install {}{caution}?", self.release.version)
    }

    pub fn commit(self, store: &Store, on_progress: OnProgress) -> Result<UpdateReport> {
        Ok(self.release.install(store, self.mode == UpdateMode::Unattended, on_progress)?.into())
    }
}

/// Goes back to the version before.
pub fn rollback(store: &Store) -> Result<UpdateReport> {
    let Some(_) = managed(&store.paths)? else { return Ok(UpdateReport::unmanaged(&store.paths)) };
    Ok(switch::roll_back(store)?.into())
}

/// Allows or stops installing signed releases without asking.
pub fn set_auto(store: &Store, is_on: bool) -> Result<UpdateReport> {
    let Some(receipt) = managed(&store.paths)? else { return Ok(UpdateReport::unmanaged(&store.paths)) };
    if is_on {
        store.require_person("turn on silent updates")?;
        if receipt.signers.is_none() {
            let hint = "Pin one with `brain install --signers FILE`.";
            return Err(Error::new(Code::Untrusted, "silent updates need a pinned signer", hint));
        }
    }
    Receipt::update(&store.paths, |receipt| receipt.auto = is_on)?;
    Ok(UpdateOutcome::AutoSet { auto: is_on }.into())
}

/// The receipt, if the installer put this very program in place. Any other copy is not ours to change.
pub fn managed(paths: &Paths) -> Result<Option<Receipt>> {
    let receipt = Receipt::load(paths)?;
    Ok(if receipt.is_some() && Layout::of(paths).is_running() { receipt } else { None })
}

/// Whether a release may be installed unasked. The updater checks this itself, whatever the hook that started it believed.
fn may_be_silent(receipt: &Receipt, release: &Release) -> bool {
    receipt.auto
        && matches!(release.signature, Signature::Verified(_))
        && !receipt.was_rolled_back(&release.version)
        && receipt.failed.as_ref() != Some(&release.version)
}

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
    let is_switched = step >= UpdateStep::Switch && installed.to_string() == to;
    let rest = if is_switched {
        "after the switch. Finish it with `brain install --yes`, or go back with `brain update --rollback`.".into()
    } else {
        format!("at the step \"{step}\". Version {installed} is still in use; `brain update` tries again.")
    };
    Some(format!("The update to {to} was interrupted {rest}"))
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
    let Some(receipt) = managed(paths)? else { return Ok(None) };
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
    let Some(release) = release.filter(|release| !may_be_silent(&receipt, release)) else { return Ok(None) };
    // Each release is mentioned once a day.
    let file = Kind::UpdateTold.path(paths, "");
    let told = format!("{} {}", release.version, store.clock.date(store.clock.now()));
    if files::read_text(&file).ok().flatten().as_ref() == Some(&told) {
        return Ok(None);
    }
    files::write_private(&file, told.as_bytes(), Durability::Lazy)?;
    let Release { version, signature, .. } = release;
    let next = "The user has not been asked yet; if they agree, `brain update --yes` installs it.";
    Ok(Some(format!("Version {version} of brain, the user's memory tool, is available. {signature} {next}")))
}
