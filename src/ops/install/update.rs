//! Updates and rolls back. Until the link is switched, nothing that runs has changed.

use std::{path::Path, process::Command, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Layout, Receipt,
    layout::version_of,
    release::{Release, Signature},
};
use crate::{
    store::{Store, fault},
    sys::{
        display::{clip, one_line},
        error::{Code, Error, IoContext, Result},
        files,
        paths::Paths,
        process,
        state::{Kind, Lock, Stored},
    },
};

pub(super) const LOCK: &str = "update.lock";
const BUILD_DEADLINE: Duration = Duration::from_secs(3_600);
/// Versions that are kept, the one in use included.
const KEPT: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Verify,
    Build,
    Selftest,
    Migrate,
    Switch,
    Replay,
}

impl Step {
    pub const ALL: [Self; 6] = [Self::Verify, Self::Build, Self::Selftest, Self::Migrate, Self::Switch, Self::Replay];

    pub fn label(self) -> &'static str {
        ["verify", "build", "selftest", "migrate", "switch", "replay your choices"][self as usize]
    }
}

#[derive(Debug, Clone)]
pub enum Progress {
    Step(Step),
    Log(String),
}

/// An update that is under way or, if nobody holds the lock, one that the person has not heard the end of.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub to: String,
    pub step: Step,
    /// How it ended, if it did.
    pub ending: Option<String>,
}

pub const ATTEMPT: Stored<Attempt> = Stored::new(Kind::UpdateAttempt);

#[derive(Debug, Serialize)]
pub struct Switched {
    pub from: String,
    pub to: String,
}

pub fn lock(paths: &Paths) -> Result<Lock> {
    Lock::named(paths, LOCK, Duration::from_millis(100)).map_err(|error| match error.code {
        Code::Locked => Error::new(Code::Locked, "another update is running", "Wait for it to finish."),
        _ => error,
    })
}

/// The receipt, if the installer put this very program in place. Any other copy is not ours to change.
pub fn managed(paths: &Paths) -> Result<Option<Receipt>> {
    Ok(Receipt::load(paths)?.filter(|_| Layout::of(paths).is_running()))
}

pub const UNMANAGED: &str = "This copy was not put in place by install.sh, so it does not update itself. \
    Run the `cargo install` command again with --force --locked, or run ./install.sh from a checkout.";

pub fn set_auto(store: &Store, receipt: &Receipt, is_on: bool) -> Result<()> {
    if is_on {
        store.require_person("turn on silent updates")?;
        receipt.signers.as_ref().ok_or_else(|| {
            Error::new(
                Code::Untrusted,
                "silent updates need a pinned signer",
                "Pin one with `brain install --signers FILE`.",
            )
        })?;
    }
    Receipt::update(&store.paths, |receipt| receipt.auto = is_on).map(drop)
}

/// The updater's own check before it acts unasked, whatever the hook that started it believed.
pub fn may_be_silent(receipt: &Receipt, release: &Release) -> bool {
    receipt.auto
        && matches!(release.signature, Signature::Verified(_))
        && !receipt.shuns(&release.version)
        && receipt.failed.as_ref() != Some(&release.version)
}

/// Asks another version of this program, through its command line.
fn ask(program: &Path, args: &[&str]) -> Result<Value> {
    let finished = process::run(
        Command::new(program).arg("--json").args(args).env_remove("BRAIN_TRUNK").env_remove("BRAIN_FAULT"),
        "",
        Duration::from_secs(600),
    )?;
    let failed = || {
        Error::new(
            Code::Update,
            format!(
                "`{}` failed: {}",
                args.join(" "),
                clip(&one_line(&format!("{} {}", finished.stdout, finished.stderr)), 400)
            ),
            "",
        )
    };
    serde_json::from_str(&finished.stdout).ok().filter(|_| finished.succeeded).ok_or_else(failed)
}

impl Release {
    pub fn require_trusted(&self) -> Result<()> {
        match &self.signature {
            Signature::Refused(why) => Err(Error::new(
                Code::Untrusted,
                format!("version {} is refused: {why}", self.version),
                "Nothing was changed. Ask its maintainer.",
            )),
            _ => Ok(()),
        }
    }

    /// With `is_silent`, the next start tells how it went.
    pub fn install(
        &self,
        store: &Store,
        _lock: &Lock,
        is_silent: bool,
        tell: &mut dyn FnMut(Progress),
    ) -> Result<Switched> {
        let (paths, to) = (&store.paths, self.version.to_string());
        let from = Layout::of(paths).version().map(|version| version.to_string()).unwrap_or_default();
        let outcome = self.carry_out(paths, tell).map_err(|error| Error {
            hint: format!("Version {from} is still in use. {}", error.hint).trim().into(),
            ..error
        });
        Receipt::update(paths, |receipt| receipt.failed = outcome.is_err().then(|| self.version.clone()))?;
        let ending = outcome.as_ref().map_or_else(
            |error| format!("The update to {to} failed: {error}"),
            |()| format!("brain was updated from {from} to {to}. `brain update --rollback` goes back."),
        );
        match is_silent {
            true => ATTEMPT.file(paths).save(&Attempt { to: to.clone(), step: Step::Replay, ending: Some(ending) })?,
            false => ATTEMPT.file(paths).remove()?,
        }
        outcome.map(|()| Switched { from, to })
    }

