//! Switches to another version: forwards to a release, which is fetched or built first, or back to the one before.
//!
//! Until the link is switched, nothing that runs has changed.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{prebuilt, receipt::Receipt, release::Release};
use crate::{
    store::{Store, fault},
    sys::{
        display::{clip, one_line},
        error::{Code, Error, IoContext, Result},
        files,
        installation::{Layout, version_of},
        log::OrLog,
        paths::Paths,
        process,
        state::{Kind, Lock, Stored},
    },
};

pub(super) const LOCK: &str = "update.lock";
const BUILD_TIMEOUT: Duration = Duration::from_secs(3_600);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
/// Versions that are kept, the one in use included.
const VERSIONS_KEPT: usize = 3;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum UpdateOutcome {
    Unmanaged {
        current: &'static str,
        message: String,
    },
    AutoSet {
        auto: bool,
    },
    /// Nothing was installed. `release` is `None` if there is no newer one.
    Checked {
        current: String,
        release: Option<Release>,
    },
    Updated {
        current: String,
        release: Release,
        from: String,
    },
    RolledBack {
        current: String,
        from: String,
    },
}

pub type OnProgress<'a> = &'a mut dyn FnMut(UpdateProgress);

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum UpdateStep {
    Verify,
    #[strum(to_string = "download or build")]
    Build,
    Selftest,
    Migrate,
    Switch,
    #[strum(to_string = "replay your choices")]
    Replay,
}

#[derive(Debug, Clone)]
pub enum UpdateProgress {
    Step(UpdateStep),
    Log(String),
}

/// An update that is under way or, if nobody holds the lock, one that the person has not heard the end of.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub to: String,
    pub step: UpdateStep,
    /// How it ended, if it did.
    pub ending: Option<String>,
}

pub const ATTEMPT: Stored<Attempt> = Stored::new(Kind::UpdateAttempt);

/// Held by whatever changes the installation.
pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::for_work(paths, LOCK, "update")
}

/// Runs a command of another version of this program, and returns its JSON report.
fn run_version(program: &Path, args: &[&str]) -> Result<Value> {
    let mut command = Command::new(program);
    command.arg("--json").args(args).env_remove("BRAIN_TRUNK").env_remove("BRAIN_FAULT");
    let finished = process::run(&mut command, "", COMMAND_TIMEOUT)?;
    let failed = || {
        let output = one_line(&format!("{} {}", finished.stdout, finished.stderr));
        Error::new(Code::Update, format!("`{}` failed: {}", args.join(" "), clip(&output, 400)), "")
    };
    if !finished.succeeded {
        return Err(failed());
    }
    serde_json::from_str(&finished.stdout).map_err(|cause| failed().with_source(cause))
}

/// Has the version in use put the person's choices in place, as that version does it.
fn replay_choices(layout: &Layout) -> Result<Value> {
    run_version(&layout.program(), &["install", "--replay"])
}

impl Release {
    /// With `is_unattended`, the next start tells how it went.
    pub fn install(&self, store: &Store, is_unattended: bool, on_progress: OnProgress) -> Result<UpdateOutcome> {
        let (paths, _lock) = (&store.paths, lock(&store.paths)?);
        let from = Layout::of(paths).version_text();
        let to = self.version.to_string();
        let outcome = self.run_steps(paths, on_progress).map_err(|error| Error {
            hint: format!("Version {from} is still in use. {}", error.hint).trim().into(),
            ..error
        });
        Receipt::update(paths, |receipt| receipt.failed = outcome.is_err().then(|| self.version.clone()))?;
        if is_unattended {
            let ending = match &outcome {
                Ok(()) => format!("brain was updated from {from} to {to}. `brain update --rollback` goes back."),
                Err(error) => format!("The update to {to} failed: {error}"),
            };
            ATTEMPT.file(paths).save(&Attempt { to: to.clone(), step: UpdateStep::Replay, ending: Some(ending) })?;
        } else {
            ATTEMPT.file(paths).remove()?;
        }
        outcome?;
        Ok(UpdateOutcome::Updated { current: to, release: self.clone(), from })
    }