    fn carry_out(&self, paths: &Paths, tell: &mut dyn FnMut(Progress)) -> Result<()> {
        let (layout, work) = (Layout::of(paths), paths.cache.join("update"));
        let begin = |step: Step, tell: &mut dyn FnMut(Progress)| {
            ATTEMPT.file(paths).save(&Attempt { to: self.version.to_string(), step, ending: None })?;
            tell(Progress::Step(step));
            fault::step().during("go on with", step.label().as_ref())
        };
        begin(Step::Verify, tell)?;
        self.require_trusted()?;
        if layout.version().is_some_and(|installed| installed >= self.version) {
            return Err(Error::new(Code::Stale, format!("{} is no newer than what is installed", self.version), ""));
        }
        self.export(paths, &work.join("source"))?;

        begin(Step::Build, tell)?;
        let (mut cargo, built) = (Command::new("cargo"), work.join("target/release/brain"));
        cargo
            .args(["build", "--release", "--locked", "--color=never", "--target-dir"])
            .arg(work.join("target"))
            .current_dir(work.join("source"));
        cargo.env_remove("CARGO_BUILD_TARGET");
        drop(std::fs::remove_file(&built));
        let finished =
            process::run_telling(&mut cargo, "", BUILD_DEADLINE, &mut |line| tell(Progress::Log(line.into())))?;
        if !finished.succeeded {
            let cause = finished.stderr.lines().find(|line| line.starts_with("error")).unwrap_or_default();
            return Err(Error::new(
                Code::Update,
                format!("the build failed: {}", clip(cause, 300)),
                "It may need a newer Rust.",
            ));
        }

        begin(Step::Selftest, tell)?;
        let says = ask(&built, &["version"])?["version"].take();
        if says != self.version.to_string() {
            return Err(Error::new(
                Code::Update,
                format!("the tag v{} builds version {says}", self.version),
                "Ask its maintainer.",
            ));
        }
        ask(&built, &["selftest"])?;
        let (name, old) = (layout.add(&built, &self.version)?, layout.current());

        begin(Step::Migrate, tell)?;
        ask(&layout.versions.join(&name).join("brain"), &["migrate"])?;

        begin(Step::Switch, tell)?;
        let receipt =
            Receipt::update(paths, |receipt| receipt.came_from.extend(old.clone().map(|old| (name.clone(), old))))?;
        layout.switch(&name)?;

        if let Err(error) = begin(Step::Replay, tell).and_then(|()| ask(&layout.program(), &["install", "--replay"])) {
            old.map(|old| layout.switch(&old)).transpose()?;
            drop(ask(&layout.program(), &["install", "--replay"]));
            return Err(error);
        }
        let kept: Vec<_> = std::iter::successors(Some(&name), |name| receipt.came_from.get(*name)).take(KEPT).collect();
        let unneeded = files::names_in(&layout.versions)
            .into_iter()
            .filter(|other| !kept.contains(&other) && version_of(other).is_some());
        unneeded.for_each(|other| drop(std::fs::remove_dir_all(layout.versions.join(other))));
        Ok(())
    }
}

pub fn roll_back(store: &Store, _lock: &Lock) -> Result<Switched> {
    let (paths, layout) = (&store.paths, Layout::of(&store.paths));
    let receipt = Receipt::load(paths)?.unwrap_or_default();
    let previous = receipt.previous(&layout).ok_or_else(|| {
        Error::new(Code::Declined, "there is no earlier version to go back to", "One is kept from the first update on.")
    })?;
    let [from, to] = [layout.version(), version_of(previous)]
        .map(|version| version.map(|version| version.to_string()).unwrap_or_default());
    // The earlier version must start, and be able to read today's state.
    ask(&layout.versions.join(previous).join("brain"), &["migrate"])
        .map_err(|error| Error { hint: format!("Version {from} is still in use."), ..error })?;
    Receipt::update(paths, |receipt| receipt.shunned = receipt.shunned.take().max(layout.version()))?;
    layout.switch(previous)?;
    ask(&layout.program(), &["install", "--replay"]).map_err(|error| Error {
        hint: format!("Version {to} is in use; finish with `brain install --yes`."),
        ..error
    })?;
    Ok(Switched { from, to })
}