    fn run_steps(&self, paths: &Paths, on_progress: OnProgress) -> Result<()> {
        let layout = Layout::of(paths);
        let work = paths.cache.join("update");
        let begin = |step: UpdateStep, on_progress: OnProgress| {
            tracing::debug!(?step, version = %self.version, "updating");
            ATTEMPT.file(paths).save(&Attempt { to: self.version.to_string(), step, ending: None })?;
            on_progress(UpdateProgress::Step(step));
            fault::step().during("go on with", step.to_string().as_ref())
        };

        begin(UpdateStep::Verify, on_progress)?;
        self.require_trusted()?;
        if layout.version().is_some_and(|installed| installed >= self.version) {
            return Err(Error::new(Code::Stale, format!("{} is no newer than what is installed", self.version), ""));
        }

        begin(UpdateStep::Build, on_progress)?;
        let receipt = Receipt::load(paths)?.unwrap_or_default();
        let log = |line| on_progress(UpdateProgress::Log(line));
        let built = match prebuilt::fetch(&receipt, &self.version, &work.join("download"), log)? {
            Some(binary) => binary,
            None => {
                self.export(paths, &work.join("source"))?;
                build(&work, on_progress)?
            }
        };

        begin(UpdateStep::Selftest, on_progress)?;
        let built_version = run_version(&built, &["version"])?["version"].take();
        if built_version != self.version.to_string() {
            let message = format!("the tag v{} builds version {built_version}", self.version);
            return Err(Error::new(Code::Update, message, "Ask its maintainer."));
        }
        run_version(&built, &["selftest"])?;
        let new = layout.add(&built, &self.version)?;
        let old = layout.current();

        begin(UpdateStep::Migrate, on_progress)?;
        run_version(&layout.program_of(&new), &["migrate"])?;

        begin(UpdateStep::Switch, on_progress)?;
        let came_from = old.clone().map(|old| (new.clone(), old));
        let receipt = Receipt::update(paths, |receipt| receipt.came_from.extend(came_from))?;
        layout.switch(&new)?;

        if let Err(error) = begin(UpdateStep::Replay, on_progress).and_then(|()| replay_choices(&layout)) {
            if let Some(old) = &old {
                layout.switch(old)?;
            }
            replay_choices(&layout).or_log("replay the choices with the earlier version");
            return Err(error);
        }
        remove_old_versions(&layout, &receipt, &new);
        Ok(())
    }
}

/// Builds `source` in the work folder, and returns the binary.
fn build(work: &Path, on_progress: OnProgress) -> Result<PathBuf> {
    let built = work.join("target/release/brain");
    files::optional(fs::remove_file(&built)).or_log("remove the previous build");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--locked", "--color=never", "--target-dir"]).arg(work.join("target"));
    cargo.current_dir(work.join("source")).env_remove("CARGO_BUILD_TARGET");
    let finished = process::run_streaming(&mut cargo, "", BUILD_TIMEOUT, &mut |line| {
        on_progress(UpdateProgress::Log(line.into()))
    })?;
    if !finished.succeeded {
        let cause = finished.stderr.lines().find(|line| line.starts_with("error")).unwrap_or_default();
        let message = format!("the build failed: {}", clip(cause, 300));
        return Err(Error::new(Code::Update, message, "It may need a newer Rust."));
    }
    Ok(built)
}

fn remove_old_versions(layout: &Layout, receipt: &Receipt, current: &String) {
    let kept: Vec<_> =
        std::iter::successors(Some(current), |name| receipt.came_from.get(*name)).take(VERSIONS_KEPT).collect();
    for name in files::names_in(&layout.versions) {
        if !kept.contains(&&name) && version_of(&name).is_some() {
            fs::remove_dir_all(layout.versions.join(name)).or_log("remove an old version");
        }
    }
}

pub fn roll_back(store: &Store) -> Result<UpdateOutcome> {
    let (paths, _lock) = (&store.paths, lock(&store.paths)?);
    let layout = Layout::of(paths);
    let receipt = Receipt::load(paths)?.unwrap_or_default();
    let previous = receipt.previous(&layout).ok_or_else(|| {
        Error::new(Code::Declined, "there is no earlier version to go back to", "One is kept from the first update on.")
    })?;
    let from = layout.version_text();
    let to = version_of(previous).map(|version| version.to_string()).unwrap_or_default();
    // The earlier version must start, and be able to read today's state.
    run_version(&layout.program_of(previous), &["migrate"])
        .map_err(|error| Error { hint: format!("Version {from} is still in use."), ..error })?;
    Receipt::update(paths, |receipt| receipt.shunned = receipt.shunned.take().max(layout.version()))?;
    layout.switch(previous)?;
    let hint = format!("Version {to} is in use; finish with `brain install --yes`.");
    replay_choices(&layout).map_err(|error| Error { hint, ..error })?;
    Ok(UpdateOutcome::RolledBack { current: to, from })
}
